"""Moving vectors to and from arrays. Arrays are indexed as if flat, and nothing is bounds-checked."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from itlviz.kernels.compiler import inline
from itlviz.kernels.simd import (
    DOUBLE,
    INT32,
    INT64,
    NARROW,
    WIDE,
    Vector,
    VectorType,
    full,
    intrinsic,
    lane,
)
from itlviz.kernels.types import FloatArray

_HUGE_PAGE = 2**18  # In floats.


def aligned_zeros(*shape: int) -> FloatArray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    return _aligned(np.zeros, shape)


def allocate(*shape: int) -> FloatArray:
    """`np.empty`, but quicker to fill when it is large."""
    return np.empty(shape) if math.prod(shape) < _HUGE_PAGE // 2 else _aligned(np.empty, shape)


def _aligned(make: Callable[[int], FloatArray], shape: tuple[int, ...]) -> FloatArray:
    """Large arrays are laid on whole huge pages: faulting in small ones can cost more than a sum."""
    size = math.prod(shape)
    boundary = NARROW if size < _HUGE_PAGE // 2 else _HUGE_PAGE
    raw = make(size + 2 * boundary)
    first = -raw.ctypes.data // 8 % boundary
    return raw[first : first + size].reshape(shape)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: int) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), ir.VectorType(DOUBLE, lanes).as_pointer())


def _loader(lanes: int) -> Any:
    def load(typing: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(_address(context, builder, signature, arguments, lanes), align=8)

        return VectorType(lanes)(array, types.int64), generate

    return intrinsic(load)


@intrinsic
def _transpose(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = _address(context, builder, signature, arguments, NARROW)
        addresses = [builder.gep(first, [INT32(row)]) for row in range(NARROW)]
        rows = [builder.load(address, align=8) for address in addresses]
        for _ in range(3):  # Dealing the 64 entries into evens and odds three times swaps row and column.
            picks = [ir.VectorType(INT32, NARROW)(list(range(odd, 2 * NARROW, 2))) for odd in (0, 1)]
            rows = [
                builder.shuffle_vector(*rows[at : at + 2], pick)
                for pick in picks
                for at in range(0, NARROW, 2)
            ]
        for row, address in zip(rows, addresses, strict=True):
            builder.store(row, address, align=8)

    return types.void(array, types.int64), generate


@intrinsic
def _with_lane(typing: Any, a: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.insert_element(arguments[0], arguments[2], arguments[1])

    return a(a, types.int64, types.float64), generate


@intrinsic(prefer_literal=True)
def _on_stack(typing: Any, rows: Any, columns: Any) -> Any:
    kind = types.Array(types.float64, 2, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = rows.literal_value * columns.literal_value
        memory = cgutils.alloca_once(builder, DOUBLE, size=size)
        memory.align = 8 * NARROW
        cgutils.memset(builder, memory, INT64(8 * size), 0)
        array = context.make_array(kind)(context, builder)
        strides = [INT64(8 * columns.literal_value), INT64(8)]
        context.populate_array(array, data=memory, shape=arguments, strides=strides, itemsize=8, meminfo=None)
        return array._getvalue()

    return kind(rows, columns), generate


@intrinsic
def _store(typing: Any, array: Any, index: Any, a: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, a.lanes), align=8)

    return types.void(array, types.int64, a), generate


load: Callable[[FloatArray, int], Vector] = _loader(NARROW)
load_wide: Callable[[FloatArray, int], Vector] = _loader(WIDE)
store: Callable[[FloatArray, int, Vector], None] = _store
on_stack: Callable[[int, int], FloatArray] = _on_stack  # Zeros of a small, constant shape.
transpose: Callable[[FloatArray, int], None] = _transpose  # Eight consecutive narrow vectors, in place.


@inline
def load_first(array: FloatArray, at: int, count: int) -> Vector:
    """A narrow vector of which only `count` lanes may exist in the array. The rest repeat the first."""
    if count >= NARROW:
        return load(array, at)
    vector = full(array.flat[at])
    for index in range(1, count):
        vector = _with_lane(vector, index, array.flat[at + index])
    return vector


@inline
def store_first(array: FloatArray, at: int, count: int, vector: Vector) -> None:
    if count >= NARROW:
        store(array, at, vector)
    else:
        for index in range(count):
            array.flat[at + index] = lane(vector, index)
