import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sightword
from sightword import Dataset, Detector, Sample
from sightword.errors import SettingError
from sightword.features import FEATURES
from sightword.features.frame import Frame
from sightword.propose.hough.firings import Encoder
from sightword.propose.vocabulary import Vocabulary


class Chromaticity:
    """A feature type that the package does not have."""

    dimensions = 3
    spherical = True

    def describe(self, frame, points):
        colours = frame.rgb[points[:, 1], points[:, 0]].astype(np.float32) + 1
        return colours / np.linalg.norm(colours, axis=1, keepdims=True)


def reloaded(detector, folder):
    detector.save(folder / "model.sightword")
    return Detector.load(folder / "model.sightword")


def words(detector, name):
    return detector.model.hough.encoder.vocabularies[name].words


def test_six_jets_and_one_colour_fire_at_each_point(paper, unseen):
    assert paper.settings.words == {"colour": 500, "jets": 4000}
    firings = paper.model.hough.encoder(Frame(sightword.read_image(unseen[0].path)))
    is_jet = firings.words >= len(words(paper, "colour"))
    assert is_jet.tolist() == [[False] + [True] * 6] * len(firings.points)
    assert (np.diff(np.sort(firings.words)) > 0).all()
    assert np.allclose(np.linalg.norm(words(paper, "jets"), axis=1), 1, atol=1e-4)


def test_a_large_vocabulary_is_searched_almost_exactly(train):
    grid = np.indices((20, 15), np.int32).reshape(2, -1).T * 16
    frames = (Frame(sightword.read_image(sample.path)) for sample in train.samples[:9])
    *known, queries = (FEATURES["jets"].describe(frame, grid) for frame in frames)
    vocabulary = Vocabulary(np.concatenate(known))
    found = Encoder({"jets": vocabulary}, {"jets": 6}, 9).nearest("jets", queries)
    assert (found[:, :, None] == vocabulary.nearest(queries, 6)[:, None]).any(2).mean() > 0.9


def test_a_model_has_no_duplicate_associations(paper, train):
    (before,) = (spaces.associations.links for spaces in paper.model.spaces)
    assert len(np.unique(before, axis=0)) == len(before) > 1000
    paper.add(Dataset(train.samples[:3]))
    assert_array_equal(paper.model.spaces[0].associations.links, before)


@pytest.mark.parametrize(("contrast", "flat_half_has_texture"), [(100, False), (3, True)])
def test_noise_gives_colour_but_no_texture_unless_all_is_faint(
    rng, contrast, flat_half_has_texture
):
    grain = rng.integers(-3, 4, (160, 160, 1))
    grain[:, :80] = rng.integers(-contrast, contrast + 1, (160, 80, 1))
    image = (grain + np.array([150, 120, 105])).astype(np.uint8)
    detector = Detector(preset="paper").fit(Dataset([Sample(image, ["tile"], [[0, 0, 160, 160]])]))
    word, _, dx, _ = detector.model.spaces[0].associations.links.T
    is_jet = word[dx < 0] >= len(words(detector, "colour"))  # from the right of the centre
    assert not is_jet.all() and is_jet.any() == flat_half_has_texture


def test_bin_size_per_object(train, unseen, tmp_path):
    detector = Detector(preset="paper", bin_size=12, bin_sizes={"book": 24}).fit(train)
    detector = reloaded(detector, tmp_path)
    parts = [spaces.associations for spaces in detector.model.spaces]
    assert {p.bin_size: set(p.links[:, 1].tolist()) for p in parts} == {12: {1, 2, 3}, 24: {0}}
    assert min(row.ap50 for row in sightword.evaluate(detector, unseen).objects) > 0.7
    (left,) = reloaded(detector.remove("book"), tmp_path).model.spaces
    assert left.associations.bin_size == 12


def test_training_scales_teach_other_sizes(paper, train, unseen):
    pyramid = Detector(preset="paper", scales=[0.55, 1]).fit(train)
    small = round(0.55 * 320)
    assert sightword.evaluate(paper, unseen, resolution=small).recall < 0.2
    assert sightword.evaluate(pyramid, unseen, resolution=small).recall > 0.8
    assert sightword.evaluate(pyramid, unseen).recall > 0.8
    assert [row["views"] for row in pyramid.info()["objects"]] == [18] * 4


def test_words_can_come_from_a_separate_set(few, unseen):
    mixed = Detector(preset="paper").fit(few, vocabulary=unseen)
    source = Detector(preset="paper").fit(unseen)
    assert mixed.names == few.names != source.names
    for name in ("colour", "jets"):
        assert_array_equal(words(mixed, name), words(source, name))
    assert set(mixed.detect(few[0].path).names) == set(few.names)


def test_a_new_feature_type_plugs_in(monkeypatch, few, tmp_path):
    monkeypatch.setitem(FEATURES, "chroma", Chromaticity())
    detector = Detector(preset="paper", words={"chroma": 200}, neighbours={"chroma": 2}).fit(few)
    detector = reloaded(detector, tmp_path)
    assert words(detector, "chroma").shape[1] == 3
    assert sightword.evaluate(detector, few).ap50 > 0.9
    monkeypatch.undo()
    with pytest.raises(sightword.SightwordError, match="chroma"):
        Detector.load(tmp_path / "model.sightword")


def test_more_words_than_a_link_can_number_are_refused(monkeypatch, few):
    for name in "abcde":
        monkeypatch.setitem(FEATURES, name, Chromaticity())
    with pytest.raises(SettingError, match="in all"):
        Detector(preset="paper", words=dict.fromkeys("abcde", 8000)).fit(few)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"binsize": 8}, "no setting 'binsize'"),
        ({"bin_size": 0}, "from 4 to 256"),
        ({"bin_size": 8.5}, "whole number"),
        ({"bin_sizes": {"teapot": 8}}, "teapot"),
        ({"scales": []}, "list of numbers"),
        ({"scales": [float("nan")]}, "from 0.1 to 4"),
        ({"words": {}}, "feature types"),
        ({"words": {"sift": 100}}, "sift"),
    ],
)
def test_bad_settings_are_named(few, settings, message):
    with pytest.raises(SettingError, match=message):
        Detector(preset="paper", **settings).fit(few)
