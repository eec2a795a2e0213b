"""The Hough spaces of the objects that share a bin size: votes, peaks and their boxes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sightword.compute.jit import borrowing, kernel
from sightword.compute.parallel import each, shares
from sightword.propose.hough.associations import Associations
from sightword.propose.hough.firings import Inputs

if TYPE_CHECKING:
    from scipy import sparse

_BANDS = 2  # fixed, so that sums are added in the same order on any number of threads


class HoughSpaces:
    """Weighted associations, laid out by word for voting."""

    def __init__(self, associations: Associations) -> None:
        self.associations = associations
        words, objects, dx, dy = associations.links.T.astype(int)
        self.n_words, self.n_objects = len(associations.word_counts), len(associations.copies)
        self.weights = associations.weights()
        pairs = np.bincount(words * self.n_objects + objects, None, self.n_words * self.n_objects)
        self._pair_starts = np.append(0, pairs.cumsum()).astype(np.int32)
        self._starts = self._pair_starts[:: self.n_objects].copy()
        self._reach = int(np.abs(associations.links[:, 2:]).max(initial=0)) + 1
        self._targets: tuple[int, np.ndarray] = (-1, np.zeros(0, np.int32))

        # A box with the same spread as an object's links is where to look for a peak's voters.
        counts = np.bincount(objects, minlength=self.n_objects).clip(1)
        spreads = [np.bincount(objects, d * d, self.n_objects) / counts for d in (dx, dy)]
        self._half_sizes = np.sqrt(3 * (np.stack(spreads, 1) + 0.75)).astype(int)

    def votes(self, inputs: Inputs) -> np.ndarray:
        """Each bin's vote for each object, shape (rows, columns, n_objects)."""
        rows, columns = inputs.shape
        stride = columns + 2 * self._reach
        targets = self._targets_for(stride)

        def cast(band: int) -> np.ndarray:
            grid = np.zeros((rows + 2 * self._reach, stride, self.n_objects), np.float32)
            top, bottom = rows * band // _BANDS, rows * (band + 1) // _BANDS
            links = self._starts, targets, self.weights
            _cast(inputs.starts, inputs.words, top, bottom, self._reach, *links, grid)
            edge = self._reach - 1
            return grid[edge : edge + rows + 2, edge : edge + columns + 2]

        cast_votes = np.sum(each(cast, range(_BANDS)), 0)
        across = cast_votes[:, :-2] + cast_votes[:, 1:-1] + cast_votes[:, 2:]
        return across[:-2] + across[1:-1] + across[2:]  # each vote reaches its 8 neighbours

    def boxes(self, inputs: Inputs, peaks: np.ndarray) -> np.ndarray:
        """A box for each (x, y, object) peak: the weighted mean of what its voters had seen."""
        links, log_sizes = self.associations.links, self.associations.log_sizes.view(np.uint16)
        fired = inputs.starts, inputs.words, *inputs.shape
        known = self._half_sizes, self._pair_starts, links, self.weights, log_sizes, _HALF_FLOATS
        parts = each(lambda part: _boxes(*fired, peaks[part], *known), shares(len(peaks), 2))
        found = np.concatenate(parts)
        centres, sizes = found[:, :2] * self.associations.bin_size, np.exp(found[:, 2:])
        return np.concatenate([centres - sizes / 2, centres + sizes / 2], 1)

    def network(self, shape: tuple[int, int]) -> sparse.csr_array:
        """Equation 9: the weights from (bin, word) inputs to (bin, object) outputs.

        For binary inputs x, ``network @ x`` is the voting. Every bin repeats the shared weights,
        so the matrix suits small models and images.
        """
        from scipy import sparse  # slow to import, and detection never needs it

        rows, columns = shape
        words, objects, dx, dy = self.associations.links.T.astype(int)
        y, x = np.divmod(np.arange(rows * columns)[:, None], columns)
        size = rows * columns * self.n_objects, rows * columns * self.n_words
        matrix = sparse.csr_array(size, dtype=np.float32)
        for near_y, near_x in np.ndindex(3, 3):
            to_x, to_y = x + dx + near_x - 1, y + dy + near_y - 1
            inside = (to_x >= 0) & (to_x < columns) & (to_y >= 0) & (to_y < rows)
            outputs = ((to_y * columns + to_x) * self.n_objects + objects)[inside]
            inputs = ((y * columns + x) * self.n_words + words)[inside]
            weights = np.broadcast_to(self.weights, inside.shape)[inside]
            matrix += sparse.csr_array((weights, (outputs, inputs)), size)
        return matrix

    def _targets_for(self, stride: int) -> np.ndarray:
        """Each link's step through a flat grid, kept for the next frame of the same width."""
        known, targets = self._targets
        if known != stride:
            _, objects, dx, dy = self.associations.links.T.astype(int)
            steps = (dy + self._reach) * stride + dx + self._reach
            targets = (steps * self.n_objects + objects).astype(np.uint32)
            self._targets = stride, targets
        return targets


with np.errstate(invalid="ignore"):  # ARM reports the NaNs among them
    _HALF_FLOATS = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


@borrowing
def _cast(
    bin_starts: np.ndarray,
    words: np.ndarray,
    top: int,
    bottom: int,
    reach: int,
    starts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    grid: np.ndarray,
) -> None:
    _, stride, n_objects = grid.shape
    columns, flat = stride - 2 * reach, grid.reshape(-1)
    for y in range(top, bottom):
        for x in range(columns):
            here = flat[(y * stride + x) * n_objects :]
            for word in words[bin_starts[y * columns + x] : bin_starts[y * columns + x + 1]]:
                for link in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
                    here[targets[link]] += weights[link]


@kernel
def _boxes(
    bin_starts: np.ndarray,
    words: np.ndarray,
    rows: int,
    columns: int,
    peaks: np.ndarray,
    half_sizes: np.ndarray,
    starts: np.ndarray,
    links: np.ndarray,
    weights: np.ndarray,
    log_sizes: np.ndarray,
    half_floats: np.ndarray,
) -> np.ndarray:
    found = np.empty((len(peaks), 4), np.float32)
    spans, hits = np.empty((len(words), 4), np.int64), np.empty((9 * len(words) + 1, 3), np.int64)
    for i in range(len(peaks)):
        peak_x, peak_y, number = peaks[i, 0], peaks[i, 1], peaks[i, 2]
        half_x, half_y = half_sizes[number, 0] + 1, half_sizes[number, 1] + 1
        # The links lie all over memory. In loops that hardly branch, the waits overlap.
        count = n_hits = 0
        for y in range(max(peak_y - half_y, 0), min(peak_y + half_y + 1, rows)):
            for x in range(max(peak_x - half_x, 0), min(peak_x + half_x + 1, columns)):
                for at in range(bin_starts[y * columns + x], bin_starts[y * columns + x + 1]):
                    pair = np.int64(words[at]) * len(half_sizes) + number
                    spans[count, 0], spans[count, 1] = starts[pair], starts[pair + 1]
                    spans[count, 2], spans[count, 3] = x - peak_x, y - peak_y
                    count += starts[pair] < starts[pair + 1]
        for span in range(count):
            for link in range(spans[span, 0], spans[span, 1]):
                miss_x, miss_y = spans[span, 2] + links[link, 2], spans[span, 3] + links[link, 3]
                hits[n_hits, 0], hits[n_hits, 1], hits[n_hits, 2] = link, miss_x, miss_y
                n_hits += (abs(miss_x) <= 1) & (abs(miss_y) <= 1) & (n_hits + 1 < len(hits))
        total, dx, dy, width, height = 1e-9, 0.0, 0.0, 0.0, 0.0
        for hit in range(n_hits):
            link = hits[hit, 0]
            weight = max(weights[link], 0.0)
            total, dx, dy = total + weight, dx + weight * hits[hit, 1], dy + weight * hits[hit, 2]
            width += weight * half_floats[log_sizes[link, 0]]
            height += weight * half_floats[log_sizes[link, 1]]
        found[i, 0], found[i, 1] = peak_x + 0.5 + dx / total, peak_y + 0.5 + dy / total
        found[i, 2], found[i, 3] = width / total, height / total
    return found


@kernel
def local_peaks(votes: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """The (x, y, object) of each bin above its object's floor that no neighbour exceeds."""
    rows, columns, n_objects = votes.shape
    peaks, count = np.empty((votes.size, 3), np.int64), 0
    for y in range(rows):
        for x in range(columns):
            for number in range(n_objects):
                vote = votes[y, x, number]
                if vote <= floors[number]:
                    continue
                highest = vote
                for v in range(max(y - 1, 0), min(y + 2, rows)):
                    for u in range(max(x - 1, 0), min(x + 2, columns)):
                        highest = max(highest, votes[v, u, number])
                if vote == highest:
                    peaks[count, 0], peaks[count, 1], peaks[count, 2] = x, y, number
                    count += 1
    return peaks[:count]
