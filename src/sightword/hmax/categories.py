"""Pictures that each have one category."""

from pathlib import Path

from sightword.errors import DataError, ImageError
from sightword.io.images import list_images
from sightword.io.labels import load_dataset
from sightword.io.text import plain_name


def read_categories(data: Path) -> dict[Path, str]:
    """Each picture's category, from its folder or from labels that name one object in it."""
    try:
        samples = load_dataset(data)
    except ImageError:
        # The layout passed its checks, but a picture is damaged. It fails alone when it is read.
        if not data.is_dir():
            raise
        routes = {path: path.relative_to(data).parts for path in list_images(data, recursive=True)}
        return {p: plain_name(r[0] if len(r) > 1 else p.stem) for p, r in routes.items()}
    for sample in samples:
        if (count := len(set(sample.names))) != 1:
            raise DataError(f"{sample.path}: has {count} categories; a classifier needs one")
    return {sample.path: sample.names[0] for sample in samples}
