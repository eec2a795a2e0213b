"""Listing lessons, and taking them back."""

import json
from dataclasses import replace

import numpy as np
import pytest
from staging import assert_finds, ball, paste, strewn, table

from sightword import Dataset, Detector, Sample, SightwordError, read_image
from sightword.demo.objects import generated_object
from sightword.training.registration import with_look_alikes


def test_a_forgotten_rejection_leaves_the_model_as_it_was(one_shot, one_shot_path, objects, run):
    similar, image = objects["book"].copy(), table(1)
    paste(similar, ball("#3050d0"), (similar.shape[1] / 2, similar.shape[0] / 2), 0.6)
    box = paste(image, similar, (200, 240))
    before = one_shot.detect(image, 0).to_dicts()
    one_shot.reject(image, "book", box).reject(image, "book", box).save("model")
    (rejection,) = (lesson for lesson in one_shot.lessons if lesson.kind == "rejection")
    assert rejection.name == "book" and one_shot.detect(image, 0).to_dicts() != before
    assert rejection.id in run("info", "model", "--lessons", "--sheet", "sheet.png").out
    red_frame = (read_image("sheet.png") == (255, 110, 100)).all(2)
    assert red_frame.sum() > 500

    assert run("remove", "model", "--lesson", rejection.id).status == 0
    assert Detector.load("model").detect(image, 0).to_dicts() == before
    assert json.loads(run("info", "model", "--json").out) == Detector.load(one_shot_path).info()


def shown(objects, name, taught_as, seed):
    image = table(seed)
    return Dataset([Sample(image, taught_as, paste(image, objects[name], (300, 240), 0.9, 30))])


@pytest.mark.parametrize("name", ["book", "a typing error"])
def test_a_wrong_lesson_that_is_saved_and_forgotten_leaves_no_trace(one_shot, objects, name, run):
    scene = strewn(objects, ["book", "sardines", "mug"], 3).image
    before = one_shot.info(), one_shot.detect(scene, 0).to_dicts()
    one_shot.add(shown(objects, "sardines", name, 2)).save("model")
    assert one_shot.detect(scene, 0).to_dicts() != before[1]
    again = Detector.load("model").forget(one_shot.lessons[-1].id)
    assert (again.info(), again.detect(scene, 0).to_dicts()) == before


def test_no_object_keeps_a_look_alike_from_an_earlier_state(one_shot):
    model, alike = one_shot.model, one_shot.model.calibration.look_alikes
    stale = replace(model.calibration, look_alikes=np.zeros_like(alike))
    assert (
        with_look_alikes(replace(model, calibration=stale)).calibration.look_alikes == alike
    ).all()


def test_later_views_outlast_an_earlier_one_and_can_be_forgotten_in_turn(one_shot, objects):
    objects = {**objects, "back": generated_object(2)}
    scene = strewn(objects, ["book", "back", "sardines"], 3).image
    before = one_shot.detect(scene, 0).to_dicts()
    one_shot.add(shown(objects, "sardines", "book", 2)).add(shown(objects, "back", "book", 4))
    wrong, right = one_shot.lessons[-2:]
    assert one_shot.forget(wrong.id).detect(scene).counts() == {"book": 2, "sardines": 1}
    assert one_shot.forget(right.id).detect(scene, 0).to_dicts() == before


def test_a_view_from_the_first_training_is_unlearned(objects):
    samples = [*shown(objects, "duck", "duck", 1), *shown(objects, "mug", "duck", 2)]
    detector = Detector(effort=0.3).fit(Dataset(samples))
    scene = strewn(objects, ["duck", "mug"], 3)
    assert detector.detect(scene.image).counts() == {"duck": 2}
    found = detector.forget(detector.lessons[1].id).detect(scene.image, 0.2)
    assert_finds(found, ["duck"], scene.xyxy[:1])


def test_the_same_box_again_changes_nothing(one_shot, objects):
    model = one_shot.add(shown(objects, "book", "book", 2)).model
    assert one_shot.add(shown(objects, "book", "book", 2)).model is model


def test_an_object_goes_with_its_last_view_and_a_wrong_id_changes_nothing(one_shot):
    known, names = one_shot.lessons, one_shot.names
    with pytest.raises(SightwordError, match="nonsense"):
        one_shot.forget(known[0].id, "nonsense")
    assert one_shot.lessons == known
    assert one_shot.forget(known[0].id).names == [n for n in names if n != known[0].name]
