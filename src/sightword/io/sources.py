"""Turn the SOURCE arguments into image files, and choose where their pictures go."""

from __future__ import annotations

import glob
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from sightword.errors import ImageError, OutputError
from sightword.io.images import WRITABLE_SUFFIXES, is_image_name, list_images


def expand_sources(sources: Sequence[str]) -> list[Path]:
    """The image files that files, folders (with their subfolders) and globs name, each once.

    A missing file stays in the list, so that it fails alone when it is read.
    """
    return list(dict.fromkeys(path for source in sources for path in _expand(source)))


def picture_paths(inputs: Sequence[Path], folder: str | os.PathLike[str]) -> list[Path]:
    """One output path in ``folder`` per input, none of them an input or the same as another.

    A picture keeps its input's name where it can. Inputs that share a name get their folder's
    name in front; a name that is still taken gets ``-found``, then a number.
    """
    # Without case, which many file systems ignore.
    taken = {os.path.realpath(path).casefold() for path in inputs}
    names = [
        path.name if path.suffix.lower() in WRITABLE_SUFFIXES else f"{path.stem}.jpg"
        for path in inputs
    ]
    uses = Counter(name.casefold() for name in names)
    outputs = []
    for path, name in zip(inputs, names, strict=True):
        home = path.absolute().parent.name.lstrip(".")
        wanted = Path(folder, f"{home}-{name}" if home and uses[name.casefold()] > 1 else name)
        output, attempt = wanted, 0
        while (key := os.path.realpath(output).casefold()) in taken:
            attempt += 1
            output = wanted.with_stem(f"{wanted.stem}-found{attempt if attempt > 1 else ''}")
        taken.add(key)
        outputs.append(output)
    return outputs


def refuse_overwrite(
    output: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]]
) -> None:
    """Raise `OutputError` if a file to be written is one of the inputs, under any name."""
    target = _identity(output)
    if target is not None and any(_identity(path) == target for path in inputs):
        raise OutputError(f"{output}: is also an input; choose another name for the output")


def _identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _expand(source: str) -> list[Path]:
    if not source:
        raise ImageError("an empty text is not the name of an image")
    if os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises where access is denied)
        images = list_images(source, recursive=True)
        if not images:
            raise ImageError(f"{source}: the folder holds no images")
        return images
    # A file may really be called "photo [1].jpg".
    if os.path.lexists(source) or not any(character in source for character in "*?["):
        return [Path(source)]
    matches = sorted(map(Path, glob.glob(source, recursive=True)))  # noqa: PTH207 (may be absolute)
    images = []
    for match in matches:
        if match.is_dir():
            # As when a shell expands the pattern; ** has listed the subfolders itself.
            images += list_images(match, recursive="**" not in source)
        elif is_image_name(match):
            images.append(match)
    if not images:
        raise ImageError(f"{source}: the pattern matches no images")
    return images
