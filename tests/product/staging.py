"""Scenes made to order, and the check that their objects were found."""

import numpy as np
from PIL import Image

import sightword
from sightword import boxes
from sightword.demo.canvas import Canvas
from sightword.demo.scenes import compose_scene


def strewn(objects, names, seed, **options):
    return compose_scene(objects, names, np.random.default_rng(seed), **options)


def table(seed, size=(640, 480)):
    """Clutter, and none of the objects."""
    return strewn({}, [], seed, size=size).image


def paste(image, rgba, centre, scale=1.0, angle=0.0):
    """Lay a cut-out on an image in place, turned clockwise, and return its box."""
    size = [round(side * scale) for side in rgba.shape[1::-1]]
    sprite = Image.fromarray(rgba).resize(size, Image.Resampling.LANCZOS)
    sprite = sprite.rotate(-angle, Image.Resampling.BICUBIC, expand=True)
    x, y = round(centre[0] - sprite.width / 2), round(centre[1] - sprite.height / 2)
    picture = Image.fromarray(image)
    picture.paste(sprite, (x, y), sprite)
    image[:] = picture
    return np.add(sprite.getchannel("A").point(lambda a: 255 * (a > 32)).getbbox(), [x, y, x, y])


def ball(colour="#e8641e"):
    """A shaded disc, with nothing on it to match."""
    canvas = Canvas(120, 120)
    canvas.disc(60, 60, 59, colour)
    return canvas.finish(18, 0.9)


def photo(path, image, names=(), xyxy=()):
    Image.fromarray(image).save(path, quality=92)
    return sightword.Sample(path, names, xyxy)


def pictures(folder, images):
    """Write one PNG for each name, and return the folder."""
    folder.mkdir(exist_ok=True)
    for name, image in images.items():
        Image.fromarray(image).save(folder / f"{name}.png")
    return folder


def assert_finds(found, names, xyxy):
    assert sorted(found.names.tolist()) == sorted(names), (found.names, found.scores, found.xyxy)
    same_name = np.array(names)[:, None] == found.names
    assert (boxes.iou(np.array(xyxy), found.xyxy) * same_name).max(1).min() > 0.5
