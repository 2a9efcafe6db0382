"""Files that would swell are refused by name, and large honest ones are read, in bounded memory and time."""

import io
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from collections import defaultdict
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from benchmarks.separation_cases import encode
from itlviz import limits
from tests.tables.files import cell, claimed_array, sheet, xlsx

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's")
ROWS, COLUMNS = f"{limits.MAX_TABLE_ROWS:,} rows", f"{limits.MAX_TABLE_COLUMNS:,} columns"
CELLS, UNPACKED = f"{limits.MAX_TABLE_CELLS:,} cells", f"{limits.MAX_WORKBOOK_BYTES // 10**6} MB"
SAMPLES = f"{limits.MAX_AUDIO_SAMPLES // 10**6} million samples"
GAPS = f"{limits.MAX_ABSENT_CELLS:,} empty cells"
PIXELS = f"{limits.MAX_IMAGE_PIXELS:,} pixels"
LINES = b"".join(b"%d.123456789012,%d.987654321098,0.%014d\n" % (k, k * k, k**3) for k in range(100, 1100))


def packed_workbook():
    file = io.BytesIO(xlsx(sheet([[1]])))
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/styles.xml", "w") as member,
    ):
        for _ in range(limits.MAX_WORKBOOK_BYTES // 10**6 + 1):
            member.write(b" " * 10**6)
    return file.getvalue()


def silent_hour(container, codec):
    """One packet of silence, repeated, under a header that knows nothing of the repeats."""
    file, second = io.BytesIO(), encode(np.zeros((48_000, 2)), 48_000, container, codec)
    with av.open(io.BytesIO(second)) as source, av.open(file, "w", container) as target:
        stream = target.add_stream_from_template(source.streams.audio[0])
        silence = list(source.demux())[3]
        for start in range(0, 3600 * 48_000, silence.duration):
            packet = av.Packet(bytes(silence))
            packet.stream, packet.time_base, packet.duration = stream, silence.time_base, silence.duration
            packet.pts = packet.dts = start
            target.mux(packet)
    return file.getvalue()


def claimed_picture(form, side):
    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, form)
    data = bytearray(file.getvalue())
    if form == "GIF":
        data[6:10] = struct.pack("<HH", side, side)
    else:
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return data


# Each file's maker, and the limit that its refusal must name or the rows that it must have.
FILES = {
    "packed.xlsx": (packed_workbook, UNPACKED),
    "one long text many times.xlsx": (
        lambda: xlsx('<row><c t="s"><v>0</v></c></row>' * 20_000, shared=["a" * 10**6]),
        UNPACKED,
    ),
    "claimed texts.xlsx": (lambda: xlsx(sheet([[1]]), claimed_texts=10**11), UNPACKED),
    "far cells.xlsx": (lambda: xlsx(cell("A1", 1) + cell("ALL1000000", 1)), CELLS),
    "fewer far cells.xlsx": (lambda: xlsx(cell("A1", 1) + cell("AW1000000", 1)), GAPS),
    "far cells within the limit.xlsx": (lambda: xlsx(cell("A1", 1) + cell("A2", 2) + cell("AW100000", 1)), 3),
    "short rows.csv": (lambda: b"x," * 1_900 + b"\n" + b"1.5,2\n" * 25_000, GAPS),
    "short rows.txt": (lambda: b"1.5 2\n" * 25_000 + b"1 " * 1_900, GAPS),
    "tall.npy": (lambda: claimed_array((10**12, 2)), ROWS),
    "wide.npy": (lambda: claimed_array((2, 10**12)), COLUMNS),
    "empty lines.csv": (lambda: b"x,y\n1.5,2\n" + b"\n" * 30_000_000, ROWS),
    "short lines.csv": (lambda: b"1\n" * 60_000_000, ROWS),
    "one wide line.csv": (lambda: b"1.5," * 25_000_000, COLUMNS),
    "one wide line.txt": (lambda: b"1.5 " * 25_000_000, COLUMNS),
    "a late wide line.csv": (lambda: b"x,y\n" + b"1.5,2\n" * 100_000 + b"," * 1_900 + b"1\n", CELLS),
    "a wide header.csv": (lambda: b"x," * 1_900 + b"\n" + b"1.5,2\n" * 100_000, CELLS),
    "stray quotes.csv": (lambda: b'1,5" pipe,' * 2_000_000, COLUMNS),
    "one long cell.csv": (lambda: b"x,y\n1.5," + b"a" * 50_000_000 + b"\n2.5,b\n", 2),
    "silence.flac": (lambda: silent_hour("flac", "flac"), SAMPLES),
    "silence.opus": (lambda: silent_hour("opus", "libopus"), SAMPLES),
    "large.png": (lambda: claimed_picture("PNG", 8_000), PIXELS),
    "vast.png": (lambda: claimed_picture("PNG", 10**6), PIXELS),
    "vast.gif": (lambda: claimed_picture("GIF", 65_000), PIXELS),
    "100 MB.csv": (lambda: b"x,y,z\n" + LINES * 2_000, 2_000_000),
    "100 MB with a footnote.csv": (lambda: b"x,y,z\n" + LINES * 2_000 + b"\nSource: our lab\n", 2_000_000),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capped")
    for name, (make, _) in FILES.items():
        (folder / name).write_bytes(make())
    # Each thread's stack counts towards the cap.
    environment = {**os.environ, "POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "tests.inputs.capped", folder]
    done = subprocess.run(
        command, capture_output=True, text=True, env=environment, cwd=Path(__file__).parents[2]
    )
    for path in folder.iterdir():
        path.unlink()
    return defaultdict(
        lambda: f"The reader died: {done.stderr[-2000:]}", map(json.loads, done.stdout.splitlines())
    )


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_read_or_refused_within_the_caps(outcomes, name):
    expected = FILES[name][1]
    assert (
        outcomes[name] == expected if isinstance(expected, int) else f"limit of {expected}" in outcomes[name]
    )


def test_the_large_files_are_as_large_as_promised():
    assert len(LINES) * 2_000 >= 100 * 10**6
