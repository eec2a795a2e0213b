"""Teach the biscuit box from one photo, and look for it in every frame of a clip."""

import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from common import parser, print_heading, print_row

import sightword
from sightword.drawing import draw_detections
from sightword.io.images import write_image

BOX = 115, 85, 552, 418  # in box-reference.jpg; model-labelled


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--preset", default="default")
    arguments.add_argument("--sheet", type=Path, help="write 30 evenly spaced drawn frames here")
    options = arguments.parse_args()
    folder, (x0, y0, x1, y1) = options.data / "video", BOX
    with tempfile.TemporaryDirectory() as pictures:
        photo = sightword.read_image(folder / "box-reference.jpg")
        write_image(Path(pictures, "box.png"), photo[y0:y1, x0:x1])
        detector = sightword.Detector(options.preset, options.seed)
        detector.fit(sightword.load_dataset(pictures))

    tracker, counts, ids, tiles = sightword.Tracker(), [], set(), []
    began = time.perf_counter()
    for frame in sightword.Video(folder / "box.mp4"):
        found = tracker.update(detector.detect(frame.image))
        counts.append(len(found))
        ids.update(found.tracks.tolist())
        if frame.number % 15 == 7:
            drawn = draw_detections(frame.image, found)
            tiles.append(cv2.resize(drawn, (320, 240), interpolation=cv2.INTER_AREA))
    rate = len(counts) / (time.perf_counter() - began)
    shares = np.bincount(np.minimum(counts, 2), minlength=3) / len(counts)
    print_heading("preset", "frames", "exactly one", "none", "several", "track ids", "frames/s")
    print_row(options.preset, len(counts), shares[1], shares[0], shares[2], len(ids), rate)
    if options.sheet:
        write_image(
            options.sheet, np.vstack([np.hstack(tiles[i : i + 6]) for i in range(0, 30, 6)])
        )


if __name__ == "__main__":
    main()
