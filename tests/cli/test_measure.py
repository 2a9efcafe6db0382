import json

import numpy as np
import pytest

import itlviz
from itlviz.cli import main

VALUES = np.random.default_rng(0).normal(size=(30, 2)).round(3) * (1, 100)


@pytest.fixture
def table(tmp_path):
    rows = [f'{index + 1},{a},{b},7,"x, y"' for index, (a, b) in enumerate(VALUES)]
    path = tmp_path / "table.csv"
    path.write_text("\n".join(['id,a,"b, mm",k,label', *rows, "31,NA,1,7,z"]))
    return str(path)


def test_json_matches_the_dense_formulas_in_the_file_s_units(table, capsys):
    assert main(["measure", table, "--json", "--sigma", "0.5,40", "--columns", 'a,"b, mm"']) == 0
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
    for expected in (
        "a and b, mm",
        "Constant, so left out: k.",
        "Not measurements, so left out: id.",
        "1 of 31 rows left out",
    ):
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


def measured(tmp_path, capsys, text, *arguments):
    (path := tmp_path / "other.csv").write_text(text)
    assert main(["measure", str(path), *arguments]) == 0
    return capsys.readouterr().out


def test_one_row_gives_what_is_defined(tmp_path, capsys):
    result = json.loads(measured(tmp_path, capsys, "x,y\n1.5,2\n", "--sigma", "1", "--json"))
    assert result["renyi_entropy"] == pytest.approx(np.log(4 * np.pi))
    assert (result["shannon_entropy"], result["pairs"][0]["pearson"]) == (None, None)
    assert "no Shannon entropy" in measured(tmp_path, capsys, "x,y\n1.5,2\n", "--sigma", "1")


def test_a_large_offset_changes_nothing(tmp_path, capsys):
    texts = ("\n".join(["a,b", *(f"{a},{b}" for a, b in VALUES + offset)]) for offset in (0, 1e9))
    plain, moved = (json.loads(measured(tmp_path, capsys, text, "--json")) for text in texts)
    assert moved["renyi_entropy"] == pytest.approx(plain["renyi_entropy"])
    assert moved["pairs"][0]["qmi_cs"] == pytest.approx(plain["pairs"][0]["qmi_cs"], rel=1e-5)


def test_a_subsample_is_announced(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("itlviz.cli.measurements.MAX_MEASURED_WIDE_ROWS", 20)
    text = "\n".join(f"{a},{b},{a * b},{a - b}" for a, b in VALUES)
    assert "of 20 rows drawn at random" in measured(tmp_path, capsys, text)


def test_a_name_cannot_command_the_terminal(tmp_path, capsys):
    assert "\x1b" not in measured(tmp_path, capsys, "x\x1b[2J,g\x1b[2J\n1.5,a\n2.5,b\n")


def test_columns_can_come_one_to_a_line(tmp_path, capsys):
    result = measured(tmp_path, capsys, "a,b,c\n1,2,7\n3,5,1\n4,1,2\n", "--columns", "c\na")
    assert "c and a" in result


def test_heavy_tails_leave_the_shannon_estimates_sensible(tmp_path, capsys):
    rng = np.random.default_rng(0)
    np.save(tmp_path / "tails.npy", np.column_stack([rng.normal(size=500), rng.standard_cauchy(500)]))
    main(["measure", str(tmp_path / "tails.npy"), "--json"])
    result, truths = json.loads(capsys.readouterr().out), np.log([np.sqrt(2 * np.pi * np.e), 4 * np.pi])
    assert [each["shannon_entropy"] for each in result["marginals"]] == pytest.approx(truths, abs=0.2)
    assert result["shannon_entropy"] == pytest.approx(truths.sum(), abs=0.3)


@pytest.fixture
def study(tmp_path):
    generator = np.random.default_rng(1)
    cause, *noise = generator.normal(size=(4, 400)).round(4)
    columns = {
        "idle": noise[0],
        "cause": cause,
        "curve": (cause**2 + 0.3 * noise[1]).round(4),
        "line": (cause + 0.8 * noise[2]).round(4),
        "kind": np.where(noise[0] > 1, "rare", "usual"),
    }
    rows = [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
    rows[:50] = [row[row.index(",") :] for row in rows[:50]]
    (path := tmp_path / "study.csv").write_text("\n".join([",".join(columns), *rows]))
    return str(path), columns


def as_json(capsys, *arguments):
    assert main(["measure", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_strongest_pairs_come_first_with_the_library_s_numbers(study, capsys):
    path, columns = study
    result = as_json(capsys, path)
    pairs = {tuple(pair["columns"]): pair for pair in result["pairs"]}
    assert next(iter(pairs)) == ("cause", "curve")
    strengths = [pair["mutual_information"] for pair in pairs.values()]
    assert strengths == sorted(strengths, reverse=True)
    for (first, second), pair in pairs.items():
        rows = slice(50 * (first == "idle"), None)
        found = itlviz.mutual_information(columns[first][rows], columns[second][rows])
        assert [pair["mutual_information"], *pair["interval"]] == pytest.approx(
            [found.value, *found.interval]
        )
    curve = np.column_stack([columns["cause"], columns["curve"]])
    assert pairs["cause", "curve"]["qmi_cs"] == pytest.approx(itlviz.quadratic_mi(curve).value)
    assert result["marginals"][1]["shannon_entropy"] == itlviz.shannon_entropy(columns["cause"]).value
    assert pairs["cause", "curve"]["p_value"] < 1e-6 < 0.05 < pairs["idle", "cause"]["p_value"]


def test_other_columns_change_no_pair_s_or_column_s_number(study, capsys):
    everything, two = as_json(capsys, study[0]), as_json(capsys, study[0], "--columns", "cause,curve")
    assert everything["pairs"][0] | {"p_value": 0} == two["pairs"][0] | {"p_value": 0}
    assert everything["marginals"][1:3] == two["marginals"]


def test_a_target_is_ranked_with_columns_held_fixed(study, capsys):
    plain = as_json(capsys, study[0], "--target", "curve")["pairs"]
    assert [pair["columns"] for pair in plain[:2]] == [["cause", "curve"], ["line", "curve"]]
    assert plain[1]["p_value"] < 0.01
    (fixed,) = as_json(capsys, study[0], "--target", "curve", "--given", "cause", "--columns", "line,curve")[
        "pairs"
    ]
    assert fixed["p_value"] > 0.05
    assert fixed["interval"][0] == 0


def test_the_text_does_not_compare_pairs_by_ed_qmi(study, capsys):
    main(["measure", study[0]])
    text = capsys.readouterr().out
    assert text.index("cause and curve") < text.index("idle and cause") < text.index("Entropy")
    assert "ED-QMI" not in text
