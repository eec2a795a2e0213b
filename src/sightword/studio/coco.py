"""Writing the labelled photos as a COCO set in a zip."""

import json
import zipfile
from pathlib import Path
from typing import IO

from sightword.io.dataset import Dataset, Sample
from sightword.io.labels.writing import coco_document
from sightword.studio.labels import Photos


def write_coco_zip(photos: Photos, folder: Path, stream: IO[bytes]) -> None:
    """A photo with only false alarms is left out, since it may show objects that have no box."""
    images, samples = [], []
    with zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
        for number, photo in enumerate((photo for photo in photos if photo.views), 1):
            name = f"images/{number:04}.{photo.format}"
            archive.write(folder / photo.file_name, name)
            images.append((name, photo.width, photo.height))
            views = photo.views
            samples.append(Sample(name, [box.name for box in views], [box.xyxy for box in views]))
        coco = coco_document(Dataset(samples), images)
        archive.writestr("labels.json", json.dumps(coco, indent=1))
