"""From what label files state to a data set, the same way for every format."""

from __future__ import annotations

import base64
import tempfile
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PureWindowsPath

from sightword.errors import DataError
from sightword.io.dataset import Dataset
from sightword.io.images import read_header
from sightword.io.labels.doubts import Photo, drawn_on_stored, settle_boxes
from sightword.io.labels.locate import Finder
from sightword.io.labels.messages import listing
from sightword.io.labels.options import Options
from sightword.io.labels.pages import Labels, Page
from sightword.io.labels.parsing import reading
from sightword.io.labels.placement import check_stated_size, has_area, place


def assemble(labels: Labels, where: Path, options: Options) -> Dataset:
    """Find each page's image, put its shapes on it, and tell of all that was left out."""
    if not labels.pages:
        raise DataError(f"{where}: lists no images")
    notes: list[str] = []
    pairs = _newest(_located(labels.pages, where, options.skip_missing, notes), notes)
    photos = [Photo(page, path, read_header(path)) for page, path in pairs]
    for photo in photos:
        check_stated_size(photo)
    settle_boxes(photos, options)
    samples = list(map(place, photos, drawn_on_stored(photos, where, options)))
    shapes = [shape for page, _ in pairs for shape in page.shapes]
    solid = list(filter(has_area, shapes))
    counts = {
        "passed over {} annotation(s) with no area": (
            len(shapes) - len(solid) + sum(page.without_area for page, _ in pairs)
        ),
        "{} shape(s) have no name, and count as neither object nor background": sum(
            not shape.name for shape in solid
        ),
        "{} crowd, difficult or ignore region(s) count as neither object nor background": sum(
            shape.ignore for shape in solid
        ),
        "counted {} repeated box(es) once": (
            sum(bool(shape.name) and not shape.ignore for shape in solid)
            - sum(len(sample.names) for sample in samples)
        ),
    }
    notes += [text.format(count) for text, count in counts.items() if count]
    spellings: dict[str, list[str]] = {}
    for name in sorted({shape.name for shape in solid}):
        key = unicodedata.normalize("NFKC", name).casefold().strip(".")
        spellings.setdefault(key, []).append(repr(name))
    notes += [f"{' and '.join(s)} are different objects" for s in spellings.values() if len(s) > 1]
    notices = [*dict.fromkeys(labels.notices), *(f"{where}: {note}" for note in notes)]
    return Dataset(samples, labels.category_ids, notices)


def _stated(page: Page) -> str:
    return str(page.images if isinstance(page.images, Path) else page.images[0])


def _located(
    pages: Sequence[Page], where: Path, skip_missing: bool, notes: list[str]
) -> list[tuple[Page, Path]]:
    finder = Finder()
    paths = [
        p.images if isinstance(p.images, Path) else finder.find(p.source, p.images, p.split)
        for p in pages
    ]
    if not any(paths) and not any(page.embedded for page in pages):
        paths = [
            None if isinstance(p.images, Path) else finder.find_beside(p.source, p.images)
            for p in pages
        ]
        if folders := sorted({path.parent for path in paths if path}):
            notes.append(f"took the images from {listing(folders)}")
    paths = [path or _unpacked(page) for page, path in zip(pages, paths, strict=True)]
    pairs = [(page, path) for page, path in zip(pages, paths, strict=True) if path]
    lost = [page for page, path in zip(pages, paths, strict=True) if not path]
    if missing := list({(page.source, _stated(page)): _stated(page) for page in lost}.values()):
        total = len(missing) + len({path for _, path in pairs})
        message = f"{len(missing)} of {total} images are missing: {listing(missing)}"
        if not pairs or not skip_missing:
            advice = "; --skip-missing goes on without them" if pairs else ""
            raise DataError(f"{where}: {message}{advice}")
        notes.append(message)
    # Dropping stale folders must not put the labels of a/1.jpg and b/1.jpg on one picture.
    claims: dict[tuple[Path, Path], str] = {}
    for page, path in pairs:
        other = claims.setdefault((page.source, path), _stated(page))
        if PureWindowsPath(other) != PureWindowsPath(_stated(page)):
            raise DataError(f"{page.source}: both {other} and {_stated(page)} lead to {path}")
    return pairs


def _newest(pairs: list[tuple[Page, Path]], notes: list[str]) -> list[tuple[Page, Path]]:
    kept: dict[object, tuple[Page, Path]] = {}
    repeated = {}
    for number, (page, path) in enumerate(pairs):
        key = number if page.time is None else path
        if key in kept:
            repeated[path] = path.name
        if key not in kept or (page.time or 0) >= (kept[key][0].time or 0):
            kept[key] = page, path
    if repeated:
        notes.append(f"used the newest of several annotations of {listing([*repeated.values()])}")
    return list(kept.values())


@cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    """A folder that lasts as long as the process."""
    return tempfile.TemporaryDirectory(prefix="sightword-")


def _unpacked(page: Page) -> Path | None:
    if page.embedded is None:
        return None
    with reading(page.source, "the embedded image"):
        content = base64.b64decode(page.embedded())
    path = Path(tempfile.mkdtemp(dir=scratch().name), page.source.stem + ".jpg")
    path.write_bytes(content)  # images are decoded by their content, whatever their extension
    return path
