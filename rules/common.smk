# What all rules share: how a script is called, and the files of inputs and feature sets.

import json
import re
import shlex

from scan2marker.workflow.code import script_digest
from scan2marker.workflow import costs
from scan2marker.workflow.envs import env_files, env_name

STUDY, INPUTS, SETS = PLAN["study"], PLAN["inputs"], PLAN["sets"]
ENVS = env_files(PLAN)
FORMATS = list(dict.fromkeys(["png", *STUDY["figures"]["formats"]]))

# Snakemake caps BLAS and OpenMP to a job's threads; these two follow suit. `script NAME` runs one
# of ours, so that where they are installed is no part of a job's record.
shell.prefix(
    "set -euo pipefail; export NUMBA_NUM_THREADS=$OMP_NUM_THREADS"
    " ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS=$OMP_NUM_THREADS; "
    'script() {{ python "$SCAN2MARKER_SCRIPTS/$1.py" "${{@:2}}"; }}; '
)


def call(script, settings=None):
    """A rule's command up to its file options. `settings` is a function of the wildcards.

    The job reruns when this text changes: with the settings, or with the code behind the script.
    """

    def command(wildcards):
        text = json.dumps(settings(wildcards) if settings else {})
        return f"CODE={script_digest(script)} <<<{shlex.quote(text)} script {script}"

    return command


def one_of(names):
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def megabytes(need):
    """A memory request from a number or a function of the wildcards. It doubles on each retry."""
    # Each cluster job also carries a Snakemake of its own.
    return lambda wildcards, attempt: 2 ** (attempt - 1) * round(
        400 + (need(wildcards) if callable(need) else need)
    )


def minutes(seconds):
    """A time limit from the expected seconds, likewise, with room for a slow node."""
    return lambda wildcards, attempt: 2 ** (attempt - 1) * round(
        10 + 4 * (seconds(wildcards) if callable(seconds) else seconds) / 60
    )


def inputs_of_kind(*kinds):
    return [name for name, source in INPUTS.items() if source["kind"] in kinds]


def image_kinds():
    """The kinds in this study that have a rule file of their own."""
    kinds = sorted({source["kind"] for source in INPUTS.values()})
    return [kind for kind in kinds if Path(workflow.basedir, "rules", f"{kind}.smk").exists()]


def batch_settings(wildcards):
    """The input's settings, and those of the batch's own scans."""
    source = INPUTS[wildcards.input]
    scans = {name: source["scans"][name] for name in source["batches"][wildcards.batch]}
    return {"input": source["settings"], "scans": scans}


def batch_seconds(wildcards):
    source = INPUTS[wildcards.input]
    return source["seconds"] * len(source["batches"][wildcards.batch])


def input_name(wildcards):
    """The input that a job is about, whether its wildcard names that or one of its feature sets."""
    return (wildcards.get("input") or wildcards.get("set") or wildcards.source).split(".")[0]


def scan_files(wildcards):
    name = input_name(wildcards)
    return [f"work/scans/{name}/{batch}.bundle" for batch in INPUTS[name]["batches"]]


def scan_count(wildcards):
    return len(INPUTS[input_name(wildcards)]["scans"])


def set_file(name):
    return f"work/features/{name}.bundle"


def set_megabytes(name):
    return len(INPUTS[SETS[name]["input"]]["scans"]) * SETS[name]["width"] * 8e-6


def main_set(name):
    """The feature set that stands for an input's scans."""
    return next(set_name for set_name, about in SETS.items() if about["input"] == name)


def edges_megabytes(wildcards):
    return set_megabytes(main_set(input_name(wildcards)))


wildcard_constraints:
    input=one_of(INPUTS),
    batch="[^/]+",
    source="[^/]+",
    span=r"\d+-\d+",
