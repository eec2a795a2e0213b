"""Listing lessons, and taking them back."""

import json

import pytest
from staging import ball, paste, strewn, table

from sightword import Dataset, Detector, Sample, SightwordError


def test_a_forgotten_rejection_leaves_the_model_as_it_was(one_shot, one_shot_path, objects, run):
    similar, image = objects["book"].copy(), table(1)
    paste(similar, ball("#3050d0"), (similar.shape[1] / 2, similar.shape[0] / 2), 0.6)
    box = paste(image, similar, (200, 240))
    before = one_shot.detect(image, 0).to_dicts()
    one_shot.reject(image, "book", box).reject(image, "book", box).save("model")
    (rejection,) = (lesson for lesson in one_shot.lessons if lesson.kind == "rejection")
    assert rejection.name == "book" and one_shot.detect(image, 0).to_dicts() != before
    assert rejection.id in run("info", "model", "--lessons").out

    assert run("remove", "model", "--lesson", rejection.id).status == 0
    assert Detector.load("model").detect(image, 0).to_dicts() == before
    assert json.loads(run("info", "model", "--json").out) == Detector.load(one_shot_path).info()


def test_a_view_under_the_wrong_name_can_be_taken_back(one_shot, objects):
    image, scene = table(2), strewn(objects, ["book", "sardines"], 3).image
    box = paste(image, objects["sardines"], (300, 240))
    known = one_shot.lessons
    one_shot.add(Dataset([Sample(image, "book", box)]))
    assert one_shot.forget(one_shot.lessons[-1].id).lessons == known
    assert one_shot.detect(scene).counts() == {"book": 1, "sardines": 1}


def test_an_object_goes_with_its_last_view_and_a_wrong_id_changes_nothing(one_shot):
    known, names = one_shot.lessons, one_shot.names
    with pytest.raises(SightwordError, match="nonsense"):
        one_shot.forget(known[0].id, "nonsense")
    assert one_shot.lessons == known
    assert one_shot.forget(known[0].id).names == [n for n in names if n != known[0].name]
