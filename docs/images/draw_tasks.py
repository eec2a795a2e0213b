"""Draw the pictures of counting.md and screen.md: make the scenes, teach, and draw the results."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import sightword
from sightword.demo.objects import draw_objects
from sightword.drawing import draw_detections
from sightword.video.counting.overlay import draw_counts

HERE = Path(__file__).parent


def taught(pictures: dict[str, Image.Image]) -> sightword.Detector:
    samples = [sightword.Sample(p, [name], [[0, 0, *p.size]]) for name, p in pictures.items()]
    return sightword.Detector().fit(sightword.Dataset(samples))


def belt(rng: np.random.Generator) -> np.ndarray:
    objects = {name: Image.fromarray(draw_objects()[name]) for name in ("sardines", "green tea")}
    objects = {name: picture.reduce(2) for name, picture in objects.items()}
    detector = taught(objects)
    counter = sightword.Counter(["600,70,600,320"], ["90,110,370,110,370,300,90,300"])
    things = [
        objects[name].rotate(rng.uniform(-30, 30), Image.Resampling.BICUBIC, expand=True)
        for name in rng.choice(list(objects), 14)
    ]
    starts, lanes = -np.cumsum(rng.uniform(150, 190, 14)), rng.uniform(190, 220, 14)
    for number in range(70):
        frame = Image.new("RGB", (880, 340), (150, 154, 160))
        pen, moved = ImageDraw.Draw(frame), 28 * number
        pen.rectangle((0, 100, 880, 310), (48, 54, 58))
        for x in range(moved % 44, 880, 44):
            pen.line((x, 100, x, 310), (40, 45, 49), 2)
        for thing, x, y in zip(things, starts + moved, lanes, strict=True):
            frame.paste(thing, (round(x - thing.width / 2), round(y - thing.height / 2)), thing)
        found = detector.detect(frame)
        counter.update(found, number / 10)
    return draw_counts(draw_detections(np.asarray(frame), found), counter)


def screen() -> np.ndarray:
    page = Image.new("RGB", (3 * 880, 3 * 340), (246, 247, 250))  # reduced later, to smooth it
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(48)
    pen.rectangle((0, 0, page.width, 110), (52, 60, 76))
    pen.text((60, 28), "Nightly jobs", "white", font)
    jobs = "backup", "invoices", "mirror", "reports", "index", "thumbnails", "mail", "cleanup"
    states = "done", "failed", "done", "waiting", "waiting", "done", "done", "failed"
    icons = {}
    for i, (job, state) in enumerate(zip(jobs, states, strict=True)):
        x, y = 240 + 1260 * (i // 4), 255 + 210 * (i % 4)
        colour, strokes = {
            "done": ((40, 160, 90), [(-20, 2, -6, 17, 21, -15)]),
            "failed": ((214, 60, 56), [(-16, -16, 16, 16), (-16, 16, 16, -16)]),
            "waiting": ((140, 146, 158), [(0, -24, 0, 2, 17, 12)]),
        }[state]
        pen.ellipse((x - 42, y - 42, x + 42, y + 42), colour)
        for stroke in strokes:
            points = np.reshape(stroke, (-1, 2)) + np.array([x, y])
            pen.line(points.ravel().tolist(), "white", 9, "curve")
        pen.text((x + 330, y - 28), job, (40, 44, 52), font)
        icons[state] = x // 3 - 15, y // 3 - 15, x // 3 + 15, y // 3 + 15
    page = page.reduce(3)
    detector = taught({state: page.crop(icons[state]) for state in ("done", "failed")})
    return draw_detections(np.asarray(page), detector.detect(page))


if __name__ == "__main__":
    Image.fromarray(belt(np.random.default_rng(0))).save(HERE / "counting.jpg", quality=88)
    Image.fromarray(screen()).save(HERE / "screen.png", optimize=True)
