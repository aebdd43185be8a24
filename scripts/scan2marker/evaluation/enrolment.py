"""From an analysis's roster to its design: who is left after rejected scans and duplicates."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scan2marker.evaluation.design import Design, encode_terms
from scan2marker.features.feature_set import FeatureSet
from scan2marker.io.results import Row
from scan2marker.learning.feasibility import require_enough

Rows = dict[str, Row]


def enrol(
    roster: dict[str, Any], sets: list[FeatureSet], duplicates: list[Row], seed: int
) -> tuple[Design, Rows, dict[str, str]]:
    """The design, its rows in plain values, and why the others are left out."""
    rows, left_out = rows_with_features(roster["rows"], sets)
    left_out |= _resolve_duplicates(rows, duplicates)
    external = {
        row["group"] for name, row in rows.items() if row["cohort"] and name not in left_out
    }
    for name, row in rows.items():
        if not row["cohort"] and row["group"] in external:
            left_out.setdefault(name, "the same person or scan is in an external cohort")
    rows = {name: row for name, row in rows.items() if name not in left_out}
    require_enough(list(rows.values()), roster)
    return _design(rows, roster, seed), rows, roster["left_out"] | left_out


def rows_with_features(candidates: Rows, sets: list[FeatureSet]) -> tuple[Rows, dict[str, str]]:
    """A copy of each row that every set has: one for each lesion, where a set has lesions."""
    lesions = next((source for source in sets if source.labels is not None), None)
    rows = {name: dict(row) for name, row in candidates.items()}
    left_out = {}
    if lesions is not None:
        found = dict(zip(lesions.row_ids, lesions.participants, strict=True))
        owners = set(found.values())
        rows = {name: row for name, row in rows.items() if name not in owners}
        rows |= {i: dict(candidates[owner]) for i, owner in found.items() if owner in candidates}
        involved = {row["participant"] for row in rows.values()}
        left_out = {
            i: "no outcome" for i, owner in found.items() if owner in involved and i not in rows
        }
    for source in sets:
        known = set(source.row_ids)
        for name, row in rows.items():
            if name not in known and row["participant"] not in known:
                has_scan = source.labels is not None and row["participant"] in source.participants
                absent = "its scan has no such lesion" if has_scan else "no usable scan"
                own = source.left_out.get(row["participant"])
                reason = (
                    f"{source.name}: {own}" if own else f"{source.name.split('.')[0]}: {absent}"
                )
                left_out.setdefault(name, reason)
    return {name: rows[name] for name in sorted(rows) if name not in left_out}, left_out


def _resolve_duplicates(rows: Rows, duplicates: list[Row]) -> dict[str, str]:
    """Copies join one group. Those with conflicting outcomes are returned, as one label is wrong.

    A training row that copies an external one is left to the rule for groups, so that an external
    outcome never decides what is trained on.
    """
    of_participant: dict[str, list[str]] = {}
    for name, row in rows.items():
        of_participant.setdefault(row["participant"], []).append(name)
    conflicts: dict[str, str] = {}
    for pair in duplicates:
        a, b = (of_participant.get(pair[f"participant_{side}"]) for side in "ab")
        if not a or not b:
            continue
        first, second = rows[a[0]], rows[b[0]]
        kept, merged = sorted((first["group"], second["group"]))
        for row in rows.values():
            if row["group"] == merged:
                row["group"] = kept
        differ = (first["y"], first["event"]) != (second["y"], second["event"])
        if differ and first["cohort"] == second["cohort"]:
            for names, other in ((a, second), (b, first)):
                reason = f"a duplicate scan with another outcome ({other['participant']})"
                conflicts |= dict.fromkeys(names, reason)
    return conflicts


def add_measures(rows: Rows, terms: list[dict[str, Any]], quality: Mapping[str, list[Row]]) -> None:
    """Fill in the covariates and confounds that are an input's quality measures."""
    for term in (term for term in terms if term["input"]):
        measure = term["column"].removeprefix(f"{term['input']}.")
        cells = {scan["participant_id"]: scan.get(measure) for scan in quality[term["input"]]}
        for row in rows.values():
            cell = cells.get(row["participant"])
            row["terms"][term["column"]] = None if cell in (None, "n/a") else float(str(cell))


def _design(rows: Rows, roster: dict[str, Any], seed: int) -> Design:
    def column(role: str) -> list[Any]:
        return [row[role] for row in rows.values()]

    def codes(role: str, names: list[str]) -> np.ndarray:
        code = {name: number for number, name in enumerate(names)}
        return np.array([code.get(value, -1) for value in column(role)])

    validation = roster["validation"]
    sites = sorted(set(column("site"))) if roster["site"] else []
    folds = sorted({row["fold"] or "" for row in rows.values() if not row["cohort"]})
    return Design(
        ids=list(rows),
        participants=column("participant"),
        y=np.array(column("y"), dtype=np.float64),
        classes=roster["classes"],
        groups=codes("group", sorted(set(column("group")))),
        cohort=codes("cohort", ["", *roster["external"]]),
        covariates=encode_terms(roster["covariates"], column("terms")),
        confounds=encode_terms(roster["confounds"], column("terms")),
        seed=seed,
        folds=len(folds) if validation["leave_out"] else validation["folds"],
        calibration_folds=validation["calibration_folds"],
        external=roster["external"],
        event=np.array(column("event"), dtype=np.float64) if roster["event"] else None,
        cutoff_rule=(roster["event"] or {}).get("cutoff", "youden"),
        site=codes("site", sites) if sites else None,
        sites=sites,
        fold=codes("fold", folds) if validation["leave_out"] else None,
        subgroups={
            s: np.array([s in of for of in column("subgroups")]) for s in roster["subgroups"]
        },
        terms={role: roster[role] for role in ("covariates", "confounds")},
    )
