"""The region voter's arithmetic, against plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, huber

from sightword import boxes
from sightword.compute.products import multiply
from sightword.features.maps import Maps, Scales, cell_scales
from sightword.features.pyramid import Pyramid
from sightword.features.shape_map import ShapeMap
from sightword.progress import silent
from sightword.propose.region import trainer, votes
from sightword.propose.region.network import Network, Reader
from sightword.propose.region.targets import corrected, corrections
from sightword.propose.region.trainer import Targets, Trainer
from sightword.propose.region.whitening import STEP, Whitening


def floats(rng, *shape):
    return rng.standard_normal(shape, np.float32)


def random_boxes(rng, count):
    return boxes.around(rng.uniform(0, 90, (count, 2)), rng.uniform(30, 50, (count, 2))).astype(
        "f4"
    )


SCALES = Scales.repeated((1 / 1024, 32767, 10))


def read(network, descriptors):
    reader = Reader(network, SCALES)
    return reader, reader.units(np.rint(descriptors * 1024).astype(np.int16))


@pytest.fixture
def network(rng):
    return Network(floats(rng, 11, 7), floats(rng, 8, 2) / 3, floats(rng, 2, 4, 8) / 3)


@pytest.fixture
def targets(rng):
    descriptors = floats(rng, 400, 10) * 3 + 5
    objects = np.where(descriptors[:, 0] > 7, 2, np.where(descriptors[:, 0] < 3, 0, -1))
    whole = np.rint(descriptors * 1024).astype(np.int16)
    return Targets(whole, objects, np.ones(400, np.float32), (descriptors[:, 1:5] - 5) / 6)


@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 5, 16), (50, 33, 37), (4, 3, 0)])
def test_multiply(rng, shape):
    a, b = floats(rng, *shape[:2]), floats(rng, *shape[1:])
    assert_allclose(multiply(a, b), a @ b, atol=1e-4)
    assert_allclose(multiply(a.T, b, transposed=True), a @ b, atol=1e-4)


def test_the_network(network, rng):
    x, objects = floats(rng, 9, 10), rng.integers(2, size=9)
    reader, units = read(network, x)
    full = np.insert((x @ network.hidden[1:] + network.hidden[0]).clip(0), 0, 1, 1)
    assert_allclose(reader.log_odds(units)[:, :2], full @ network.presence, atol=0.01)
    assert (reader.log_odds(units)[:, 2:] < -1e30).all()
    expected = np.einsum("nsw,nw->ns", network.placement[objects], full)
    assert_allclose(reader.place(units, np.arange(9), objects), expected, atol=0.01)


def test_words_mean_the_same_on_raw_and_whitened_descriptors(network, targets):
    whitening, raw = Whitening(targets.descriptors, SCALES, 0.4), SCALES.floats(targets.descriptors)
    white = whitening.to_bytes(targets.descriptors) * STEP
    rewritten = whitening.for_white(network.hidden)
    assert_allclose(whitening.for_raw(rewritten), network.hidden, atol=1e-3)
    expected = np.insert(raw, 0, 1, 1) @ network.hidden
    assert abs(white @ rewritten - expected).max() < 0.1 * expected.std()  # rounding to bytes


def test_gradients_match_finite_differences(network, targets, rng):
    whitening = Whitening(targets.descriptors, SCALES, 0.4)
    run = Trainer(network, 5, np.array([0, 2]), 3, whitening, 10, rng)
    old_units = whitening.for_white(network.hidden)
    for weights in run._weights[1:]:
        weights += floats(rng, *weights.shape) / 10
    small, rows = run.whitened(targets), np.arange(40)
    inputs, objects = small.descriptors[rows] * STEP, small.objects[rows]

    def loss(new_units, presence, own_box, shared_box):
        units = np.insert((inputs @ np.hstack([old_units, new_units])).clip(0), 0, 1, 1)
        log_odds, shown = units @ presence, objects >= 0
        placed = np.einsum("nsw,nw->ns", (own_box + shared_box)[objects], units)
        misses = (placed - small.boxes[rows])[shown]
        presence_loss = np.logaddexp(0, log_odds).sum() - log_odds[shown, objects[shown]].sum()
        return presence_loss + 0.7 * 4 * huber(0.25, misses).sum()

    given = tuple(small.columns().values()), run._old_units, rows, run._weights
    for i, gradient in enumerate(trainer._gradients(*given)):
        step = 1e-6 * rng.standard_normal(run._weights[i].shape)
        moved = [w + step if j == i else w.astype(float) for j, w in enumerate(run._weights)]
        change = loss(*moved) - loss(*(w.astype(float) for w in run._weights))
        assert change == pytest.approx(gradient @ step.ravel(), rel=1e-2)


def test_adamw(rng):
    weights, mean, square = floats(rng, 9), floats(rng, 9), floats(rng, 9) ** 2
    slope = floats(rng, 9)
    first, second = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
    size = 0.1 * np.sqrt(1 - 0.99**3) / (1 - 0.9**3)
    expected = 0.95 * weights - size * first / (np.sqrt(second) + 1e-4)
    trainer._adamw(weights, slope, mean, square, np.float32(0.1), np.float32(0.5), 3)
    assert_allclose(weights, expected, atol=1e-3)


def test_a_new_object_is_learned_and_the_known_ones_answer_as_before(network, targets, rng):
    run = Trainer(
        network, 16, np.array([2]), 3, Whitening(targets.descriptors, SCALES, 0.4), 300, rng
    )
    grown, x = run.run(run.whitened(targets), 1, silent), SCALES.floats(targets.descriptors)
    before, log_odds = (Reader.log_odds(*read(one, x)) for one in (network, grown))
    assert_array_equal(log_odds[:, :2], before[:, :2])
    assert ((log_odds[:, 2] > 0) == (targets.objects == 2)).mean() > 0.93
    assert grown.keeping(np.arange(2)).n_units == network.n_units


def test_only_cells_above_the_floor_vote(rng):
    log_odds = floats(rng, 30, 32) * 3 - 5
    rows, columns, weights = votes._firing(log_odds)
    assert_array_equal([rows, columns], np.nonzero(log_odds > -3))
    assert_allclose(weights, expit(log_odds[rows, columns]), rtol=1e-5)


def test_clusters(rng):
    groups, xyxy = np.repeat([0, 3], 60), random_boxes(rng, 120)
    weights = np.tile(np.linspace(1, 0.05, 60, dtype=np.float32), 2)
    free, expected = np.ones(120, bool), []
    for seed in np.flatnonzero(weights >= 0.1):
        if free[seed]:
            box = xyxy[seed]
            for _ in range(2):
                near = free & (groups == groups[seed]) & (boxes.iou(box[None], xyxy)[0] > 0.45)
                near[:seed], near[seed] = False, True
                box = np.average(xyxy[near], 0, weights[near])
            free &= ~near
            expected.append([seed, *box, weights[near].sum()])
    assert_allclose(np.column_stack(votes._clusters(groups, xyxy, weights)), expected, atol=1e-3)


def test_cast_votes_agree_with_the_network_in_floats(rng):
    types = [ShapeMap()]
    maps, scales = (
        Maps(Pyramid(rng.integers(0, 256, (70, 90, 3), np.uint8)), types, 2),
        cell_scales(types),
    )
    hidden, presence = floats(rng, 1 + len(scales.steps), 20) / 4, floats(rng, 21, 3)
    network = Network(hidden, presence, floats(rng, 3, 4, 21) / 20)
    cast = votes.cast_votes(Reader(network, scales), maps, 2)
    for level in range(2):
        own = cast[cast.levels == level]
        points = own.points / np.float32(1 << level)
        cells = np.insert(scales.floats(maps.cells(level, points)), 0, 1, 1)
        units = np.insert((cells @ hidden).clip(0), 0, 1, 1)
        numbers = np.einsum("nsw,nw->ns", network.placement[own.objects], units)
        assert len(own) > 5
        assert_allclose(own.weights, expit((units * presence.T[own.objects]).sum(1)), atol=0.01)
        assert_allclose(votes.box_numbers(points, own.boxes / (1 << level)), numbers, atol=0.01)


def test_boxes_survive_being_corrected(rng):
    xyxy = random_boxes(rng, 20)
    near = xyxy + rng.uniform(-4, 4, xyxy.shape)
    assert_allclose(corrected(near, corrections(near, xyxy)), xyxy, atol=1e-3)
