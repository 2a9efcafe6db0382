"""Moving vectors to and from arrays. Arrays are indexed as if flat, and nothing is bounds-checked."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.simd import (
    INT32,
    INT64,
    NARROW,
    SINGLES,
    WIDE,
    Vector,
    VectorType,
    intrinsic,
    lane,
)
from itlviz.kernels.types import FloatArray

_HUGE_PAGE = 2**18  # In floats.

# Once glibc has freed a block this large, it keeps up to twice as much for reuse. Until then each
# large sum would fault in its arrays afresh, which takes a third of its time. No page is touched here.
np.empty(15 * _HUGE_PAGE)


def aligned_zeros(*shape: int) -> FloatArray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    return _aligned(np.zeros(math.prod(shape) + NARROW), shape, NARROW)


def aligned_empty(*shape: int) -> FloatArray:
    return _aligned(np.empty(math.prod(shape) + NARROW), shape, NARROW)


def scratch(*shape: int) -> FloatArray:
    """`aligned_empty` for the many short-lived copies that sorting makes. Large ones lie on whole huge pages.

    The allocator hands such bursts back to the system, and faulting in small pages would double their cost.
    The padding takes up to two pages, which a small array does not repay.
    """
    size = math.prod(shape)
    if size < 3 * _HUGE_PAGE:
        return aligned_empty(*shape)
    return _aligned(np.empty(size + -size % _HUGE_PAGE + _HUGE_PAGE), shape, _HUGE_PAGE)


def _aligned(raw: FloatArray, shape: tuple[int, ...], boundary: int) -> FloatArray:
    return np.ndarray(shape, np.float64, raw, -_address_of(raw) % (8 * boundary))


@kernel
def _address_of(array: FloatArray) -> int:
    return array.ctypes.data  # Several times quicker than from Python.


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: int) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    kind = VectorType(lanes, single=signature.args[0].dtype == types.float32)
    return builder.bitcast(builder.gep(data, [arguments[1]]), kind.llvm.as_pointer())


def _loader(kind: VectorType) -> Any:
    def load(typing: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments, kind.lanes)
            vector = builder.load(address, align=4)
            return vector if vector.type == kind.llvm else builder.fpext(vector, kind.llvm)

        return kind(array, types.int64), generate

    return intrinsic(load)


@intrinsic
def _transpose(typing: Any, array: Any, index: Any) -> Any:
    size = SINGLES if array.dtype == types.float32 else NARROW

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = _address(context, builder, signature, arguments, size)
        addresses = [builder.gep(first, [INT32(row)]) for row in range(size)]
        rows = [builder.load(address, align=4) for address in addresses]
        picks = [ir.VectorType(INT32, size)(list(range(odd, 2 * size, 2))) for odd in (0, 1)]
        for _ in range(size.bit_length() - 1):  # Dealing into evens and odds this often swaps row and column.
            rows = [
                builder.shuffle_vector(*rows[at : at + 2], pick) for pick in picks for at in range(0, size, 2)
            ]
        for row, address in zip(rows, addresses, strict=True):
            builder.store(row, address, align=4)

    return types.void(array, types.int64), generate


def _stack_maker(dtype: Any) -> Any:
    kind, item = types.Array(dtype, 2, "C"), dtype.bitwidth // 8

    def on_stack(typing: Any, rows: Any, columns: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            size = rows.literal_value * columns.literal_value
            memory = cgutils.alloca_once(builder, context.get_data_type(dtype), size=size)
            memory.align = 8 * NARROW
            cgutils.memset(builder, memory, INT64(item * size), 0)
            array = context.make_array(kind)(context, builder)
            strides = [INT64(item * columns.literal_value), INT64(item)]
            context.populate_array(
                array, data=memory, shape=arguments, strides=strides, itemsize=item, meminfo=None
            )
            return array._getvalue()

        return kind(rows, columns), generate

    return intrinsic(prefer_literal=True)(on_stack)


@intrinsic
def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments, 1), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, INT32, INT32, INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, INT32(0), INT32(3), INT32(1)])

    return types.void(array, types.int64), generate


@intrinsic
def _store(typing: Any, array: Any, index: Any, a: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, a.lanes), align=4)

    return types.void(array, types.int64, a), generate


load: Callable[[FloatArray, int], Vector] = _loader(VectorType(NARROW))  # Widens singles.
load_wide: Callable[[FloatArray, int], Vector] = _loader(VectorType(WIDE))
load_singles: Callable[[FloatArray, int], Vector] = _loader(VectorType(SINGLES, single=True))
prefetch: Callable[[FloatArray, int], None] = _prefetch  # Harmless beyond the end.
store: Callable[[FloatArray, int, Vector], None] = _store
on_stack: Callable[[int, int], FloatArray] = _stack_maker(types.float64)  # Zeros of a constant shape.
singles_on_stack: Callable[[int, int], FloatArray] = _stack_maker(types.float32)
transpose: Callable[[FloatArray, int], None] = _transpose  # A square of cache lines, in place.


@inline
def store_first(array: FloatArray, at: int, count: int, vector: Vector) -> None:
    if count >= NARROW:
        store(array, at, vector)
    else:
        for index in range(count):
            array.flat[at + index] = lane(vector, index)
