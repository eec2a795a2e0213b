"""Three ways to find a jet's 6 nearest words, on one thread: time, and share of the true six."""

from pathlib import Path

import common
import numpy as np
from scipy.spatial import KDTree

import sightword
from sightword.features import FEATURES
from sightword.features.corners import spread_corners
from sightword.features.frame import Frame


def main() -> None:
    parser = common.parser(__doc__, "the clutter50 folder")
    parser.add_argument("model", type=Path, help="a paper model saved by clutter.py")
    args = parser.parse_args()
    sightword.set_threads(1)
    encoder = sightword.Detector.load(args.model).model.hough.encoder
    frames = map(Frame, common.read_frames(args.data / "test.json", 20))
    jets = [FEATURES["jets"].describe(f, spread_corners(f.grey, encoder.spacing)) for f in frames]
    vocabulary = encoder.vocabularies["jets"]
    tree = KDTree(vocabulary.words)
    calls = {
        "exact matrix product": lambda x: vocabulary.nearest(x, 6),
        "matrix product over the nearest groups (shipped)": lambda x: encoder.nearest("jets", x),
        **{
            f"SciPy kd-tree, eps {eps}": lambda x, eps=eps: tree.query(x, 6, eps=eps)[1]
            for eps in (0, 1, 3)
        },
    }
    exact = [vocabulary.nearest(x, 6) for x in jets]
    common.print_heading("search", "ms a frame", "recall")
    for name, times in common.time_calls(calls, jets).items():
        pairs = zip(map(calls[name], jets), exact, strict=True)
        recall = np.mean([(a[:, :, None] == b[:, None]).any(2).mean() for a, b in pairs])
        common.print_row(name, f"{np.median(times):.1f}", recall)


if __name__ == "__main__":
    main()
