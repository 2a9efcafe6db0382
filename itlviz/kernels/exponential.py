"""The exponential of a vector, to 5e-14. It is most of the cost of a direct sum.

2^x is split as 2^(n/STEPS) 2^f, with n whole and f small. The first factor is a table entry with n
added to its exponent, and the second a polynomial. AVX-512 looks up 16 entries in one instruction;
other processors have a table of one entry and a longer polynomial.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target
from numpy.polynomial.polynomial import polyfit

from itlviz.kernels.compiler import inline
from itlviz.kernels.simd import DOUBLE, INT32, INT64, NARROW, Vector, fma, if_less, intrinsic, shuffle

_HAS_TABLE = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_BITS, _DEGREE = (4, 5) if _HAS_TABLE else (0, 9)
_STEPS = 1 << _BITS
_SHIFT = 52 - _BITS
_ROUNDER = 1.5 * 2.0**_SHIFT  # Adding this rounds to a step, and leaves n in the low bits.
_LOWEST_POWER = -995.0  # Leaves room in the exponent for the leading coefficient.
_LOG2_E = 1 / math.log(2)

# Least squares leaves no bias for sums to gather. The leading coefficient moves into the table.
_F = np.linspace(-0.5, 0.5, 101) / _STEPS
_FIT = polyfit(_F, np.expm1(_F / _LOG2_E), np.arange(1, _DEGREE + 1)) + np.eye(_DEGREE + 1)[0]
_MONIC = _FIT / _FIT[-1]
# Shifting n into the exponent spills its low bits below it, so the entries are short of as much.
_TABLE = (_FIT[-1] * np.exp2(np.arange(_STEPS) / _STEPS)).view(np.int64) - (np.arange(_STEPS) << _SHIFT)


def _look_up(builder: Any, indices: Any) -> Any:
    """The table's entries at the low bits of the indices."""
    if not _HAS_TABLE:
        return indices.type(_TABLE.tolist() * indices.type.count)
    kind = ir.VectorType(INT64, NARROW)
    name = "llvm.x86.avx512.vpermi2var.q.512"
    permute = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 3), name)
    low, high = (kind(half) for half in _TABLE.reshape(2, NARROW).tolist())
    pieces = [
        builder.call(permute, [low, shuffle(builder, indices, list(range(at, at + NARROW))), high])
        for at in range(0, indices.type.count, NARROW)
    ]
    while len(pieces) > 1:
        joined = ir.VectorType(INT32, 2 * pieces[0].type.count)(list(range(2 * pieces[0].type.count)))
        pieces = [builder.shuffle_vector(*pieces[at : at + 2], joined) for at in range(0, len(pieces), 2)]
    return pieces[0]


@intrinsic
def _coarse_power(typing: Any, rounded: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integers = ir.VectorType(INT64, rounded.lanes)
        steps = builder.bitcast(arguments[0], integers)
        exponent = builder.shl(steps, integers([_SHIFT] * rounded.lanes))
        return builder.bitcast(
            builder.add(_look_up(builder, steps), exponent), ir.VectorType(DOUBLE, rounded.lanes)
        )

    return rounded(rounded), generate


@inline
def decay(x: Vector, rate: float) -> Vector:
    """exp(-rate * x) for x >= 0, and exactly zero below about 1e-300."""
    factor = -rate * _LOG2_E
    rounded = fma(x, factor, _ROUNDER)
    negated_step = _ROUNDER - rounded
    f = fma(x, factor, negated_step)
    fine = f + _MONIC[_DEGREE - 1]
    for power in range(_DEGREE - 2, -1, -1):
        fine = fma(fine, f, _MONIC[power])
    return if_less(negated_step, -_LOWEST_POWER, fine * _coarse_power(rounded), 0.0)
