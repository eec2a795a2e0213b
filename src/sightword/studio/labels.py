"""The labelled photos: editing their list, and writing it as a COCO set."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from sightword import boxes
from sightword.errors import DataError
from sightword.studio.schemas import Box, LabelledPhoto

Labels = tuple[LabelledPhoto, ...]

_SMALLEST_SIDE = 8
_REDRAWN_OVERLAP = 0.7


def fitted(xyxy: Sequence[float], size: tuple[int, int]) -> tuple[float, float, float, float]:
    """The part of a box that lies in the image, if that is enough to learn from."""
    x0, y0, x1, y1 = np.clip(xyxy, 0, size * 2).round(1).tolist()
    if min(x1 - x0, y1 - y0) < _SMALLEST_SIDE:
        raise DataError(
            f"a box is x0, y0, x1, y1, and must cover at least {_SMALLEST_SIDE} pixels each way "
            f"of the {size[0]} x {size[1]} image"
        )
    return x0, y0, x1, y1


def not_redrawn(labels: Labels, photo_id: str, drawn: Sequence[Box]) -> list[Box]:
    """A photo's earlier boxes, less those that the new ones replace."""
    new = np.array([box.xyxy for box in drawn])
    earlier = (box for photo in labels if photo.id == photo_id for box in photo.boxes)
    return [b for b in earlier if boxes.iou(np.array([b.xyxy]), new).max() < _REDRAWN_OVERLAP]


def with_photo(labels: Labels, photo: LabelledPhoto) -> Labels:
    return tuple({each.id: each for each in (*labels, photo)}.values())


def renamed(labels: Labels, old: str, new: str | None) -> Labels:
    """Rename an object's boxes. None drops them, and any photo that is left without a box."""
    photos = []
    for photo in labels:
        named = ((new if box.name == old else box.name, box.xyxy) for box in photo.boxes)
        if kept := tuple(Box(name=name, xyxy=xyxy) for name, xyxy in named if name):
            photos.append(photo.model_copy(update={"boxes": kept}))
    return tuple(photos)


def write_coco_zip(labels: Labels, photos: Path, stream: IO[bytes]) -> None:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    ids: dict[str, int] = {}
    with zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
        for number, photo in enumerate(labels, 1):
            name = f"images/{number:04}.{photo.format}"
            archive.write(photos / photo.file_name, name)
            size = {"width": photo.width, "height": photo.height}
            images.append({"id": number, "file_name": name, **size})
            for box in photo.boxes:
                x0, y0, x1, y1 = box.xyxy
                width, height = round(x1 - x0, 1), round(y1 - y0, 1)
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": number,
                        "category_id": ids.setdefault(box.name, len(ids) + 1),
                        "bbox": [x0, y0, width, height],
                        "area": round(width * height, 1),
                        "iscrowd": 0,
                    }
                )
        categories = [{"id": number, "name": name} for name, number in ids.items()]
        coco = {"images": images, "annotations": annotations, "categories": categories}
        archive.writestr("labels.json", json.dumps(coco, indent=1))
