import numpy as np
import pytest
from PIL import Image

import sightword
from sightword import Dataset, Detector, Sample
from sightword.demo.objects import draw_objects
from sightword.errors import DataError, ModelError


def saved(detector, path):
    detector.save(path)
    return path.read_bytes()


def candidates(detector, sample):
    return detector.detect(sample.path, min_score=0).to_dicts()


def test_the_seed_decides_the_model_and_the_threads_do_not(preset, few, set_threads, tmp_path):
    def learn(seed, threads):
        set_threads(threads)
        detector = Detector(preset=preset, seed=seed).fit(few)
        return saved(detector, tmp_path / "model"), candidates(detector, few[0])

    first = learn(seed=7, threads=1)
    assert learn(seed=7, threads=2) == first
    assert learn(seed=8, threads=2)[1] != first[1]


def test_saving_and_loading_change_nothing(preset, few, tmp_path):
    detector = Detector(preset=preset, seed=3).fit(few)
    content = saved(detector, tmp_path / "first")
    loaded = Detector.load(tmp_path / "first")
    assert loaded.info() == detector.info()
    assert candidates(loaded, few[0]) == candidates(detector, few[0]) != []
    assert saved(loaded, tmp_path / "second") == content


def test_an_added_object_is_found_beside_the_old_ones(detector, tea_path, unseen, compose):
    known = detector.names
    detector.add(sightword.load_dataset(tea_path))
    assert detector.names == [*known, "green tea"]
    assert "green tea" in detector.detect(compose(["green tea", "book"], seed=9).image).names
    assert sightword.evaluate(detector, unseen).recall > 0.8


def test_added_views_join_their_object(detector, few):
    before = {row["name"]: row["views"] for row in detector.info()["objects"]}
    after = {row["name"]: row["views"] for row in detector.add(few).info()["objects"]}
    assert after == {name: views + 4 * (name in few.names) for name, views in before.items()}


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


def test_a_model_can_be_emptied_and_taught_again(detector, few, tmp_path):
    detector.remove(*detector.names).save(tmp_path / "model")
    empty = Detector.load(tmp_path / "model")
    assert empty.remove().names == empty.info()["objects"] == candidates(empty, few[0]) == []
    assert set(empty.add(few).detect(few[0].path).names) == set(few.names)


def test_a_folder_of_cut_outs_is_enough(preset, tmp_path):
    for name in ("book", "sardines"):
        Image.fromarray(draw_objects()[name]).save(tmp_path / f"{name}.png")
    detector = Detector(preset=preset).fit(sightword.load_dataset(tmp_path))
    for name in ("book", "sardines"):
        assert detector.detect(tmp_path / f"{name}.png").names[0] == name


def test_a_box_may_overhang_but_not_lie_outside(preset, few):
    path = few[0].path
    overhanging, outside = (Dataset([Sample(path, "a", [x, -9, x + 200, 150])]) for x in (-50, 400))
    assert Detector(preset=preset).fit(overhanging).names == ["a"]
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


def test_an_added_blank_object_is_never_reported(detector, unseen, tmp_path):
    Image.fromarray(np.full((80, 80, 3), 200, np.uint8)).save(tmp_path / "blank.png")
    detector.add(sightword.load_dataset(tmp_path)).save(tmp_path / "model")
    assert "blank" not in Detector.load(tmp_path / "model").detect(unseen[0].path).names
