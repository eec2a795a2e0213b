"""List where a gripper should take each whole copy of a flat part, and draw them.

python pick_parts.py MODEL PHOTO CALIBRATION NAME WIDTH PICTURE
"""

import sys

import numpy as np
from PIL import Image

import sightword
from sightword.drawing import draw_detections

LEAST_FIT = 0.6  # a part that lies under another shows fewer of its edges


def main(model: str, photo: str, calibration: str, name: str, width: str, picture: str) -> None:
    detector, camera = sightword.Detector.load(model), sightword.Camera.load(calibration)
    image = sightword.read_image(photo)
    found = detector.detect(image, masks=True, camera=camera, sizes={name: float(width)})
    located = np.isfinite(found.positions[:, 2]) & ~found.ambiguous
    free = found[located & ~found.cut & (found.fits > LEAST_FIT)]
    for row in np.argsort(free.positions[:, 2]):  # the top of a heap is nearest to the camera
        position, rotation = free.positions[row].round(4), free.rotations[row].round(4)
        print(name, "at", *position, "turned", *rotation)
    Image.fromarray(draw_detections(image, found)).save(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
