"""What the synthetic scenes show, and what they never do."""

import numpy as np
import pytest
from planting import bracket, view_of

from sightword import boxes
from sightword.teaching import canvas, scenes
from sightword.teaching.canvas import NOBODY
from sightword.teaching.variation import FREE, random_pose
from sightword.teaching.warping import mapped


@pytest.fixture
def composer():
    return scenes.Composer([view_of(bracket((200, 30, 30)))], [], [0], 0, colour=True)


def is_grey(scene):
    return not np.ptp(scene.rgb, axis=2).any()


def test_much_of_practice_is_grey_and_none_of_the_rating(composer):
    assert 0.3 < np.mean([is_grey(composer.compose(i)) for i in range(60)]) < 0.7
    assert not any(is_grey(composer.compose(i, calibration=True)) for i in range(20))


def test_a_decoy_differs_by_colour_alone_only_where_colour_shows(composer, monkeypatch):
    """In grey it would be the object itself, labelled as background."""
    twins = []

    def painted(rgb, strokes, *rest):
        twins.append(any(one.owner == NOBODY and one.filling < 0 for one in strokes))
        return canvas.painted(rgb, strokes, *rest)

    monkeypatch.setattr(scenes, "painted", painted)
    with_decoys = [scene for scene in map(composer.compose, range(40)) if twins[-1]]
    assert len(with_decoys) > 5 and not any(map(is_grey, with_decoys))


def test_a_heap_is_of_touching_copies_that_lie_every_way(composer, monkeypatch):
    monkeypatch.setattr(scenes, "_SHELVES", 0)
    monkeypatch.setattr(scenes, "_HEAPS", 1)
    for scene in map(composer.compose, range(5)):
        xyxy = scene.boxes[scene.clear]
        assert len(xyxy) > 6 and ((boxes.iou(xyxy, xyxy) > 0).sum(1) > 1).mean() > 0.7
        assert np.ptp(np.log(np.divide(*boxes.sizes(xyxy).T))) > 0.3


def test_a_pose_puts_the_centre_on_the_target_at_its_scale(rng):
    for _ in range(20):
        matrix = random_pose((30, 20), (150, 90), 1.5, 400, rng, FREE)
        centre, right, below = mapped(np.array([(30, 20), (30.01, 20), (30, 20.01)]), matrix)
        assert centre == pytest.approx((150, 90))
        area = np.linalg.det([right - centre, below - centre]) * 1e4
        assert abs(area) == pytest.approx(1.5**2, rel=1e-3)
