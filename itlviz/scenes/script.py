"""A scene as a Python script. Every value is written as a literal, so a user's text stays text."""

import json
import pprint
import re
import textwrap
from collections.abc import Mapping
from pathlib import PurePosixPath

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.settings import Value
from itlviz.scenes.file import zipped
from itlviz.scenes.scene import Scene, applies

EDITS_FILE = "edits.json"
_MOST_EDIT_LINES = 40
_SCRIPT = '''"""Reproduces itlviz's page "{title}" at step {step}."""

{imports}import itlviz
{here}
result = itlviz.replay(
{arguments}
)

for name, value in result.scores.items():
    print(f"{{name}}: {{value:.6g}}")

# result.curves has each curve as an array. To save a sheet:
# with open("{sheet}.csv", "wb") as file:
#     file.write(result.csv("{sheet}"))
'''


def write_script(scene: Scene) -> tuple[str, bytes]:
    """A file's name and content: the script, or a ZIP archive of it and what it reads."""
    experiment = find_experiment(scene.experiment)
    beside: dict[str, bytes] = {}
    settings = [f"{_literal(name)}: {_literal(value)}," for name, value in _settings(scene).items()]
    arguments = [f"{_literal(scene.experiment)},", _block("settings={", settings, "},")]

    edits = [
        {"kind": edit.kind, **edit.model_dump(exclude_defaults=True)}
        for edit in scene.edits
        if edit.step <= scene.step
    ]
    lines = [f"{pprint.pformat(edit, width=96, compact=True, sort_dicts=False)}," for edit in edits]
    if sum(line.count("\n") + 1 for line in lines) > _MOST_EDIT_LINES:
        beside[EDITS_FILE] = json.dumps(edits).encode()
        arguments.append(f'edits=json.loads((HERE / "{EDITS_FILE}").read_bytes()),')
    elif edits:
        arguments.append(_block("edits=[", lines, "],"))

    files = []
    for name, uploads in scene.files.items():
        paths = []
        for file in uploads:
            path = _free_path(file.name or name, beside)
            beside[path] = file.content
            paths.append(f"HERE / {_literal(path)}")
        files.append(f"{_literal(name)}: [{', '.join(paths)}],")
    arguments += [_block("files={", files, "},")] * bool(files)

    script = _SCRIPT.format(
        title=experiment.title,
        step=scene.step,
        imports="import json\n" * (EDITS_FILE in beside) + "from pathlib import Path\n\n" * bool(beside),
        here="\nHERE = Path(__file__).parent\n" * bool(beside),
        arguments=textwrap.indent("\n".join([*arguments, f"step={scene.step},"]), "    "),
        sheet=experiment.downloads[0],
    ).encode()
    stem = f"itlviz-{scene.experiment}"
    return (f"{stem}.zip", zipped({f"{stem}.py": script, **beside})) if beside else (f"{stem}.py", script)


def _settings(scene: Scene) -> dict[str, Value]:
    """The settings whose controls show, and any others that the run needs."""
    kind = scene.settings_type
    values = {name: value for name, value in scene.settings.items() if name not in scene.shown}
    visible = {
        name: value
        for name, value in values.items()
        if value != "" and applies(kind.controls()[name], scene.settings)
    }
    implied = vars(kind.parse(visible))
    return {name: value for name, value in values.items() if name in visible or implied[name] != value}


def _literal(value: Value) -> str:
    """In double quotes where `repr` needed no escapes, as formatters write them."""
    text = repr(value)
    return f'"{value}"' if text == f"'{value}'" and '"' not in text else text


def _block(opening: str, lines: list[str], closing: str) -> str:
    return "\n".join([opening, *(textwrap.indent(line, "    ") for line in lines), closing])


def _free_path(name: str, taken: Mapping[str, bytes]) -> str:
    """A name that is safe to unpack on any system. Data has a folder, so none is taken for a module."""
    safe = PurePosixPath(re.sub(r"[^\w.-]+", "_", name)[-60:].strip("._") or "file")
    path, copy = f"data/{safe}", 1
    while path.casefold() in map(str.casefold, taken):
        copy += 1
        path = f"data/{safe.stem}-{copy}{safe.suffix}"
    return path
