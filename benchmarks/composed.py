"""Composed jobs of the kinds that the scorer is fitted on, with numbers that it has not met."""

import common
import numpy as np
from scorer_jobs import COMPOSED

import sightword

_FIRST, _JOBS = 100, 8


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--families", nargs="+", default=["pages", "grains", "packs", "benches"])
    args = parser.parse_args()
    common.print_heading("family", "AP50", "F1")
    for name in args.families:
        family, results = COMPOSED[name], []
        for number in range(_FIRST, _FIRST + _JOBS):
            lessons, scenes = family.make(args.data, number, family.scenes)
            detector = sightword.Detector(seed=args.seed).fit(lessons)
            result = sightword.evaluate(detector, sightword.Dataset(scenes))
            results.append((result.ap50, result.f1))
        common.print_row(name, *np.mean(results, 0))


if __name__ == "__main__":
    main()
