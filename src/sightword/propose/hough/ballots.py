"""The single votes behind the strongest bins of the Hough spaces."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.hypotheses import Ballots
from sightword.propose.hough.firings import Encoder, Firings
from sightword.propose.hough.spaces import HoughSpaces

_STRONGEST = 0.02  # the share of each object's bins; listing every vote would take millions of rows


def list_votes(
    spaces: HoughSpaces, encoder: Encoder, firings: Firings, thresholds: np.ndarray
) -> Ballots:
    """The votes that reach an object's strongest bins, or any bin above its threshold."""
    from scipy import ndimage  # slow to import, and detection never needs it

    links, bin_size = spaces.associations.links, spaces.associations.bin_size
    votes = spaces.votes(firings.binned(bin_size, spaces.n_words))
    floors = np.minimum(np.quantile(votes, 1 - _STRONGEST, (0, 1)), thresholds)
    wanted = ndimage.maximum_filter(votes >= floors.clip(1e-6), (3, 3, 1))

    # A word fires once in a bin, so the first point that has it there casts its votes.
    bins = (firings.points // bin_size).astype(np.int64)
    keys = (bins @ (1, votes.shape[1]))[:, None] * spaces.n_words + firings.words
    firsts = np.unique(keys, return_index=True)[1]
    points, words = firsts // firings.words.shape[1], firings.words.ravel()[firsts]
    starts = np.searchsorted(links[:, 0], np.arange(spaces.n_words + 1))
    voters, used = _landing(bins[points], words, starts, links, wanted).T
    kinds = np.repeat(list(encoder.vocabularies), encoder.sizes)
    return Ballots(
        firings.points[points[voters]].astype(np.float32) + 0.5,
        ((bins[points[voters]] + links[used, 2:] + 0.5) * bin_size).astype(np.float32),
        links[used, 1].astype(int),
        spaces.weights[used],
        kinds[words[voters]],
    )


@kernel
def _landing(
    bins: np.ndarray, words: np.ndarray, starts: np.ndarray, links: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """The (firing, link) of each vote for a wanted (row, column, object). Counts, then fills."""
    rows, columns, _ = wanted.shape
    pairs = np.empty((0, 2), np.int64)
    for fill in (False, True):
        count = 0
        for i in range(len(words)):
            for link in range(starts[words[i]], starts[words[i] + 1]):
                x, y = bins[i, 0] + links[link, 2], bins[i, 1] + links[link, 3]
                if 0 <= x < columns and 0 <= y < rows and wanted[y, x, links[link, 1]]:
                    if fill:
                        pairs[count, 0], pairs[count, 1] = i, link
                    count += 1
        if not fill:
            pairs = np.empty((count, 2), np.int64)
    return pairs
