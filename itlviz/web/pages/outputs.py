"""The Share and Export dialogs. `assets/player/outputs` fills them in."""

import json
from typing import Any

from dash import html
from dash.development.base_component import Component

from itlviz.experiments.shared.experiment import Experiment
from itlviz.limits import MAX_FILM_FRAMES, MAX_FILM_PART_FRAMES
from itlviz.scenes.stage_sheet import STAGE_SHEET
from itlviz.web.outputs.film import RATES
from itlviz.web.pages.controls import aria, data
from itlviz.web.pages.dialogs import dialog

# A GIF takes many times a video's room, so it is smaller and shorter.
FILMS = {
    "mp4": {"side": 1280, "frames": MAX_FILM_FRAMES, "type": "image/jpeg"},
    "gif": {"side": 800, "frames": MAX_FILM_FRAMES // 3, "type": "image/png"},
}
SHEETS = {
    "curves": "Each curve at every step so far",
    "particles": "Each particle's position and the force on it",
    "transform": "The turn and shift, and the matrix that takes a pixel of picture 2 to picture 1",
    STAGE_SHEET: "Every point, line, arrow and field on the stage, in the units of its axes",
}


def output_dialogs(experiment: Experiment[Any, Any]) -> list[Component]:
    return [dialog("share", "Share", _share()), dialog("export", "Export", _export(experiment))]


def _button(label: str, help: str, **attributes: str) -> Component:
    return html.Button(label, title=help, **data(**attributes))


def _part(title: str, about: str, *children: Component) -> Component:
    return html.Section([html.H3(title), html.P(about), html.Div(list(children), className="row")])


def _share() -> list[Component]:
    link = html.Section(
        [
            html.H3("Link"),
            html.P(
                "It opens this run as you see it: settings, painted points, step and view.", id="share-about"
            ),
            # Dash has no plain inputs, so the player makes them.
            html.Div(
                [html.Div(id="share-link"), _button("Copy", "Copy the link", copy="link")], className="row"
            ),
            html.Label(["Include my uploaded data. Anyone with the link can then read it."], id="share-data"),
            html.P(id="share-local"),
            html.P(id="share-status", role="status"),
            html.Button(
                "Keep it on the server",
                id="share-store",
                title="Store the run for good, and get a short link",
                **data(share="store"),
            ),
        ]
    )
    course = html.Section(
        [
            html.H3("In a lecture or a course page"),
            html.A("Open in presenting mode", id="share-presenting", target="_blank"),
            html.Div(
                [html.Div(id="share-embed"), _button("Copy HTML", "Copy the iframe", copy="embed")],
                className="row",
            ),
        ],
    )
    scene = _part(
        "Scene file",
        "The run and its uploaded data. Drop one on any page to open it.",
        _button("Save scene", "Download this run as a file", share="save"),
        _button("Open scene", "Choose a scene file", share="open"),
        html.P(id="share-saved", role="status"),
    )
    code = html.Button(
        html.Img(alt="QR code of the link"),
        id="share-code",
        title="Fill the screen with the code, or go back",
        **data(share="enlarge"),
        **aria(pressed="false"),
    )
    return [html.Div([html.Div([link, course, scene]), code], className="outputs")]


def _export(experiment: Experiment[Any, Any]) -> list[Component]:
    def film(label: str, help: str, kind: str) -> Component:
        about = {"kind": kind, "rate": RATES[kind], "part": MAX_FILM_PART_FRAMES, **FILMS[kind]}
        return _button(label, help, film=json.dumps(about))

    span = html.Select(
        [html.Option("The whole run", value="end"), html.Option("Up to this step", value="here")],
        id="film-span",
        disable_n_clicks=True,
        **aria(label="What to film"),
    )
    sheets = [
        _button(name.title(), SHEETS.get(name, f"The {name} at this step"), sheet=name)
        for name in (*experiment.downloads, STAGE_SHEET)
    ]
    parts = [
        _part(
            "Picture",
            "The stage at this step, with its axes and legend.",
            _button("PNG", "At print resolution", picture="png"),
            _button("SVG", "As vectors, to scale or edit", picture="svg"),
            *(
                _button(f"{name.title()} picture", help, image=name)
                for name, help in experiment.images.items()
            ),
        ),
        _part(
            "Film",
            "The run from its start. A long one is sped up to fit.",
            film("Video", "An MP4 file, for slides", "mp4"),
            film("GIF", "A smaller picture that loops, for web pages", "gif"),
            span,
        ),
        _part("Numbers", "CSV files for this step, in the data's own units.", *sheets),
        _part(
            "Code",
            "A script that reproduces this step with the library. Any uploads come with it, in a ZIP file.",
            _button("Python script", "Download the script", script="python"),
        ),
        html.Div(
            [
                html.P(id="export-status", role="status"),
                html.Progress(id="export-progress", hidden=True, **aria(label="Progress")),
                html.Button("Cancel", title="Stop this export", id="export-cancel", hidden=True),
            ],
            className="row",
        ),
    ]
    return [html.Div(html.Div(parts), className="outputs")]
