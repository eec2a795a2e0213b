"""Compose clutter50, which stands in for the first paper's scenes, from COIL objects and photos."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import common
import numpy as np
from PIL import Image, ImageEnhance
from scipy import ndimage

import sightword
from sightword.demo.run import write_scenes
from sightword.demo.scenes import Scene

_SIZE = np.array([640, 480])
_TAUGHT_TURNS, _TESTED_TURNS = (340, 350, 0, 10, 20), (345, 355, 5, 15)
_BACKDROP = 48  # COIL's is darker than this
_LEAST_SHOWN = 0.4


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("output", type=Path, help="the folder to make")
    args = parser.parse_args()
    if args.output.exists():
        parser.error(f"{args.output} already exists")
    rng = np.random.default_rng(args.seed)
    folders = sorted((args.data / "coil-100").glob("obj*"))[:50]
    photos = backgrounds(args.data, 0)

    def crowded(count: int, turns: tuple[int, ...]) -> Iterator[Scene]:
        for i in range(count):
            shown = [folders[j] for j in rng.permutation(len(folders))[: rng.integers(3, 8)]]
            yield scene(photos[i % len(photos)], shown, turns, rng)

    alone = (scene(photo, [folder], _TAUGHT_TURNS, rng) for folder in folders for photo in photos)
    write_scenes(crowded(100, _TAUGHT_TURNS), args.output / "vocabulary.json")
    write_scenes(chain(crowded(100, _TAUGHT_TURNS), alone), args.output / "train.json")
    write_scenes(crowded(200, _TESTED_TURNS), args.output / "test.json")


def backgrounds(data: Path, offset: int) -> list[Image.Image]:
    photos = []
    for name in ("desk", "boards"):
        paths = sorted((data / "scenes" / name / "images").glob("train_*"))
        photos += [Image.open(paths[len(paths) * i // 5 + offset]).convert("RGB") for i in range(5)]
    return photos


def crowd_job(
    data: Path, number: int, scenes: int
) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """For fitting the scorer: some of COIL's second fifty, each taught in several photos, and then
    partly hidden."""
    rng, photos = np.random.default_rng([11, number]), backgrounds(data, 7 + number)
    folders = rng.permutation(sorted((data / "coil-100").glob("obj*"))[50:])[: 10 + 7 * number]

    def sample(shown: list[Path], turns: tuple[int, ...]) -> sightword.Sample:
        made = scene(photos[rng.integers(len(photos))], shown, turns, rng)
        return sightword.Sample(made.image, made.names, made.xyxy)

    lessons = [sample([folder], _TAUGHT_TURNS) for folder in folders for _ in range(6)]
    shown = [sample(list(rng.permutation(folders)[:6]), _TESTED_TURNS) for _ in range(scenes)]
    return sightword.Dataset(lessons), shown


def scene(
    photo: Image.Image,
    folders: list[Path],
    turns: tuple[int, ...],
    rng: np.random.Generator,
    least_shown: float = _LEAST_SHOWN,
) -> Scene:
    """These objects on a part of the photo. Their boxes include what is hidden."""
    paths = [folder / f"{rng.choice(turns):03}.jpg" for folder in folders]
    tilts = rng.uniform(-10, 10, len(paths))
    layers = [layer(path, tilt, rng) for path, tilt in zip(paths, tilts, strict=True)]
    solid = np.array([one.getchannel("A") for one in layers]) > 127
    shown = [(own & ~solid[i + 1 :].any(0)).sum() / own.sum() for i, own in enumerate(solid)]
    if min(shown) <= least_shown:
        return scene(photo, folders, turns, rng, least_shown)
    part = np.array(photo.size) / rng.uniform(1, 1.3)
    corner = rng.uniform(0, photo.size - part)
    image = photo.resize(tuple(_SIZE), box=(*corner, *(corner + part)))
    image = ImageEnhance.Brightness(image).enhance(rng.lognormal(0, 0.15))
    for one in layers:
        image.paste(one, mask=one)
    xyxy = np.array([Image.fromarray(own).getbbox() for own in solid])
    return Scene(np.array(image), tuple(f.name for f in folders), xyxy, tilts)


def layer(path: Path, tilt: float, rng: np.random.Generator) -> Image.Image:
    """A clear sheet with the object somewhere on it: resized, tilted, and relit."""
    gains = [*rng.lognormal(0, 0.15) * rng.lognormal(0, 0.04, 3), 1]
    side = round(128 * 0.8 * 2 ** rng.random())
    view = Image.fromarray((cut_out(path) * gains).clip(0, 255).astype(np.uint8))
    view = view.resize((side, side)).rotate(-tilt, Image.Resampling.BILINEAR, True)
    centre = rng.uniform(0.44 * side, _SIZE - 0.44 * side)
    sheet = Image.new("RGBA", tuple(_SIZE))
    sheet.paste(view, tuple(np.rint(centre - view.width / 2).astype(int)))
    return sheet


@cache
def cut_out(path: Path) -> np.ndarray:
    """RGBA, opaque on the largest bright piece."""
    rgb = np.array(Image.open(path).convert("RGB"))
    pieces = ndimage.label(ndimage.grey_closing(rgb.max(2), 5) > _BACKDROP)[0]
    largest = pieces == 1 + np.bincount(pieces.ravel())[1:].argmax()
    solid = ndimage.minimum_filter(ndimage.binary_fill_holes(largest), 3)
    return np.dstack([rgb, 255 * solid])


if __name__ == "__main__":
    main()
