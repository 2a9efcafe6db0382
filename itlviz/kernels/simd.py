"""Vectors of floats for Numba kernels, with `+ - * /` and a few functions.

Numba vectorises neither `exp` nor the scattered rows of a mesh, so the kernels say what they mean
in LLVM's own vector type. LLVM maps that to whatever registers the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

NARROW = 8  # One row of a mesh stencil.
SINGLES = 16  # The single-precision floats in a cache line.
WIDE = 32  # Several registers at once, which hides the latency of a long polynomial.

Vector = Any
intrinsic: Any = extending.intrinsic  # Untyped, as its stubs mistake the typing context for an argument.
DOUBLE, INT32, INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)


class VectorType(types.Type):
    def __init__(self, lanes: int, single: bool = False) -> None:
        self.lanes, self.single = lanes, single
        super().__init__(f"float{32 if single else 64}x{lanes}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.FloatType() if self.single else DOUBLE, self.lanes)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, vector.llvm)


def shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(INT32, len(lanes)), lanes))


def _broadcast(builder: Any, value: Any, lanes: int) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, INT32(0))
    return shuffle(builder, single, [0] * lanes)


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    kind = arguments[0].type
    suffix = f"v{kind.count}{kind.element.intrinsic_name}" if isinstance(kind, ir.VectorType) else "f64"
    signature = ir.FunctionType(kind, [kind] * len(arguments))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, arguments)


def _vector_among(*kinds: Any) -> VectorType | None:
    vectors = [kind for kind in kinds if isinstance(kind, VectorType)]
    return vectors[0] if vectors and all(kind in (vectors[0], types.float64) for kind in kinds) else None


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code for an operation on vectors, in which a float stands for itself in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = signature.return_type
        if kind.single:
            arguments = [builder.fptrunc(a, kind.llvm.element) if a.type == DOUBLE else a for a in arguments]
        return emit(builder, *(_broadcast(builder, argument, kind.lanes) for argument in arguments))

    return generate


def _define_operator(function: Any, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda context: lambda left, right: _vector_among(left, right))
    for operands in ((VectorType, VectorType), (VectorType, types.Float), (types.Float, VectorType)):
        lower_builtin(function, *operands)(_lanewise(emit))


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)


def _lesser(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


def _typed(emit: Callable[..., Any], *kinds: Any) -> Any:
    vector = _vector_among(*kinds)
    return vector and (vector(*kinds), _lanewise(emit))


@intrinsic
def _fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    return _typed(lambda builder, *values: _call(builder, "fmuladd", *values), a, b, c)


@intrinsic
def _minimum(typing: Any, a: Any, b: Any) -> Any:
    return _typed(_lesser, a, b)


@intrinsic
def _sqrt(typing: Any, a: Any) -> Any:
    return _typed(lambda builder, value: _call(builder, "sqrt", value), a)


@intrinsic
def _truncate(typing: Any, a: Any) -> Any:
    return _typed(lambda builder, value: _call(builder, "trunc", value), a)


@intrinsic
def _zero_to(typing: Any, a: Any, replacement: Any) -> Any:
    def emit(builder: Any, value: Any, other: Any) -> Any:
        return builder.select(builder.fcmp_ordered("==", value, value.type(None)), other, value)

    return _typed(emit, a, replacement)


@intrinsic
def _if_less(typing: Any, a: Any, b: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), *choices)

    return _typed(emit, a, b, chosen, otherwise)


@intrinsic
def _any_less(typing: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(a.lanes))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(a, a), generate


@intrinsic
def _fold(typing: Any, a: Any, b: Any, sums: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = arguments[2]
        for at in range(0, a.lanes, sums.lanes):
            pieces = (shuffle(builder, each, list(range(at, at + sums.lanes))) for each in arguments[:2])
            result = _call(builder, "fmuladd", *pieces, result)
        return result

    return sums(a, a, sums), generate


@intrinsic
def _keep_lanes(typing: Any, a: Any, start: Any, stop: Any, filler: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, first, last, other = (_broadcast(builder, argument, a.lanes) for argument in arguments)
        lane = first.type(list(range(a.lanes)))
        inside = builder.and_(builder.icmp_signed(">=", lane, first), builder.icmp_signed("<", lane, last))
        return builder.select(inside, value, other)

    return a(a, types.int64, types.int64, types.float64), generate


@intrinsic
def _total(typing: Any, a: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        while (half := value.type.count // 2) > 0:
            value = builder.fadd(*(shuffle(builder, value, list(range(at, at + half))) for at in (0, half)))
        return builder.extract_element(value, INT32(0))

    return types.float64(a), generate


@intrinsic
def _to_single(typing: Any, a: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fptrunc(arguments[0], signature.return_type.llvm)

    return VectorType(a.lanes, single=True)(a), generate


@intrinsic
def _lane(typing: Any, a: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.float64(a, types.int64), generate


def _picker(lanes: list[int]) -> Any:
    """Lanes of two narrow vectors, numbered as if they were joined."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        return builder.shuffle_vector(left, right, ir.VectorType(INT32, NARROW)(lanes))

    def pick(typing: Any, a: Any, b: Any) -> Any:
        return _typed(emit, a, b)

    return intrinsic(pick)


def _filler(lanes: int) -> Any:
    def fill(typing: Any, value: Any) -> Any:
        return VectorType(lanes)(types.float64), _lanewise(lambda builder, vector: vector)

    return intrinsic(fill)


@intrinsic
def _exact_fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "fma", *arguments)

    return types.float64(types.float64, types.float64, types.float64), generate


full: Callable[[float], Vector] = _filler(NARROW)
full_wide: Callable[[float], Vector] = _filler(WIDE)
fma: Callable[[Vector, Vector, Vector], Vector] = _fma  # a * b + c
minimum: Callable[[Vector, Vector], Vector] = _minimum
sqrt: Callable[[Vector], Vector] = _sqrt
to_single: Callable[[Vector], Vector] = _to_single
truncate: Callable[[Vector], Vector] = _truncate
zero_to: Callable[[Vector, float], Vector] = _zero_to  # Replaces the lanes that are zero.
if_less: Callable[[Vector, Vector, Vector, Vector], Vector] = _if_less  # c if a < b else d
any_less: Callable[[Vector, Vector], bool] = _any_less  # In any lane.
fold: Callable[[Vector, Vector, Vector], Vector] = _fold  # Adds the wide a * b into the narrow c.
keep_lanes: Callable[[Vector, int, int, float], Vector] = _keep_lanes  # Fills those outside start:stop.
total: Callable[[Vector], float] = _total
lane: Callable[[Vector, int], float] = _lane
evens: Callable[[Vector, Vector], Vector] = _picker([0, 2, 4, 6, 8, 10, 12, 14])
odds: Callable[[Vector, Vector], Vector] = _picker([1, 3, 5, 7, 9, 11, 13, 15])
zip_low: Callable[[Vector, Vector], Vector] = _picker([0, 8, 1, 9, 2, 10, 3, 11])
zip_high: Callable[[Vector, Vector], Vector] = _picker([4, 12, 5, 13, 6, 14, 7, 15])
exact_fma: Callable[[float, float, float], float] = _exact_fma  # Rounded once on any processor.
