"""AP50 on the four sets of real photos."""

import common
import numpy as np

import sightword


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--methods", nargs="+", default=["default"])
    parser.add_argument("--sizes", nargs="+", default=["few1", "few5", "train"])
    args = parser.parse_args()
    common.print_heading("method", "trained on", *common.SCENE_SETS, "mean AP50")
    for method in args.methods:
        for size in args.sizes:
            results = []
            for name in common.SCENE_SETS:
                folder = args.data / "scenes" / name
                detector = sightword.Detector(method, args.seed)
                detector.fit(sightword.load_dataset(folder / f"{size}.json"))
                test = sightword.load_dataset(folder / "test.json")
                results.append(sightword.evaluate(detector, test).ap50)
            common.print_row(method, size, *results, np.mean(results))


if __name__ == "__main__":
    main()
