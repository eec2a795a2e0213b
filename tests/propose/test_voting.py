"""Counting, voting, peaks and boxes against plain loops, on random firings."""

from collections import defaultdict

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from sightword import boxes
from sightword.propose.hough.associations import MAX_OFFSET, Associations, Scene
from sightword.propose.hough.firings import Firings
from sightword.propose.hough.spaces import HoughSpaces, local_peaks

BIN, WORDS, OBJECTS = 16, 40, 3
SIZES = [(150, 100), (7, 5), (16, 90), (200, 16)]


def random_firings(rng, size=(150, 100), count=60):
    points = rng.integers(size, size=(count, 2), dtype=np.int32)
    return Firings(points, rng.integers(WORDS, size=(count, 3), dtype=np.int32), size)


def scene_of(firings, objects, xyxy):
    on, faint = boxes.contain(xyxy, firings.points), np.zeros(len(firings.points), bool)
    return Scene(firings, objects, xyxy, np.zeros((0, 4)), on, faint, np.ones(WORDS, bool))


def observe(scenes, wanted=(True,) * OBJECTS):
    return Associations.observe(scenes, BIN, WORDS, np.array(wanted))


def fired(firings):
    """The set of (x, y, word), with x and y in bins."""
    pairs = zip((firings.points // BIN).tolist(), firings.words.tolist(), strict=True)
    return {(x, y, word) for (x, y), words in pairs for word in words}


def ballots(associations, firings):
    """The (x, y, object) that each firing votes for through each link, and that link's row."""
    for x, y, word in fired(firings):
        for row in np.flatnonzero(associations.links[:, 0] == word):
            _, number, dx, dy = associations.links[row].tolist()
            yield x + dx, y + dy, number, row


@pytest.fixture
def scenes(rng):
    def scene(i):
        xyxy = boxes.around(rng.uniform(35, 65, (2, 2)), rng.uniform(40, 70, (2, 2)))
        return scene_of(random_firings(rng), np.array([i, i // 2]) % OBJECTS, xyxy)

    return [scene(i) for i in range(8)]


@pytest.fixture
def associations(scenes):
    return observe(scenes)


def positions(inputs):
    """The (x, y) bin of each word that fires."""
    bins = np.repeat(np.arange(len(inputs.starts) - 1), np.diff(inputs.starts))
    return np.stack(np.divmod(bins, inputs.shape[1])[::-1], 1)


@pytest.mark.parametrize("count", [0, 200])
@pytest.mark.parametrize("size", SIZES)
def test_each_word_fires_once_in_a_bin(rng, size, count):
    firings = random_firings(rng, size, count)
    inputs = firings.binned(BIN, WORDS)
    found = np.column_stack([positions(inputs), inputs.words]).tolist()
    assert sorted(map(tuple, found)) == sorted(fired(firings))


def test_links_are_distinct_and_counted_once_a_copy(scenes, associations):
    sizes = defaultdict(list)
    for scene in scenes:
        for number, box, on in zip(scene.objects, scene.boxes, scene.on_object, strict=True):
            cx, cy = boxes.centres(box) // BIN
            own = Firings(scene.firings.points[on], scene.firings.words[on], scene.firings.size)
            for x, y, word in fired(own):
                sizes[word, number, cy - y, cx - x].append(np.log(boxes.sizes(box)))
    keys = sorted(sizes)
    assert_array_equal(associations.links[:, [0, 1, 3, 2]], keys)
    assert_array_equal(associations.counts, [len(sizes[key]) for key in keys])
    assert_allclose(associations.log_sizes, [np.mean(sizes[key], 0) for key in keys], atol=5e-3)


def test_a_scene_seen_twice_adds_no_links(scenes, associations):
    twice = observe(scenes * 2)
    assert_array_equal(twice.links, associations.links)
    assert_array_equal(twice.counts, 2 * associations.counts)


def test_parts_add_up_to_the_whole(scenes, associations):
    total = Associations.total([observe(scenes[:3]), observe([]), observe(scenes[3:])])
    for name, array in associations.to_arrays().items():
        assert_allclose(total.to_arrays()[name], array, atol=1e-2, err_msg=name)


def test_dropping_an_object_equals_never_counting_it(scenes, associations):
    dropped = associations.renumbered(np.array([0, -1, 2]), OBJECTS)
    for name, array in observe(scenes, (True, False, True)).to_arrays().items():
        assert_array_equal(dropped.to_arrays()[name], array, err_msg=name)


def test_far_offsets_stop_at_the_limit():
    firings = Firings(np.array([[0, 0], [9999, 0]], np.int32), np.int32([[1], [2]]), (10_000, 8))
    links = observe([scene_of(firings, np.array([0]), np.array([[0.0, 0, 10_000, 8]]))]).links
    assert links.tolist() == [[1, 0, MAX_OFFSET, 0], [2, 0, -MAX_OFFSET, 0]]


def test_weights_are_log_likelihood_ratios_of_nearby_counts(scenes, associations):
    links = associations.links
    near = (np.abs(links[:, None] - links) <= [0, 0, 1, 1]).all(2)
    copies = np.bincount(np.concatenate([scene.objects for scene in scenes]))
    present = near @ associations.counts / (9 * copies[links[:, 1]])
    firing = np.bincount([word for scene in scenes for *_, word in fired(scene.firings)])
    absent = (firing[links[:, 0]] + 1) / (len(scenes) * 10 * 7 + 2)
    assert_allclose(associations.weights(), np.log(present / absent), atol=1e-5)


def test_each_vote_reaches_its_bin_and_eight_neighbours(rng, associations):
    spaces = HoughSpaces(associations)
    for size in SIZES:  # on one object, which keeps a table for the last width
        firings = random_firings(rng, size)
        inputs = firings.binned(BIN, WORDS)
        expected = np.zeros((*inputs.shape, OBJECTS))
        for x, y, number, row in ballots(associations, firings):
            reached = slice(max(y - 1, 0), max(y + 2, 0)), slice(max(x - 1, 0), max(x + 2, 0))
            expected[(*reached, number)] += spaces.weights[row]
        assert expected.any()
        assert_allclose(spaces.votes(inputs), expected, atol=1e-3)


@pytest.mark.parametrize("size", SIZES)
def test_the_networks_product_is_the_voting(rng, associations, size):
    spaces, inputs = HoughSpaces(associations), random_firings(rng, size).binned(BIN, WORDS)
    layer = np.zeros((*inputs.shape, WORDS))
    x, y = positions(inputs).T
    layer[y, x, inputs.words] = 1
    product = spaces.network(inputs.shape) @ layer.ravel()
    assert_allclose(product, spaces.votes(inputs).ravel(), atol=1e-3)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (12, 15)])
def test_peaks_are_local_maxima_above_their_floors(rng, shape):
    votes = rng.integers(12, size=(*shape, OBJECTS)).astype(np.float32)  # whole, so with ties
    floors = np.array([-1.0, 9, 11])
    peak = (votes == ndimage.maximum_filter(votes, (3, 3, 1))) & (votes > floors)
    assert_array_equal(local_peaks(votes, floors), np.argwhere(peak)[:, [1, 0, 2]])


def test_a_box_is_the_weighted_mean_of_its_voters(rng, associations):
    spaces, firings = HoughSpaces(associations), random_firings(rng, count=200)
    peaks = np.array([[0, 0, 0], [4, 3, 1], [9, 6, 2], [5, 2, 0]])
    expected = []
    for peak in peaks:
        seen, weights = [], []
        for x, y, number, row in ballots(associations, firings):
            voter = np.array([x, y]) - associations.links[row, 2:]
            searched = (np.abs(voter - peak[:2]) <= spaces._half_sizes[number] + 1).all()
            if searched and (np.abs(peak - [x, y, number]) <= [1, 1, 0]).all():
                seen.append([x + 0.5, y + 0.5, *associations.log_sizes[row].tolist()])
                weights.append(max(spaces.weights[row], 0))
        mean = np.average(seen, 0, weights)
        expected.append(boxes.around(mean[:2] * BIN, np.exp(mean[2:])))
    assert_allclose(spaces.boxes(firings.binned(BIN, WORDS), peaks), expected, atol=1e-2)
