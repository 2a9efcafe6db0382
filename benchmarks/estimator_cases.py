"""Tables for the estimators' benchmark. Those marked † played no part in choosing a method or a constant."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import statsmodels.api as sm
from sklearn import datasets

from tests.learning import cases

Case = tuple[str, np.ndarray, np.ndarray]
MOST_ROWS = 1_500  # NCA's time grows with their square.


def _case(name: str, inputs: np.ndarray, target: np.ndarray, rows: int = MOST_ROWS) -> Case:
    some = np.random.default_rng(0).permutation(len(target))[:rows]
    return f"{name}, {len(some):,} × {inputs.shape[1]}", inputs[some], target[some]


def _statsmodels(name: str, target: str, without: str = "", mark: str = "", rows: int = MOST_ROWS) -> Case:
    table = getattr(sm.datasets, name).load_pandas().data.dropna()
    inputs = table.drop(columns=[target, *without.split()]).to_numpy(float)
    return _case(f"{name}: {target}{mark}", inputs, table[target].to_numpy(float), rows)


def _public(name: str, inputs: str, target: str, mark: str = "") -> Iterator[Case]:
    if folder := os.environ.get("ITLVIZ_TEST_DATA"):
        table = pl.read_csv(Path(folder, "tables", f"{name}.csv"), null_values="NA").drop_nulls()
        wanted = pl.concat_str(target.split()) if " " in target else target
        values = table.select(inputs.split()).to_numpy().astype(float)
        yield _case(f"{name}: {target}{mark}", values, table.select(wanted).to_numpy()[:, 0])


def classes() -> Iterator[Case]:
    cancer, digits = datasets.load_breast_cancer(return_X_y=True), datasets.load_digits(return_X_y=True)
    yield _case("Breast cancer", *cancer)
    yield _case("Breast cancer", *cancer, rows=90)
    yield _case("Wine", *datasets.load_wine(return_X_y=True))
    yield _case("Digits", *digits, rows=900)
    yield _case("Digits", *digits, rows=150)
    yield _statsmodels("anes96", "vote")
    yield from _public("vowels", "f0 f1 f2 f3", "vowel")
    clustered = datasets.make_classification(900, 20, n_informative=6, n_classes=3, random_state=0)
    yield _case("Clusters in 6 columns", *clustered)
    yield _case("Five shared factors", *cases.shared_factors(120, 200, 0))
    yield _case("Iris †", *datasets.load_iris(return_X_y=True))
    yield _case("Digits, odd or even †", digits[0], digits[1] % 2, rows=600)
    yield _statsmodels("anes96", "PID", mark=" †")
    yield _statsmodels("modechoice", "mode", "individual choice", " †")
    yield _statsmodels("randhie", "idp", mark=" †")
    yield from _public("crabs", "FL RW CL CW BD", "sp sex", " †")
    yield from _public("penguins", "bill_length_mm bill_depth_mm flipper_length_mm body_mass_g", "sex", " †")


def quantities() -> Iterator[Case]:
    yield _case("Diabetes", *datasets.load_diabetes(return_X_y=True))
    yield _case("Friedman's first", *datasets.make_friedman1(600, noise=1, random_state=0))
    yield _statsmodels("star98", "LOWINC")
    yield _case("Friedman's third †", *datasets.make_friedman3(600, noise=0.1, random_state=0))
    yield _statsmodels("anes96", "age", mark=" †")
    yield _statsmodels("fair", "affairs", mark=" †")
    yield from _public("vowels", "f1 f2 f3", "f0", " †")


def regressions() -> Iterator[Case]:
    yield _case("Diabetes", *datasets.load_diabetes(return_X_y=True))
    for name, target, without in (
        ("fair", "affairs", ""),
        ("randhie", "mdvis", ""),
        ("anes96", "vote", ""),
        ("anes96", "popul", "logpopul"),
        ("grunfeld", "invest", "firm"),
        ("ccard", "AVGEXP", ""),
        ("engel", "foodexp", ""),
        ("stackloss", "STACKLOSS", ""),
    ):
        yield _statsmodels(name, target, without, rows=25_000)
    for kind in cases.LOPSIDED:
        yield _case(kind.capitalize(), *cases.lopsided(kind, 1_000, 5, 0))
    for name, target, without in (
        ("fair", "children", ""),
        ("randhie", "lncoins", ""),
        ("randhie", "physlm", ""),
        ("anes96", "TVnews", ""),
        ("modechoice", "ttme", "individual"),
        ("modechoice", "invc", "individual"),
        ("star98", "NABOVE", "NBELOW"),
        ("star98", "PCTYRRND", ""),
        ("cancer", "cancer", ""),
        ("statecrime", "murder", ""),
        ("strikes", "duration", ""),
        ("heart", "survival", ""),
    ):
        yield _statsmodels(name, target, without, " †", 25_000)
    yield from _public("faithful", "waiting", "eruptions", " †")
    yield from _public("penguins", "bill_length_mm bill_depth_mm flipper_length_mm", "body_mass_g", " †")
