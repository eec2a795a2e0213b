"""Copying inside kernels."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from sightword.compute.jit import borrowing
from sightword.compute.scratch import flat
from sightword.compute.vectors import holds, intrinsic


@intrinsic
def copy_into(typing: Any, target: Any, source: Any) -> Any:
    """``target.flat[: source.size] = source.flat``, of contiguous arrays of one type. Unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        into, values = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, args, strict=True)
        )
        cgutils.raw_memmove(builder, into.data, values.data, values.nitems, values.itemsize)
        return context.get_dummy_value()

    alike = holds(target, source.dtype) and holds(source, target.dtype)
    return (types.void(target, source), emit) if alike else None


@borrowing
def padded(image: np.ndarray, before: int, out: np.ndarray) -> None:
    """Fill ``out`` with an image that starts so far down and in, and whose edges repeat. Both have
    the shape (rows, columns, channels)."""
    height, width, channels = image.shape
    for y in range(len(out)):
        line, row = flat(out[y]), flat(image[min(max(y - before, 0), height - 1)])
        middle = line[before * channels :]
        for at in range(len(row)):
            middle[at] = row[at]
        end = middle[len(row) :]
        for k in range(channels):
            first, last = row[k], row[len(row) - channels + k]
            for at in range(np.uint64(before)):
                line[at * np.uint64(channels) + np.uint64(k)] = first
            for at in range(np.uint64(out.shape[1] - before - width)):
                end[at * np.uint64(channels) + np.uint64(k)] = last
