"""Associations between words and objects, and their log-likelihood-ratio weights."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sightword import boxes
from sightword.compute.jit import kernel
from sightword.errors import ModelError
from sightword.io.model_file import checked
from sightword.propose.hough.firings import Firings

MAX_OFFSET = 255  # in bins
_SPAN = 2 * (MAX_OFFSET + 1)
_MAX_OBJECTS = 1 << 16
_MAX_TALLY = 1 << 40  # beyond any training set, and far from overflowing


@dataclass(frozen=True)
class Scene:
    """A training image, encoded: its firings, and its objects' numbers and boxes."""

    firings: Firings
    objects: np.ndarray
    boxes: np.ndarray
    ignore: np.ndarray
    on_object: np.ndarray  # whether each point lies on each box's object, shape (n_boxes, n_points)
    faint: np.ndarray  # per point; normalising magnifies its noise, so such words are not linked
    normalised: np.ndarray  # per word


@dataclass(frozen=True)
class Associations:
    """Distinct (word, object, offset) links at one bin size, sorted by word, object, dy and dx.

    Attributes
    ----------
    links : int16, shape (n, 4)
        Word, object, and (dx, dy) in bins from the word to the object's centre.
    counts : how many labelled copies showed each link.
    log_sizes : shape (n, 2); the mean log (width, height) of those copies.
    word_counts : in how many training bins each word fired.
    n_bins : training bins in all.
    copies : labelled copies of each object.
    """

    bin_size: int
    links: np.ndarray
    counts: np.ndarray
    log_sizes: np.ndarray
    word_counts: np.ndarray
    n_bins: int
    copies: np.ndarray

    @classmethod
    def observe(
        cls, scenes: Iterable[Scene], bin_size: int, n_words: int, wanted: np.ndarray
    ) -> Associations:
        """Count the links of the objects that the boolean array ``wanted`` marks."""
        keys, log_sizes = [np.zeros(0, np.int64)], [np.zeros((0, 2), np.float32)]
        word_counts, copies, n_bins = np.zeros(n_words, int), np.zeros(len(wanted), int), 0
        for scene in scenes:
            inputs = scene.firings.binned(bin_size, n_words)
            word_counts += np.bincount(inputs.words, minlength=n_words)
            n_bins += len(inputs.starts) - 1
            for number, box, on in zip(scene.objects, scene.boxes, scene.on_object, strict=True):
                if wanted[number]:
                    centre = (boxes.centres(box) // bin_size).astype(int)
                    offsets = centre - scene.firings.points[on] // bin_size
                    dx, dy = offsets.clip(-MAX_OFFSET, MAX_OFFSET).T[..., None]
                    words = scene.firings.words[on]
                    noise = scene.faint[on, None] & scene.normalised[words]
                    keys.append(np.unique(_pack(words, number, dx, dy)[~noise]))
                    log_sizes.append(np.tile(np.log(boxes.sizes(box)), (len(keys[-1]), 1)))
                    copies[number] += 1
        every = np.concatenate(keys)
        merged = _merged(every, np.ones(len(every)), np.concatenate(log_sizes))
        return cls(bin_size, *merged, word_counts, n_bins, copies)

    @classmethod
    def total(cls, parts: Sequence[Associations]) -> Associations:
        """The associations of all the parts' scenes together."""
        merged = _merged(
            np.concatenate([_pack(*part.links.T) for part in parts]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.log_sizes for part in parts]),
        )
        return cls(
            parts[0].bin_size,
            *merged,
            np.sum([part.word_counts for part in parts], 0),
            sum(part.n_bins for part in parts),
            np.sum([part.copies for part in parts], 0),
        )

    def renumbered(self, numbers: np.ndarray, n_objects: int) -> Associations:
        """Give object i the number ``numbers[i]``, keeping their order; -1 drops it."""
        kept = numbers[self.links[:, 1]] >= 0
        links, copies = self.links[kept], np.zeros(n_objects, int)
        links[:, 1] = numbers[links[:, 1]]
        copies[numbers[numbers >= 0]] = self.copies[numbers >= 0]
        counts, log_sizes = self.counts[kept], self.log_sizes[kept]
        return Associations(
            self.bin_size, links, counts, log_sizes, self.word_counts, self.n_bins, copies
        )

    def word_rates(self) -> np.ndarray:
        """The probability that each word fires in a bin."""
        return (self.word_counts + 1) / (self.n_bins + 2)

    def weights(self) -> np.ndarray:
        """Equation 2: ln P(word | object at this offset) - ln P(word | no object there).

        Most links are seen once, so the first probability is estimated over the 3x3 offsets that
        a vote reaches. Objects cover few bins, so the second is the word's rate anywhere.
        """
        present = _counts_nearby(self.links, self.counts) / (9 * self.copies[self.links[:, 1]])
        return np.log(present / self.word_rates()[self.links[:, 0]]).astype(np.float32)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "links": self.links,
            "counts": self.counts,
            "log_sizes": self.log_sizes,
            "word_counts": np.append(self.word_counts, self.n_bins),
            "copies": self.copies,
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], bin_size: int, n_words: int, n_objects: int
    ) -> Associations:
        links = checked(arrays, "links", np.int16, (None, 4))
        columns = dict(zip(("words", "objects", "dx", "dy"), links.T, strict=True))
        checked(columns, "words", np.int16, (None,), 0, n_words - 1)
        checked(columns, "objects", np.int16, (None,), 0, n_objects - 1)
        for name in ("dx", "dy"):
            checked(columns, name, np.int16, (None,), -MAX_OFFSET, MAX_OFFSET)
        copies = checked(arrays, "copies", np.int64, (n_objects,), 0, _MAX_TALLY)
        if (np.diff(_pack(*links.T)) <= 0).any():
            raise ModelError("the associations are out of order")
        counts = checked(arrays, "counts", np.int32, (len(links),), 1)
        log_sizes = checked(arrays, "log_sizes", np.float16, (len(links), 2), -20, 20)
        tally = checked(arrays, "word_counts", np.int64, (n_words + 1,), 0, _MAX_TALLY)
        if (counts > copies[links[:, 1]]).any() or tally.max() > tally[-1]:
            raise ModelError("the associations' counts exceed their totals")
        return cls(bin_size, links, counts, log_sizes, tally[:-1], int(tally[-1]), copies)


@kernel
def _counts_nearby(links: np.ndarray, counts: np.ndarray) -> np.ndarray:
    totals = counts.astype(np.float64)
    for i in range(len(links)):
        for j in range(i + 1, len(links)):
            if links[j, 0] != links[i, 0] or links[j, 1] != links[i, 1]:
                break
            if links[j, 3] > links[i, 3] + 1:
                break
            if abs(links[j, 2] - links[i, 2]) <= 1:
                totals[i] += counts[j]
                totals[j] += counts[i]
    return totals


def _pack(word: np.ndarray, number: np.ndarray, dx: np.ndarray, dy: np.ndarray) -> np.ndarray:
    pair = word.astype(np.int64) * _MAX_OBJECTS + number
    return (pair * _SPAN + dy + MAX_OFFSET) * _SPAN + dx + MAX_OFFSET


def _merged(
    keys: np.ndarray, counts: np.ndarray, log_sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    distinct, group = np.unique(keys, return_inverse=True)
    totals = np.bincount(group, counts)
    means = np.stack([np.bincount(group, counts * side) / totals for side in log_sizes.T], 1)
    rest, dx = np.divmod(distinct, _SPAN)
    rest, dy = np.divmod(rest, _SPAN)
    links = np.stack([*np.divmod(rest, _MAX_OBJECTS), dx - MAX_OFFSET, dy - MAX_OFFSET], 1)
    return links.astype(np.int16), totals.astype(np.int32), means.astype(np.float16)
