import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scan2marker.evaluation.cohort_table import cohort_rows, groups_of
from scan2marker.evaluation.in_memory import plain_design
from scan2marker.figures.brain import network_figure
from scan2marker.io.latex import escape, write_latex

COMMANDS = r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[\[\]*]?\}|\$(\\(geq|leq|pm|times)|-|\^2)\$"


@given(st.text("\\{}$&#^_%~[]*-\n≥² input"))
@settings(derandomize=True, deadline=None)
def test_no_text_is_left_as_latex(text):
    assert not re.search(r"[\\{}$&#^_%~\[*\n]", re.sub(COMMANDS, "", escape(text)))
    assert "--" not in escape(text)


def test_a_latex_table_has_a_row_for_each_row(tmp_path):
    rows = [{"name_a": "\\input{x} & 5%", "p": 1.234e-7}, {"name_a": "a--b", "p": np.nan}]
    write_latex(tmp_path / "t.tex", ["name_a", "p"], rows, "R²")
    lines = (tmp_path / "t.tex").read_text().splitlines()
    assert lines[2] == r"\begin{longtable}{lr}"
    assert lines[12] == r"\textbackslash{}input\{x\} \& 5\% & $1.23\times10^{-7}$ \\"
    assert lines[13] == r"a-{}-b & -- \\"


def test_a_wide_latex_table_is_made_narrower(tmp_path):
    rows = [
        {"features": "rest"} | {f"set_number_{k}": 0.125 * n for k in range(12)} for n in (1, 2)
    ]
    write_latex(tmp_path / "t.tex", list(rows[0]), rows, "Wide.")
    text = (tmp_path / "t.tex").read_text()
    assert "Wide. Features: rest." in text
    assert r"\shortstack[l]{set\\number\\11}" in text
    assert r"{\small" in text


def test_the_cohort_table_describes_each_group():
    groups = groups_of(plain_design(np.array([0, 0, 0, 1, 1, 1])), "ill", None)
    assert list(groups) == ["ill 0", "ill 1"]
    columns = {
        "age": dict(zip("012345", [20.0, 30.0, 40.0, 50.0, 70.0, None], strict=True)),
        "sex": dict(zip("012345", "FFMMMM", strict=True)),
    }
    assert [list(row.values()) for row in cohort_rows(groups, columns, {})] == [
        ["n", "3", "3"],
        ["age, mean ± SD", "30.0 ± 10.0", "60.0 ± 14.1"],
        ["age: missing, n", "0", "1"],
        ["sex: F, n (%)", "2 (67%)", "0 (0%)"],
        ["sex: M, n (%)", "1 (33%)", "3 (100%)"],
    ]


@pytest.mark.parametrize("coordinates", [None, np.array([[-40, 10, 5], [30, -60, 20], [0, 0, 0]])])
def test_an_edge_joins_its_regions(coordinates):
    figure = network_figure(list("abc"), coordinates, [("a", "b", 0.5)], {"c": 1.0})
    assert len(figure.axes) == (2 if coordinates is None else 4)
    ends = figure.axes[-2].patches[-1].get_path().vertices[[0, -1]]
    if coordinates is None:
        np.testing.assert_allclose(np.hypot(*ends.T), 1)
    else:
        np.testing.assert_array_equal(ends, [[-40, 10], [30, -60]])
