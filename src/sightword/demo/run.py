"""The demo from start to finish, through the same files and calls that a user has."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from sightword.demo.objects import draw_objects
from sightword.demo.poster import draw_poster
from sightword.demo.scenes import Scene, compose_scene
from sightword.demo.shelf import draw_shelf
from sightword.demo.turning import turning_carton
from sightword.demo.workshop import run_workshop
from sightword.detector import Detector
from sightword.drawing import draw_detections
from sightword.evaluation.metrics import evaluate
from sightword.hypotheses import THRESHOLD
from sightword.io.atomic import atomic_write
from sightword.io.dataset import Dataset, Sample
from sightword.io.images import write_image
from sightword.io.labels import load_dataset
from sightword.io.labels.writing import coco_document
from sightword.progress import Progress, tracked
from sightword.video.writer import VideoWriter

MODEL_NAME = "demo.sightword"
_TEST_SCENES = 12
_TURN_FRAMES, _RATE = 60, 20
_PAPER_SCENES, _PAPER_TURN = 120, 12  # the paper's method learns each viewpoint from many scenes


def run_demo(folder: Path, preset: str, seed: int, progress: Progress) -> list[str]:
    """Write scenes, labels, a model and pictures into a folder, and say how it went."""
    detector = Detector(preset, seed)
    objects, rng = draw_objects(), np.random.default_rng(seed)
    if preset == "paper":
        lesson = f"Taught from {_PAPER_SCENES} labelled scenes of these objects"
        scenes = _upright_scenes(objects, _PAPER_SCENES, rng)
        scenes = tracked(scenes, "Composing scenes", _PAPER_SCENES, progress)
        train = write_scenes(scenes, folder / "train.json")
        unseen = _upright_scenes(objects, _TEST_SCENES, rng)
    else:
        lesson = "Taught from one picture each"
        for name, rgba in objects.items():
            write_image(folder / "objects" / f"{name}.png", rgba)
        train = load_dataset(*(folder / "objects" / f"{name}.png" for name in objects))
        unseen = _turned_scenes(objects, _TEST_SCENES, rng)
    detector.fit(train, progress=progress).save(folder / MODEL_NAME)

    test = write_scenes(unseen, folder / "test.json")
    result = evaluate(detector, test, progress=progress)
    pictures = []
    for sample, found in zip(test, result.found, strict=True):
        pictures.append(draw_detections(sample.read(), found[found.scores >= THRESHOLD]))
        write_image(folder / "found" / Path(sample.title).name, pictures[-1])
    lines = [
        f"Found {result.recall:.0%} of the objects in {len(result.data)} new scenes; "
        f"{result.precision:.0%} of the detections were right (AP50 {result.ap50:.2f})."
    ]
    workshop = None
    if preset != "paper":  # which has no poses, and cannot learn from one picture
        workshop = run_workshop(folder, preset, seed, rng, progress)
        lines += [workshop.on_tray, workshop.on_belt]
        _write_exercises(folder, objects, rng)
    write_image(folder / "demo.jpg", draw_poster(lesson, objects, pictures[:2], result, workshop))
    return lines


def _write_exercises(
    folder: Path, objects: Mapping[str, np.ndarray], rng: np.random.Generator
) -> None:
    """Files for the manual's examples."""
    write_image(folder / "shelf.jpg", draw_shelf(objects, rng))
    with VideoWriter(folder / "carton.mp4", _RATE) as writer:
        for frame, _ in turning_carton(_TURN_FRAMES, rng):
            writer.write(frame)


def write_scenes(scenes: Iterable[Scene], labels: Path) -> Dataset:
    """Write a COCO file, with its images in a folder of the same name, and load it."""
    images, samples = [], []
    for number, scene in enumerate(scenes, 1):
        name = f"{labels.stem}/scene_{number:03}.jpg"
        write_image(labels.parent / name, scene.image)
        height, width = scene.image.shape[:2]
        images.append((name, width, height))
        samples.append(Sample(name, scene.names, scene.xyxy))
    with atomic_write(labels, "w") as file:
        json.dump(coco_document(Dataset(samples), images), file)
    return load_dataset(labels)


def _upright_scenes(
    objects: Mapping[str, np.ndarray], count: int, rng: np.random.Generator
) -> Iterable[Scene]:
    for _ in range(count):
        names = rng.choice(list(objects), 5, replace=False).tolist()
        yield compose_scene(objects, names, rng, max_turn=_PAPER_TURN)


def _turned_scenes(
    objects: Mapping[str, np.ndarray], count: int, rng: np.random.Generator
) -> Iterable[Scene]:
    """Five objects at any turn, one of them twice. Two scenes in a row show all the objects."""
    names = rng.permutation(list(objects))
    for number in range(count):
        shown = np.roll(names, -5 * number)[:5].tolist()
        yield compose_scene(objects, [*shown, shown[rng.integers(5)]], rng, scales=(0.5, 0.85))
