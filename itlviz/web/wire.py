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
from itlviz.web.figures import axis_layout

# Points are rounded to 16 bits over this many widths of the view: about a twentieth of a pixel.
POINT_RANGE = 3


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
        "plotly": {"xaxis": axis_layout(drawing.x), "yaxis": axis_layout(drawing.y)},
        "marks": [
            {"type": type(mark).__name__, **vars(mark), **_compact(mark, drawing.x, drawing.y)}
            for mark in drawing.marks
        ],
    }


def _compact(mark: Mark, x: Axis, y: Axis) -> dict[str, Any]:
    match mark:
        case Field():
            levels = _levels(mark.values.T[::-1], mark.low, mark.high, np.uint8)
            return {"values": levels, "columns": len(mark.values)}
        case Points():
            xy = np.empty(mark.xy.shape, np.uint16)
            origin = [axis.low - axis.span * (POINT_RANGE - 1) / 2 for axis in (x, y)]
            spans = [axis.span * POINT_RANGE for axis in (x, y)]
            for column, (low, span) in enumerate(zip(origin, spans, strict=True)):
                xy[:, column] = _levels(mark.xy[:, column], low, low + span, np.uint16)
            return {"xy": xy, "origin": origin, "unit": [span / 65535 for span in spans]}
        case Arrows():
            return {"xy": _single(mark.xy), "vectors": _single(mark.vectors)}
        case Images():
            count, columns, rows, _ = mark.rgb.shape
            pixels = np.full((count, rows, columns, 4), 255, np.uint8)
            pixels[..., :3] = mark.rgb.transpose(0, 2, 1, 3)[:, ::-1].clip(0, 255)
            return {"rgb": pixels, "boxes": _single(mark.boxes), "columns": columns, "rows": rows}
        case Links():
            return {"xy": _single(mark.xy), "widths": _single(mark.widths), "values": mark.values}
        case Lines() | Handle():
            return {"xy": _single(mark.xy)}
    return {}


def _levels(values: FloatArray, low: float, high: float, dtype: type[np.unsignedinteger]) -> np.ndarray:
    top = np.iinfo(dtype).max
    return ((values - low) * (top / (high - low)) + 0.5).clip(0, top).astype(dtype)


def _single(values: FloatArray) -> np.ndarray:
    return values.clip(-1e6, 1e6).astype(np.float32)
