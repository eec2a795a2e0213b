"""Working arrays on the stack, and flat views, which cost nothing to make."""

from functools import reduce
from typing import Any

from numba import types
from numba.core import cgutils

from sightword.compute.vectors import holds, intrinsic

_CACHE_LINE = 64


@intrinsic
def scratch(typing: Any, shape: Any, dtype: Any) -> Any:
    """``np.empty(shape, dtype)`` that lasts until its kernel returns. So it is never returned or
    made in a loop, and its size must be small for any input."""
    several = isinstance(shape, types.BaseTuple)
    sides = tuple(shape) if several else (shape,)
    kind = types.Array(dtype.dtype, len(sides), "C")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        from numba.np.arrayobj import populate_array  # slow, and compiled code needs none of it

        given = cgutils.unpack_tuple(builder, args[0]) if several else args[:1]
        pairs = zip(given, sides, strict=True)
        lengths = [context.cast(builder, value, side, types.intp) for value, side in pairs]
        element = context.get_data_type(kind.dtype)
        size = context.get_constant(types.intp, context.get_abi_sizeof(element))
        strides = [reduce(builder.mul, lengths[axis + 1 :], size) for axis in range(kind.ndim)]
        data = builder.alloca(element, reduce(builder.mul, lengths))
        data.align = _CACHE_LINE
        array = context.make_array(kind)(context, builder)
        return populate_array(array, data, lengths, strides, size, meminfo=None)._getvalue()

    return kind(shape, dtype), emit


@intrinsic
def flat(typing: Any, array: Any) -> Any:
    """``array.reshape(-1)`` in a `borrowing` kernel, without Numba's call to work out strides."""
    kind = array.copy(ndim=1)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        from numba.np.arrayobj import populate_array

        own, view = context.make_array(array)(context, builder, args[0]), context.make_array(kind)
        layout = own.data, [own.nitems], [own.itemsize], own.itemsize
        return populate_array(view(context, builder), *layout, meminfo=None)._getvalue()

    return (kind(array), emit) if holds(array, array.dtype) else None
