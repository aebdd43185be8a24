"""Writing a commented study file for a folder or a table. What cannot be known is marked."""

import re
from collections import Counter
from pathlib import Path

from scan2marker.errors import StudyError, some
from scan2marker.init.draft import InputDraft, line, quoted, remark
from scan2marker.init.layout import FOLDER, ID
from scan2marker.init.roll import Roll
from scan2marker.init.survey import survey
from scan2marker.io.numbers import is_missing
from scan2marker.io.results import write_rows
from scan2marker.io.table import read_table
from scan2marker.learning.feasibility import FEWEST_PEOPLE
from scan2marker.study.loader import CHOOSE, UNCHOSEN

MOST_CLASSES = 6
_OUTCOME_NAME = re.compile(r"(?i)target|outcome|label|class|group|diagnos|respon")


def write_study(folder: Path, participants: Path | None, out: Path) -> str:
    """Returns what to tell the user. No file is ever replaced."""
    if not folder.exists():
        raise StudyError(f"{folder}: no such folder or file. Name your data's folder, or a table.")
    root, home = folder.resolve(), out.resolve().parent

    def shown(path: Path) -> str:
        return str(path.relative_to(home) if path.is_relative_to(home) else path)

    given = [read_table(participants.resolve())] if participants else []
    found = survey(root, given, shown)
    listing = out.with_name(f"{out.stem}-participants.tsv")
    for path in [out, *[listing] * (found.roll is None)]:
        if path.exists():
            raise StudyError(f"{path}: exists already. Name another file with --out.")
    roll = found.roll or _write_roll(listing.resolve(), found.keys)

    name = re.sub(r"[^A-Za-z0-9]+", "-", root.name.partition(".")[0]).strip("-")[:60] or "study"
    lines = [
        f"# Replace each {CHOOSE}, then run `scan2marker check` on this file.",
        "# Relative paths start at this file's folder. {column} is filled from the participants.",
        line("name", name, f"results go to results/{name}/"),
        line("participants", quoted(shown(roll.table.path)), "a row for each scan"),
        line("id", quoted(roll.id_setting)),
        *("", "inputs:", *_input_lines(found.inputs, len(roll.ids))),
        *("", *_analysis_lines(roll, [i for i in found.inputs if not i.is_optional])),
    ]
    text = "\n".join(lines)
    for place, column in ((ID, roll.column), (FOLDER, roll.folder)):
        text = text.replace(place, quoted(f"{{{column}}}")[1:-1])
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(text + "\n", encoding="utf-8")

    told = [
        f"Input {i.name} ({i.kind}): {i.count} found{', left as a comment' * i.is_optional}."
        for i in found.inputs
    ]
    if found.unused:
        told.append(
            f"Not used: {some(p.replace(ID, '*').replace(FOLDER, '*') for p in found.unused)}."
        )
    if found.roll is None:
        told.append(f"No table lists these ids, so wrote {listing}. Add your outcome to it.")
    marks = len(UNCHOSEN.findall(text))
    todo = f"Replace {CHOOSE} in {marks} place{'s' * (marks > 1)}, then" if marks else "Next,"
    return "\n".join([*told, f"Wrote {out}. {todo} run `check` on it."])


def _write_roll(path: Path, keys: list[str]) -> Roll:
    columns = ["participant_id", "folder"][: 1 + keys[0].count("/")]
    rows = (dict(zip(columns, reversed(key.split("/")), strict=True)) for key in keys)
    write_rows(path, columns, rows)
    return Roll(read_table(path), *columns)


def _input_lines(inputs: list[InputDraft], people: int) -> list[str]:
    lines, seen = [], Counter[str]()
    for draft in inputs:
        seen[draft.name] += 1
        draft.name += f"_{seen[draft.name]}" * (seen[draft.name] > 1)
        settings = [line("kind", draft.kind), *draft.lines]
        if 4 * draft.count < 3 * people:
            share = min(1.01 - draft.count / people, 0.999)
            settings.append(line("max_missing", f"{share:.3f}", "many people have no such scan"))
        block = [line(draft.name, "", f"{draft.count} found"), *(f"  {s}" for s in settings)]
        lines += [f"  {'# ' * draft.is_optional}{text}" for text in block]
    return lines


def _analysis_lines(roll: Roll, inputs: list[InputDraft]) -> list[str]:
    table = roll.table
    values = {
        name: {cell: n for cell, n in Counter(cells).items() if not is_missing(cell)}
        for name, cells in zip(table.columns, map(table.text, table.columns), strict=True)
        if name != roll.column
    }
    # A table of features has thousands of columns, so the likely outcomes are listed first.
    columns = sorted(
        values, key=lambda n: (not 1 < len(values[n]) <= MOST_CLASSES, not _OUTCOME_NAME.search(n))
    )
    classes = [
        f"{name} has {', '.join(f'{value} (n = {count})' for value, count in sorted(c.items()))}"
        for name in columns
        if 1 < len(c := values[name]) <= MOST_CLASSES
    ]
    # A folder may be a diagnosis or a site.
    is_clear = len(columns) == 1 and not roll.folder
    offered = some(columns, 12 if len(columns) < 50 else 2)
    choice = line("column", CHOOSE, f"what to predict: {offered}" * bool(columns))
    outcome = [line("column", quoted(columns[0])) if is_clear else choice]
    if classes or not columns:
        outcome.append(line("positive", CHOOSE, "the class to detect; delete for a number"))
        outcome += map(remark, classes[:8])
        if len(columns) != 1 or len(values[columns[0]]) > 2:
            outcome.append("# With three or more values, add `negative`, or delete `positive`.")
    analysis = [
        "outcome:",
        *(f"  {text}" for text in outcome),
        line("features", f"[{', '.join(i.features for i in inputs)}]", "each alone; + joins them"),
        line("selectors", "[lasso]", "or none, correlation, cars, genetic, robust, ..."),
        line("models", "[ridge]", "or svm_linear, random_forest, pls, ..."),
        line("# covariates", "[age, sex]", "join the model, and make a baseline"),
        line("# site", "scanner", "harmonised inside the folds"),
        line("# group", "subject", "needed if a person has several rows"),
        line("# validation", "{permutations: 999}", "for a p-value"),
    ]
    lines = ["analyses:", "  main:", *(f"    {text}" for text in analysis)]
    if columns and min(draft.count for draft in inputs) >= FEWEST_PEOPLE:
        return lines
    why = f"An analysis needs an outcome column and {FEWEST_PEOPLE} people"
    return [f"# {why}. Without one, the study stops at features.", *(f"# {text}" for text in lines)]
