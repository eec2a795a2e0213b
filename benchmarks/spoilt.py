"""F1 on test photos that a worse camera has spoilt, from models of the unspoilt few5.json."""

from pathlib import Path

import common
import numpy as np

import sightword


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("spoilt", type=Path, help="holds SET/KIND/test.json")
    parser.add_argument("models", type=Path, help="kept by scenes.py")
    parser.add_argument("--every", type=int, default=1, help="use every n-th photo")
    args = parser.parse_args()
    kinds = sorted(path.name for path in (args.spoilt / common.SCENE_SETS[0]).iterdir())
    common.print_heading("set", "unspoilt", *kinds)
    rows = []
    for name in common.SCENE_SETS:
        detector = sightword.Detector.load(
            args.models / f"default-{name}-few5-seed{args.seed}.sightword"
        )
        folders = [args.data / "scenes" / name, *(args.spoilt / name / kind for kind in kinds)]
        tests = (sightword.load_dataset(folder / "test.json")[:: args.every] for folder in folders)
        rows.append([sightword.evaluate(detector, sightword.Dataset(test)).f1 for test in tests])
        common.print_row(name, *rows[-1])
    means = np.mean(rows, 0)
    common.print_row("**mean**", *means)
    common.print_row("share left", *(f"{share:.0%}" for share in means / means[0]))


if __name__ == "__main__":
    main()
