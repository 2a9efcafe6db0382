"""The gallery's front page."""

from dash import Dash, dcc, html
from dash.development.base_component import Component

from itlviz.experiments import gallery_entries
from itlviz.experiments.shared.catalogue import APPROACHES, CRITERIA, SWITCHES
from itlviz.web.pages.thumbnails import thumbnails

GALLERY_PATH = "/gallery"


def gallery_page(app: Dash) -> Component:
    def cell(place: str) -> Component:
        tiles = [
            dcc.Link(
                [*thumbnails(app, entry.name), entry.title],
                href=app.get_relative_path(entry.address),
            )
            for entry in gallery_entries()
            if entry.place == place
        ]
        return html.Div(tiles, className="tiles")

    heading = html.Tr(
        [html.Td(), *(html.Th([html.B(f"Switch {k}"), sees], scope="col") for k, sees in SWITCHES.items())]
    )
    rows = [
        html.Tr(
            [html.Th(label, scope="row"), *(html.Td(cell(f"{key}-{k}"), title=SWITCHES[k]) for k in SWITCHES)]
        )
        for key, label in CRITERIA.items()
    ]
    approaches = [
        html.Section([html.H3(name.title()), html.P(idea), cell(name)]) for name, idea in APPROACHES.items()
    ]
    return html.Main(
        [
            html.H2("One loop, many kinds of learning"),
            html.P(
                "Choose what to optimise, and what the criterion sees. The map follows Table 1 of "
                "Principe's tutorial on information-theoretic learning; each picture opens an experiment."
            ),
            html.Table([html.Thead(heading), html.Tbody(rows)]),
            html.H2("Three ways to reach a density"),
            html.P("Entropy needs a density, which samples lack. Schraudolph's thesis has three answers."),
            html.Div(approaches, className="approaches"),
        ],
        className="gallery",
    )
