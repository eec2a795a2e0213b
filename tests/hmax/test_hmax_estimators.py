import functools
import pickle

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sightword import HMAX, HMAXClassifier, SightwordError
from sightword.errors import ModelError
from sightword.hmax import network, ridge
from sightword.hmax.readout import calibrate, targets
from sightword.io.model_file import read_model, write_model

PRESETS = ["default", "paper", "serre"]
KINDS = ["bars", "rings", "slopes"]


def picture(kind, rng):
    """Of a random size, and grey or colour."""
    y, x = np.indices(rng.integers(70, 100, 2))
    along = {"bars": x, "rings": np.hypot(x - 40, y - 40), "slopes": (x + y) / 1.4}[kind]
    grey = 0.5 + 0.3 * np.sin(along / rng.uniform(1.2, 1.5)) + 0.1 * rng.random(x.shape)
    return cv2.merge([grey] * 3) if rng.random() < 0.5 else grey


def examples(seed, each):
    rng = np.random.default_rng(seed)
    return [picture(kind, rng) for kind in KINDS * each], KINDS * each


@functools.cache
def trained(preset):
    return HMAXClassifier(preset, 24, random_state=0).fit(*examples(0, 5))


@pytest.mark.parametrize("name", PRESETS)
def test_names_new_pictures_before_and_after_saving(name, tmp_path):
    images, labels = examples(1, 2)
    scores = trained(name).predict_proba(images)
    assert trained(name).predict(images).tolist() == labels
    assert_allclose(scores.sum(1), 1)
    trained(name).save(tmp_path / "m")
    for copy in HMAXClassifier.load(tmp_path / "m"), pickle.loads(pickle.dumps(trained(name))):
        assert_allclose(copy.predict_proba(images), scores, atol=1e-5)
    shared = HMAX(name, patches=tmp_path / "m").fit([])
    assert_array_equal(shared.transform(images), trained(name).hmax_.transform(images))


@pytest.mark.parametrize("name", PRESETS)
def test_seed_decides_the_features_and_threads_do_not(name, set_threads):
    images, runs = examples(2, 1)[0], []
    for threads, seed in [(1, 0), (2, 0), (2, 1)]:
        set_threads(threads)
        hmax = HMAX(name, 40, random_state=seed).fit(images)
        runs.append(hmax.transform(images))
        assert_array_equal(hmax.transform([hmax.c1(images[0])]), runs[-1][:1])
    assert_allclose(runs[0], runs[1], atol=1e-5)
    assert not np.allclose(runs[0], runs[2], atol=1e-3)


@pytest.mark.parametrize("name", PRESETS)
def test_tiny_and_blank_images_give_finite_results(name):
    odd = [np.zeros((1, 1)), np.ones((3, 9, 3)), np.zeros((300, 2)), np.full((50, 50), 0.5)]
    assert np.isfinite(trained(name).predict_proba(odd)).all()
    blank = HMAXClassifier(name, 5, random_state=0).fit([odd[0]] * 4, [0, 0, 1, 1])
    assert_allclose(blank.predict_proba(odd[:1]), 0.5, atol=0.02)


def test_the_papers_yes_no_test_has_one_output_cut_at_zero():
    images, labels = examples(3, 4)
    model = HMAXClassifier("paper", random_state=0).fit(images, np.array(labels) == "rings")
    assert [weights.shape for weights, _ in model.readout_.layers] == [(30, 40), (40, 1)]
    images, labels = examples(4, 2)
    outputs = model.decision_function(images)
    assert (abs(outputs) <= 1).all()
    assert_array_equal(outputs > 0, np.array(labels) == "rings")
    assert_array_equal(outputs > 0, model.predict(images))


def test_works_in_pipelines_and_searches():
    images, labels = examples(5, 4)
    pipeline = make_pipeline(HMAX("serre", random_state=0), RidgeClassifier(1e-3))
    search = GridSearchCV(pipeline, {"hmax__n_patches": [8, 16]}, cv=2).fit(images, labels)
    assert search.best_score_ > 0.8
    search = GridSearchCV(clone(trained("serre")), {"tuning": ["squared", "gaussian"]}, cv=2)
    assert search.fit(images, labels).best_score_ > 0.8
    with pytest.raises(NotFittedError):
        clone(trained("serre")).predict(images)


def test_backpropagation_gives_the_gradient(rng):
    x, wanted = rng.normal(size=(6, 2)), targets(np.arange(6) % 3)
    rest = (x, wanted, rng.random((6, 1)))
    point = rng.normal(0, 0.3, 6 * network.hidden_units(2, 3) + 3)
    slopes = approx_fprime(point, lambda p: network.loss(p, *rest)[0])
    assert_allclose(network.loss(point, *rest)[1], slopes, atol=1e-4)


@pytest.mark.parametrize("width", [5, 60])
def test_ridge_equals_refitting_without_each_image(width, rng, monkeypatch):
    monkeypatch.setattr(ridge, "_PENALTIES", np.array([0.5]))
    labels, weights = np.arange(21) % 3, rng.uniform(0.5, 2, 21)
    x, y = rng.normal(size=(21, width)) + 2 * np.eye(width)[labels], targets(labels)
    alpha = 0.5 * np.mean(weights * ((x - np.average(x, 0, weights)) ** 2).sum(1))
    readout = ridge.fit_ridge(x.astype(np.float32), labels, weights, standardise=False)
    assert_allclose(readout.outputs(x), Ridge(alpha).fit(x, y, weights).predict(x), atol=1e-4)
    left_out = [Ridge(alpha).fit(x[k], y[k], weights[k]).predict(x[~k]) for k in np.eye(21) == 0]
    assert readout.sharpness == pytest.approx(
        calibrate(np.vstack(left_out), labels, weights)[0], 0.03
    )


GREY = np.zeros((20, 20))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: HMAX("best").fit([GREY]), "preset"),
        (lambda: HMAX(n_patches=0).fit([GREY]), "n_patches"),
        (lambda: HMAX(tuning="squared").fit([GREY]), "paper and serre"),
        (lambda: HMAX("serre", tuning="cosine").fit([GREY]), "tuning"),
        (lambda: HMAX("serre", patches=np.zeros((2, 3, 4, 4))).fit([GREY]), "shape"),
        (lambda: HMAX(random_state=-1).fit([GREY]), "random_state"),
        (lambda: HMAX().fit([]), "no images"),
        (lambda: HMAX().fit(GREY), "in a list"),
        (lambda: HMAX().transform([GREY]), "fit first"),
        (lambda: HMAX("paper").c1(np.zeros((1, 9000))), "too many"),
        (lambda: HMAX("paper").c1(HMAX("serre").c1(GREY)), "not made by"),
        (lambda: HMAXClassifier().fit([GREY] * 2, ["a", "a"]), "two categories"),
        (lambda: HMAXClassifier().fit([GREY] * 2, ["a"]), "one label each"),
        (lambda: HMAXClassifier().fit([GREY] * 2, [0.5, 1]), "whole numbers"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(SightwordError, match=message):
        call()


@pytest.mark.parametrize("name", PRESETS)
def test_altered_models_are_refused(name, tmp_path):
    trained(name).save(tmp_path / "m")
    metadata, arrays = read_model(tmp_path / "m", "hmax")
    changes = [
        (metadata, arrays | {key: changed})
        for key, array in arrays.items()
        for changed in (array[1:], array[..., 1:], array * np.nan, array.astype(np.float16))
    ]
    wrong = {"preset": [], "tuning": "cosine", "classes": ["a", "a", "b"]}
    changes += [(metadata | {key: value}, arrays) for key, value in wrong.items()]
    for change in changes:
        write_model(tmp_path / "altered", "hmax", *change)
        with pytest.raises(ModelError, match="not valid"):
            HMAXClassifier.load(tmp_path / "altered")
