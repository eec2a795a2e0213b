"""One copy is boxed or cropped, and the others in that same photo are wanted."""

import cv2
import numpy as np
import pytest

import sightword
from sightword.io.images import write_image
from sightword.training import learn

CENTRES = [(50 + 72 * column, 50 + 70 * row) for row in range(3) for column in range(5)]
FIRST = 27, 27, 73, 73


@pytest.fixture(scope="module")
def buttons():
    """Plain discs, each with its own shade and blotches."""
    rng, image = np.random.default_rng(0), np.full((240, 400, 3), 225, np.uint8)
    for centre in CENTRES:
        shade = rng.uniform(0.85, 1.15) * np.array([130, 100, 60])
        cv2.circle(image, centre, 22, shade.tolist(), -1, cv2.LINE_AA)
    blotches = cv2.resize(rng.normal(1, 0.12, (60, 100)), (400, 240))[..., None]
    image = np.where(image[..., 2:] < 120, image * blotches, image) + rng.normal(0, 2, image.shape)
    return cv2.GaussianBlur(image, (0, 0), 0.8).clip(0, 255).astype(np.uint8)


def test_a_crop_finds_them_all(buttons):
    crop = sightword.Sample(buttons[27:73, 27:73], "button", (0, 0, 46, 46), portrait=True)
    assert len(sightword.Detector().fit(sightword.Dataset([crop])).detect(buttons)) == len(CENTRES)


def test_the_command_takes_a_box_on_a_photo_and_finds_them_all(run, buttons, tmp_path):
    write_image(tmp_path / "photo.png", buttons)
    result = run("train", "photo.png", "--box", "button=27,27,73,73", "-o", "m.sightword")
    assert not result.status and "clip" not in result.err
    found = sightword.Detector.load(tmp_path / "m.sightword").detect(buttons)
    assert found.counts() == {"button": len(CENTRES)}


@pytest.mark.parametrize(("photos", "passed_over"), [(1, len(CENTRES) - 1), (2, 0)])
def test_copies_without_a_box_are_no_background_in_an_objects_only_photo(
    buttons, monkeypatch, photos, passed_over
):
    practice_for, ignored = learn.practice_for, []

    def spy(model, focus, rng, material, *share):
        ignored.extend(len(photo.ignore) for photo in material.photos)
        return practice_for(model, focus, rng, material, *share)

    monkeypatch.setattr(learn, "practice_for", spy)
    samples = [sightword.Sample(buttons[:, : 400 - i], "button", FIRST) for i in range(photos)]
    sightword.Detector(effort=0.1).fit(sightword.Dataset(samples))
    assert ignored[0] == passed_over
