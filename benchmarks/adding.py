"""What adding costs against one training: AP50, the time of a frame, and that of the change."""

import copy
import time
from collections.abc import Callable

import common
import numpy as np
from scorer_jobs import development

import sightword

_THIRTY = "snacks", "cards", "boards", "desk"  # the first thirty of their objects
_PHOTOS = 40  # of each set, for development


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--trials", nargs="+", default=list(_TRIALS), choices=_TRIALS)
    parser.add_argument("--development", action="store_true", help="in place of the test photos")
    args = parser.parse_args()

    def load(name: str, split: str) -> sightword.Dataset:
        if split == "test" and args.development:
            return sightword.Dataset(development(args.data, name)[:_PHOTOS])
        return sightword.load_dataset(args.data / "scenes" / name / f"{split}.json")

    for trial in args.trials:
        _TRIALS[trial](load, lambda data: sightword.Detector(args.preset, args.seed).fit(data))


def a_whole_set(load: Callable, train: Callable) -> None:
    alone = {name: train(load(name, "few5")) for name in ("snacks", "boards")}
    # `add` replaces a detector's model and never changes it, so a shallow copy is enough.
    both = copy.copy(alone["snacks"]).add(load("boards", "few5"))
    common.print_heading("set", "AP50 alone", "after adding boards to snacks")
    for name, detector in alone.items():
        common.print_row(
            name, *(sightword.evaluate(d, load(name, "test")).ap50 for d in (detector, both))
        )


def one_at_a_time(load: Callable, train: Callable) -> None:
    sets = [load(name, "few5") for name in _THIRTY]
    names, photos = [n for data in sets for n in data.names][:30], [s for d in sets for s in d]
    together, first = train(only(photos, names)), np.random.default_rng(0).permutation(names)
    singly = train(only(photos, first[:1]))
    for name in first[1:]:
        singly.add(only(photos, [name]))
    tests = [photo for name in _THIRTY for photo in load(name, "test")]
    test, detectors = only(tests, names), {"together": together, "one at a time": singly}
    frames = [photo.read() for photo in test[::3]]
    times = common.time_calls({way: d.detect for way, d in detectors.items()}, frames)
    common.print_heading("thirty objects", "AP50", "F1", "median ms a frame", "hidden units")
    for way, detector in detectors.items():
        result, units = sightword.evaluate(detector, test), detector.model.regions.cells.n_units
        common.print_row(way, result.ap50, result.f1, f"{np.median(times[way]):.1f}", units)


def one_change(load: Callable, train: Callable) -> None:
    snacks, photo = load("snacks", "few5"), load("boards", "few5")[0]
    frames, sift = [photo.read() for photo in load("desk", "test")[:20]], common.sift_extraction()
    detector, other = train(snacks), next(one for one in load("snacks", "test") if one.names)
    changes = {
        "training on snacks": lambda _: train(snacks),
        "adding an object": lambda d: d.add(only([photo], photo.names[:1])),
        "adding a view": lambda d: d.add(only([other], other.names[:1])),
        "a rejection": lambda d: d.reject(photo.path, snacks.names[0], photo.xyxy[0]),
    }
    common.print_heading("change", "seconds", "SIFT extractions")
    for name, change in changes.items():
        unit = np.median(common.time_calls({"sift": sift}, frames)["sift"]) / 1000
        started = time.perf_counter()
        change(copy.copy(detector))
        seconds = time.perf_counter() - started
        common.print_row(name, f"{seconds:.2f}", f"{seconds / unit:.0f}")


def only(photos: list[sightword.Sample], names: list[str]) -> sightword.Dataset:
    """The photos that show these objects, with only their boxes."""
    kept = [(photo, np.isin(photo.names, names)) for photo in photos]
    return sightword.Dataset(
        sightword.Sample(photo.path, np.array(photo.names)[own].tolist(), photo.xyxy[own])
        for photo, own in kept
        if own.any()
    )


_TRIALS = {"set": a_whole_set, "thirty": one_at_a_time, "change": one_change}

if __name__ == "__main__":
    main()
