"""Runs to share, and the requests that the dialogs make."""

import csv
import io
import json
import zipfile
from pathlib import Path

import numpy as np

SAMPLES = Path(__file__).parent / "samples"
BASE = "https://example.org/course/itl/"
EDITS = [
    {"kind": "add", "step": 0, "layer": 0, "ink": 0, "points": [[0.5, -1.2345], [2.0001, 0.0]]},
    {"kind": "change", "step": 2, "values": {"sigma": 0.45}},
    {"kind": "drag", "step": 3, "layer": 0, "index": 1, "position": [-1.5, 1.25], "held": False},
    {"kind": "erase", "step": 4, "layer": 0, "points": [[0.0, 1.5]], "radius": 0.2612345678901234},
]
PAINTED = {
    "experiment": "particles",
    "settings": {"n": 30, "seed": 7},
    "edits": EDITS,
    "step": 6,
    "shown": {"trails": True},
    "view": {"centre": [0.25, -0.5], "zoom": 1.5, "selected": 3},
}
# Names that would do harm in a script, a sheet or a page.
COLUMNS = ['=secret"); raise SystemExit(3) #\\', "höhe <b>{x}</b> '''"]


def table(rows=40):
    values = np.random.default_rng(3).normal((170, 60), (10, 0.5), (rows, 2)).round(3)
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS, *values.tolist()])
    return text.getvalue().encode(), values


def with_table(api, rows=40):
    upload = api.upload(table(rows)[0])
    settings = {"data": "table", "table": upload, "x": COLUMNS[0], "y": COLUMNS[1], "sigma": 0.5}
    return {**PAINTED, "settings": settings, "names": {upload: "my class.csv"}}


def answered(api, path, **arguments):
    while (response := api.post(path, **arguments)).status_code == 202:
        pass
    assert response.status_code == 200, response.text
    return response


def refusal(api, path, **arguments):
    response = api.post(path, **arguments)
    assert response.status_code == 400, response.text
    return response.json["message"]


def share(api, scene, **options):
    return answered(api, "/api/links", json={**scene, "base": BASE, **options}).json


def follow(api, link):
    return answered(api, "/api/links/open", data=link.partition("#")[2]).json


def shown(api, scene):
    """The frame and the curves that the player gets for a scene, as exact text."""
    parts = ("experiment", "settings", "edits", "step", "shown", "view")
    reply = api.reply(**{name: scene[name] for name in parts if name in scene})
    return json.dumps([reply["frames"][0], reply["curves"]], default=np.ndarray.tolist, sort_keys=True)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
