"""An inverted residual block in 16-bit fixed point: expand, filter each channel, project.

The three layers run row by row, so the wide activations between them never leave the cache.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sightword.compute.jit import borrowing, kernel
from sightword.compute.parallel import each, shares
from sightword.compute.short_products import MOST, ShortLinear, aligned, map_rows
from sightword.compute.short_simd import add_fraction, load_shorts, store_shorts, up_to
from sightword.compute.simd import add, load, store
from sightword.compute.vectors import WIDTH

STEP = 1 / 128
"""What one unit of a block's input and output stands for."""

_SIX = 6.0  # where ReLU6 stops. Expanded values use all of int16 for 0..6, so saturation applies it
_FINEST = 2048  # units per 1 of a filtered value; more would cost the projection's weights bits
_AT_ONCE = 8  # places that share each load of a filter's weight
_FEWEST_ROWS = 15  # of a thread's band, whose neighbouring rows are expanded twice

Layer = tuple[np.ndarray, np.ndarray]


class _Filters(NamedTuple):
    """Per channel: weights by tap as fractions of 32768, the bias, and the value that means 6."""

    weights: np.ndarray
    bias: np.ndarray
    ceilings: np.ndarray
    side: int
    stride: int


@dataclass(frozen=True)
class Block:
    expand: ShortLinear
    filters: _Filters
    project: ShortLinear
    residual: bool

    @classmethod
    def of(
        cls, expand: Layer, spatial: Layer, project: Layer, stride: int, residual: bool
    ) -> Block:
        """Each layer is weights and a bias: (inputs, wide), (side, side, wide), (wide, outputs)."""
        taps, bias = spatial[0].reshape(-1, len(spatial[1])).astype(float), spatial[1]
        highest, lowest = (bias + _SIX * taps.clip(*part).sum(0) for part in ((0,), (None, 0)))
        reach = np.max([highest, -lowest, _SIX * abs(taps).max(0)], 0)
        units = (MOST - len(taps)) / reach.clip(MOST / _FINEST)  # so that no sum can overflow
        weights, bias, ceilings = (
            aligned(np.rint(values * units).astype(np.int16, order="C"))
            for values in (taps * _SIX * (MOST + 1) / MOST, bias, _SIX)
        )
        gain = MOST / _SIX
        return cls(
            ShortLinear.of(expand[0] * (STEP * gain), expand[1] * gain, MOST, rectify=True),
            _Filters(weights, bias, ceilings, len(spatial[0]), stride),
            ShortLinear.of(project[0] / (STEP * units[:, None]), project[1] / STEP, ceilings),
            residual,
        )

    def __call__(self, x: np.ndarray, columns: int) -> np.ndarray:
        """Map int16 of shape (rows, at least ``columns``, channels), which is padded with zeros.

        A place's inputs may run on into the next place's channels.
        """
        stride = self.filters.stride
        shape = -(-len(x) // stride), -(-columns // stride), len(self.project.bias)
        out = np.empty(shape, np.int16)
        layers = self.expand, self.filters, self.project, self.residual
        bands = shares(len(out), _FEWEST_ROWS)
        each(lambda band: _band(x, columns, *layers, band.start, band.stop, out), bands)
        return out


@kernel
def _band(
    x: np.ndarray,
    columns: int,
    expand: ShortLinear,
    filters: _Filters,
    project: ShortLinear,
    residual: bool,
    first: int,
    stop: int,
    out: np.ndarray,
) -> None:
    side, stride, wide = filters.side, filters.stride, len(filters.bias)
    reach, across = side // 2, out.shape[1]
    length = ((across + _AT_ONCE) * stride + side) * wide
    recent = np.zeros(side * length, np.int16)  # the last few expanded rows, with their margins
    filtered, taps = np.empty((across + _AT_ONCE) * wide, np.int16), np.empty(side * side, np.int64)
    coming = first * stride - reach
    for y in range(first, stop):
        while coming <= y * stride + reach:
            at = (coming + reach) % side * length
            if 0 <= coming < len(x):
                source = x[coming].reshape(-1)
                map_rows(expand, source, (x.shape[2], 2), columns, recent[at + reach * wide :])
            elif coming >= len(x):
                recent[at : at + length] = 0
            coming += 1
        for down in range(side):
            for right in range(side):
                taps[down * side + right] = (y * stride + down) % side * length + right * wide
        _filter_row(recent, taps, filters, across, filtered)
        row = out[y].reshape(-1)
        map_rows(project, filtered, (wide, 2), across, row)
        if residual:
            for at in range(0, len(row), WIDTH):
                store(row, at, add(load(row, at), load(x, y * len(row) + at)))


@borrowing
def _filter_row(
    recent: np.ndarray, taps: np.ndarray, filters: _Filters, across: int, out: np.ndarray
) -> None:
    wide = len(filters.bias)
    step = filters.stride * wide
    for x in range(0, across, _AT_ONCE):
        for channel in range(0, wide, WIDTH):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = load_shorts(filters.bias, channel)
            for tap in range(len(taps)):
                weight = load_shorts(filters.weights, tap * wide + channel)
                at = taps[tap] + x * step + channel
                s0 = add_fraction(load_shorts(recent, at), weight, s0)
                s1 = add_fraction(load_shorts(recent, at + step), weight, s1)
                s2 = add_fraction(load_shorts(recent, at + 2 * step), weight, s2)
                s3 = add_fraction(load_shorts(recent, at + 3 * step), weight, s3)
                s4 = add_fraction(load_shorts(recent, at + 4 * step), weight, s4)
                s5 = add_fraction(load_shorts(recent, at + 5 * step), weight, s5)
                s6 = add_fraction(load_shorts(recent, at + 6 * step), weight, s6)
                s7 = add_fraction(load_shorts(recent, at + 7 * step), weight, s7)
            at, ceiling = x * wide + channel, load_shorts(filters.ceilings, channel)
            for place, total in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
                store_shorts(out, at + place * wide, up_to(total, ceiling))
