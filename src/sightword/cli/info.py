"""``info``."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import sightword
from sightword.cli import options
from sightword.cli.console import print_table, say
from sightword.errors import SettingError


def info(
    path: Annotated[
        Path, typer.Argument(metavar="MODEL|DATA", help="A model file, a label file or a folder.")
    ],
    as_json: options.Json = False,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="PICTURE", help="Draw a model's lessons, or data with its boxes."),
    ] = None,
    lessons: Annotated[
        bool, typer.Option("--lessons", help="For a model: list each view and rejection.")
    ] = False,
    split: options.Split = None,
    skip_missing: options.SkipMissing = False,
    orientation: options.Orientation = None,
    bbox: options.Bbox = None,
) -> None:
    """Describe a model and its objects, or check a data set before training."""
    if _is_data(path):
        from sightword.io.overview import contact_sheet, summarise

        if lessons:
            raise SettingError("--lessons applies to a model, not to data")
        data = options.load_data([path], split, skip_missing, orientation, bbox)
        if sheet:
            _write_sheet(sheet, data.files, lambda: contact_sheet(data))
        facts = summarise(data)
        heading = (
            f"{facts['images']} image(s), {facts['background_images']} of them without objects; "
            f"{facts['boxes']} box(es), with their longer sides in pixels"
        )
    else:
        detector = sightword.Detector.load(path)
        if split or skip_missing or orientation or bbox:
            raise SettingError("the options for labels apply to data, not to a model")
        if sheet:
            _write_sheet(sheet, [path], detector.draw_lessons)
        facts = detector.info()
        heading = (
            f"{len(facts['objects'])} object(s); preset {facts['preset']}, seed {facts['seed']}"
        )
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    print(heading)
    if objects := facts.get("lessons" if lessons else "objects"):
        print_table(list(objects[0]), [list(row.values()) for row in objects])


def _is_data(path: Path) -> bool:
    from sightword.io.images import is_image_name
    from sightword.io.labels.archive import is_zip
    from sightword.io.labels.formats import LABEL_SUFFIXES, recognise
    from sightword.io.model_file import starts_like_model

    if not path.is_file():
        return path.is_dir()
    if path.suffix == ".sightword" or starts_like_model(path):
        return False
    is_named_so = path.suffix.lower() in LABEL_SUFFIXES or is_image_name(path)
    return is_named_so or is_zip(path) or bool(recognise(path))


def _write_sheet(path: Path, inputs: list[Path], draw: Callable[[], Any]) -> None:
    from sightword.io.images import write_image
    from sightword.io.output_kinds import DRAWING
    from sightword.io.outputs import claim

    write_image(claim(path, DRAWING, inputs), draw())
    say(f"Wrote {path}")
