# The demo's scans. This is a workflow of its own, because a study is planned from files that exist.

import sys

sys.path.insert(0, f"{workflow.basedir}/../scripts")

from scan2marker.cli.demo import SEED
from scan2marker.simulate.demo import MODALITIES
from scan2marker.workflow.variables import set_job_variables

set_job_variables(Path.cwd())


rule all:
    """Every modality."""
    input:
        MODALITIES,


rule simulate_demo:
    """Simulate one modality's scans of the whole cohort."""
    output:
        directory("{modality,[a-z]+}"),
    log:
        "logs/{modality}.log",
    conda:
        "../envs/bold.yaml"
    threads: 1
    resources:
        mem_mb=1200,
        runtime=10,
    params:
        settings=lambda _: f'{{"seed": {SEED}}}',
    shell:
        'python "$SCAN2MARKER_SCRIPTS/simulate_demo.py" --out {output:q}'
        " <<<{params.settings:q} 2> {log:q}"
