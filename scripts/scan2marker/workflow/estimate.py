"""What a plan will cost, for `check`."""

from math import ceil

from scan2marker.workflow import costs
from scan2marker.workflow.frozen import Plan

# Exclusions, duplicates, cohort, provenance, report and target; a design, its tables and figures.
STUDY_JOBS, ANALYSIS_JOBS = 6, 6
DRAWING_SECONDS, WRITING_SECONDS_A_VALUE = 2, 4e-7


def estimate(plan: Plan) -> tuple[int, float]:
    """About the number of jobs, and the CPU seconds, of a first run."""
    jobs, seconds = STUDY_JOBS, 0.0
    for source in plan["inputs"].values():
        jobs += len(source["batches"]) + 1 + source["timeseries"] + len(source["folders"])
        jobs += len(source["connectomes"]) + len(source["outputs"])
        seconds += len(source["scans"]) * source["seconds"]
    for about in plan["sets"].values():
        source = plan["inputs"][about["input"]]
        jobs, scans = jobs + 2, len(source["scans"])
        seconds += scans * about["width"] * WRITING_SECONDS_A_VALUE
        if "edges" in about:
            jobs += ceil(scans / costs.GRAPHS_IN_A_JOB)
            seconds += scans * costs.graph_seconds(about["kind"], source["regions"])
    for analysis in plan["analyses"].values():
        jobs, seconds = jobs + ANALYSIS_JOBS, seconds + DRAWING_SECONDS
        for selection in analysis["selections"].values():
            steps = 1 + (selection["selector"]["name"] != "none") + len(selection["runs"])
            jobs += steps * len(selection["shards"])
            seconds += sum(shard["select"] + shard["fit"] for shard in selection["shards"].values())
        if published := analysis["published"]:
            jobs, seconds = jobs + 2, seconds + DRAWING_SECONDS
            for shard in (s for spans in published["shards"].values() for s in spans.values()):
                jobs, seconds = jobs + 1 + len(shard["runs"]), seconds + shard["seconds"]
    return jobs, seconds + jobs * costs.START_SECONDS
