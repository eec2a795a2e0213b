import copy

import numpy as np
import pytest
from PIL import Image

import sightword
from sightword import Dataset, Detector, Sample
from sightword.compute.parallel import thread_count
from sightword.demo.objects import draw_objects
from sightword.errors import DataError, ModelError


def saved(detector, path):
    detector.save(path)
    return path.read_bytes()


def candidates(detector, sample):
    return detector.detect(sample.path, min_score=0).to_dicts()


def test_the_seed_decides_the_model_and_the_threads_do_not(
    learned, preset, hasty, few, set_threads, tmp_path
):
    first = saved(learned, tmp_path / "model"), candidates(learned, few[0])
    assert candidates(Detector(preset, 8, **hasty).fit(few), few[0]) != first[1]
    set_threads(1 if thread_count() > 1 else 2)
    again = Detector(preset, 7, **hasty).fit(few)
    assert (saved(again, tmp_path / "model"), candidates(again, few[0])) == first


def test_saving_and_loading_change_nothing(learned, few, tmp_path):
    content = saved(learned, tmp_path / "first")
    loaded = Detector.load(tmp_path / "first")
    assert loaded.info() == learned.info()
    assert candidates(loaded, few[0]) == candidates(learned, few[0]) != []
    assert saved(loaded, tmp_path / "second") == content


@pytest.fixture(scope="module")
def grown(trained, preset, tea_path, few, tmp_path_factory):
    """The shared model after one `add` of a new object, more views, and a blank picture."""
    folder = tmp_path_factory.mktemp("blank")
    Image.fromarray(np.full((80, 80, 3), 200, np.uint8)).save(folder / "blank.png")
    more = Dataset([*sightword.load_dataset(tea_path, folder), *few])
    Detector.load(trained(preset)).add(more).save(folder / "model")
    return Detector.load(folder / "model")


def test_an_added_object_is_found_beside_the_old_ones(detector, grown, unseen, compose):
    assert grown.names == [*detector.names, "blank", "green tea"]
    assert "green tea" in grown.detect(compose(["green tea", "book"], seed=9).image).names
    assert sightword.evaluate(grown, unseen).recall > 0.8


def test_added_views_join_their_object(detector, grown, few):
    before, after = (
        {r["name"]: r["views"] for r in d.info()["objects"]} for d in (detector, grown)
    )
    assert all(after[name] == views + 4 * (name in few.names) for name, views in before.items())


def test_an_added_blank_object_is_never_reported(grown, unseen):
    assert "blank" not in grown.detect(unseen[0].path).names


def test_a_removed_object_is_gone_and_the_rest_stay(detector, unseen, tmp_path):
    before = detector.detect(unseen[0].path)
    assert "book" in before.names
    detector.remove("book").save(tmp_path / "model")
    loaded = Detector.load(tmp_path / "model")
    assert "book" not in [*loaded.names, *loaded.detect(unseen[0].path, min_score=0).names]
    assert loaded.detect(unseen[0].path).counts() == before[before.names != "book"].counts() != {}


def test_removing_an_unknown_object_changes_nothing(detector, train):
    with pytest.raises(ModelError, match="teapot"):
        detector.remove("book", "teapot")
    assert detector.names == train.names


def test_a_model_can_be_emptied_and_taught_again(learned, few, tmp_path):
    copy.copy(learned).remove(*learned.names).save(tmp_path / "model")
    empty = Detector.load(tmp_path / "model")
    assert empty.remove().names == empty.info()["objects"] == candidates(empty, few[0]) == []
    assert set(empty.add(few).detect(few[0].path).names) == set(few.names)


def test_a_folder_of_cut_outs_is_enough_for_the_paper_preset(tmp_path):
    for name in ("book", "sardines"):
        Image.fromarray(draw_objects()[name]).save(tmp_path / f"{name}.png")
    detector = Detector("paper").fit(sightword.load_dataset(tmp_path))
    for name in ("book", "sardines"):
        assert detector.detect(tmp_path / f"{name}.png").names[0] == name


def test_a_box_may_overhang_but_not_lie_outside(preset, hasty, few):
    path = few[0].path
    overhanging, outside = (Dataset([Sample(path, "a", [x, -9, x + 200, 150])]) for x in (-50, 400))
    assert Detector(preset, **hasty).fit(overhanging).names == ["a"]
    with pytest.raises(DataError, match=f"{path.name}.*outside"):
        Detector(preset=preset).fit(outside)


def test_data_without_objects_is_refused(preset, few):
    for data in (Dataset([]), Dataset([Sample(few[0].path)]), "labels.json"):
        with pytest.raises(DataError):
            Detector(preset=preset).fit(data)


def test_a_failed_add_leaves_the_model_as_it_was(detector, model_path, tmp_path):
    with pytest.raises(sightword.SightwordError, match=r"absent\.png"):
        detector.add(Dataset([Sample(tmp_path / "absent.png", "new", [0, 0, 9, 9])]))
    assert saved(detector, tmp_path / "model") == model_path.read_bytes()
