"""Renaming an object, and stopping a false alarm."""

import pytest
from staging import ball, paste, table

from sightword import Dataset, Detector, Sample, SightwordError


def test_a_renamed_object_is_found_under_its_new_name(detector, unseen, tmp_path):
    old, path = unseen[0].names[0], unseen[0].path
    before = detector.detect(path)
    detector.rename(old, " new name").save(tmp_path / "model")
    after = Detector.load(tmp_path / "model").detect(path)
    assert after.names.tolist() == ["new name" if name == old else name for name in before.names]
    assert "new name" in after.names


@pytest.mark.parametrize("names", [("book", "sardines"), ("book", " "), ("nothing", "other")])
def test_a_bad_rename_changes_nothing(detector, names):
    before = detector.names
    with pytest.raises(SightwordError):
        detector.rename(*names)
    assert detector.names == before


def test_a_typing_error_is_merged_with_its_object(one_shot, objects):
    image, names = table(2), one_shot.names
    box = paste(image, objects["book"], (300, 240), 0.8, 50)
    one_shot.add(Dataset([Sample(image, ["boko", "book"], [box, box])]))
    one_shot.rename("boko", "book", merge=True)
    assert one_shot.names == names
    assert [lesson.name for lesson in one_shot.lessons].count("book") == 2
    assert one_shot.detect(image).counts() == {"book": 1}


def test_a_background_stops_its_false_alarms_and_spares_a_true_copy(one_shot, objects, caplog):
    impostor, background = objects["book"].copy(), table(1)
    paste(impostor, ball("#3050d0"), (impostor.shape[1] / 2, impostor.shape[0] / 2), 0.35)
    paste(background, impostor, (170, 240))
    scene = background.copy()
    paste(scene, objects["book"], (470, 240))
    assert one_shot.detect(scene).counts() == {"book": 2}
    one_shot.add(Dataset([Sample(background), Sample(scene)]))
    (found,) = one_shot.detect(scene)
    assert found.xyxy[0, 0] > 320 and "is no background" in caplog.text
    assert one_shot.lessons[-1].kind == "rejection"


def test_a_rejected_look_alike_stops_and_the_object_stays(one_shot, objects, tmp_path):
    impostor, disc = objects["book"].copy(), ball("#3050d0")
    paste(impostor, disc, (impostor.shape[1] / 2, impostor.shape[0] / 2), 0.6)
    first, second = table(1), table(2)
    box = paste(first, impostor, (200, 240))
    paste(second, impostor, (170, 240), 0.8, 40)
    paste(second, objects["book"], (470, 240), 0.8, -20)
    assert one_shot.detect(second).counts() == {"book": 2}

    names = one_shot.names
    one_shot.reject(first, "book", box).save(tmp_path / "model")
    corrected = Detector.load(tmp_path / "model")
    found = corrected.detect(second)
    assert len(corrected.detect(first)) == 0
    assert found.counts() == {"book": 1} and found.xyxy[0, 0] > 320
    assert corrected.names == [row["name"] for row in corrected.info()["objects"]] == names
    assert not corrected.remove("book").model.lessons.rejected.any()


def test_a_rejection_that_contradicts_a_view_is_refused(trained, train):
    detector, sample = Detector.load(trained("default")), train[0]
    with pytest.raises(SightwordError, match="was taught"):
        detector.reject(sample.path, sample.names[0], sample.xyxy[0])
    assert not detector.model.lessons.rejected.any()


def test_rejecting_bare_table_costs_no_copy_and_is_kept_once(one_shot, objects):
    image = table(3)
    paste(image, objects["book"], (470, 240), 0.8, -20)
    before = one_shot.detect(image).to_dicts()
    for _ in range(2):
        one_shot.reject(image, "book", (40, 100, 180, 280))
    assert one_shot.model.lessons.rejected.sum() == 1
    assert one_shot.detect(image).to_dicts() == before != []
