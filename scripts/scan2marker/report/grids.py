"""The report's tables, as text."""

from collections import defaultdict
from dataclasses import dataclass
from math import isnan
from pathlib import Path

from scan2marker.io.results import Row, read_rows
from scan2marker.io.saved_analysis import (
    METRIC_NAMES,
    SavedAnalysis,
    cohort_name,
    pipeline_name,
    with_interval,
)

# These keep the report of any study small; the files hold the rest.
MOST_ROWS, MOST_FEATURES, WORST_SCANS = 200, 20, 10
LONG_CELL, PRINT_POINTS = 34, 490


@dataclass
class Grid:
    header: list[str]
    rows: list[list[str]]
    source: str
    """The file that has all of it."""
    more: int = 0
    note: str = ""

    @property
    def print_points(self) -> float:
        """A type size at which it fits on paper with no word or number broken."""
        columns = zip(self.header, *self.rows, strict=True)
        ems = sum(0.7 + max(map(_least_ems, column)) for column in columns)
        return round(min(7.5, PRINT_POINTS / ems), 1)


def from_file(folder: Path, source: str, most: int = MOST_ROWS) -> Grid:
    """Without its empty columns, and with numbers rounded."""
    rows = read_rows(folder / source)
    columns = [name for name in (rows[0] if rows else ()) if any(r[name] != "n/a" for r in rows)]
    cells = [[_brief(row, name) for name in columns] for row in rows[:most]]
    return Grid([name.replace("_", " ") for name in columns], cells, source, len(rows[most:]))


def scans(folder: Path, name: str) -> Grid:
    """The worst of an input. A measure that never differs becomes a note."""
    source = f"qc/scans/{name}.tsv"
    rows, grid = read_rows(folder / source), from_file(folder, source, WORST_SCANS)
    usable = [row for row in rows if row["excluded"] == "n/a"]
    alike = {
        column.replace("_", " "): _brief(usable[0], column)
        for column in (list(rows[0])[3:] if len(usable) > 1 else ())
        if len({row[column] for row in rows} - {"n/a"}) == 1 == len({r[column] for r in usable})
    }
    kept = [index for index, column in enumerate(grid.header) if column not in alike]
    header, *cells = ([row[index] for index in kept] for row in [grid.header, *grid.rows])
    note = "; ".join(f"{column} {value}" for column, value in alike.items())
    return Grid(header, cells, source, grid.more, note and f"In every usable scan: {note}.")


def metrics(analysis: SavedAnalysis) -> list[Grid]:
    """The lead pipeline's, with a column for each cohort: for everybody, then for each subgroup."""
    subgroups: dict[str, list[Row]] = defaultdict(list)
    for row in analysis.rows("performance", **analysis.lead):
        subgroups[row["cohort"].partition("/")[2]].append(row)
    return [_metrics(analysis, found) for found in subgroups.values()]


def _metrics(analysis: SavedAnalysis, found: list[Row]) -> Grid:
    cells = {(row["metric"], row["cohort"]): row for row in found}
    cohorts = list(dict.fromkeys(cohort for _, cohort in cells))
    rows = [
        [analysis.metric_name(metric), *(_estimate(cells.get((metric, c))) for c in cohorts)]
        for metric in METRIC_NAMES
        if any((metric, cohort) in cells for cohort in cohorts)
    ]
    rows.append(["n", *(f"{max(r['n'] for r in found if r['cohort'] == c):.0f}" for c in cohorts)])
    return Grid(["Metric", *map(cohort_name, cohorts)], rows, _source(analysis, "performance"))


def pipelines(analysis: SavedAnalysis, metric: str) -> Grid:
    rows = []
    for role in ("pipeline", "baseline"):
        for key in analysis.pipelines(role=role):
            estimates = (_estimate(analysis.estimate(key, c, metric)) for c in analysis.cohorts)
            rows.append([pipeline_name(key) + " (baseline)" * (role == "baseline"), *estimates])
    header = [f"{analysis.metric_name(metric)} of", *map(cohort_name, analysis.cohorts)]
    return Grid(header, rows, _source(analysis, "performance"))


def selected(analysis: SavedAnalysis) -> Grid:
    """What the lead pipeline's final model uses."""
    key = {name: analysis.lead[name] for name in ("features", "selector")}
    found = analysis.rows("selection", **key, final="true")
    rows = [[row["feature"], f"{row['frequency']:.0%}"] for row in found[:MOST_FEATURES]]
    header = ["Feature or region", "Share of folds"]
    return Grid(header, rows, _source(analysis, "selection"), len(found) - len(rows))


def expected(analysis: SavedAnalysis, named: dict[str, list[str]]) -> Grid:
    """Each feature named in advance, under every selection that could have found it."""
    rows = []
    for summary in analysis.rows("tables/stability"):
        key, parts = (
            {k: summary[k] for k in ("features", "selector")},
            summary["features"].split("+"),
        )
        found = {row["feature"]: row for row in analysis.rows("selection", **key)}
        for part, name in ((p, n) for p in parts for n in named.get(p, [])):
            row = found.get(f"{part}:{name}") or found.get(name)
            cells = (
                [f"{row['frequency']:.0%}", "yes" if row["final"] == "true" else "no"]
                if row
                else ["0%", "no"]
            )
            if not (row or name in _names_in(analysis, part)):
                cells = ["no such feature", ""]
            joined = ", joined" * (len(parts) > 1)
            rows.append([name, f"{part}{joined}, {key['selector']}", *cells, summary["final_size"]])
    header = ["Expected", "Selected from", "Share of folds", "In the final model", "Model's size"]
    return Grid(header, rows[:MOST_ROWS], _source(analysis, "selection"), len(rows[MOST_ROWS:]))


def _least_ems(cell: str) -> float:
    longest = max(map(len, cell.split()), default=0)
    return 0.68 * longest if len(cell) < LONG_CELL else 12


def _names_in(analysis: SavedAnalysis, feature_set: str) -> set[str]:
    columns = read_rows(analysis.folder.parents[1] / "features" / f"{feature_set}.columns.tsv")
    return {row[key] for row in columns for key in ("name", "region_a", "region_b")}


def _source(analysis: SavedAnalysis, table: str) -> str:
    return f"analyses/{analysis.folder.name}/{table}.tsv"


def _brief(row: Row, column: str) -> str:
    cell = row[column]
    is_decimal = "." in cell and cell.lstrip("-").replace(".", "", 1).replace("e-", "").isdecimal()
    if is_decimal and not column.startswith("participant"):
        return f"{float(cell):.3g}" if abs(float(cell)) < 1000 else f"{float(cell):.0f}"
    return "" if cell == "n/a" else cell


def _estimate(row: Row | None) -> str:
    p = f", p = {row['p_value']:.2g}" if row and not isnan(row["p_value"]) else ""
    return with_interval(row) + p
