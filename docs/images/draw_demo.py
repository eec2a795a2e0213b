"""Draw the pictures that come from the demo's files, and the README's photograph.

python draw_demo.py DEMO_FOLDER COINS, where COINS is scikit-image's data/coins.png
"""

import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import sightword
from sightword import sheets
from sightword.drawing import draw_detections
from sightword.features.frame import resized
from sightword.hmax.pictures import draw_layers

HERE = Path(__file__).parent
TOP_ROW = [  # model-labelled
    (21, 34, 67, 75),
    (80, 38, 120, 75),
    (131, 29, 179, 73),
    (191, 29, 239, 74),
    (255, 33, 297, 72),
    (305, 16, 365, 72),
]
BELOW_TOP_ROW, ZOOM = 88, 1.5


def coins(path: str) -> np.ndarray:
    photo = sightword.read_image(path)
    top, rest = photo[:BELOW_TOP_ROW], photo[BELOW_TOP_ROW:]
    data = sightword.Dataset([sightword.Sample(top, ["coin"] * len(TOP_ROW), TOP_ROW)])
    found = sightword.Detector().fit(data).detect(rest)
    print(len(found), "coins found")
    top, rest = (resized(part, ZOOM) for part in (top, rest))
    taught = Image.fromarray(top)
    for box in TOP_ROW:
        ImageDraw.Draw(taught).rectangle([ZOOM * edge for edge in box], outline="white", width=2)
    large = sightword.Detections.of(ZOOM * found.xyxy, found.scores, found.names, rest.shape[1::-1])
    parts = sheets.text("Taught", 20), np.array(taught), sheets.text("Found", 20)
    return sheets.with_margin(sheets.column([*parts, draw_detections(rest, large)], 6), 12)


def detected(model: Path, picture: Path, masks: bool = False) -> np.ndarray:
    image = sightword.read_image(picture)
    return draw_detections(image, sightword.Detector.load(model).detect(image, masks=masks))


def main(folder: str, photo: str) -> None:
    demo = Path(folder)
    hmax = sightword.HMAX("serre", random_state=0).fit(sorted(demo.glob("test/*")))
    views = sightword.load_clip(demo / "carton.mp4", {"carton": [195, 87, 286, 213]})
    pictures = {
        "coins": coins(photo),
        "picking": detected(demo / "parts.sightword", demo / "tray.png", masks=True),
        "shelf": detected(demo / "demo.sightword", demo / "shelf.jpg"),
        "hmax-layers": draw_layers(hmax, demo / "objects" / "duck.png"),
        "video-views": sightword.draw_views(views),
    }
    for name, picture in pictures.items():
        Image.fromarray(picture).save(HERE / f"{name}.jpg", quality=85)
    shutil.copy(demo / "demo.jpg", HERE)


if __name__ == "__main__":
    main(*sys.argv[1:])
