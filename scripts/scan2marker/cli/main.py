"""From brain images to biomarkers, with nested validation.

  scan2marker                            run the demo on simulated data
  scan2marker STUDY.yaml [OPTIONS]       run a study; options and targets go to Snakemake
  scan2marker init FOLDER [--participants TABLE] [--out STUDY.yaml]
                                         look at your data and write a commented study file
  scan2marker check STUDY.yaml           list every problem, who is included, and the CPU time
  scan2marker setup STUDY.yaml           fetch envs and downloads, so that a run needs no network
  scan2marker predict MODEL.json STUDY.yaml|TABLE [OPTIONS]
                                         score new people with a saved model

Common options: --cores N (default: all), --dry-run, --profile slurm
Targets: features, figures, tables, report
In a clone, ./run stands for scan2marker, and ./run test runs the tests.
"""

import argparse
import os
import sys
from pathlib import Path

from scan2marker import __version__
from scan2marker.errors import StudyError, nearest
from scan2marker.job import spare_garbage_collection

COMMANDS = ("init", "check", "setup", "predict")


def main() -> None:
    # Planning needs no BLAS, whose thread for each core of a login node is slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    spare_garbage_collection()
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        sys.exit(_dispatch(sys.argv[1:]))
    except StudyError as error:
        count = len(error.problems)
        lines = [f"{count} problems:", *(f"- {problem}" for problem in error.problems)]
        sys.exit("\n".join(lines) if count > 1 else f"Problem: {error}")
    except OSError as error:
        sys.exit(f"Problem: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command resumes.")


def _dispatch(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments) or arguments == ["help"]:
        print(__doc__)
        return 0
    if arguments == ["--version"]:
        print(__version__)
        return 0
    if arguments[:1] == ["init"]:
        return _init(arguments[1:])
    from scan2marker.cli import launch, summary
    from scan2marker.cli.demo import demo_study
    from scan2marker.workflow.plan import make_plan

    command = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "run"
    if command == "predict":
        from scan2marker.workflow.prediction import plan_prediction

        if len(arguments) < 2 or arguments[0].endswith((".yaml", ".yml")):
            raise StudyError("predict takes a model file, and then a study file or a table.")
        plan = plan_prediction(Path(arguments.pop(0)), Path(arguments.pop(0)))
    else:
        plan = make_plan(_take_study_file(arguments) or demo_study(arguments))
    print(summary.describe_plan(plan), flush=True)
    if command == "check":
        print("No problems found.")
        return 0
    if command == "setup":
        launch.set_up(plan)
        print("Ready. This study now runs without a network.")
        return 0
    return launch.run_study(plan, arguments)


def _take_study_file(arguments: list[str]) -> Path | None:
    """None means the demo, which a slip must not start."""
    if not arguments or arguments[0].startswith("-"):
        if late := [word for word in arguments if word.lower().endswith((".yaml", ".yml"))]:
            raise StudyError(f"put the study file first: scan2marker {late[0]} [OPTIONS]")
        return None
    path = Path(arguments.pop(0))
    if path.is_dir() or path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise StudyError(f"{path}: is not a study file. `scan2marker init {path}` writes one.")
    if not path.suffix and not path.exists():
        remedy = nearest(str(path), COMMANDS)
        raise StudyError(f"{path}: is neither a study file nor a command.{remedy}")
    return path


def _init(arguments: list[str]) -> int:
    from scan2marker.init.study_file import write_study

    parser = argparse.ArgumentParser("scan2marker init")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--participants", type=Path)
    parser.add_argument("--out", type=Path, default=Path("study.yaml"))
    print(write_study(**vars(parser.parse_args(arguments))))
    return 0
