"""Whether the dependence in a cloud could be chance: the permutation test, and what it allows us to say."""

import numpy as np

from itlviz.criteria import IndependenceTest, independence_test
from itlviz.experiments.information.settings import InformationSettings
from itlviz.experiments.shared.cloud import Cloud
from itlviz.experiments.shared.picture import GUIDE, Chart, Series
from itlviz.experiments.shared.sources import at_most
from itlviz.measuring.inputs import rank
from itlviz.measuring.significance import SIGNIFICANCE_LEVEL, persistence

PERMUTATIONS = 199
MOST_TESTED = 20_000
MOVED = "No verdict: forces have moved the particles, so they are no longer a sample. Reset to test the data."
SERIAL = "But neighbouring rows are alike: if they are a time series, this p is too small."


def shuffled(cloud: Cloud, settings: InformationSettings) -> IndependenceTest:
    """At the user's σ, to show what that σ can see. If σ is left to a rule, the test chooses its widths."""
    points = at_most(cloud.points, MOST_TESTED)
    if isinstance(settings.sigma, str):
        return independence_test(points, permutations=PERMUTATIONS, series=False)
    return independence_test(points, cloud.sigma_now(settings), settings.kind, PERMUTATIONS, series=False)


def chance_chart(cloud: Cloud, settings: InformationSettings) -> Chart:
    test, automatic = shuffled(cloud, settings), isinstance(settings.sigma, str)
    counts, edges = np.histogram(
        test.null, 40, (min(test.null.min(), 0), 1.08 * max(test.null.max(), test.statistic, 1e-12))
    )
    shuffles = Series("shuffles", (edges[1:] + edges[:-1]) / 2, counts.astype(float), GUIDE, bars=True)
    label = "strongest evidence at any σ" if automatic else settings.symbol
    caption = MOVED if cloud.has_moved else _verdict(test.p_value, cloud, automatic)
    return Chart(label, "shuffles", [shuffles], rules={"now": test.statistic}, caption=caption)


def _verdict(p_value: float, cloud: Cloud, automatic: bool) -> str:
    reached = round(p_value * (PERMUTATIONS + 1)) - 1
    evidence = f"p = {p_value:.3f}, as {reached} of {PERMUTATIONS} shuffles reach it."
    if len(cloud.points) > MOST_TESTED:
        evidence += f" Tested on {MOST_TESTED:,} of the particles, drawn at random."
    if p_value <= SIGNIFICANCE_LEVEL:
        is_serial = len(cloud.rows) > 0 and all(persistence(rank(column)) for column in cloud.points.T)
        return f"Unlikely: {evidence}" + f" {SERIAL}" * is_serial
    remedy = "more data" if automatic else "more data or another σ"
    return f"No dependence found: {evidence} That does not show independence: {remedy} may reveal some."
