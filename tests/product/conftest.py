"""The model that learned the demo's objects from one cut-out each."""

import pytest

import sightword
from sightword.demo.objects import draw_objects


@pytest.fixture(scope="session")
def objects():
    return draw_objects()


@pytest.fixture(scope="session")
def one_shot_path(demo):
    return demo("default").folder / "demo.sightword"


@pytest.fixture
def one_shot(one_shot_path):
    """The test's own copy of the default preset's demo model."""
    return sightword.Detector.load(one_shot_path)


@pytest.fixture(scope="session")
def learned(preset, hasty, few):
    """A hasty model with seed 7 that never was in a file. Do not change it."""
    return sightword.Detector(preset, 7, **hasty).fit(few)
