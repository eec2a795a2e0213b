import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from sightword.compute.ordering import counted_order
from sightword.compute.selection import meet, no_leaders, rank_leaders
from sightword.propose.inverted import InvertedIndex
from sightword.propose.vocabulary import Vocabulary


@pytest.fixture
def vectors(rng):
    return np.rint(rng.standard_normal((400, 13), np.float32) * 25) / 25


@pytest.fixture
def queries(rng):
    values = rng.standard_normal((150, 13), np.float32)
    units = np.abs(values).max(1, keepdims=True) / 63
    return np.rint(values / units) * units  # as the index rounds


def indexed(vectors, vocabulary):
    return InvertedIndex(np.rint(vectors * 25).astype(np.int8), 1 / 25, vocabulary)


def test_nearest_words_are_exact(vectors, queries):
    assert_array_equal(
        Vocabulary(vectors).nearest(queries, 6), cdist(queries, vectors).argsort()[:, :6]
    )


def test_an_index_with_all_probes_is_exact(vectors, queries):
    unused = np.full((1, 13), 50, np.float32)
    index = indexed(vectors, Vocabulary(np.concatenate([unused, vectors[:9]])))
    rows, distances = index.search(queries, 6, probes=10)
    exact = cdist(queries, vectors, "sqeuclidean")
    assert_array_equal(rows, exact.argsort()[:, :6])
    assert_allclose(distances, np.sort(exact)[:, :6], atol=1e-3)


def test_a_search_looks_only_under_the_nearest_words(vectors, queries):
    words = vectors[:21]
    rows, _ = indexed(vectors, Vocabulary(words)).search(queries, 3, probes=2)
    probed, filed = cdist(queries, words).argsort()[:, :2], cdist(vectors, words).argmin(1)
    reached = (probed[..., None] == filed).any(1)
    assert_array_equal(rows, np.where(reached, cdist(queries, vectors), np.inf).argsort()[:, :3])


@pytest.mark.parametrize("width", [0, 16, 320])
def test_the_largest_among_each_lanes_own_four(rng, width):
    values = rng.standard_normal(16 + width, np.float32)
    values[19::16] += 9  # one lane has more than four of the largest
    best, where = np.empty(20, np.float32), np.empty(20, np.int32)
    (leaders,), half = no_leaders(1), width // 32 * 16
    meet(leaders, values[16 + half :], half)
    meet(leaders, values[16 : 16 + half], 0)
    rank_leaders(leaders, best, where)
    own = np.sort(values[16:].reshape(-1, 16), 0)[-4:]
    expected = np.sort(own, None)[::-1][:20]
    assert_array_equal(best[: len(expected)], expected)
    assert_array_equal(values[16 + where[where >= 0]], expected)


@pytest.mark.parametrize("count", [0, 1, 500])
def test_counted_order(rng, count):
    keys = rng.integers(40, size=count, dtype=np.int32)
    assert_array_equal(counted_order(keys), np.argsort(keys, kind="stable"))


def test_two_probes_find_a_stored_vector(vectors):
    rows, _ = indexed(vectors, Vocabulary(vectors[:9])).search(vectors, 1, probes=2)
    assert_array_equal(rows[:, 0], np.arange(len(vectors)))


def test_missing_neighbours_are_marked(vectors):
    rows, _ = indexed(vectors[:2], Vocabulary(vectors[:1])).search(vectors[1:2], 4, probes=1)
    assert rows.tolist() == [[1, 0, -1, -1]]


@pytest.mark.parametrize("spherical", [False, True])
def test_a_round_of_k_means(vectors, spherical):
    nearest = cdist(vectors, vectors[:5]).argmin(1)
    means = np.stack([vectors[nearest == word].mean(0) for word in range(5)])
    if spherical:
        means /= np.linalg.norm(means, axis=1, keepdims=True)
    refined = Vocabulary.refined(vectors[:5], vectors, spherical=spherical, iterations=1)
    assert_allclose(refined.words, means, atol=1e-5)
