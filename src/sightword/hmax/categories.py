"""Pictures that each have one category."""

from collections.abc import Callable
from pathlib import Path

from sightword.errors import DataError, ImageError
from sightword.io.images import list_images
from sightword.io.labels import load_listing
from sightword.io.labels.folders import name_pictures
from sightword.io.labels.splits import Choice


def read_categories(
    data: Path,
    split: str | None = None,
    skip_missing: bool = False,
    held_out: bool = False,
    notify: Callable[[str], None] = lambda notice: None,
) -> dict[Path, str]:
    """Each picture's category, from its folder or from labels that name one object in it."""
    try:
        samples = load_listing(data, split, skip_missing, held_out)
    except ImageError:
        # The layout passed its checks, but a picture is damaged. It fails alone when it is read.
        if not data.is_dir():
            raise
        pictures = list_images(data, recursive=True)
        names, notices = name_pictures(data, pictures, Choice(split, held_out))
        for notice in notices:
            notify(notice)
        return names
    for notice in samples.notices:
        notify(notice)
    for sample in samples:
        if (count := len(set(sample.names))) != 1:
            raise DataError(f"{sample.title}: has {count} categories; a classifier needs one")
    return {sample.path: sample.names[0] for sample in samples if sample.path}
