"""Pictures as the bytes that the player reads (`assets/player/wire.js`).

A packet is a little-endian 32-bit length, that much JSON, and then the arrays that the JSON points to.
Each array starts on a multiple of eight bytes, so the browser views it without a copy.
"""

import dataclasses
import json
import struct
from typing import Any

import numpy as np

from itlviz.experiments.shared.picture import (
    Arrows,
    Axis,
    Drawing,
    Field,
    Handle,
    Images,
    Lines,
    Links,
    Mark,
    Picture,
    Points,
)
from itlviz.kernels import FloatArray
from itlviz.web.pages.figures import axis_layout

# Points are rounded to 16 bits over this many widths of the view: about a twentieth of a pixel.
POINT_RANGE = 3
# The last level stands for NaN, which breaks a path.
GAP = 65535
FEWEST_ROUNDED = 200


def pack(content: Any) -> bytes:
    buffers: list[bytes] = []
    offset = 0

    def refer(value: Any) -> Any:
        nonlocal offset
        if dataclasses.is_dataclass(value):
            return vars(value)
        if isinstance(value, np.generic):
            return value.item()
        array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        reference = {"dtype": array.dtype.name, "offset": offset, "length": array.size}
        padding = bytes(-array.nbytes % 8)
        buffers.extend((value if isinstance(value, bytes) else array.tobytes(), padding))
        offset += array.nbytes + len(padding)
        return reference

    header = json.dumps(content, default=refer, separators=(",", ":")).encode()
    header += b" " * (-(len(header) + 4) % 8)
    return b"".join([struct.pack("<I", len(header)), header, *buffers])


def picture_content(picture: Picture) -> dict[str, Any]:
    return {**vars(picture), "panels": {name: _drawing(drawing) for name, drawing in picture.panels.items()}}


def _drawing(drawing: Drawing) -> dict[str, Any]:
    return {
        **vars(drawing),
        "beyond": drawing.beyond,
        "plotly": {"xaxis": axis_layout(drawing.x), "yaxis": axis_layout(drawing.y)},
        "marks": [
            {"type": type(mark).__name__, **vars(mark), **_compact(mark, drawing.x, drawing.y)}
            for mark in drawing.marks
        ],
    }


def _compact(mark: Mark, x: Axis, y: Axis) -> dict[str, Any]:
    match mark:
        case Field():
            levels = _shades(mark.values.T[::-1], mark.low, mark.high)
            return {"values": levels, "columns": len(mark.values)}
        case Points():
            return {
                "xy": _rounded(mark.xy, x, y),
                "rows": None if mark.rows is None else mark.rows.astype(np.uint32),
            }
        case Arrows():
            around_zero = (Axis("", -axis.span / 2, axis.span / 2) for axis in (x, y))
            return {"xy": _path(mark.xy, x, y), "vectors": _path(mark.vectors, *around_zero)}
        case Images():
            count, columns, rows, _ = mark.rgb.shape
            pixels = np.full((count, rows, columns, 4), 255, np.uint8)
            pixels[..., :3] = mark.rgb.transpose(0, 2, 1, 3)[:, ::-1].clip(0, 255)
            return {"rgb": pixels, "boxes": _single(mark.boxes), "columns": columns, "rows": rows}
        case Links():
            return {"xy": _single(mark.xy), "widths": _single(mark.widths), "values": mark.values}
        case Lines() | Handle():
            return {"xy": _path(mark.xy, x, y)}
    return {}


def _path(xy: FloatArray, x: Axis, y: Axis) -> dict[str, Any] | np.ndarray:
    """Rounded where that saves much, unless it would bend a line that leaves the view."""
    if len(xy) >= FEWEST_ROUNDED:
        rounded = _rounded(xy, x, y)
        if not ((rounded["levels"] == 0) | (rounded["levels"] == GAP - 1)).any():
            return rounded
    return _single(xy)


def _rounded(xy: FloatArray, x: Axis, y: Axis) -> dict[str, Any]:
    levels = np.empty(xy.shape, np.uint16)
    origin = [axis.low - axis.span * (POINT_RANGE - 1) / 2 for axis in (x, y)]
    unit = [axis.span * POINT_RANGE / (GAP - 1) for axis in (x, y)]
    for column in (0, 1):
        scaled = (xy[:, column] - (origin[column] - unit[column] / 2)) / unit[column]
        levels[:, column] = np.fmin(scaled.clip(0, GAP - 1), GAP)
    return {"levels": levels, "origin": origin, "unit": unit}


def _shades(values: FloatArray, low: float, high: float) -> np.ndarray:
    return ((values - low) * (255 / (high - low)) + 0.5).clip(0, 255).astype(np.uint8)


def _single(values: FloatArray) -> np.ndarray:
    return values.clip(-1e6, 1e6).astype(np.float32)
