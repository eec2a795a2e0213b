"""Teach every second object of a set, and count the others' copies that pass for a taught one."""

import common
import numpy as np
from scorer_jobs import half_known

import sightword
from sightword import boxes


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=["snacks", "pills", "shapes", "village"])
    args = parser.parse_args()
    common.print_heading("set", "taught copies found", "untaught copies reported")
    for name in args.sets:
        few, test = (
            sightword.load_dataset(args.data / "scenes" / name / f"{split}.json")
            for split in ("few5", "test")
        )
        detector, taught, untaught = sightword.Detector(seed=args.seed).fit(half_known(few)), [], []
        for photo in test:
            found, known = detector.detect(photo.read()), np.isin(photo.names, detector.names)
            there = boxes.iou(photo.xyxy, found.xyxy) >= 0.5
            taught += list((there & (np.array(photo.names)[:, None] == found.names)).any(1)[known])
            untaught += list(there.any(1)[~known])
        common.print_row(name, f"{np.mean(taught):.0%}", f"{np.mean(untaught):.0%}")


if __name__ == "__main__":
    main()
