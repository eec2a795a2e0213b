"""What adding costs: the old objects' AP50, the new ones' against training alone, and time."""

import copy
import time

import common

import sightword


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--first", default="snacks", choices=common.SCENE_SETS)
    parser.add_argument("--added", default="boards", choices=common.SCENE_SETS)
    parser.add_argument("--size", default="few5")
    args = parser.parse_args()

    def load(name: str, split: str) -> sightword.Dataset:
        return sightword.load_dataset(args.data / "scenes" / name / f"{split}.json")

    alone = {
        name: sightword.Detector(args.preset, args.seed).fit(load(name, args.size))
        for name in (args.first, args.added)
    }
    more = load(args.added, args.size)
    # `add` replaces a detector's model and never changes it, so a shallow copy is enough.
    both = copy.copy(alone[args.first]).add(more)
    common.print_heading("set", "AP50 alone", f"after adding {args.added}", "change")
    for name, detector in alone.items():
        before, after = (sightword.evaluate(d, load(name, "test")).ap50 for d in (detector, both))
        common.print_row(name, before, after, f"{after - before:+.3f}")

    sample = min((sample for sample in more if sample.names), key=lambda s: len(s.names))
    one = sightword.Dataset([sightword.Sample(sample.path, sample.names[:1], sample.xyxy[:1])])
    started = time.perf_counter()
    alone[args.first].add(one)
    seconds = time.perf_counter() - started
    common.print_heading("adding one object from one photo", "peak memory of the whole run")
    common.print_row(f"{seconds:.1f} s", f"{common.peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main()
