import json

import numpy as np
import pytest

from itlviz.cli import main

VALUES = np.random.default_rng(0).normal(size=(30, 2)).round(3) * (1, 100)


@pytest.fixture
def table(tmp_path):
    rows = [f'{index + 1},{a},{b},7,"x, y"' for index, (a, b) in enumerate(VALUES)]
    path = tmp_path / "table.csv"
    path.write_text("\n".join(['id,a,"b, mm",k,label', *rows, "31,NA,1,7,z"]))
    return str(path)


def test_json_matches_the_dense_formulas_in_the_file_s_units(table, capsys):
    assert main(["measure", table, "--json", "--sigma", "0.5,40"]) == 0
    result = json.loads(capsys.readouterr().out)
    a, b = (
        np.exp(-((column[:, None] - column) ** 2) / (4 * sigma**2)) / np.sqrt(4 * np.pi * sigma**2)
        for column, sigma in zip(VALUES.T, (0.5, 40), strict=True)
    )
    assert (result["rows"], result["columns"], result["sigma"]) == (30, ["a", "b, mm"], [0.5, 40])
    assert result["renyi_entropy"] == pytest.approx(-np.log((a * b).mean()))
    centring = np.eye(30) - 1 / 30
    assert result["pairs"][0]["qmi_ed"] == pytest.approx(np.trace(a @ centring @ b @ centring) / 30**2)
    assert result["pairs"][0]["pearson"] == pytest.approx(np.corrcoef(VALUES.T)[0, 1])


def test_the_text_names_what_was_left_out(table, capsys):
    main(["measure", table])
    text = capsys.readouterr().out
    for expected in ("a and b, mm", "Left out k (constant)", "Left out 1 of 31 rows"):
        assert expected in text


def test_rows_are_dropped_only_for_the_columns_in_use(table, capsys):
    main(["measure", table, "--columns", '"b, mm"', "--json"])
    assert json.loads(capsys.readouterr().out)["rows"] == 31


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--columns", "nope"], "no column"),
        (["--columns", "a,k"], "constant"),
        (["--sigma", "0,5"], "with a point"),
        (["--sigma", "wide"], "must be a number"),
        (["--sigma", "-1"], "sigma"),
    ],
)
def test_errors_go_to_standard_error(table, capsys, arguments, message):
    assert main(["measure", table, *arguments]) == 1
    output = capsys.readouterr()
    assert output.out == ""
    assert message in output.err
