"""Reads files under caps on memory and processor time, and prints each one's size or refusal as JSON."""

import json
import resource
import sys
from pathlib import Path

MEMORY_BYTES, PROCESSOR_SECONDS = 2 * 2**30, 60


def outcome(path):
    from itlviz.data.images import read_image
    from itlviz.data.tables import read_table
    from itlviz.limits import InputError

    try:
        if path.suffix in (".flac", ".opus"):
            from itlviz.data.audio import read_audio

            return len(read_audio(path).samples)
        if path.suffix in (".png", ".gif"):
            return read_image(path.read_bytes(), path.name, 112).size
        return read_table(path).rows
    except InputError as error:
        return str(error)


if __name__ == "__main__":
    # Unlike the address space, the data segment leaves out what libraries only reserve for their threads.
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    for path in sorted(Path(sys.argv[1]).iterdir()):
        print(json.dumps([path.name, outcome(path)]), flush=True)
