"""Read: a NumPy array file into columns. Pickles are never loaded."""

import io
import math
import sys

import numpy as np
import polars as pl
from numpy.lib import format as npy

from itlviz.data.tables.grid import check_size
from itlviz.limits import InputError

_DAMAGED = "The NPY file is damaged or cut short. Save it again with numpy.save."


def read_array(data: bytes) -> tuple[list[str], list[np.ndarray | pl.Series]]:
    """The names of the columns, and each as floats or as text."""
    array = _load(data)
    names = list(array.dtype.names or ())
    fields = [array[name].ravel() for name in names] or list(array.reshape(len(array), -1).T)
    with np.errstate(all="ignore"):
        columns = [
            each.astype(np.float64) if each.dtype.kind in "biuf" else _as_text(each) for each in fields
        ]
    return names or [""] * len(fields), columns


def _as_text(field: np.ndarray) -> pl.Series:
    try:
        text = field.astype(field.dtype.newbyteorder("=")).astype(str)
        # NumPy stores any four bytes as a character, and polars panics on those that are none.
        text.tobytes().decode(f"utf-32-{sys.byteorder[0]}e")
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError("The array holds text that is not ASCII or Unicode. Save it as CSV.") from error
    return pl.Series(text.tolist(), dtype=pl.String)


def _load(data: bytes) -> np.ndarray:
    """The header is checked first, because `numpy.load` allocates whatever it claims."""
    file = io.BytesIO(data)
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(file)
    # The header is a Python literal, and its parser raises errors of many types.
    except Exception as error:
        raise InputError(_DAMAGED) from error
    fields = [dtype[name] for name in dtype.names] if dtype.names else [dtype]
    if any(
        field.kind not in ("biufUSM" if dtype.names else "biuf") or not field.itemsize for field in fields
    ):
        raise InputError("The array must hold real numbers. Save array.astype(float) instead.")
    if min(shape, default=0) <= 0:
        raise InputError("The array has no rows.")
    shape = tuple(length for length in shape if length != 1) if len(shape) > 2 else shape
    if len(shape) > (1 if dtype.names else 2):
        raise InputError(
            f"The array has shape {shape}. A table needs samples in rows and variables in columns."
        )
    shape = tuple(map(int, shape)) or (1,)
    check_size(shape[0], math.prod(shape[1:]) * len(fields))
    if len(data) - file.tell() < math.prod(shape) * dtype.itemsize:
        raise InputError(_DAMAGED)
    return np.ndarray(shape, dtype, data, file.tell(), order="F" if fortran_order else "C")
