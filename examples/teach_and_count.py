"""Learn from a folder of pictures, count the objects in some photos, and draw what was found.

python teach_and_count.py OBJECTS OUT PHOTO...
"""

import sys
from pathlib import Path

from PIL import Image

import sightword
from sightword.drawing import draw_detections


def main(objects: str, out: str, *photos: str) -> None:
    detector = sightword.Detector(effort=0.5).fit(sightword.load_dataset(objects))
    Path(out).mkdir(exist_ok=True)
    for number, photo in enumerate(photos, 1):
        image = sightword.read_image(photo)
        found = detector.detect(image)
        print(photo, found.counts())
        Image.fromarray(draw_detections(image, found)).save(Path(out, f"found-{number}.png"))


if __name__ == "__main__":
    main(*sys.argv[1:])
