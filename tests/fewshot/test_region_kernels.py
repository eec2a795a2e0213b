"""The region voter's arithmetic, against plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, huber

from sightword import boxes
from sightword.compute.products import multiply
from sightword.features.maps import Units
from sightword.progress import silent
from sightword.teaching.album import Album
from sightword.teaching.canvas import Canvas
from sightword.teaching.views import View
from sightword.voting.region import descent, votes
from sightword.voting.region.descent import Descent, Lessons
from sightword.voting.region.lessons import corrected, corrections
from sightword.voting.region.network import Network, Reader
from sightword.voting.region.whitening import Whitening, from_bytes


def floats(rng, *shape):
    return rng.standard_normal(shape, np.float32)


def random_boxes(rng, count):
    return boxes.around(rng.uniform(0, 90, (count, 2)), rng.uniform(30, 50, (count, 2))).astype(
        "f4"
    )


def read(network, descriptors):
    reader = Reader(network, Units.repeated((1 / 1024, 32767, 10)))
    return reader, reader.words(np.rint(descriptors * 1024).astype(np.int16))


@pytest.fixture
def network(rng):
    return Network(floats(rng, 11, 7), floats(rng, 8, 2) / 3, floats(rng, 2, 4, 8) / 3)


@pytest.fixture
def lessons(rng):
    descriptors = floats(rng, 400, 10) * 3 + 5
    objects = np.where(descriptors[:, 0] > 7, 2, np.where(descriptors[:, 0] < 3, 0, -1))
    return Lessons(descriptors, objects, np.ones(400, np.float32), (descriptors[:, 1:5] - 5) / 6)


@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 5, 16), (50, 33, 37), (4, 3, 0)])
def test_multiply(rng, shape):
    a, b = floats(rng, *shape[:2]), floats(rng, *shape[1:])
    assert_allclose(multiply(a, b), a @ b, atol=1e-4)
    assert_allclose(multiply(a.T, b, transposed=True), a @ b, atol=1e-4)


def test_the_network(network, rng):
    x, objects = floats(rng, 9, 10), rng.integers(2, size=9)
    reader, words = read(network, x)
    full = np.insert((x @ network.vocabulary[1:] + network.vocabulary[0]).clip(0), 0, 1, 1)
    assert_allclose(reader.log_odds(words)[:, :2], full @ network.presence, atol=0.01)
    assert (reader.log_odds(words)[:, 2:] < -1e30).all()
    expected = np.einsum("nsw,nw->ns", network.placement[objects], full)
    assert_allclose(reader.place(words, np.arange(9), objects), expected, atol=0.01)


def test_words_mean_the_same_on_raw_and_whitened_descriptors(network, lessons):
    whitening, raw = Whitening(lessons.descriptors, 0.4), lessons.descriptors
    white = from_bytes(whitening.to_bytes(raw), np.arange(len(raw)))
    rewritten = whitening.for_white(network.vocabulary)
    assert_allclose(whitening.for_raw(rewritten), network.vocabulary, atol=1e-3)
    expected = np.insert(raw, 0, 1, 1) @ network.vocabulary
    assert abs(white @ rewritten - expected).max() < 0.1 * expected.std()  # rounding to bytes


def test_gradients_match_finite_differences(network, lessons, rng):
    run = Descent(network, 5, np.array([0, 2]), 3, Whitening(lessons.descriptors, 0.4), 10, rng)
    for weights in run._weights[1:]:
        weights += floats(rng, *weights.shape) / 10
    small, rows = run.whitened(lessons), np.arange(40)
    inputs, objects = from_bytes(small.descriptors, rows).astype(float), small.objects[rows]

    def loss(new_words, presence, own_box, shared_box):
        words = np.insert((inputs @ np.hstack([run._old_words, new_words])).clip(0), 0, 1, 1)
        log_odds, shown = words @ presence, objects >= 0
        placed = np.einsum("nsw,nw->ns", (own_box + shared_box)[objects], words)
        misses = (placed - small.boxes[rows])[shown]
        presence_loss = np.logaddexp(0, log_odds).sum() - log_odds[shown, objects[shown]].sum()
        return presence_loss + 0.7 * 4 * huber(0.25, misses).sum()

    for i, gradient in enumerate(run._gradients(small, rows)):
        step = 1e-6 * rng.standard_normal(run._weights[i].shape)
        moved = [w + step if j == i else w.astype(float) for j, w in enumerate(run._weights)]
        change = loss(*moved) - loss(*(w.astype(float) for w in run._weights))
        assert change == pytest.approx((gradient * step).sum(), rel=1e-2)


def test_adamw(rng):
    weights, mean, square = floats(rng, 9), floats(rng, 9), floats(rng, 9) ** 2
    slope = floats(rng, 9)
    first, second = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
    size = 0.1 * np.sqrt(1 - 0.99**3) / (1 - 0.9**3)
    expected = 0.95 * weights - size * first / (np.sqrt(second) + 1e-4)
    descent._adamw(weights, slope, mean, square, np.float32(0.1), np.float32(0.5), 3)
    assert_allclose(weights, expected, atol=1e-3)


def test_a_new_object_is_learned_and_the_known_ones_answer_as_before(network, lessons, rng):
    run = Descent(network, 16, np.array([2]), 3, Whitening(lessons.descriptors, 0.4), 300, rng)
    grown, x = run.run(run.whitened(lessons), 1, silent), lessons.descriptors
    before, log_odds = (Reader.log_odds(*read(one, x)) for one in (network, grown))
    assert_array_equal(log_odds[:, :2], before[:, :2])
    assert ((log_odds[:, 2] > 0) == (lessons.objects == 2)).mean() > 0.93
    assert grown.keeping(np.arange(2)).n_words == network.n_words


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


def test_boxes_survive_being_named(rng):
    xyxy, points = random_boxes(rng, 20), rng.uniform(0, 90, (20, 2))
    assert_allclose(votes.named_boxes(points, votes.box_numbers(points, xyxy)), xyxy, atol=1e-3)
    near = xyxy + rng.uniform(-4, 4, xyxy.shape)
    assert_allclose(corrected(near, corrections(near, xyxy)), xyxy, atol=1e-3)


def test_painting(rng):
    ground, rgba = (rng.integers(0, 256, shape, np.uint8) for shape in ((20, 20, 3), (6, 8, 4)))
    canvas = Canvas(ground.copy())
    canvas.paint(rgba, np.array([3, 5, 11, 11]), np.array([1.2, 1, 0.8, 9, 0.3, -0.2]), 4)
    y, x = np.indices((6, 8, 1))[:2]
    shade, opacity = 1 + 0.3 * (x / 8 - 0.5) - 0.2 * (y / 6 - 0.5), rgba[..., 3:] / 255
    lit, expected = (rgba[..., :3] * (1.2, 1, 0.8) * shade + 9).clip(0, 255), ground.astype(float)
    expected[5:11, 3:11] += opacity * (lit - ground[5:11, 3:11])
    assert_allclose(canvas.rgb, expected, atol=0.51)
    assert_array_equal(canvas.owners == 4, np.pad(rgba[..., 3] > 127, ((5, 9), (3, 9))))


def test_a_wire_is_still_there_after_a_stay_in_the_album():
    mask = np.eye(400, dtype=np.uint8) * 255
    wire = View(0, np.zeros((400, 400, 3), np.uint8), mask, np.float32([0, 0, 400, 400]), 0)
    assert_allclose(boxes.bounds(Album.of([wire]).view(0).hull), [0, 0, 96, 96])
