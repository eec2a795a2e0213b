import numpy as np
import pytest

import sightword
from sightword.pipeline import Job, find
from sightword.plan.lighting import TaughtLight


@pytest.mark.parametrize(
    ("photos", "settings", "zoom"), [(2, {}, 0.75), (1, {}, 1), (2, {"resolution": 800}, 1.25)]
)
def test_only_what_was_seen_twice_is_sought_below_the_usual_resolution(
    compose, photos, settings, zoom
):
    scenes = [compose(["book"], seed, size=(640, 480)) for seed in range(photos)]
    data = sightword.Dataset(sightword.Sample(s.image, s.names, s.xyxy) for s in scenes)
    model = sightword.Detector(effort=0.05, **settings).fit(data).model
    assert Job.planned(model, scenes[0].image)[0].tiles[0].zoom == zoom


@pytest.mark.parametrize("name", ["green tea", "red tea"])
def test_of_two_lights_that_find_a_twin_the_one_with_its_true_colours_is_kept(
    one_shot, compose, monkeypatch, name
):
    def lightings(self, rgb, light):
        return [np.ascontiguousarray(rgb[..., [1, 0, 2]]), rgb]

    monkeypatch.setattr(TaughtLight, "lightings", lightings)
    for seed in range(4):
        found = find(one_shot.model, compose([name], seed).image, 0.5)[0]
        assert [one_shot.names[number] for number in found.objects] == [name]
