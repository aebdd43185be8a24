"""What the command line says before and after a run."""

from pathlib import Path
from typing import Any

from scan2marker.errors import some
from scan2marker.io.model_file import RESEARCH_USE
from scan2marker.io.results import read_rows
from scan2marker.workflow.estimate import estimate
from scan2marker.workflow.frozen import Plan


def describe_plan(plan: Plan) -> str:
    lines = [f"Study {plan['study']['name']}: {plan['participants']} participants"]
    if plan["excluded"]:
        lines.append(f"  excluded by the study file: {some(plan['excluded'])}")
    for name, source in plan["inputs"].items():
        missing = f"; none for {some(source['missing'])}" if source["missing"] else ""
        lines.append(f"  input {name} ({source['kind']}): {len(source['scans'])} scans{missing}")
        lines += [f"    note: {warning}" for warning in source["warnings"]]
    for name, analysis in plan["analyses"].items():
        counts = [f"{n} {f'in {c}' if c else 'to train on'}" for c, n in analysis["counts"].items()]
        if group := analysis["roster"]["group"]:
            counts.append(f"rows with one {group} kept together")
        if left_out := analysis["roster"]["left_out"]:
            counts.append(f"{len(left_out)} left out ({some(sorted(set(left_out.values())))})")
        lines.append(f"  analysis {name}: {', '.join(counts)}")
        lines += [f"    {line}" for line in _describe_analysis(analysis, plan)]
        if published := analysis["published"]:
            lines.append(f"    published, {published['name']}: {published['counts']}")
    jobs, seconds = estimate(plan)
    unit, size = ("hours", 3600) if seconds > 3600 else ("minutes", 60)
    cost = f"{seconds / size:.1f} CPU {unit}" if seconds > 60 else f"{seconds:.0f} CPU seconds"
    return "\n".join([*lines, f"  a first run takes about {jobs} jobs and {cost}"])


def _describe_analysis(analysis: dict[str, Any], plan: Plan) -> list[str]:
    roster = analysis["roster"]
    counts = zip(roster["classes"], analysis["class_counts"], strict=True)
    outcome = ", ".join(f"{name} (n = {count})" for name, count in counts) or "a number"
    if len(roster["classes"]) == 2:
        outcome += f"; {roster['classes'][1]} is positive"
    event = f"; the event is {roster['event']['words']}" if roster["event"] else ""
    sets = [f"{name} ({plan['sets'][name]['width']:,})" for name in analysis["sets"]]
    return [
        f"outcome {roster['outcome']}: {outcome}{event}",
        f"features: {some(sets)}",
        f"nested: {analysis['repeats']} × {analysis['folds']} folds"
        + f", {analysis['permutations']:,} permutations" * bool(analysis["permutations"]),
    ]


def describe_results(plan: Plan, is_whole: bool) -> str:
    """After a run for one target only, the summary on disk may be that of an earlier run."""
    results = Path(plan["output"])
    if "predict" in plan:
        rows = read_rows(results / plan["predict"]["output"])
        flagged = [row["participant_id"] for row in rows if row["flags"] != "none"]
        return (
            f"{len(rows)} rows, {len(flagged)} flagged{f' ({some(flagged)})' if flagged else ''}.\n"
            f"{RESEARCH_USE}\nPredictions: {results / plan['predict']['output']}"
        )
    if not is_whole:
        return f"Results: {results}"
    text = (results / "work" / "summary.txt").read_text(encoding="utf-8")
    return f"\n{text}\nReport: {results / 'report.html'}"
