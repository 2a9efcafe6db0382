"""Cells merged down a sheet. The file holds their value once, but it belongs to each of their rows."""

import io
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from itlviz.data.tables.expansion import column_number

_RANGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})"')


def merged_spans(data: bytes, sheet: str) -> dict[int, list[tuple[int, int]]]:
    """The first and last row of each merged range, by its column. All count from 0."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        book, links = (
            ElementTree.fromstring(archive.read(part))
            for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        xml = archive.read("xl/" + target.lstrip("/").removeprefix("xl/"))
    spans: dict[int, list[tuple[int, int]]] = {}
    for letters, first, last in map(re.Match.groups, _RANGE.finditer(xml)):
        spans.setdefault(column_number(letters.decode()) - 1, []).append((int(first) - 1, int(last) - 1))
    return spans


def holding_rows(spans: list[tuple[int, int]], height: int) -> NDArray[np.intp]:
    """For each row of a column, the row that holds its value."""
    firsts, lasts = np.array([(-1, -1), *sorted(spans)]).T
    rows = np.arange(height)
    span = np.searchsorted(firsts, rows, side="right") - 1
    return np.where(rows <= lasts[span], firsts[span], rows)
