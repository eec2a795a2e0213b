"""COIL-100: learn from views at even steps; the best candidate must name each other view."""

import time
from pathlib import Path

import common
import numpy as np
from histogram_peer import HistogramPeer
from sift_peer import SiftPeer

import sightword
from sightword.compute.parallel import stream

_PEERS: dict[str, type[SiftPeer | HistogramPeer]] = {"sift": SiftPeer, "histogram": HistogramPeer}
_BOX = 0, 0, 128, 128


def main() -> None:
    parser = common.parser(__doc__)
    steps = [n for n in range(1, 72) if 72 % n == 0]
    parser.add_argument("--views", type=int, nargs="+", default=[8], choices=steps)
    parser.add_argument(
        "--methods", nargs="+", default=["default", "histogram"], help="presets, sift or histogram"
    )
    parser.add_argument("--every", type=int, default=1, metavar="K", help="test on one view in K")
    parser.add_argument("--objects", type=int, default=100, help="use only the first few")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    if args.threads:
        sightword.set_threads(args.threads)
    folders = sorted((args.data / "coil-100").glob("obj*"))[: args.objects]

    common.print_heading("method", "objects", "views", "tested", "wrong", "top-1", "training s")
    for views in args.views:
        train, test = _split(folders, views, args.every)
        for method in args.methods:
            peer = _PEERS.get(method)
            detector = peer() if peer else sightword.Detector(method, args.seed)
            started = time.perf_counter()
            detector.fit(train)
            seconds = f"{time.perf_counter() - started:.0f}"
            right = _named_rightly(detector, test)
            figures = len(test), int((~right).sum()), f"{right.mean():.4f}", seconds
            common.print_row(method, len(train.names), views, *figures)


def _split(folders: list[Path], views: int, every: int) -> tuple[sightword.Dataset, list[Path]]:
    taught, test = [], []
    for number, folder in enumerate(folders):
        paths = sorted(folder.glob("*.jpg"))
        taught += [path for path in paths if int(path.stem) % (360 // views) == 0]
        others = [path for path in paths if int(path.stem) % (360 // views)]
        test += others[number % every :: every]  # staggered, so that every turn is tried
    samples = (sightword.Sample(path, path.parent.name, _BOX, portrait=True) for path in taught)
    return sightword.Dataset(samples), test


def _named_rightly(
    detector: sightword.Detector | SiftPeer | HistogramPeer, paths: list[Path]
) -> np.ndarray:
    def right(path: Path) -> bool:
        return detector.detect(path, 0).names[:1].tolist() == [path.parent.name]

    return np.array(list(stream(right, paths)))


if __name__ == "__main__":
    main()
