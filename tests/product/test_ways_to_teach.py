"""The default preset learns from one picture of any kind and size, with or without colour."""

import json

import cv2
import numpy as np
import pytest
from staging import assert_finds, ball, paste, photo, pictures, strewn, table

from sightword import Dataset, Detector, load_dataset


@pytest.fixture(scope="module")
def things(objects):
    return {**objects, "ball": ball()}


@pytest.fixture(scope="module")
def mixed(things, tmp_path_factory):
    """One model, whose objects were each taught in another way."""
    folder = tmp_path_factory.mktemp("mixed")
    small, large, crop = table(1), cv2.resize(table(2), (4000, 3000)), table(3)
    boxed = {"sardines": (150, 150), "mug": (470, 150), "ball": (320, 370)}
    xyxy = [paste(small, things[name], centre, 0.7) for name, centre in boxed.items()]
    book = paste(large, things["book"], (2000, 1500), 9)
    x0, y0, x1, y1 = paste(crop, things["circuit board"], (320, 240))
    speck = paste(small, things["duck"], (60, 420), 0.05)
    samples = [
        photo(folder / "small.jpg", small, [*boxed, "duck"], [*xyxy, speck]),
        photo(folder / "large.jpg", large, ["book"], [book]),
        photo(folder / "without.jpg", table(4)),
        *load_dataset(pictures(folder / "crops", {"circuit board": crop[y0:y1, x0:x1]})),
    ]
    return Detector(effort=0.5).fit(Dataset(samples))


@pytest.mark.parametrize("scale", [0.35, 0.7, 1.4], ids=["half", "same", "twice"])
@pytest.mark.parametrize("name", ["sardines", "mug", "ball"])
def test_one_box_in_a_scene_is_enough(mixed, things, name, scale):
    image = table(10)
    box = paste(image, things[name], (350, 220), scale, 115)
    assert_finds(mixed.detect(image), [name], [box])


def test_one_tight_crop_is_enough(mixed, things):
    scene = strewn(things, ["circuit board"] * 2, 11)
    assert_finds(mixed.detect(scene.image), scene.names, scene.xyxy)


@pytest.mark.parametrize("size", [(640, 480), (320, 240)])
def test_a_twelve_megapixel_reference_works_against_a_small_frame(mixed, things, size):
    scene = strewn(things, ["book"], 12, size=size, scales=(0.5, 0.6))
    found = mixed.detect(scene.image)
    # One view is too few to tell the plain ball from every button in the clutter.
    assert_finds(found[found.names != "ball"], scene.names, scene.xyxy)


def test_fifty_touching_balls_are_counted(mixed, things):
    image = np.full((360, 640, 3), (90, 100, 110), np.uint8)
    for place in np.ndindex(10, 5):
        paste(image, things["ball"], 20 + 59 * np.add(place, 0.5), 0.5)
    assert mixed.detect(image).counts() == {"ball": 50}


def test_the_advice_names_what_would_help(mixed):
    rows = {row["name"]: row for row in mixed.info()["objects"]}
    assert rows["duck"]["quality"] == "poor" and "too small" in rows["duck"]["advice"]
    assert rows["book"]["quality"] == "good" and "add views" in rows["book"]["advice"]


def test_plain_and_printed_objects_are_told_apart(mixed):
    kinds = {row["name"]: row["kind"] for row in mixed.info()["objects"]}
    assert (kinds["book"], kinds["ball"]) == ("printed", "plain")


def test_pixels_under_zero_alpha_change_nothing(objects, rng, tmp_path):
    def learned_from(hidden):
        rgba = np.pad(objects["duck"], ((30, 30), (30, 30), (0, 0)))
        clear = rgba[..., 3] == 0
        rgba[clear, :3] = hidden(size=(clear.sum(), 3))
        data = load_dataset(pictures(tmp_path / "cut-outs", {"duck": rgba}))
        Detector(effort=0.05).fit(data).save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    assert learned_from(lambda size: 0) == learned_from(lambda size: rng.integers(256, size=size))


def test_without_colour_only_the_print_counts(run, objects, one_shot, tmp_path):
    folder = pictures(tmp_path / "cut-outs", {name: objects[name] for name in ("book", "red tea")})
    assert run("train", folder, "-o", "m", "--no-colour", "--effort", 0.3).status == 0
    settings = json.loads(run("info", "m", "--json").out)["settings"]
    assert (settings["colour"], settings["effort"]) == (False, 0.3)

    scene, blind = strewn(objects, ["book", "red tea", "green tea"], 13), Detector.load("m")
    grey = cv2.cvtColor(cv2.cvtColor(scene.image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    assert_finds(one_shot.detect(scene.image), scene.names, scene.xyxy)
    for image in (scene.image, grey):
        assert_finds(blind.detect(image), ["book", "red tea", "red tea"], scene.xyxy)
