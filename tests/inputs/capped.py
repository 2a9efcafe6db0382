"""Reads each file of a folder under caps on memory and processor time, and prints its size or refusal."""

import json
import multiprocessing
import resource
import sys
from pathlib import Path

from itlviz.data.audio import read_audio
from itlviz.data.images import read_image
from itlviz.data.tables import read_table
from itlviz.limits import InputError

MEMORY_BYTES, PROCESSOR_SECONDS = 2 * 2**30, 20


def outcome(path):
    try:
        if path.suffix in (".flac", ".opus"):
            return len(read_audio(path).samples)
        if path.suffix in (".png", ".gif"):
            return read_image(path.read_bytes(), path.name, 112).values.size
        return read_table(path).rows
    except InputError as error:
        return str(error)


def report(path):
    # Unlike the address space, the data segment leaves out what libraries only reserve for their threads.
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    print(json.dumps([path.name, outcome(path)]), flush=True)


if __name__ == "__main__":
    for path in Path(sys.argv[1]).iterdir():
        reader = multiprocessing.get_context("fork").Process(target=report, args=[path])
        reader.start()
        reader.join()
