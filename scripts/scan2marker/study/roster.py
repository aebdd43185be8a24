"""Who takes part in an analysis, with the outcome and every other role of each."""

from collections.abc import Mapping
from typing import Any

from scan2marker.errors import Problems, StudyError, some
from scan2marker.features.feature_set import row_id
from scan2marker.io.names import fold
from scan2marker.io.table import Table
from scan2marker.learning.feasibility import FEWEST_PEOPLE
from scan2marker.study.analysis import Analysis
from scan2marker.study.outcomes import event_values, outcome_values
from scan2marker.study.participants import PLACEHOLDER, Participants
from scan2marker.study.terms import describe_term, term_values

# Columns that are tested against the outcome even when the analysis does not name them.
SITE_COLUMNS = ("site", "scanner", "centre", "center")
PLACE_COLUMNS = (*SITE_COLUMNS, "hospital", "cohort", "study")
PERSON_COLUMNS = ("subject", "subject_id", "patient_id", "participant_id")

Column = Mapping[str, Any]


def draw_roster(
    analysis: Analysis, people: Participants, measures: dict[str, list[str]], id_setting: str
) -> dict[str, Any]:
    """The analysis in plain values: `rows` by id, and why the others are `left_out`.

    `measures` lists each input's quality measures, which are known only after its jobs.
    """
    problems, roles = Problems(), dict[str, Column]()
    everybody = people
    with problems.gather("where"):
        people = people.only(people.where(analysis.where))
    with problems.gather("outcome"):
        classes, roles["y"] = outcome_values(analysis.outcome, everybody, people)
    if event := analysis.outcome.event:
        with problems.gather("event"):
            roles["event"] = event_values(event, everybody)
    columns = {
        "group": analysis.group,
        "site": analysis.site,
        "fold": analysis.validation.leave_out,
    }
    for role, column in columns.items():
        with problems.gather("leave_out" if role == "fold" else role):
            if column:
                roles[role] = people.levels(column)
    if not analysis.group and (repeated := _repeated_people(people, id_setting)):
        columns["group"], roles["group"] = repeated
    if not analysis.site and (watched := next(filter(people.has, SITE_COLUMNS), None)):
        roles["watched_site"] = people.levels(watched)
    cohorts, subgroups = dict[str, set[str]](), dict[str, set[str]]()
    for role, chosen in (("external", cohorts), ("subgroups", subgroups)):
        for name, conditions in getattr(analysis, role).items():
            with problems.gather(f"{role}.{name}"):
                chosen[name] = everybody.where(conditions)
    if "training" in cohorts:
        problems.add("external: the tables call the other rows 'training'. Choose another name.")
    training = people.only(set(people.ids).difference(*cohorts.values()))
    terms: dict[str, list[dict[str, Any]]] = {"covariates": [], "confounds": []}
    values: dict[str, Column] = {}
    for role, described in terms.items():
        for term in getattr(analysis, role):
            with problems.gather(role):
                if fold(term.column) in {fold(o.column) for o in (analysis.outcome, event) if o}:
                    raise StudyError(f"{term.column!r} is the outcome. Remove it from here.")
                described.append(describe_term(term, training, measures))
                values |= term_values(described[-1], people)
    problems.raise_any()

    rows, left_out = {}, {}
    for scan_id in people.ids:
        row = dict.fromkeys(("event", "site", "fold")) | {"group": scan_id}
        row |= {role: column[scan_id] for role, column in roles.items()}
        within = [name for name, members in cohorts.items() if scan_id in members]
        if len(within) > 1:
            raise StudyError(f"external: {scan_id} is in {some(within)}. Let no cohorts overlap.")
        row["cohort"] = within[0] if within else ""
        row["subgroups"] = [name for name, members in subgroups.items() if scan_id in members]
        row["terms"] = {column: cells[scan_id] for column, cells in values.items()}
        if reason := _why_left_out(row, analysis, columns):
            left_out[scan_id] = reason
        elif row["group"] is None:
            raise StudyError(f"group: {scan_id} has no {analysis.group!r}. Fill it in.")
        else:
            rows[scan_id] = row
    return terms | {
        "outcome": analysis.outcome.column,
        "classes": classes,
        "event": event and {"words": event.described(), "cutoff": event.cutoff},
        "site": analysis.site,
        "group": columns["group"],
        "external": list(cohorts),
        "subgroups": list(subgroups),
        "validation": analysis.validation.model_dump(exclude={"repeats", "permutations"}),
        "rows": rows,
        "left_out": left_out,
    }


def _repeated_people(people: Participants, id_setting: str) -> tuple[str, Column] | None:
    """A column that names some person twice, and each row's person. Sites may reuse a number."""
    places = [people.text(c) for c in PLACEHOLDER.findall(id_setting) if fold(c) in PLACE_COLUMNS]
    for column in filter(people.has, PERSON_COLUMNS):
        person = {
            scan_id: "/".join(fold(cells[scan_id]) for cells in places)
            + f"/{fold(name) or scan_id}"
            for scan_id, name in people.text(column).items()
        }
        if FEWEST_PEOPLE <= len(set(person.values())) < len(person):
            return column, person
    return None


def by_lesion(people: Participants, lesions: Table) -> tuple[Participants, dict[str, str]]:
    """A row for each lesion with its participant's columns too, and the participant of each."""
    known = {fold(scan_id): scan_id for scan_id in people.ids}
    kept = [row for row, name in enumerate(lesions.text("participant")) if fold(name) in known]
    lesions = lesions.take(kept)
    owners = [known[fold(name)] for name in lesions.text("participant")]
    ids = [row_id(*pair) for pair in zip(owners, lesions.text("label"), strict=True)]
    tables, table_ids = [], []
    for table, names in zip(people.tables, people.table_ids, strict=True):
        row_of = {name: row for row, name in enumerate(names)}
        pairs = [(row_of[o], i) for o, i in zip(owners, ids, strict=True) if o in row_of]
        tables.append(table.take([row for row, _ in pairs]))
        table_ids.append([lesion for _, lesion in pairs])
    return Participants([*tables, lesions], [*table_ids, ids]), dict(zip(ids, owners, strict=True))


def _why_left_out(row: dict[str, Any], analysis: Analysis, columns: dict[str, str | None]) -> str:
    if row["y"] is None and not (row["cohort"] and row["event"] is not None):
        other = ", or in neither class" if analysis.outcome.negative else ""
        return f"{analysis.outcome.column} is missing{other}"
    needed = ("site",) if row["cohort"] else ("site", "fold")
    return next((f"{columns[r]} is missing" for r in needed if columns[r] and row[r] is None), "")
