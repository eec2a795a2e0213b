import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from staging import assert_finds

import sightword
from sightword import boxes
from sightword.errors import ImageError, ModelError, SettingError


def test_planted_objects_are_found_in_new_scenes(detector, unseen):
    result = sightword.evaluate(detector, unseen)
    assert result.ap50 > 0.9 and result.recall > 0.8 and result.precision > 0.8


def test_several_copies_are_found_apart(detector, compose):
    scene = compose(["circuit board"] * 3 + ["book"], seed=5, size=(560, 400))
    assert_finds(detector.detect(scene.image), scene.names, scene.xyxy)


def test_clutter_alone_gives_nothing(detector, compose):
    assert [len(detector.detect(compose([], seed).image)) for seed in range(3)] == [0, 0, 0]


def test_boxes_are_in_the_pixels_of_the_input(detector, unseen):
    sample = unseen[0]
    large = sightword.read_image(sample.path).repeat(3, 0).repeat(3, 1)
    found = detector.detect(large, resolution=320)
    assert found.image_size == (960, 720)
    assert_finds(found, sample.names, sample.xyxy * 3)


def test_candidates_are_ranked_and_inside_the_image(detector, unseen):
    every = detector.detect(unseen[0].path, min_score=0)
    assert len(every) > len(detector.detect(unseen[0].path)) > 0
    assert (np.diff(every.scores) <= 0).all() and 0 <= every.scores[-1] < every.scores[0] <= 1
    assert (every.xyxy >= 0).all() and (every.xyxy <= [320, 240, 320, 240]).all()
    assert (boxes.areas(every.xyxy) > 0).all() and len(every.angles) == len(every)


@pytest.mark.parametrize("min_score", [None, 0.3, 0.7, 1])
def test_min_score_only_filters(detector, unseen, min_score):
    every = detector.detect(unseen[1].path, min_score=0)
    expected = every[every.scores >= (min_score or 0.5)]
    assert detector.detect(unseen[1].path, min_score).to_dicts() == expected.to_dicts()


def test_paths_pictures_and_arrays_agree(detector, unseen):
    path = unseen[0].path
    array = sightword.read_image(path)
    frozen = array.copy()
    frozen.flags.writeable = False
    expected = detector.detect(path).to_dicts()
    for image in (str(path), Image.fromarray(array), array, np.asfortranarray(array), frozen):
        assert detector.detect(image).to_dicts() == expected


@pytest.mark.parametrize("value", [0, 128, 255])
def test_a_blank_image_has_no_candidates(detector, value):
    found = detector.detect(np.full((240, 320, 3), value, np.uint8), min_score=0)
    assert found.xyxy.shape == (0, 4) and found.to_dicts() == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (1, 5000), (4, 4), (6, 7)])
def test_a_tiny_or_thin_image_has_no_detections(detector, rng, shape):
    found = detector.detect(rng.integers(256, size=(*shape, 3), dtype=np.uint8))
    assert len(found) == 0 and found.image_size == shape[::-1]


def test_threads_can_share_a_detector(detector, unseen):
    images = [sightword.read_image(s.path)[:, 20 * i :] for i, s in enumerate(unseen)]

    def detect(image):
        return json.dumps(detector.detect(image, 0).to_dicts())

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(detect, images)) == list(map(detect, images))


def test_mistakes_are_explained(detector, preset, unseen, tmp_path):
    with pytest.raises(ImageError, match=r"absent\.jpg"):
        detector.detect(tmp_path / "absent.jpg")
    with pytest.raises(SettingError, match="min_score"):
        detector.detect(unseen[0].path, min_score=50)
    with pytest.raises(ModelError, match="fit"):
        sightword.Detector(preset=preset).detect(unseen[0].path)
    with pytest.raises(sightword.SightwordError, match="load_dataset"):
        sightword.evaluate(detector, "labels.json")
