"""Checks on calls to the Dash callbacks. Dash trusts its own page, and would answer any other with a 500."""

from collections.abc import Callable
from typing import Any

from dash import Dash
from dash.exceptions import CallbackException, PreventUpdate, UnsupportedRelativePath
from flask import Response, jsonify, request
from pydantic import BaseModel, Field, ValidationError, validate_call


class _Property(BaseModel):
    id: str | dict[str, str | int]
    property: str


class _Call(BaseModel):
    output: str
    outputs: _Property | list[_Property | list[_Property]]
    inputs: list[_Property | list[_Property]]
    state: list[_Property | list[_Property]] = []
    changed: list[str] = Field(default=[], alias="changedPropIds")


def refuse_malformed_calls(app: Dash) -> None:
    @app.server.errorhandler(CallbackException)
    def refuse(error: Exception | None = None) -> tuple[Response, int]:
        return jsonify(message="The request fits no callback. Reload the page.", setting=None), 400

    @app.server.before_request
    def check() -> tuple[Response, int] | None:
        if request.path != "/_dash-update-component" or request.method != "POST":
            return None
        try:
            call = _Call.model_validate(request.get_json())
            known = app.callback_map[call.output]
        except (ValidationError, KeyError):
            return refuse()
        ids = [[each["id"] for each in known[part]] for part in ("inputs", "state")]
        # Dash names several outputs as "..a.b...c.d..".
        outputs = call.output.strip(".").split("...") if call.output.startswith("..") else call.output
        fits = _shape([call.outputs, call.inputs, call.state]) == _declared_shape([outputs, *ids])
        return None if fits and "callback" in known else refuse()


def _shape(given: Any) -> list[Any]:
    """For outputs, inputs and state: which are lists of properties, or None for a lone property."""
    return [[isinstance(each, list) for each in part] if isinstance(part, list) else None for part in given]


def _declared_shape(ids: Any) -> list[Any]:
    return [['["ALL"]' in each for each in part] if isinstance(part, list) else None for part in ids]


def checked(callback: Callable[..., Any]) -> Callable[..., Any]:
    """The callback, except that values of other types than it names, or a foreign path, change nothing."""
    validated = validate_call(callback)

    def call(*values: Any) -> Any:
        try:
            return validated(*values)
        except (ValidationError, UnsupportedRelativePath):
            raise PreventUpdate from None

    return call
