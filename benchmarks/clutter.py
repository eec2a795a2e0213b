"""The first paper's criterion on clutter50, with the time and memory that training takes."""

import time
from pathlib import Path

import common

import sightword


def main() -> None:
    parser = common.parser(__doc__, "the clutter50 folder")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--save", type=Path, help="keep the model, for speed.py")
    args = parser.parse_args()
    train, test = (sightword.load_dataset(args.data / f"{s}.json") for s in ("train", "test"))
    words = (
        sightword.load_dataset(args.data / "vocabulary.json") if args.preset == "paper" else None
    )

    detector = sightword.Detector(args.preset, args.seed)
    started = time.perf_counter()
    detector.fit(train, vocabulary=words)
    cost = f"{time.perf_counter() - started:.0f} s", f"{common.peak_gigabytes():.2f} GB"
    if args.save:
        detector.save(args.save)
    result = sightword.evaluate(detector, test)
    common.print_heading("preset", "objects meeting the criterion", "AP50", "training", "memory")
    common.print_row(args.preset, common.meeting_criterion(result), result.ap50, *cost)


if __name__ == "__main__":
    main()
