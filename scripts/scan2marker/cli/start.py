"""What the Snakefile does first."""

import sys
from pathlib import Path

from scan2marker.errors import Problems, StudyError
from scan2marker.workflow.frozen import Plan, freeze, thaw
from scan2marker.workflow.variables import set_job_variables


def open_study(frozen: bool, study_files: list[Path], is_cluster_job: bool) -> Plan:
    """Our launcher has `frozen` the plan in the working directory. Plain Snakemake gives a file."""
    plan = thaw(Path()) if frozen else _plan_of_file(study_files, is_cluster_job)
    set_job_variables(Path(plan["output"]))
    return plan


def _plan_of_file(study_files: list[Path], is_cluster_job: bool) -> Plan:
    from scan2marker.cli.demo import demo_study
    from scan2marker.study.loader import load_study
    from scan2marker.workflow.plan import make_plan, results_folder

    try:
        if len(study_files) > 1:
            raise StudyError("Give one study file with --configfile.")
        study_file = Path(study_files[0]) if study_files else demo_study(sys.argv)
        if is_cluster_job:
            return thaw(results_folder(load_study(study_file, Problems()), study_file))
        return freeze(make_plan(study_file))
    except StudyError as error:
        sys.exit(str(error))
