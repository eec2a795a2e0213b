"""The demo's second half: small parts with their poses and masks, and a count on a belt."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sightword import boxes
from sightword.demo.parts import BELT_SIZE, belt, draw_parts, tray
from sightword.detector import Detector
from sightword.drawing import draw_detections
from sightword.io.images import write_image
from sightword.io.labels import load_dataset
from sightword.progress import Progress
from sightword.video.counting.counter import Counter
from sightword.video.counting.overlay import draw_counts
from sightword.video.writer import VideoWriter

_ON_BELT, _RATE = 8, 10
_SHOWN_FRAME = 22  # when parts lie on both sides of the line


@dataclass(frozen=True, eq=False)
class Workshop:
    """What was taught, pictures of the results, and a sentence on each."""

    parts: dict[str, np.ndarray]
    tray: np.ndarray
    belt: np.ndarray
    on_tray: str
    on_belt: str


def run_workshop(
    folder: Path, preset: str, seed: int, rng: np.random.Generator, progress: Progress
) -> Workshop:
    """Write the parts, their model, a tray and a belt into a folder, and find the parts in both."""
    parts = draw_parts()
    for name, rgba in parts.items():
        write_image(folder / "parts" / f"{name}.png", rgba)
    detector = Detector(preset, seed)
    detector.fit(load_dataset(folder / "parts"), progress=progress).save(folder / "parts.sightword")

    scene = tray(parts, rng)
    write_image(folder / "tray.png", scene.image)
    found = detector.detect(scene.image, masks=True)
    same = np.array(scene.names)[:, None] == found.names
    right = (same & (boxes.iou(scene.xyxy, found.xyxy) > 0.5)).any(1).sum()
    on_tray = f"Found {right} of {len(scene.names)} small parts, and {len(found) - right} false."

    middle = BELT_SIZE[0] / 2
    counter = Counter([(middle, 0, middle, BELT_SIZE[1])])
    with VideoWriter(folder / "belt.mp4", _RATE) as writer:
        for number, frame in enumerate(belt(parts, _ON_BELT, rng)):
            writer.write(frame)
            seen = detector.detect(frame)
            counter.update(seen, number / _RATE)
            if number == _SHOWN_FRAME:
                shown = draw_counts(draw_detections(frame, seen), counter)
    crossed = sum(counter.totals()["lines"][0]["forward"].values())
    on_belt = f"Counted {crossed} of {_ON_BELT} parts over the line, by the end of the clip."
    return Workshop(parts, draw_detections(scene.image, found), shown, on_tray, on_belt)
