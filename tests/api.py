"""The app without a browser: its routes as the player calls them, and its callbacks."""

import json
import struct

import numpy as np

from itlviz.web.application import create_app
from itlviz.web.config import Config
from itlviz.web.wire import GAP


def unpack(packet):
    (length,) = struct.unpack_from("<I", packet)

    def revive(value):
        if value.keys() == {"levels", "origin", "unit"}:
            levels = value["levels"].reshape(-1, 2)
            return np.where(levels == GAP, np.nan, levels * value["unit"] + value["origin"]).ravel()
        if "dtype" not in value:
            return value
        return np.frombuffer(packet, value["dtype"], value["length"], 4 + length + value["offset"])

    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON, and a browser would reject it")

    return json.loads(packet[4 : 4 + length], object_hook=revive, parse_constant=refuse)


def with_frames(reply):
    return {**reply, "frames": [unpack(frame.tobytes()) for frame in reply["frames"]]}


def marks(frame, kind, panel=None):
    drawings = [frame["panels"][panel]] if panel else frame["panels"].values()
    return [mark for drawing in drawings for mark in drawing["marks"] if mark["type"] == kind]


def positions(mark):
    return mark["xy"].reshape(-1, 2)


def components(tree):
    """Every Dash component in a callback's result."""
    for node in tree if isinstance(tree, list | tuple) else [tree]:
        if hasattr(node, "to_plotly_json"):
            yield node
            yield from components(getattr(node, "children", None))


def text_of(tree):
    children = (getattr(node, "children", None) for node in components(tree))
    parts = (part for each in children for part in (each if isinstance(each, list) else [each]))
    return " ".join(part for part in parts if isinstance(part, str))


class Api:
    def __init__(self, **settings):
        self.server = create_app(Config(**settings)).server
        self.backend, self.callbacks = self.server.extensions["itlviz"]
        self.backend.ready.wait()

    def post(self, path="/api/frames", **arguments):
        return self.server.test_client().post(path, **arguments)

    def ask(self, experiment="particles", **request):
        return self.post(json={"experiment": experiment, **request})

    def reply(self, experiment="particles", **request):
        while True:
            response = self.ask(experiment, **request)
            assert response.status_code in (200, 202), response.text
            if "waiting" not in (reply := unpack(response.data)):
                return with_frames(reply)

    def frame(self, experiment="particles", **request):
        return self.reply(experiment, **request)["frames"][0]

    def upload(self, content):
        response = self.post("/api/tables", data=content)
        assert response.status_code == 200, response.text
        return response.json["id"]
