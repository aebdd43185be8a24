"""Whole studies through the command line, with conda envs. Run it on an idle machine.

python benchmarks/workflow.py [song overhead scale plan kills]
"""

from timing import DATA, process_seconds  # isort: skip

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import yaml

from scan2marker.cache import cache_folder
from scan2marker.simulate.timeseries import simulate_timeseries
from scan2marker.study.downloads import download_folder, read_downloads
from scan2marker.workflow.code import compiled_digest

STUDIES = Path(__file__).resolve().parents[1] / "config" / "studies"
OUTCOME = {"column": "group", "positive": "b"}


def run(title, folder, study, *options, command=()):
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    call = [sys.executable, "-m", "scan2marker", *command, "study.yaml", *options]
    seconds, cpu, printed = process_seconds(call, folder)
    print(f"{title}: {seconds:.1f} s, {cpu:.1f} CPU s")
    print(*(line for line in printed.splitlines() if "a first run" in line), flush=True)
    return seconds, cpu, printed


def simulated(folder, people, regions, volumes=200):
    rng = np.random.default_rng(0)
    rows = [f"{number},{'ab'[number % 2]}" for number in range(people)]
    (folder / "people.csv").write_text("\n".join(["participant_id,group", *rows]))
    for number in range(people):
        coupled = {(0, regions - 1): 0.3 * (number % 2)}
        signals = simulate_timeseries(rng, np.arange(regions) % 7, coupled, volumes)
        np.save(folder / f"{number}.npy", signals)
    source = {"kind": "timeseries", "path": "{participant_id}.npy", "regions_in": "columns"}
    return {"name": "s", "participants": "people.csv", "inputs": {"rest": source}}


def song(folder):
    downloads = read_downloads(STUDIES / "song2018" / "downloads.tsv")
    for file, _, _ in downloads:
        (download_folder(downloads) / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(DATA / "pdoc" / file, download_folder(downloads) / file)
    text = (STUDIES / "song2018.yaml").read_text().replace(" song2018/", f" {STUDIES}/song2018/")
    study = yaml.safe_load(text)
    recovery = study["analyses"]["recovery"] | {"published": None}
    study["analyses"] = {"recovery": recovery | {"validation": {"permutations": 999}}}
    run("Song, 999 permutations", folder, study, "--cores", "2")
    run("Nothing to do", folder, study)
    shutil.rmtree(folder / "results/song2018/analyses/recovery/figures")
    run("Redrawing", folder, study)


def overhead(folder):
    """The same jobs with next to no selection, and nothing compiled, bound the overhead."""
    study = simulated(folder, 79, 132) | {"shards": {"size": 7}}

    def with_runs(runs):
        analysis = {"outcome": OUTCOME, "features": "rest.edges", "models": "svm_linear"}
        return study | {"analyses": {"a": analysis | {"selectors": {"genetic": runs}}}}

    shutil.rmtree(cache_folder() / "compiled" / compiled_digest(), ignore_errors=True)
    idle = run("Next to no work", folder, with_runs({"runs": 1, "splits": 1}))[1]
    shutil.rmtree(folder / "results")
    cpu = run("Nested genetic", folder, with_runs({"runs": 400, "splits": 50}))[1]
    print(f"Overhead: at most {idle / cpu:.1%}")


def scale(folder):
    analysis = {"outcome": OUTCOME, "features": ["rest.edges", "rest.strength"]}
    analysis |= {"selectors": "correlation", "validation": {"repeats": 1}}
    for people in (100, 1000):
        study = simulated(folder, people, 400) | {"analyses": {"a": analysis}}
        jobs = run(f"{people} people, the job graph", folder, study, "--dry-run")[2]
        asked = dict(re.findall(r"log: (\S+)\n(?:.+\n)*?.*mem_mb=(\d+)", jobs))
        run(f"{people} people", folder, study)
        used = defaultdict(list)
        for log, limit in asked.items():
            took = re.search(
                r"Took (\S+) CPU s and (\d+)", (folder / "results/s" / log).read_text()
            )
            used[Path(log).parts[1].removesuffix(".log")].append(
                (float(took[1]), int(took[2]), int(took[2]) / int(limit))
            )
        for rule, rows in used.items():
            (cpu, _, _), (_, peak, share) = np.sum(rows, axis=0), np.max(rows, axis=0)
            print(f"    {rule}: {cpu:.1f} CPU s, {peak:.0f} MB, {share:.0%} of its request")
        shutil.rmtree(folder / "results")


def kills(folder):
    """Kill every process of a fresh run at a random moment, and run the same command again."""

    def tables():
        return {p: p.read_bytes() for p in sorted((folder / "results").rglob("[!.]*.tsv"))}

    analysis = {"outcome": OUTCOME, "features": "rest.edges", "selectors": "correlation"}
    study = simulated(folder, 30, 10) | {
        "analyses": {"a": analysis | {"validation": {"repeats": 1}}}
    }
    study["figures"] = {"formats": "png", "dpi": 50}
    seconds, expected, same = run("Undisturbed", folder, study)[0], tables(), 0
    command = [sys.executable, "-m", "scan2marker", "study.yaml"]
    quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    rng, killed = np.random.default_rng(0), 0
    while killed < 20:
        shutil.rmtree(folder / "results", ignore_errors=True)
        process = subprocess.Popen(command, start_new_session=True, **quiet)
        time.sleep(rng.uniform(0, 0.9 * seconds))
        os.killpg(process.pid, signal.SIGKILL)
        # A run that had already ended does not count.
        if process.wait():
            time.sleep(0.2)
            killed += 1
            same += subprocess.call(command, **quiet) == 0 and tables() == expected
    print(f"The same tables after {same} of {killed} kills")


def plan(folder):
    study = simulated(folder, 10_000, 10, 60)
    study["analyses"] = {"a": {"outcome": OUTCOME, "features": "rest.edges", "selectors": "cars"}}
    run("10,000 scans, check", folder, study, command=["check"])
    run("10,000 scans, the job graph", folder, study, "--dry-run")


if __name__ == "__main__":
    for benchmark in (song, overhead, scale, plan, kills):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                benchmark(Path(scratch))
