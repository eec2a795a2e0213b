"""Writing the labelled photos as a COCO set in a zip."""

import json
import zipfile
from pathlib import Path
from typing import IO, Any

from sightword.studio.labels import Photos


def write_coco_zip(photos: Photos, folder: Path, stream: IO[bytes]) -> None:
    """A photo with only false alarms is left out, since it may show objects that have no box."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    ids: dict[str, int] = {}
    with zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
        for number, photo in enumerate((photo for photo in photos if photo.views), 1):
            name = f"images/{number:04}.{photo.format}"
            archive.write(folder / photo.file_name, name)
            size = {"width": photo.width, "height": photo.height}
            images.append({"id": number, "file_name": name, **size})
            for box in photo.views:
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
