"""Print where a model's objects are on each monitor, in the coordinates that a mouse uses.

pip install mss
python find_on_screen.py MODEL
"""

import sys

import mss
import numpy as np

import sightword


def main(model: str) -> None:
    detector = sightword.Detector.load(model)
    with mss.MSS() as screen:
        for monitor in screen.monitors[1:]:  # the first entry spans them all
            shot = screen.grab(monitor)
            found = detector.detect(np.asarray(shot)[..., 2::-1])  # BGRA to RGB
            # A Retina display has more pixels than the mouse has positions.
            points = found.centres * monitor["width"] / shot.width
            points += monitor["left"], monitor["top"]
            for name, score, (x, y) in zip(found.names, found.scores, points, strict=True):
                print(f"{name} {x:.0f} {y:.0f} {score:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
