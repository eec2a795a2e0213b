"""F1 on other people's jobs, with no options: the real cases, and drawn field cases."""

import json
from pathlib import Path

import common
import numpy as np

import sightword
from sightword import boxes


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("drawn", nargs="*", type=Path, help="folders of field cases, one per seed")
    parser.add_argument("--models", type=Path, metavar="DIR", help="keep models here; reuse them")
    args = parser.parse_args()
    common.print_heading("real case", "right", "reported whole", "expected", "F1")
    for folder in sorted((args.data / "cases").iterdir()):
        scenes = json.loads((folder / "expected.json").read_text())
        if not any("frames" in scene or "xyxy" in scene for scene in scenes.values()):
            detector = common.taught(folder, args.seed, args.models)
            counts = [_counted(detector.detect(folder / name), s) for name, s in scenes.items()]
            right, reported, expected = np.sum(counts, 0)
            common.print_row(
                folder.name, right, reported, expected, 2 * right / (reported + expected)
            )

    common.print_heading("drawn case", *(f"F1, {folder.name}" for folder in args.drawn))
    for name in sorted({path.parent.name for f in args.drawn for path in f.glob("*/test.json")}):
        results = [
            sightword.evaluate(
                common.taught(folder / name, args.seed, args.models),
                sightword.load_dataset(folder / name / "test.json"),
            )
            for folder in args.drawn
        ]
        common.print_row(name, *(result.f1 for result in results))


def _counted(found: sightword.Detections, scene: dict) -> tuple[int, int, int]:
    """A box is right if it holds the centre of a copy of its name. Cut copies count neither way,
    and a scene with no centres is judged by its count."""
    expected, free = sum(scene["counts"].values()), list(scene.get("objects", ()))
    right = wrong = 0
    for name, box, cut in zip(found.names, found.xyxy, found.cut, strict=True):
        held = [
            o
            for o in free
            if o["name"] == name and boxes.contain(box[None], np.array([o["centre"]]))[0, 0]
        ]
        if held:
            free.remove(held[0])
        right, wrong = right + bool(held), wrong + (not held and not cut)
    return (
        (right, right + wrong, expected)
        if "objects" in scene
        else (min(wrong, expected), wrong, expected)
    )


if __name__ == "__main__":
    main()
