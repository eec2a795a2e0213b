"""Kernels without reference counts: their scratch arrays, and that they leak nothing."""

import gc

import numpy as np
import pytest
from numba import TypingError, njit
from numba.core.runtime import _nrt_python, rtsys
from numpy.testing import assert_array_equal

import sightword
from sightword.compute.copying import copy_into
from sightword.compute.scratch import scratch


@njit
def doubled_and_transposed(values, out):
    own, flat = scratch(values.shape, np.int16), scratch(values.size, np.int16)
    copy_into(own, values)
    for y, x in np.ndindex(own.shape):
        flat[x * len(own) + y] = own[y, x] + values[y][x]
    copy_into(out, flat)


@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (40, 7), (0, 4)])
def test_scratch_arrays_have_their_shape_and_their_own_room(shape, rng):
    values, out = rng.integers(99, size=shape, dtype=np.int16), np.full(300, -1, np.int16)
    doubled_and_transposed(values, out)
    assert_array_equal(out, np.append(2 * values.T, [-1] * (300 - values.size)))


def test_only_contiguous_arrays_of_one_type_are_copied():
    for values in (np.zeros((2, 2), np.int8), np.zeros((2, 4), np.int16)[:, ::2]):
        with pytest.raises(TypingError):
            doubled_and_transposed(values, np.zeros(4, np.int16))


@pytest.mark.parametrize("preset", ["default", "accurate", "paper"])
def test_a_detection_frees_all_that_its_kernels_made(trained, unseen, preset):
    detector = sightword.Detector.load(trained(preset))
    detector.detect(unseen[0].path)
    gc.collect()
    _nrt_python.memsys_enable_stats()
    try:
        detector.detect(unseen[0].path)
        gc.collect()
        counts = rtsys.get_allocation_stats()
    finally:
        _nrt_python.memsys_disable_stats()
    assert counts.alloc == counts.free > 0
