"""A NumPy array file into columns. Pickles are never loaded."""

import io
import math
import sys

import numpy as np
import polars as pl
from numpy.lib import format as npy

from itlviz.data.tables.columns import Contents, describe_numbers, describe_text, unique_names
from itlviz.data.tables.grid import check_size
from itlviz.limits import InputError

_DAMAGED = "The NPY file is damaged or cut short. Save it again with numpy.save."


def read_array(data: bytes) -> tuple[list[Contents], list[str]]:
    array = _load(data)
    if array.dtype.names:
        names, fields = unique_names(array.dtype.names), [array[name].ravel() for name in array.dtype.names]
    else:
        fields = list(array.reshape(len(array), -1).T)
        names = unique_names([""] * len(fields))
    row_numbers = range(1, len(fields[0]) + 1)
    contents = []
    for name, field in zip(names, fields, strict=True):
        if field.dtype.kind in "biuf":
            with np.errstate(all="ignore"):
                numbers = pl.Series(field.astype(np.float64), nan_to_null=True)
            contents.append(describe_numbers(name, numbers, row_numbers, alone=len(fields) == 1))
        else:
            contents.append(describe_text(name, _as_text(field)))
    return contents, []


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
