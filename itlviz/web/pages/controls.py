"""Dash controls made from a settings model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from itlviz.experiments.shared.settings import (
    Choice,
    Column,
    Columns,
    Control,
    Files,
    Layers,
    Number,
    Reading,
    Settings,
    Toggle,
    Upload,
)

FOLDED_SECTION = "More"
# A list is blank only once Clear has removed the samples that it named.
CLEARED = "Your points"
# The parts of a control whose moves reach the player through a callback. It watches sliders itself.
REPORTED_PARTS = ("toggle", "choice", "column", "text", "rule")


def data(**attributes: str) -> dict[str, Any]:
    """`data-*` attributes, by which the player finds its elements."""
    return {f"data-{name}": value for name, value in attributes.items()}


def aria(**attributes: str) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in attributes.items()}


def _in_panel_order(settings: Settings) -> dict[str, Control]:
    controls, sections = settings.controls(), [*settings.sections, FOLDED_SECTION]

    def place(name: str) -> tuple[int, bool, int]:
        control = controls[name]
        # Toggles are short, so they share a section's last rows.
        return sections.index(control.section), isinstance(control, Toggle), control.last - control.first

    return {name: controls[name] for name in sorted(controls, key=place)}


def control_panel(settings: Settings, chosen: Sequence[str] | None = None) -> list[Component]:
    """With `chosen`, only those controls show, and the rest fold away."""
    controls = _in_panel_order(settings)

    def section(title: str | None) -> Component:
        names = [
            name
            for name, control in controls.items()
            if title in (None, control.section) and name not in (chosen or ())
        ]
        return html.Div([_control(name, settings) for name in names], className="controls")

    if chosen is not None:
        return [
            html.Section(html.Div([_control(name, settings) for name in chosen], className="controls")),
            html.Details([html.Summary("More settings"), section(None)]),
        ]
    return [
        *(html.Section([html.H2(title), section(title)]) for title in settings.sections),
        html.Details([html.Summary("More settings"), section(FOLDED_SECTION)]),
    ]


def control_specs(settings_type: type[Settings]) -> dict[str, dict[str, Any]]:
    """What the player needs to know of each control."""
    return {
        name: {"kind": type(control).__name__, **vars(control)}
        | ({"whole": control.whole} if isinstance(control, Number) else {})
        for name, control in settings_type.controls().items()
    }


def _control(name: str, settings: Settings) -> Component:
    control = settings.controls()[name]
    if isinstance(control, Choice) and (offered := settings.offered().get(name)):
        control = replace(control, options={option: control.options[option] for option in offered})
    message = html.P(className="message", role="alert", **data(message=name))
    dismiss = html.Button("×", className="dismiss", title="Dismiss", **aria(label="Dismiss the message"))
    answers = [html.Div(className="answers", **data(answers=name))] * isinstance(control, Reading)
    style = "buttons" if getattr(control, "buttons", False) else type(control).__name__.lower()
    return html.Div(
        [*_widgets(name, control, getattr(settings, name)), message, dismiss, *answers],
        className=f"control {style}",
        title=control.help,
        role="group",
        **data(control=name),
        **aria(label=control.label),
    )


def _widgets(name: str, control: Control, value: Any) -> list[Component]:
    def part(role: str) -> dict[str, str]:
        return {"setting": name, "part": role}

    label = html.Span(control.label, className="label")
    match control:
        case Toggle():
            options: Any = [{"label": control.label, "value": "on"}]
            return [dcc.Checklist(options, ["on"] if value else [], id=part("toggle"))]
        case Choice(buttons=True):
            return [label, dcc.RadioItems(_options(control.options), value, inline=True, id=part("choice"))]
        case Choice():
            return [label, _dropdown(_options(control.options), value, part("choice"), CLEARED)]
        case Layers():
            return [label, html.Div(**data(layers=name))]
        case Columns():
            return [label, dcc.Dropdown([], [], multi=True, closeOnSelect=False, id=part("column"))]
        case Column():
            return [label, _dropdown([], None, part("column"))]
        case Upload():
            buttons = [html.Button(control.label, className="upload", **data(upload=name))]
            if isinstance(control, Files) and control.microphone:
                buttons.append(html.Button("Record", title="From the microphone", **data(record=name)))
            return [*buttons, html.Ul(className="files", **data(files=name))]
        case Reading():
            return [html.Button("See how the table is read", **data(inspect=control.table))]
        case Number():
            automatic = value in control.automatic
            typed = dcc.Input(
                "" if automatic else str(value),
                debounce=True,
                inputMode="numeric" if control.whole else None,
                id=part("text"),
            )
            widgets: list[Component] = [html.Label([label, typed])]
            if control.slider:
                widgets.append(_slider(control, control.low if automatic else value, part("slider")))
            if control.automatic:
                rules = _options(control.automatic)
                widgets.append(
                    dcc.RadioItems(rules, value if automatic else None, inline=True, id=part("rule"))
                )
            return widgets
    return [html.Label([label, dcc.Input(value, debounce=True, id=part("text"))])]


def _options(labels: Any) -> Any:
    return [{"label": label, "value": value} for value, label in labels.items()]


def _dropdown(options: Any, value: Any, identity: dict[str, str], blank: str | None = None) -> Component:
    return dcc.Dropdown(
        options, value, placeholder=blank, clearable=False, searchable=False, maxHeight=520, id=identity
    )


def _slider(control: Number, value: float, identity: dict[str, str]) -> Component:
    """A logarithmic slider's position is the value's logarithm."""
    position = math.log10 if control.slider == "log" else float
    step = 1 if control.whole and control.slider == "linear" else 0.01
    low, high = (round(position(end), 2) for end in (control.low, control.high))
    return dcc.Slider(
        low,
        high,
        step,
        marks=None,
        value=position(value),
        updatemode="drag",
        allow_direct_input=False,
        id=identity,
    )
