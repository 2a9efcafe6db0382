"""Names of columns, as they are read and as they are exported."""

import re
from collections.abc import Iterable

_BLANKS = re.compile(r"[\s\0-\x1f\x7f-\x9f]+")  # with the control codes, which a terminal would obey
_LONGEST_NAME = 200


def unique_names(header: Iterable[str]) -> list[str]:
    texts = (_BLANKS.sub(" ", name[:_LONGEST_NAME]).strip() for name in header)
    names = [text or f"column {n}" for n, text in enumerate(texts, 1)]
    taken, copies = set(names), dict.fromkeys(names, 0)
    for index, name in enumerate(list(names)):
        copies[name] += 1
        if copies[name] > 1:
            while f"{name} ({copies[name]})" in taken:
                copies[name] += 1
            names[index] = f"{name} ({copies[name]})"
    return names
