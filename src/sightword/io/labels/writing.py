"""Write a data set as COCO or YOLO labels, which `load_dataset` and labelling tools read."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from sightword import boxes
from sightword.io.atomic import atomic_write
from sightword.io.dataset import Dataset, Sample
from sightword.io.images import image_size, read_header, write_image
from sightword.io.mask_crop import joined
from sightword.io.text import printable

_PORTABLE = (".jpg", ".jpeg", ".png")
_LOSSLESS = (".png", ".tif", ".tiff", ".bmp", ".gif", ".ppm", ".pgm")


def write_coco(path: str | os.PathLike[str], data: Dataset, names: Iterable[str] = ()) -> None:
    """Write one COCO file atomically.

    Images are named from the folder that holds them all, as labelling tools match them. That
    folder, relative to the file, is ``info.image_folder``.
    The data set's own ids are kept. ``names`` are more categories, which need have no box.
    """
    home = Path(path).parent.resolve()
    files = [
        sample.path or _copy_image(sample, home / f"{Path(path).stem}-images", str(number))
        for number, sample in enumerate(data, 1)
    ]
    files = [file.parent.resolve() / file.name for file in files]
    folder = _common_folder(files) or home
    images = [(_relative(file, folder), *image_size(file)) for file in files]
    info = {"contributor": "Sightword", "image_folder": _relative(folder, home)}
    with atomic_write(path, "w") as stream:
        json.dump({"info": info, "licenses": []} | coco_document(data, images, names), stream)


def coco_document(
    data: Dataset, images: Iterable[tuple[str, int, int]], names: Iterable[str] = ()
) -> dict[str, Any]:
    """``images`` are each sample's file name, width and height. ``names`` are numbered first."""
    ids = dict(data.category_ids)
    spare = count(max(ids.values(), default=0) + 1)
    wanted = [*names, *data.names] or ["ignore"] * any(len(sample.ignore) for sample in data)
    ids |= {name: next(spare) for name in dict.fromkeys(wanted) if name not in ids}
    image_ids = [sample.image_id for sample in data]
    if None in image_ids or len(set(image_ids)) < len(image_ids):
        image_ids = list(range(1, len(data) + 1))

    listed: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for image_id, sample, (file, width, height) in zip(image_ids, data, images, strict=True):
        listed.append({"id": image_id, "file_name": file, "width": width, "height": height})
        outlines = sample.polygons or [()] * len(sample.names)
        rows = zip(sample.names, sample.xyxy, outlines, strict=True)
        entries = [_annotation(ids[name], box, parts, crowd=0) for name, box, parts in rows]
        entries += [_annotation(min(ids.values()), box, (), crowd=1) for box in sample.ignore]
        for entry in entries:
            annotations.append({"id": len(annotations) + 1, "image_id": image_id} | entry)
    categories = [{"id": number, "name": name} for name, number in ids.items()]
    return {"images": listed, "annotations": annotations, "categories": categories}


def write_yolo(folder: str | os.PathLike[str], data: Dataset, names: Iterable[str] = ()) -> None:
    """Write ``data.yaml``, ``classes.txt``, ``labels/``, and copies of the images in ``images/``.

    Rows are boxes or, if the data has any, polygons, cut to the image. Classes are numbered in the
    order of ``names``.
    """
    import yaml

    folder = Path(folder)
    numbers = {name: i for i, name in enumerate(dict.fromkeys([*names, *data.names]))}
    taken = {"classes"}
    outlined = any(len(pieces) for sample in data for pieces in sample.polygons)
    for sample in data:
        own = sample.path.stem if sample.path else "image"
        stems = (f"{own}-{n}" if n > 1 else own for n in count(1))
        stem = next(stem for stem in stems if stem.casefold() not in taken)
        taken.add(stem.casefold())
        copy = _copy_image(sample, folder / "images", stem)
        rows = (_yolo_polygons if outlined else _yolo_boxes)(sample, image_size(copy))
        with atomic_write(folder / "labels" / f"{stem}.txt", "w") as stream:
            for name, row in zip(sample.names, rows, strict=True):
                print(numbers[name], *(f"{value:.6f}" for value in row), file=stream)
    for home in (folder, folder / "labels"):  # for Label Studio, and for labelImg
        with atomic_write(home / "classes.txt", "w") as stream:
            stream.writelines(f"{printable(name)}\n" for name in numbers)
    with atomic_write(folder / "data.yaml", "w") as stream:
        config = {"train": "images", "val": "images", "names": dict(enumerate(numbers))}
        yaml.safe_dump(config, stream, allow_unicode=True, sort_keys=False)


def _yolo_boxes(sample: Sample, size: tuple[int, int]) -> list[np.ndarray]:
    corners = (sample.xyxy.reshape(-1, 2, 2) / size).clip(0, 1)
    return list(np.hstack([corners.mean(axis=1), corners[:, 1] - corners[:, 0]]))


def _yolo_polygons(sample: Sample, size: tuple[int, int]) -> list[np.ndarray]:
    """One polygon a copy, and its box's corners if it has none: YOLO cannot mix the two."""
    outlines = zip(sample.polygons or [()] * len(sample.names), sample.xyxy, strict=True)
    polygons = (joined(pieces or [boxes.corners(box)]) for pieces, box in outlines)
    return [(polygon / size).clip(0, 1).ravel() for polygon in polygons]


def _copy_image(sample: Sample, folder: Path, stem: str) -> Path:
    """An upright JPEG or PNG, with a lower-case extension: all tools agree on those."""
    suffix = sample.path.suffix.lower() if sample.path else ".png"
    if sample.path and suffix in _PORTABLE and read_header(sample.path).orientation == 1:
        copy = folder / f"{stem}{suffix}"
        with sample.path.open("rb") as source, atomic_write(copy) as stream:
            shutil.copyfileobj(source, stream)
    else:
        copy = folder / f"{stem}{'.png' if suffix in _LOSSLESS else '.jpg'}"
        write_image(copy, sample.read())
    return copy


def _common_folder(files: list[Path]) -> Path | None:
    try:
        return Path(os.path.commonpath([file.parent for file in files]))
    except ValueError:  # none, or on several drives
        return None


def _relative(image: Path, home: Path) -> str:
    try:
        return Path(os.path.relpath(image, home)).as_posix()
    except ValueError:  # another drive
        return image.as_posix()


def _annotation(
    category: int, box: np.ndarray, polygons: Iterable[np.ndarray], crowd: int
) -> dict[str, Any]:
    x0, y0, x1, y1 = box.tolist()
    return {
        "category_id": category,
        "bbox": [round(value, 3) for value in (x0, y0, x1 - x0, y1 - y0)],
        "area": round((x1 - x0) * (y1 - y0), 3),
        "segmentation": [part.astype(float).round(3).ravel().tolist() for part in polygons],
        "iscrowd": crowd,
    }
