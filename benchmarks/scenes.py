"""Accuracy, false alarms and the cost of training on the eight sets of real photos."""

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
from sightword.score import SCORERS
from sightword.score.fitted import FittedScorer

_COLUMNS = {
    "AP50": ".3f",
    "AP": ".3f",
    "F1": ".3f",
    "AP50, left out": ".3f",
    "empty photos with a detection": ".1%",
    "training s": ".1f",
    "peak GB in training": ".2f",
}


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--methods", nargs="+", default=["default"], help="presets, or sift")
    parser.add_argument("--sizes", nargs="+", default=["few1", "few5", "train"])
    parser.add_argument("--sets", nargs="+", default=common.SCENE_SETS, choices=common.SCENE_SETS)
    parser.add_argument("--seeds", type=int, default=1, help="average so many, from --seed on")
    parser.add_argument("--models", type=Path, metavar="DIR", help="keep models here; reuse them")
    parser.add_argument("--leave-out", type=Path, metavar="DIR", help="fit_scorer.py's work folder")
    parser.add_argument("--empty", action="store_true", help="try photos with none of the objects")
    args = parser.parse_args()
    common.print_heading("method", "trained on", "set", *_COLUMNS)
    # A process for each run, so that the peak of memory is that run's own.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for method in args.methods:
            for size in args.sizes:
                rows = []
                for name in args.sets:
                    seeds = range(args.seed, args.seed + args.seeds)
                    runs = [
                        pool.submit(measure, args, method, size, name, s).result() for s in seeds
                    ]
                    rows.append(np.mean(runs, 0))
                    common.print_row(method, size, name, *_cells(rows[-1]))
                if len(rows) > 1:
                    common.print_row(method, size, "**mean**", *_cells(np.mean(rows, 0)))


def measure(args: argparse.Namespace, method: str, size: str, name: str, seed: int) -> list[float]:
    """The figures of `_COLUMNS`, with NaN for those not measured."""
    folder = args.data / "scenes" / name
    keep = args.models and method != "sift"
    path = args.models / f"{method}-{name}-{size}-seed{seed}.sightword" if keep else None
    if path and path.exists():
        detector, cost = sightword.Detector.load(path), [np.nan, np.nan]
    else:
        detector = SiftPeer() if method == "sift" else sightword.Detector(method, seed)
        train = sightword.load_dataset(folder / f"{size}.json")
        started = time.perf_counter()
        detector.fit(train)
        cost = [time.perf_counter() - started, common.peak_gigabytes()]
        if path:
            detector.save(path)
    test, alarms, left_out = sightword.load_dataset(folder / "test.json"), np.nan, np.nan
    result = sightword.evaluate(detector, test)
    if args.empty:
        alarms = np.mean([len(f) > 0 for f in stream(detector.detect, _empty(args.data, name))])
    if args.leave_out:
        SCORERS["fitted"] = FittedScorer(args.leave_out / f"without-{name}.json")
        left_out = sightword.evaluate(detector, test).ap50
    return [result.ap50, result.ap, result.f1, left_out, alarms, *cost]


def _empty(data: Path, name: str) -> list[Path]:
    """Photos with none of a set's objects: every fourth of the other sets' tests, and of those of
    Caltech's backgrounds that are not for development."""
    others = [data / "scenes" / other / "test.json" for other in common.SCENE_SETS if other != name]
    photos = [sample.path for labels in others for sample in sightword.load_dataset(labels)[::4]]
    return photos + common.backgrounds(data)[1::4]


def _cells(figures: list[float]) -> list[str]:
    pairs = zip(figures, _COLUMNS.values(), strict=True)
    return ["-" if np.isnan(value) else format(value, style) for value, style in pairs]


if __name__ == "__main__":
    main()
