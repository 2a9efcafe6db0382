"""Reads a large table in a process of its own. Decoding or mending it here would hold the GIL for seconds."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO, cast

from itlviz.data.tables import Options, Table, read_table
from itlviz.limits import InputError
from itlviz.web.jobs import lower_priority

# A smaller file holds the GIL for less time than a process takes to start.
LARGE_BYTES = 8 * 10**6


def read_apart(content: bytes, options: Options) -> Table:
    command = [sys.executable, "-P", "-m", __name__]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    answer: Table | InputError = InputError("The server could not finish reading this table. Try it again.")
    with (
        suppress(OSError, EOFError, pickle.UnpicklingError),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as child,
    ):
        # `communicate` would take the GIL for every few kilobytes.
        with cast(IO[bytes], child.stdin) as pipe:
            pickle.dump(options, pipe)
            pipe.write(content)
        answer = pickle.load(cast(IO[bytes], child.stdout))
    if isinstance(answer, InputError):
        raise answer
    return answer


def _answer() -> Table | InputError:
    options = pickle.load(sys.stdin.buffer)
    try:
        return read_table(sys.stdin.buffer.read(), options)
    except InputError as error:
        return error


if __name__ == "__main__":
    lower_priority()
    pickle.dump(_answer(), sys.stdout.buffer)
