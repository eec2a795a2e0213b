"""Shape and texture everywhere: Gabor energy by direction, spots, and brightness."""

from functools import cache

import numpy as np

from sightword.compute.copying import padded
from sightword.compute.jit import borrowing, kernel
from sightword.compute.scratch import scratch
from sightword.compute.short_products import whole_lanes
from sightword.compute.short_simd import (
    add_pair_products,
    as_floats,
    load_one_pair,
    load_pairs,
    no_sums,
)
from sightword.compute.simd import load, maximum, multiply_add, repeat, root, store, times
from sightword.compute.vectors import WIDTH
from sightword.features import pooling
from sightword.features.pooling import pool_row, store_roots
from sightword.features.pyramid import Pyramid

_DIRECTIONS = 6
_BRIGHT_SPOT, _DARK_SPOT, _LIGHT, _SPREAD, _CHANNELS = range(_DIRECTIONS, _DIRECTIONS + 5)
_SIDE = 6  # even, so that a filter is centred on a 2x2 block
_GAIN = 1 << 17  # of the filters as whole numbers


@cache
def _filters() -> np.ndarray:
    """Pairs, shape (7, 2, 6, 6): each direction's even and odd wave, then a spot and the mean."""
    y, x = np.mgrid[:_SIDE, :_SIDE] - (_SIDE - 1) / 2
    envelope, core = (np.exp(-(x * x + y * y) / (2 * s * s)) for s in (1.4, 0.8))
    envelope, core = envelope / envelope.sum(), core / core.sum()
    angles = np.arange(_DIRECTIONS)[:, None, None] * np.pi / _DIRECTIONS
    waves = np.exp(2j * np.pi / 5 * (x * np.cos(angles) + y * np.sin(angles)))
    waves = envelope * (waves - (waves * envelope).sum((1, 2), keepdims=True))
    pairs = np.array([*zip(waves.real, waves.imag, strict=True), (core - envelope, envelope)])
    # Rounding the running sum keeps each filter's total, so that a flat patch gives exactly zero.
    running = np.rint(pairs.reshape(len(pairs), 2, -1).cumsum(-1) * _GAIN)
    return np.diff(running, prepend=0).astype(np.int16).reshape(pairs.shape)


class ShapeMap:
    """The directions of nearby edges, read in a block around a cell, say what outline it is on."""

    channels = _CHANNELS
    stride = 4
    step, ceiling = pooling.STEP, pooling.CEILING
    taps = pooling.SURROUNDINGS
    grid = 6
    box_side = 40

    def compute(self, pyramid: Pyramid, level: int) -> np.ndarray:
        grey = pyramid.grey[level]
        rows, columns = (-(-side // 4) for side in grey.shape)
        return _shapes(grey, _filters(), rows, columns, whole_lanes(2 * columns + 2))


@kernel
def _shapes(
    grey: np.ndarray, filters: np.ndarray, rows: int, columns: int, lanes: int
) -> np.ndarray:
    out = np.empty((rows, columns, _CHANNELS), np.int16)
    pixels = np.empty((4 * rows + 8, 2 * lanes + 4), np.int16)
    padded(grey.reshape((*grey.shape, 1)), 4, pixels.reshape((*pixels.shape, 1)))
    recent = np.empty((4, _CHANNELS, lanes), np.float32)
    planes, gain = np.empty((_CHANNELS, columns), np.float32), np.empty(columns, np.float32)
    for y in range(rows):
        for fine in range(2 * y + 2 if y else 0, 2 * y + 4):
            _energies(pixels[2 * fine :], filters, recent[fine % 4])
        pool_row(recent, y, planes)
        for x in range(columns):  # contrast is divided by brightness, so dim light changes little
            gain[x] = np.float32(1) / (planes[_LIGHT, x] + np.float32(20))
        for k in range(_LIGHT):
            for x in range(columns):
                planes[k, x] *= gain[x]
        light, spread = planes[_LIGHT], planes[_SPREAD]
        for x in range(columns):
            spread[x] = np.sqrt(max(spread[x] - light[x] * light[x], np.float32(0))) * gain[x]
            light[x] *= np.float32(1 / 255)
        store_roots(planes, out[y])
    return out


@borrowing
def _energies(pixels: np.ndarray, filters: np.ndarray, out: np.ndarray) -> None:
    """Filter the first six rows at every second column. The last channel is brightness squared."""
    width, unit, zero = out.shape[1], repeat(np.float32(1 / _GAIN)), repeat(np.float32(0))
    sums = scratch((_DIRECTIONS + 1, 2, WIDTH), np.float32)  # so that pixels stay in registers
    for x in range(0, width, WIDTH):
        for pair in range(_DIRECTIONS + 1):
            one = other = no_sums()
            for down in range(_SIDE):
                for right in range(0, _SIDE, 2):
                    near = load_pairs(pixels, down * pixels.shape[1] + 2 * x + right)
                    at = (2 * pair * _SIDE + down) * _SIDE + right
                    one = add_pair_products(near, load_one_pair(filters, at), one)
                    other = add_pair_products(near, load_one_pair(filters, at + _SIDE**2), other)
            store(sums, 2 * pair * WIDTH, times(as_floats(one), unit))
            store(sums, (2 * pair + 1) * WIDTH, times(as_floats(other), unit))
        for pair in range(_DIRECTIONS + 1):
            a, b = load(sums, 2 * pair * WIDTH), load(sums, (2 * pair + 1) * WIDTH)
            if pair < _DIRECTIONS:
                store(out, pair * width + x, root(multiply_add(a, a, times(b, b))))
            else:
                store(out, _BRIGHT_SPOT * width + x, maximum(a, zero))
                store(out, _DARK_SPOT * width + x, maximum(times(a, repeat(np.float32(-1))), zero))
                store(out, _LIGHT * width + x, b)
                store(out, _SPREAD * width + x, times(b, b))
