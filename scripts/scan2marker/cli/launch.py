"""Running Snakemake on a plan."""

import fcntl
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scan2marker.cache import cache_folder, locked
from scan2marker.cli import engine, summary
from scan2marker.cli.progress import follow
from scan2marker.conda import conda_folder, installed_env
from scan2marker.errors import StudyError
from scan2marker.home import HOME
from scan2marker.workflow.envs import env_files
from scan2marker.workflow.frozen import Plan, freeze

# With these, Snakemake's own words are what the user asked for.
VERBATIM = re.compile(
    r"-[a-z]*[np][a-z]*|--(dry-?run|printshellcmds|verbose|list.*|.*summary|.*dag|.*graph|lint|"
    r"report|touch|delete-.*|cleanup-.*)"
)

PARTIAL = re.compile(r"features|figures|tables|setup|.*\.(tsv|png|pdf|svg)|-U|--until|--omit-from")


def run_study(plan: Plan, options: list[str]) -> int:
    results = Path(plan["output"])
    with _own(results) as lock:
        freeze(plan)
        if not {"-n", "--dry-run", "--dryrun"} & set(options):
            _create_envs(env_files(plan), results)
        command, environment = _snakemake(results, options)
        if any(VERBATIM.fullmatch(option) for option in options):
            return subprocess.call(command, env=environment, pass_fds=[lock])
        status = follow(command, environment, lock, results)
    if status == 0:
        partial = any(PARTIAL.fullmatch(option) for option in options)
        print(summary.describe_results(plan, is_whole=not partial))
    return status


def set_up(plan: Plan) -> None:
    with _own(Path(plan["output"])):
        freeze(plan)
        _create_envs(env_files(plan), Path(plan["output"]))
        if any(source["setup"] for source in plan["inputs"].values()):
            command, environment = _snakemake(Path(plan["output"]), ["setup", "--quiet", "all"])
            if subprocess.call(command, env=environment):
                raise StudyError(f"The set-up failed; see the logs in {plan['output']}/logs.")


def run_workflow(snakefile: Path, env: str, folder: Path, options: list[str]) -> None:
    """Run a Snakefile of ours other than the study's, whose rules use this env."""
    options = ["--snakefile", str(snakefile), *options]
    with _own(folder) as lock:
        _create_envs({env: HOME / "envs" / f"{env}.yaml"}, folder, *options)
        if follow(*_snakemake(folder, options), lock, folder):
            raise StudyError(f"{snakefile.name} did not finish; see the logs in {folder}/logs.")


@contextmanager
def _own(results: Path) -> Iterator[int]:
    """A lock that the operating system drops when the run ends in any way, so none goes stale."""
    (results / "work").mkdir(parents=True, exist_ok=True)
    with (results / "work" / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StudyError(
                f"{results}: another run is using this folder. Wait for it, or give this study "
                "another `name`."
            ) from None
        yield lock.fileno()


def _create_envs(files: dict[str, Path], results: Path, *options: str) -> None:
    def absent() -> list[str]:
        envs = cache_folder() / "envs"
        return [name for name, file in files.items() if not installed_env(file.read_text(), envs)]

    if not absent():
        return
    command, environment = _snakemake(results, [*options, "--conda-create-envs-only", "--forceall"])
    with locked("envs"):
        print(f"Creating conda envs, once: {', '.join(absent())}", file=sys.stderr)
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise StudyError(
            f"Could not create the conda envs:\n{(result.stdout + result.stderr)[-2000:]}\n"
            "Without a network here, run `setup` once on a machine that has one."
        )


def _snakemake(results: Path, options: list[str]) -> tuple[list[str], dict[str, str]]:
    conda = conda_folder()
    options = list(map(_resolved, ["", *options], options))
    has_cores = any(re.match(r"-[cj]|--(cores|jobs|profile|executor)", o) for o in options)
    command = [
        *(sys.executable, "-P", engine.__file__, "--config", "frozen=1", "--sdm", "conda"),
        *("--snakefile", str(HOME / "Snakefile"), "--directory", str(results)),
        *("--conda-prefix", str(cache_folder() / "envs")),
        *([] if has_cores else ["--cores", "all"]),
        *("--scheduler", "greedy", "--nolock", "--rerun-incomplete"),
        *options,
    ]
    return command, os.environ | {
        "PATH": f"{conda / 'condabin'}{os.pathsep}{os.environ['PATH']}",
        "CONDA_PKGS_DIRS": str(cache_folder() / "packages"),
        "CONDA_REGISTER_ENVS": "false",
        "SCAN2MARKER_CACHE": str(cache_folder()),
        # Snakemake keeps copies of its sources there, and the home folder may be read-only.
        "XDG_CACHE_HOME": str(results / "work" / "cache"),
    }


def _resolved(previous: str, option: str) -> str:
    """Snakemake knows no profile of ours, and would put its own report in the results folder."""
    if previous == "--profile" and (shipped := HOME / "config" / "profiles" / option).is_dir():
        return str(shipped)
    is_report = previous == "--report" and option.endswith((".html", ".zip"))
    return str(Path(option).absolute()) if is_report else option
