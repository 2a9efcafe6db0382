"""The findings in words and bars: the choice of roles, the sorted chart, and the chosen pair."""

import json
import math
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from itlviz.data.tables import Table
from itlviz.experiments.shared.picture import number
from itlviz.measuring import Dependence
from itlviz.web.pages.controls import aria, data
from itlviz.web.pages.figures import CONFIG
from itlviz.web.pages.table.onward import information_button, networks_button
from itlviz.web.pages.table.plots import MOST_POINTS, matrix_figure, scatter_figure
from itlviz.web.pages.table.study import Choices, Ranking, axes_of, comparable, is_related
from itlviz.web.pages.table.widgets import counted, labelled, select

MOST_BARS = 40
SCALE = (
    "The bars are mutual information, in nats, with its 95% interval. It is 0 for unrelated columns, and "
    "sees curves and groups as well as lines. A correlation of 0.5 gives 0.14, and one of 0.9 gives 0.83."
)
SERIAL = "Both columns follow the order of the rows. In a time series, p is then too small."


def roles_view(table: Table, choices: Choices) -> list[Component]:
    free = {name: name for name in comparable(table) if name not in choices.given}
    target = select("Target", {"": "None: compare all pairs", **free}, choices.target, choice="target")
    others = {name: name for name in free if name != choices.target}
    hold = select("Hold fixed", {"": "Add a column…", **others}, "", choice="given")
    held = [
        html.Button(f"{name} ×", className="chip", **aria(label=f"Release {name}"), **data(release=name))
        for name in choices.given
    ]
    return [
        html.H2(f"What predicts {choices.target}?" if choices.target else "Which columns go together?"),
        labelled("Target", target, "Ranks the other columns by how much they tell about this one."),
        labelled(
            "Hold fixed",
            hold,
            "Compares only rows that are alike in this column, to rule it out as the link.",
        ),
        *held,
    ]


def ranking_view(ranking: Ranking, choices: Choices) -> list[Component]:
    shown = ranking.pairs[:MOST_BARS]
    ends = [end for pair in shown for end in (pair.information.value, pair.information.interval[1])]
    longest = max([0.1, *filter(math.isfinite, ends)])
    rest = len(ranking.pairs) - len(shown)
    more = [html.Li(f"The download has the other {rest:,}.", className="notes")] * bool(rest)
    download = html.Button("Download", title="The whole ranking, for a spreadsheet", **data(press="download"))
    chart = [
        html.Div([html.P(_summary(ranking, choices), className="summary"), download], className="heading"),
        html.Ol([*(html.Li(_bar(pair, choices, longest)) for pair in shown), *more], className="bars"),
        html.P(" ".join([*ranking.notes, SCALE]), className="notes"),
    ]
    cards: list[Component] = [html.Div(chart, className="ranking")]
    if not choices.target and len(ranking.names) > 2:
        caption = html.P("Every pair. ◆ Missed by correlation.", className="notes")
        graph = _graph(matrix_figure(ranking), "A matrix of the pairs in the ranking", id="table-matrix")
        cards.append(html.Div([graph, caption], className="matrix"))
    return cards


def _summary(ranking: Ranking, choices: Choices) -> str:
    related = sum(map(is_related, ranking.pairs))
    missed = sum(pair.missed_by_correlation for pair in ranking.pairs)
    noun, total = "column" if choices.target else "pair", len(ranking.pairs)
    if total == 1:
        subject = f"The {noun} is" + " not" * (not related)
    else:
        count = f"{related:,}" if related else "None"
        subject = f"{count} of {total:,} {noun}s {'are' if related > 1 else 'is'}"
    held = f", with {', '.join(choices.given)} held fixed" if choices.given else ""
    found = f"{subject} clearly related{' to it' * bool(choices.target)}{held}."
    return found + f" Correlation\u00a0misses\u00a0{missed:,}." * bool(missed)


def _bar(pair: Dependence, choices: Choices, longest: float) -> Component:
    def share(value: float) -> str:
        return f"{min(max(value / longest, 0), 1):.1%}"

    across, up = axes_of(pair, choices.target)
    value, (low, high) = pair.information.value, pair.information.interval
    missed, related = pair.missed_by_correlation, is_related(pair)
    tag = "◆ missed by correlation" if missed else "" if related else "could be chance"
    whisker = html.I(
        className="interval", style={"left": share(low), "width": share(min(high, longest) - low)}
    )
    return html.Button(
        [
            html.Span(across if choices.target else f"{across} and {up}", className="names"),
            html.Small(tag),
            html.Span([html.I(className="value", style={"width": share(value)}), whisker], className="track"),
            html.B(_amount(pair)),
        ],
        className="missed" if missed else "" if related else "chance",
        title=f"{across} and {up}: {_amount(pair)} nats, {_interval(pair)}",
        **data(pair=json.dumps([across, up])),
    )


def _amount(pair: Dependence) -> str:
    return "≥ " * (pair.information.lower_bound and is_related(pair)) + f"{pair.information.value:.2f}"


def _interval(pair: Dependence) -> str:
    low, high = pair.information.interval
    return f"95% interval {low:.2f} " + (f"to {high:.2f}" if math.isfinite(high) else "or more")


def pair_view(ranking: Ranking, table: Table, choices: Choices) -> list[Component]:
    """The chosen pair, or the strongest if that is not in the ranking."""
    asked = set(choices.pair or ())
    pair = next((each for each in ranking.pairs if set(each.columns) == asked), ranking.pairs[0])
    is_asked = choices.pair and set(pair.columns) == asked and not choices.target
    across, up = choices.pair if choices.pair and is_asked else axes_of(pair, choices.target)

    def axis(label: str, name: str, other: str) -> Component:
        names = {each: each for each in ranking.names if each != other}
        return labelled(label, select(label, names, name, choice=label.lower()))

    axes = [axis("Across", across, up), *[axis("Up", up, across)] * (not choices.target)]
    figure = scatter_figure(table, across, up, next(iter(choices.given), ""))
    onward = [information_button(ranking, across, up, choices), networks_button(ranking, table, up, choices)]
    content = [
        html.Div(axes, className="options"),
        _graph(figure, f"A scatter plot of {up} against {across}"),
        html.P(_verdict(pair, choices), className="verdict"),
        html.Div(onward, className="onward"),
    ]
    return [html.Div(content, className="pair", **data(shown=json.dumps([across, up])))]


def _verdict(pair: Dependence, choices: Choices) -> list[Component | str]:
    if pair.missed_by_correlation:
        verdict = "Related in a way that correlation misses."
    else:
        verdict = "Clearly related." if is_related(pair) else "This could be chance."
    chance = "p\u00a0<\u00a00.001" if pair.p_value < 0.001 else f"p\u00a0=\u00a0{pair.p_value:.2g}"
    unheld = ", with nothing held fixed" * bool(choices.given)
    facts = [
        f"Mutual information {_amount(pair)} nats ({_interval(pair)}),",
        f"{chance}, from {counted(pair.rows, 'row')}.",
        "" if pair.pearson is None else f"Correlation {number(round(pair.pearson, 2))}{unheld}.",
        pair.information.note,
        SERIAL * pair.is_serial,
        f"The plot has {MOST_POINTS:,} random rows." * (pair.rows > MOST_POINTS),
    ]
    return [html.B(verdict), " ".join(["", *filter(None, facts)])]


def _graph(figure: dict[str, Any], description: str, **properties: Any) -> Component:
    config: Any = CONFIG
    graph = dcc.Graph(figure=figure, config=config, responsive=True, className="plot", **properties)
    return html.Div(graph, className="plot-frame", role="img", **aria(label=description))
