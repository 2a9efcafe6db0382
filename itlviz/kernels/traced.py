"""Straight-line vector code, written as ordinary Python that runs once while a kernel compiles.

Numba leaves it to LLVM whether a loop over a table of terms is unrolled. Here Python itself unrolls it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numba import types

from itlviz.kernels.simd import INT32, SINGLES, VectorType, intrinsic

_LINE = VectorType(SINGLES, single=True).llvm


@dataclass
class Value:
    """A vector of singles. Arithmetic on it emits instructions."""

    builder: Any
    llvm: Any

    def _emit(self, operation: Any, other: "Value | float") -> "Value":
        right = other.llvm if isinstance(other, Value) else _LINE([float(other)] * SINGLES)
        return Value(self.builder, operation(self.llvm, right, flags=["contract"]))

    def __add__(self, other: "Value | float") -> "Value":
        return self._emit(self.builder.fadd, other)

    def __sub__(self, other: "Value | float") -> "Value":
        return self._emit(self.builder.fsub, other)

    def __mul__(self, other: "Value | float") -> "Value":
        return self._emit(self.builder.fmul, other)

    __radd__, __rmul__ = __add__, __mul__


@dataclass
class Lines:
    """The cache lines of an array of singles."""

    builder: Any
    data: Any

    def __getitem__(self, line: int) -> Value:
        return Value(self.builder, self.builder.load(self._address(line), align=4))

    def __setitem__(self, line: int, value: Value) -> None:
        self.builder.store(value.llvm, self._address(line), align=4)

    def _address(self, line: int) -> Any:
        return self.builder.gep(self.builder.bitcast(self.data, _LINE.as_pointer()), [INT32(line)])


def traced(function: Callable[[Lines, Lines], None]) -> Callable[[Any, Any], None]:
    """Let kernels call a function of two arrays."""

    def typer(typing: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            arrays = zip(signature.args, arguments, strict=True)
            function(
                *(Lines(builder, context.make_array(kind)(context, builder, it).data) for kind, it in arrays)
            )

        return types.void(first, second), generate

    return intrinsic(typer)
