"""What the default preset finds after seeing one cut-out of each object."""

import json

import cv2
import numpy as np
import pytest
from staging import assert_finds, paste, photo, strewn, table

from sightword import boxes

PRINTED = ["book", "circuit board", "playing card", "sardines"]


def test_the_demo_teaches_from_one_picture_each(one_shot, objects):
    views = {row["name"]: row["views"] for row in one_shot.info()["objects"]}
    assert views == dict.fromkeys(objects, 1)


@pytest.mark.parametrize("angle", [0, 17, 45, 90, 133, 180, -152, -101, -68, -29])
def test_any_turn_is_found_with_its_angle_and_outline(one_shot, objects, angle):
    name, image, centre = PRINTED[angle % 4], table(abs(angle)), np.array([300, 250])
    box = paste(image, objects[name], centre, 0.8, angle)
    found = one_shot.detect(image)
    assert_finds(found, [name], [box])
    assert abs((found.angles[0] - angle + 180) % 360 - 180) < 3
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    upright = boxes.corners(boxes.around(np.zeros(2), 0.8 * np.array(objects[name].shape[1::-1])))
    corners = upright @ [[cos, sin], [-sin, cos]] + centre
    assert np.linalg.norm(found.outlines[0] - corners, axis=1).max() < 10


@pytest.mark.parametrize("scale", [0.35, 0.5, 2])
@pytest.mark.parametrize("name", ["book", "sardines", "mug"])
def test_other_sizes_are_found(one_shot, objects, name, scale):
    image = table(1)
    box = paste(image, objects[name], (320, 240), scale, 10)
    assert_finds(one_shot.detect(image), [name], [box])


@pytest.mark.parametrize("name", [*PRINTED, "mug", "duck"])
def test_an_object_is_found_with_a_third_of_it_hidden(one_shot, objects, name):
    image = table(2)
    x0, y0, x1, y1 = box = paste(image, objects[name], (320, 240), 0.8)
    cover = np.s_[y0 - 20 : y1 + 20, x0 - 40 : x0 + (x1 - x0) // 3]
    image[cover] = table(3)[cover]
    least = 0.3 if name == "duck" else 0.5  # a plain thing with a broken outline is doubtful
    assert_finds(one_shot.detect(image, least), [name], [box])


@pytest.mark.parametrize(
    "light",
    [(0.4, 0.4, 0.4), (1, 0.85, 0.6), (0.7, 0.85, 1), (0.55, 0.47, 0.35)],
    ids=["dim", "warm", "cold", "dim and warm"],
)
def test_other_light_changes_nothing(one_shot, objects, light):
    scene = strewn(objects, ["book", "red tea", "playing card", "mug", "duck"], 4)
    assert_finds(one_shot.detect((scene.image * light).astype(np.uint8)), scene.names, scene.xyxy)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("pair", [("mug", "duck"), ("green tea", "red tea")], ids=["plain", "teas"])
def test_every_copy_of_plain_objects_and_of_look_alikes_is_found(one_shot, objects, pair, seed):
    scene = strewn(objects, pair * 2, seed)
    assert_finds(one_shot.detect(scene.image), scene.names, scene.xyxy)


def test_a_twelve_megapixel_frame_works_against_a_small_reference(one_shot, objects):
    scene = strewn(objects, ["book", "sardines", "duck"], 5)
    found = one_shot.detect(cv2.resize(scene.image, (4000, 3000), interpolation=cv2.INTER_CUBIC))
    assert_finds(found, scene.names, scene.xyxy * 4000 / 640)


def test_small_objects_in_a_large_frame_need_no_option(one_shot, objects):
    image = cv2.resize(table(6), (2560, 1920))
    xyxy = [
        paste(image, objects[name], (400 + 550 * i, 500 + 300 * i), 0.45, 50 * i)
        for i, name in enumerate(PRINTED)
    ]
    assert_finds(one_shot.detect(image), PRINTED, xyxy)
    assert len(one_shot.detect(image, resolution=320)) < len(PRINTED)
    assert_finds(one_shot.detect(image, resolution=1920), PRINTED, xyxy)


def test_scenes_without_the_objects_give_nothing(one_shot, rng):
    noise = rng.integers(256, size=(480, 640, 3), dtype=np.uint8)
    blotches = cv2.resize(noise[:12, :16], (640, 480), interpolation=cv2.INTER_CUBIC)
    images = [*map(table, range(100, 120)), noise, blotches]
    reports = [found.counts() for found in map(one_shot.detect, images) if len(found)]
    assert len(reports) <= 0.05 * len(images), reports


@pytest.mark.parametrize("name", ["green tea", "sardines", "mug", "duck", "circuit board"])
def test_a_shelf_of_fifty_touching_copies_is_counted(run, one_shot_path, objects, name, tmp_path):
    x, y, width, height = cv2.boundingRect((objects[name][..., 3] > 128).astype(np.uint8))
    rgba, scale = objects[name][y : y + height, x : x + width], 120 / width
    pitch = np.array([120, round(height * scale)])
    image = np.full((5 * pitch[1] + 80, 1280, 3), (150, 130, 105), np.uint8)
    for place in np.ndindex(10, 5):
        paste(image, rgba, 40 + pitch * np.add(place, 0.5), scale)
    shelf = photo(tmp_path / "shelf.jpg", image).path
    result = run("detect", one_shot_path, shelf, "--count", "--format", "jsonl")
    assert json.loads(result.out)["counts"] == dict.fromkeys(objects, 0) | {name: 50}


def test_count_gives_a_line_for_each_object(run, one_shot_path, objects, tmp_path):
    scene = strewn(objects, ["book", "mug", "book", "book"], 7)
    result = run("detect", one_shot_path, photo(tmp_path / "a.jpg", scene.image).path, "--count")
    assert [line.split() for line in result.out.splitlines()[1:]] == [["book", "3"], ["mug", "1"]]
