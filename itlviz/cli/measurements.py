"""The numbers that `itlviz measure` prints. Each comes from the library, on its own columns' rows alone."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from itlviz.criteria import Sigma, quadratic_mi, renyi_entropy, shannon_entropy
from itlviz.criteria.sigma import check_sigma
from itlviz.data.surveying import survey_selection
from itlviz.data.tables import Selection
from itlviz.kernels import FloatArray
from itlviz.limits import (
    MAX_FAST_DIMENSIONS,
    MAX_MEASURED_JOINT_COLUMNS,
    MAX_MEASURED_WIDE_ROWS,
    InputError,
)
from itlviz.measuring import Dependence, Labels, Measurement, mutual_information

_UNDEFINED = {"renyi_entropy": None, "shannon_entropy": None, "interval": None, "upper_bound": False}


def measure_table(
    selection: Selection,
    sigma: Sigma | None,
    target: str | None,
    given: Sequence[str],
    most_with_qmi: int | None,
) -> dict[str, Any]:
    """The command's JSON. `selection` has kept its gaps."""
    if len(selection.values) < 2 and isinstance(sigma, str | None):
        raise InputError("One row is too few to measure. Give --sigma as a number for Parzen's formulas.")
    table = _Table(selection, sigma)
    pairs, pair_notes = survey_selection(selection, target, given)
    marginals = [table.entropies([name]) for name in selection.names]
    joint = marginals[0] if len(selection.names) == 1 else table.joint_entropies()
    return {
        "rows": joint["rows"],
        "columns": selection.names,
        "sigma": [each["sigma"] for each in marginals],
        **{key: joint[key] for key in _UNDEFINED},
        "marginals": [
            {"column": name, "kind": "label" if name in selection.classes else "number", **each}
            for name, each in zip(selection.names, marginals, strict=True)
        ],
        "target": target,
        "given": list(given),
        "pairs": [
            _pair(pair) | table.qmi(pair.columns, most_with_qmi is None or place < most_with_qmi)
            for place, pair in enumerate(pairs)
        ],
        "notes": [*selection.notes, *pair_notes, *table.notes],
    }


def _pair(pair: Dependence) -> dict[str, Any]:
    return {
        "columns": pair.columns,
        "rows": pair.rows,
        "mutual_information": pair.information.value,
        "interval": _interval(pair.information),
        "lower_bound": pair.information.lower_bound,
        "note": pair.information.note,
        "p_value": pair.p_value,
        "uncorrected_p_value": pair.uncorrected_p_value,
        "serial": pair.is_serial,
        "pearson": pair.pearson,
    }


def _interval(measurement: Measurement) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in measurement.interval]  # JSON has no infinity.


class _Table:
    def __init__(self, selection: Selection, sigma: Sigma | None) -> None:
        self._columns = dict(zip(selection.names, np.ascontiguousarray(selection.values.T), strict=True))
        self._numeric = [name for name in selection.names if name not in selection.classes]
        self._sigma = None if sigma is None else check_sigma(sigma, len(self._numeric))
        self.notes: list[str] = []

    def entropies(self, names: Sequence[str]) -> dict[str, Any]:
        samples = self._complete(names)
        if names[0] not in self._numeric:
            return _entropies_of_labels(samples[:, 0].astype(np.int64))
        found: dict[str, Any] = {"rows": len(samples), "sigma": None, **_UNDEFINED}
        if len(names) > MAX_FAST_DIMENSIONS and len(samples) > MAX_MEASURED_WIDE_ROWS:
            self.notes.append(f"The joint entropy is of {MAX_MEASURED_WIDE_ROWS:,} rows drawn at random.")
            samples = np.random.default_rng(0).choice(samples, MAX_MEASURED_WIDE_ROWS, replace=False)
        sigma, subject = self._sigma_of(names), names[0] if len(names) == 1 else "the columns together"
        try:
            renyi = renyi_entropy(samples, "silverman" if sigma is None else sigma)
            found.update(renyi_entropy=renyi.value, sigma=float(renyi.sigma[0]))
            if sigma is not None:
                return found | {"shannon_entropy": shannon_entropy(samples, renyi.sigma).value}
            shannon = shannon_entropy(samples)
        except InputError:
            reason = "the rows are too few, or have no spread in some direction"
            self.notes.append(f"There is no Shannon entropy of {subject}: {reason}.")
            return found
        return found | {
            "shannon_entropy": shannon.value,
            "interval": _interval(shannon),
            "upper_bound": shannon.upper_bound,
        }

    def joint_entropies(self) -> dict[str, Any]:
        rows, complete = len(next(iter(self._columns.values()))), len(self._complete(self._numeric))
        if len(self._numeric) > MAX_MEASURED_JOINT_COLUMNS:
            self.notes.append(
                f"The joint entropy is measured for at most {MAX_MEASURED_JOINT_COLUMNS} columns."
            )
        elif self._numeric and not complete:
            self.notes.append("No row has a value in every column, so there is no joint entropy.")
        elif self._numeric:
            if complete < rows:
                self.notes.append(
                    f"{rows - complete:,} of {rows:,} rows left out of the joint entropy for missing values. "
                    "Each pair and column uses all the rows that it has."
                )
            return self.entropies(self._numeric)
        return {"rows": complete, **_UNDEFINED}

    def qmi(self, names: Sequence[str], wanted: bool) -> dict[str, float | None]:
        numeric = [name for name in names if name in self._numeric]
        if wanted and numeric:
            samples = self._complete([*numeric, *(name for name in names if name not in numeric)])
            labels = None if len(numeric) == 2 else samples[:, 1].astype(np.int64)
            sigma = self._sigma_of(numeric)
            with contextlib.suppress(InputError):  # Too few rows are complete, or they are constant.
                found = quadratic_mi(
                    samples[:, : len(numeric)], "auto" if sigma is None else sigma, labels=labels
                )
                return {"qmi_cs": found.cs, "qmi_ed": found.ed}
        return {"qmi_cs": None, "qmi_ed": None}

    def _complete(self, names: Sequence[str]) -> FloatArray:
        count = len(next(iter(self._columns.values())))
        columns = np.array([self._columns[name] for name in names]).reshape(len(names), count)
        return columns.T[~np.isnan(columns).any(axis=0)]

    def _sigma_of(self, names: Sequence[str]) -> Any:
        if isinstance(self._sigma, str | None):
            return self._sigma
        return self._sigma[[self._numeric.index(name) for name in names]]


def _entropies_of_labels(codes: np.ndarray) -> dict[str, Any]:
    """The entropy of a label is what it tells of itself."""
    own, shares = mutual_information(Labels(codes), Labels(codes)), np.bincount(codes) / len(codes)
    return {
        "rows": len(codes),
        "sigma": None,
        "renyi_entropy": -math.log(shares @ shares) + 0.0,
        "shannon_entropy": own.value if math.isfinite(own.interval[1]) else None,
        "interval": _interval(own),
        "upper_bound": False,
    }
