"""Accuracy, false alarms and the cost of training on the four sets of real photos."""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import common
import numpy as np
from sift_peer import SiftPeer

import sightword
from sightword.compute.parallel import stream

_HEADINGS = "AP50", "F1", "empty photos with a detection", "training s", "peak GB in training"


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--methods", nargs="+", default=["default"], help="presets, or sift")
    parser.add_argument("--sizes", nargs="+", default=["few1", "few5", "train"])
    parser.add_argument("--sets", nargs="+", default=common.SCENE_SETS, choices=common.SCENE_SETS)
    parser.add_argument("--models", type=Path, metavar="DIR", help="keep models here; reuse them")
    args = parser.parse_args()
    common.print_heading("method", "trained on", "set", *_HEADINGS)
    # A process for each run, so that the peak of memory is that run's own.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for method in args.methods:
            for size in args.sizes:
                rows = []
                for name in args.sets:
                    rows.append(pool.submit(measure, args, method, size, name).result())
                    common.print_row(method, size, name, *_cells(rows[-1]))
                if len(rows) > 1:
                    common.print_row(method, size, "**mean**", *_cells(np.mean(rows, 0)))


def measure(args: argparse.Namespace, method: str, size: str, name: str) -> list[float]:
    """The figures of `_HEADINGS`, with NaN for those not measured."""
    folder = args.data / "scenes" / name
    keep = args.models and method != "sift"
    path = args.models / f"{method}-{name}-{size}-seed{args.seed}.sightword" if keep else None
    if path and path.exists():
        detector, cost = sightword.Detector.load(path), [np.nan, np.nan]
    else:
        detector = SiftPeer() if method == "sift" else sightword.Detector(method, args.seed)
        train = sightword.load_dataset(folder / f"{size}.json")
        started = time.perf_counter()
        detector.fit(train)
        cost = [time.perf_counter() - started, common.peak_gigabytes()]
        if path:
            detector.save(path)
    result = sightword.evaluate(detector, sightword.load_dataset(folder / "test.json"))
    alarms = np.nan
    if size == "few5":
        alarms = np.mean([len(f) > 0 for f in stream(detector.detect, _empty(args.data, name))])
    return [result.ap50, result.f1, alarms, *cost]


def _empty(data: Path, name: str) -> list[Path]:
    """Photos with none of a set's objects: the other sets' tests, and Caltech's backgrounds."""
    others = [data / "scenes" / other / "test.json" for other in common.SCENE_SETS if other != name]
    photos = [sample.path for labels in others for sample in sightword.load_dataset(labels)]
    return photos + sorted((data / "caltech-101" / "BACKGROUND_Google").glob("*.jpg"))


def _cells(figures: list[float]) -> list[str]:
    pairs = zip(figures, (".3f", ".3f", ".1%", ".1f", ".2f"), strict=True)
    return ["-" if np.isnan(value) else format(value, style) for value, style in pairs]


if __name__ == "__main__":
    main()
