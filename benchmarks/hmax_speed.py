"""HMAX from S1 to C2 at 256x256, against 64 plain cv2.filter2D calls of the S1 sizes."""

import os

import common
import cv2
import hmax_data
import numpy as np

import sightword
from sightword.hmax.filters import classic_filters

PEER = "64 filter2D calls"


def main() -> None:
    parser = common.parser(__doc__, "Caltech-101's folder of categories")
    parser.add_argument("--images", type=int, default=60)
    parser.add_argument("--presets", nargs="+", default=["serre", "paper", "default"])
    parser.add_argument("--threads", nargs="+", type=int, default=[min(2, os.cpu_count() or 1), 1])
    args = parser.parse_args()
    paths, _ = hmax_data.read_caltech(args.data)
    chosen = np.random.default_rng(args.seed).permutation(len(paths))[: 20 + args.images]
    images = [cv2.resize(sightword.read_image(paths[i]), (256, 256)) for i in chosen]
    filters = [weights.astype(np.float32) for bank in classic_filters() for weights in bank]

    def peer(rgb: np.ndarray) -> None:
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
        for weights in filters:
            cv2.filter2D(grey, -1, weights)

    calls = {PEER: peer}
    for preset in args.presets:
        calls[preset] = sightword.HMAX(preset, random_state=args.seed).fit(images[:20]).c2

    common.print_heading("threads", "method", "median ms", "times the peer's speed")
    for threads in args.threads:
        sightword.set_threads(threads)
        times = common.time_calls(calls, images[20:])
        for name, values in times.items():
            ratio = np.median(times[PEER]) / np.median(values)
            common.print_row(threads, name, f"{np.median(values):.1f}", f"{ratio:.2f}")


if __name__ == "__main__":
    main()
