"""How large a workbook would become, measured first because fastexcel aborts when memory runs out."""

import io
import zipfile
from collections import Counter
from functools import lru_cache
from xml.parsers import expat

from itlviz.data.tables.grid import check_gaps, check_size
from itlviz.limits import MAX_WORKBOOK_BYTES, InputError


def check_expansion(data: bytes) -> None:
    """Refuse what would swell in memory: packed text, far-apart cells, or one long text used many times."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This archive is not an XLSX workbook. Unpack it, or save it as XLSX or CSV.")
        _check_bytes(sum(member.file_size for member in archive.infolist()))
        unpacked, survey = 0, _Survey()
        for member in archive.infolist():
            # The stated size may be false, and zipfile would stop there.
            member.file_size = MAX_WORKBOOK_BYTES + 1
            with archive.open(member) as file:
                xml = file.read(MAX_WORKBOOK_BYTES + 1 - unpacked)
            _check_bytes(unpacked := unpacked + len(xml))
            if b"sheetData" in xml or member.filename.lower().endswith("sharedstrings.xml"):
                survey.read(xml)
    _check_bytes(sum(length * survey.uses[index] for index, length in enumerate(survey.text_lengths)))


def _check_bytes(size: int) -> None:
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(f"The workbook unpacks to more than the limit of {MAX_WORKBOOK_BYTES / 1e6:g} MB.")


class _Survey:
    """Follows the XML of sheets and of their shared texts, and keeps only sizes."""

    def __init__(self) -> None:
        self.text_lengths: list[int] = []
        self.uses: Counter[int] = Counter()
        self.spanned = self.filled = 0

    def read(self, xml: bytes) -> None:
        # Counting is far quicker than parsing, and settles the common case.
        check_size(xml.count(b"</row>"), 1)
        self.row = self.column = self.height = self.width = 0
        self.is_shared = False
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._enter
        self.parser.Parse(xml, True)
        self.spanned += self.height * self.width
        check_gaps(self.spanned, self.filled)

    def _enter(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag == "c":
            # A row or cell that gives no place follows the one before it.
            self.column += 1
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self.row, self.column = int(place[len(letters) :]), column_number(letters)
            self.is_shared = attributes.get("t") == "s"
            self.parser.CharacterDataHandler = None
        elif tag in ("v", "is"):
            # Only cells with a value take room; whole rows and columns are often just formatted.
            self.filled += 1
            if self.row > self.height or self.column > self.width:
                self.height, self.width = max(self.height, self.row), max(self.width, self.column)
                check_size(self.height, self.width)
            if self.is_shared:
                self.parser.CharacterDataHandler = self._count_use
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.text_lengths.append(0)
            self.parser.CharacterDataHandler = self._measure_text
        elif tag == "sst":
            # Room for this many texts is reserved before any is read.
            _check_bytes(24 * int(attributes.get("uniqueCount", 0)))

    def _count_use(self, index: str) -> None:
        if index.strip():
            self.uses[int(index)] += 1

    def _measure_text(self, text: str) -> None:
        self.text_lengths[-1] += len(text)


@lru_cache(maxsize=4096)
def column_number(letters: str) -> int:
    number = 0
    for letter in letters[:4].upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
