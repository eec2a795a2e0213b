"""Adding to a default model from one photo, without the earlier ones."""

import pytest
from staging import assert_finds, paste, photo, strewn, table

from sightword import Dataset, Detector, boxes
from sightword.demo.objects import generated_object


@pytest.fixture(scope="module")
def things(objects):
    return {**objects, "packet": generated_object(1), "back of the card": generated_object(2)}


@pytest.fixture(scope="module")
def grown(one_shot_path, things, tmp_path_factory):
    """The photo has a new object, a new side of a known one, and two known ones unlabelled."""
    image = table(1)
    places = {"packet": (150, 130), "back of the card": (480, 130), "book": (150, 360)}
    xyxy = [paste(image, things[name], centre, 0.8) for name, centre in places.items()]
    paste(image, things["mug"], (480, 360), 0.8)
    path = tmp_path_factory.mktemp("more") / "a.jpg"
    sample = photo(path, image, ["packet", "playing card"], xyxy[:2])
    return Detector.load(one_shot_path).add(Dataset([sample]))


@pytest.mark.parametrize("seed", range(3))
def test_the_new_object_is_found_and_unlabelled_known_ones_are_not_taken_for_it(
    grown, things, seed
):
    scene = strewn(things, ["packet", "book", "mug", "packet"], seed)
    assert_finds(grown.detect(scene.image), scene.names, scene.xyxy)


def test_the_other_objects_are_unharmed(grown, one_shot, things):
    scene = strewn(things, ["book", "mug", "duck", "red tea", "sardines"], 5)
    before, after = one_shot.detect(scene.image), grown.detect(scene.image)
    assert_finds(after, scene.names, scene.xyxy)
    assert after.names.size == before.names.size
    for name, score in zip(before.names, before.scores, strict=True):
        assert after.scores[after.names == name] > score - 0.05


def test_a_known_object_is_found_from_its_new_side_and_its_old(grown, one_shot, things):
    scene = strewn(things, ["playing card", "back of the card"], 6)
    assert_finds(one_shot.detect(scene.image), ["playing card"], scene.xyxy[:1])
    assert_finds(grown.detect(scene.image), ["playing card"] * 2, scene.xyxy)


def test_removing_objects_leaves_the_rest(grown, things, tmp_path):
    grown.save(tmp_path / "model")
    detector = Detector.load(tmp_path / "model").remove("book", "duck")
    scene = strewn(things, ["packet", "sardines", "mug", "book", "duck"], 7)
    found = detector.detect(scene.image)
    assert not {"book", "duck"} & set(found.names)
    # Those two are now untaught clutter, and a false alarm on them is not what this test is about.
    elsewhere = ~boxes.contain(found.xyxy, boxes.centres(scene.xyxy[3:])).any(1)
    assert_finds(found[elsewhere], scene.names[:3], scene.xyxy[:3])
