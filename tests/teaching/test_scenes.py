"""What the synthetic scenes show, and what they never do."""

import numpy as np
import pytest
from planting import bracket, view_of

from sightword.teaching import scenes


@pytest.fixture
def composer():
    return scenes.Composer([view_of(bracket((200, 30, 30)))], [], [0], 0, colour=True)


def is_grey(scene):
    return not np.ptp(scene.rgb, axis=2).any()


def test_half_of_practice_is_grey_and_none_of_the_rating(composer):
    assert 0.3 < np.mean([is_grey(composer.compose(i)) for i in range(60)]) < 0.7
    assert not any(is_grey(composer.compose(i, calibration=True)) for i in range(20))


def test_a_decoy_differs_by_colour_alone_only_where_colour_shows(composer, monkeypatch):
    """In grey it would be the object itself, labelled as background."""
    marker, painted = np.uint8([0, 255, 0]), []
    monkeypatch.setattr(scenes, "recoloured", lambda rgb, rng: 0 * rgb + marker)
    monkeypatch.setattr(
        scenes.Canvas, "paint", lambda self, rgba, *_: painted.append(rgba[..., :3] == marker)
    )
    with_decoys = []
    for index in range(40):
        painted.clear()
        scene = composer.compose(index)
        if any(pixels.all() for pixels in painted):
            with_decoys.append(scene)
    assert len(with_decoys) > 5 and not any(map(is_grey, with_decoys))
