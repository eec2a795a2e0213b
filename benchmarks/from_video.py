"""Teach COIL objects from composed clips and one box each, and find them from every side.

Every fourth object is for development. Clips lie over training photos, and the new scenes over
test photos of other sets. A side is found if a box of its name overlaps it by IoU 0.5.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import common
import compose_clutter
import cv2
import numpy as np
from compose_clips import Shot, clip
from PIL import Image

import sightword
from sightword import boxes
from sightword.teaching.views import View

_SIDES = range(10, 360, 15)  # none is a multiple of 30, which the true boxes show
_PER_SCENE = 4


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--objects", type=int, default=12, help="how many to teach together")
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--ways", nargs="+", default=list(_WAYS), choices=list(_WAYS))
    parser.add_argument("--clips", nargs="+", default=["free", "held"], choices=["free", "held"])
    args = parser.parse_args()
    every = sorted((args.data / "coil-100").glob("obj*"))
    part = [folder for i, folder in enumerate(every) if (i % 4 == 0) == args.development]
    rng = np.random.default_rng([args.seed, args.development])
    folders = [part[i] for i in rng.permutation(len(part))[: args.objects]]
    grounds = _photos(args.data, ("desk", "boards", "snacks"), "train")
    others = _photos(
        args.data, ("cards", "coins", "shapes"), "train" if args.development else "test"
    )
    scenes = list(_scenes(folders, others, rng))

    columns = (
        "views",
        "mask IoU",
        "hand",
        "sides found",
        "worst object",
        "false per scene",
        "seconds",
    )
    common.print_heading("clips", "taught from", *columns)
    for kind in args.clips:
        for way in args.ways:
            samples, masks = [], []
            for number, folder in enumerate(folders):
                rng = np.random.default_rng([args.seed, args.development, number])
                ground = sightword.read_image(grounds[rng.integers(len(grounds))])
                shots = list(clip(folder, ground, kind == "held", rng))
                for frame, sample in _WAYS[way](folder.name, shots).items():
                    samples.append(sample)
                    masks.append(_mask_quality(sample, shots[frame]))
            started = time.perf_counter()
            detector = sightword.Detector(seed=args.seed).fit(sightword.Dataset(samples))
            seconds = round(time.perf_counter() - started)
            views = round(len(samples) / len(folders))
            common.print_row(
                kind, way, views, *np.mean(masks, 0), *_found(detector, scenes), seconds
            )


def _tracked(name: str, shots: list[Shot]) -> dict[int, sightword.Sample]:
    collector = sightword.ViewCollector(name, shots[0].image, shots[0].box)
    for shot in shots[1:]:
        collector.update(shot.image)
    return dict(zip(collector.frame_numbers, collector.samples, strict=True))


def _boxed(name: str, shots: list[Shot], count: int) -> dict[int, sightword.Sample]:
    frames = range(0, len(shots), len(shots) // count)
    return {n: sightword.Sample(shots[n].image, name, shots[n].box) for n in frames}


_WAYS = {
    "first-frame": lambda name, shots: _boxed(name, shots, 1),
    "tracked": _tracked,
    "true-boxes": lambda name, shots: _boxed(name, shots, 12),
}


def _photos(data: Path, sets: tuple[str, ...], split: str) -> list[Path]:
    return [p for name in sets for p in sorted((data / "scenes" / name).glob(f"images/{split}_*"))]


def _scenes(folders: list[Path], photos: list[Path], rng: np.random.Generator) -> Iterator:
    for side in _SIDES:
        for group in np.array_split(rng.permutation(folders), -(-len(folders) // _PER_SCENE)):
            photo = Image.open(photos[rng.integers(len(photos))]).convert("RGB")
            yield compose_clutter.scene(photo, list(group), (side,), rng, least_shown=0.95)


def _mask_quality(sample: sightword.Sample, shot: Shot) -> tuple[float, float]:
    """Of the mask that training uses: its IoU with the true one, and the share that is hand."""
    box = sample.xyxy[0]
    view = View.cut(0, shot.image, None, box, (sample.polygons or [()])[0], sample.xyxy)
    zoom = boxes.sizes(box) / boxes.sizes(view.box)
    to_frame = np.column_stack([np.diag(zoom), box[:2] - view.box[:2] * zoom])
    mask = cv2.warpAffine(view.mask, to_frame, shot.mask.shape[::-1]) > 127
    return (mask & shot.mask).sum() / (mask | shot.mask).sum(), shot.hand[mask].mean()


def _found(detector: sightword.Detector, scenes: list) -> tuple[float, float, float]:
    hits: dict[str, list[bool]] = {name: [] for name in detector.names}
    false = 0
    for scene in scenes:
        found = detector.detect(scene.image)
        right = boxes.iou(scene.xyxy, found.xyxy) >= 0.5
        right &= np.array(scene.names)[:, None] == found.names
        false += len(found) - right.any(1).sum()
        for name, hit in zip(scene.names, right.any(1), strict=True):
            hits[name].append(hit)
    rates = np.mean(list(hits.values()), 1)
    return rates.mean(), rates.min(), false / len(scenes)


if __name__ == "__main__":
    main()
