"""Turn the SOURCE arguments into images, videos and live sources, and choose where drawings go."""

from __future__ import annotations

import glob
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sightword.errors import ImageError, SightwordError
from sightword.io.addresses import camera_number, is_address, public_name
from sightword.io.files import list_files
from sightword.io.images import WRITABLE_SUFFIXES, is_image_name
from sightword.io.output_kinds import DRAWING
from sightword.io.outputs import Output

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".ogv"}
    | {".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".mxf", ".mjpeg", ".mjpg", ".h264", ".h265", ".y4m"}
)


@dataclass(frozen=True)
class Live:
    """A camera or a stream. Only ``name`` may be shown: an address can hold a password."""

    source: int | str = field(repr=False)
    name: str


@dataclass
class Sources:
    """What SOURCE arguments name, each once, and why some of them name nothing."""

    files: list[Path] = field(default_factory=list)
    live: list[Live] = field(default_factory=list)
    errors: list[SightwordError] = field(default_factory=list)


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def sort_sources(sources: Sequence[str], draw: Path | None = None) -> Sources:
    """As `expand_sources`, with video files, cameras and streams too.

    Drawings in the ``draw`` folder are passed over even when named, as a shell's pattern does.
    """
    found = Sources()
    uses: Counter[str] = Counter()
    for source in dict.fromkeys(sources):
        number = camera_number(source)
        if number is not None:
            found.live.append(Live(number, f"camera {number}"))
        elif is_address(source):
            name = public_name(source)
            uses[name] += 1
            found.live.append(Live(source, name if uses[name] == 1 else f"{name}#{uses[name]}"))
        else:
            try:
                found.files += _expand(source, _is_image_or_video, "images or videos")
            except SightwordError as error:
                found.errors.append(error)
    named = {Path(source) for source in sources}
    if draw:
        home = os.path.realpath(draw)
        named = {path for path in named if os.path.realpath(path.parent) != home}
    found.files, found.live = _originals(found.files, named), list(dict.fromkeys(found.live))
    return found


def expand_sources(sources: Sequence[str]) -> list[Path]:
    """The image files that files, folders (with their subfolders) and globs name, each once.

    A missing file stays in the list, so that it fails alone when it is read. Sightword's own
    drawings are passed over, unless they are named one by one or there is nothing else.
    """
    files = [path for source in sources for path in _expand(source, is_image_name, "images")]
    return _originals(files, set(map(Path, sources)))


def picture_paths(
    inputs: Sequence[Path | Live],
    folder: str | os.PathLike[str],
    notify: Callable[[str], None] = lambda message: None,
) -> list[Path]:
    """A path in ``folder`` for each input's drawing: no input, no user's file and no other's.

    A picture keeps its input's name where it can. Inputs that share a name get their folder's
    name in front; a name that is still taken gets ``-found``, then a number. Videos are MP4.
    """
    # Without case, which many file systems ignore.
    taken = {os.path.realpath(path).casefold() for path in inputs if isinstance(path, Path)}
    names = list(map(_picture_name, inputs))
    uses = Counter(name.casefold() for name in names)
    outputs, spared = [], []
    for path, name in zip(inputs, names, strict=True):
        home = path.absolute().parent.name.lstrip(".") if isinstance(path, Path) else ""
        wanted = Path(folder, f"{home}-{name}" if home and uses[name.casefold()] > 1 else name)
        output, attempt = wanted, 0
        while (key := os.path.realpath(output).casefold()) in taken or not _is_free(output):
            if key not in taken:
                spared.append(output)
            attempt += 1
            output = wanted.with_stem(f"{wanted.stem}-found{attempt if attempt > 1 else ''}")
        taken.add(key)
        outputs.append(output)
    if spared:
        notify(f"kept {len(spared)} file(s) such as {spared[0]}; new drawings get -found names")
    return outputs


def _is_free(picture: Path) -> bool:
    return Output(picture, DRAWING).is_free()


def _originals(files: list[Path], named: set[Path]) -> list[Path]:
    files = list(dict.fromkeys(files))
    return [path for path in files if path in named or not _is_drawing(path)] or files


def _is_drawing(path: Path) -> bool:
    try:
        return path.is_file() and DRAWING.recognises(path)
    except OSError:  # reported when the file is read
        return False


def _picture_name(source: Path | Live) -> str:
    if isinstance(source, Live):
        return re.sub(r"\W+", "-", source.name).strip("-") + ".mp4"
    if source.suffix.lower() in WRITABLE_SUFFIXES:
        return source.name
    return source.stem + (".mp4" if is_video(source) else ".jpg")


def _is_image_or_video(path: Path) -> bool:
    return is_image_name(path) or (is_video(path) and not path.name.startswith("."))


def _expand(source: str, wanted: Callable[[Path], bool], kind: str) -> list[Path]:
    if is_address(source):
        raise ImageError(f"{public_name(source)}: only detect and count read streams")
    if not source:
        raise ImageError("an empty text is not the name of an image")
    if os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises where access is denied)
        listed = list(filter(wanted, list_files(source, recursive=True)))
        if not listed:
            raise ImageError(f"{source}: the folder holds no {kind}")
        return listed
    # A file may really be called "photo [1].jpg".
    if os.path.lexists(source) or not any(character in source for character in "*?["):
        return [Path(source)]
    matches = sorted(map(Path, glob.glob(source, recursive=True)))  # noqa: PTH207 (may be absolute)
    images: list[Path] = []
    for match in matches:
        if match.is_dir():
            # As when a shell expands the pattern; ** has listed the subfolders itself.
            images += filter(wanted, list_files(match, recursive="**" not in source))
        elif wanted(match):
            images.append(match)
    if not images:
        raise ImageError(f"{source}: the pattern matches no {kind}")
    return images
