"""A run as a line of progress, and a failure as the failed job's own words."""

import re
import signal
import subprocess
import sys
import time
from collections import deque
from pathlib import Path

from scan2marker.errors import StudyError, nearest

_STEPS = re.compile(r"\d+ of \d+ steps")
_FAILED_LOG = re.compile(r"\s*log: (.+) \(check log file")
_REASON = re.compile(r"\s*message: (?!None)(.+)")
_MISTYPED = re.compile(r"snakemake: error: (.+)|No rule to produce (\S+)")
TARGETS = ("features", "tables", "figures", "report")
QUIET_SECONDS = 10


def follow(command: list[str], environment: dict[str, str], lock: int, results: Path) -> int:
    process = subprocess.Popen(
        command,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        pass_fds=[lock],
    )
    on_terminate = signal.signal(signal.SIGTERM, lambda *_: process.send_signal(signal.SIGINT))
    # Snakemake gets Ctrl-C too, and needs us to go on reading while it cancels its jobs.
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: None)
    tail, shown = deque[str](maxlen=25), time.monotonic()
    # Each failed job's log, with the cluster's reason where it gave one.
    logs, reason = dict[str, str](), ""
    assert process.stdout is not None
    for line in process.stdout:
        tail.append(line[:300].rstrip())
        if steps := _STEPS.match(line):
            if sys.stderr.isatty():
                print(f"\r{steps[0]} done", end="", file=sys.stderr)
            elif time.monotonic() > shown + QUIET_SECONDS:
                print(f"{steps[0]} done", file=sys.stderr)
                shown = time.monotonic()
        elif failed := _FAILED_LOG.match(line):
            logs, reason = logs | dict.fromkeys(failed[1].split(", "), reason), ""
        elif given := _REASON.match(line):
            reason = given[1][:500]
        elif line.startswith("Nothing to be done"):
            print("Everything is up to date.", file=sys.stderr)
    signal.signal(signal.SIGTERM, on_terminate)
    signal.signal(signal.SIGINT, on_interrupt)
    if sys.stderr.isatty():
        print(file=sys.stderr)
    if process.wait():
        if mistyped := _MISTYPED.search("\n".join(tail)):
            option, target = mistyped.groups()
            if option:
                raise StudyError(f"{option}. `--help` lists the common options.")
            raise StudyError(f"there is no target {target!r}.{nearest(target, TARGETS)}")
        reports = [_failure(results / log, reason) for log, reason in logs.items()]
        print(*reports[:5] or tail, sep="\n", file=sys.stderr)
        print("The run stopped. Finished work is kept; the same command resumes.", file=sys.stderr)
    return process.returncode


def _failure(log: Path, reason: str) -> str:
    lines = log.read_text(errors="replace").splitlines() if log.is_file() else []
    scans = [line.partition(" Scan ")[2] for line in lines if " Scan " in line[:30]]
    words = [line for line in lines if not re.match(r"\d{4}-\d\d-\d\d ", line)]
    if any(line.startswith("Traceback") for line in words):
        words = [f"scan {scans[-1]}: {words[-1]}" if scans else words[-1]]
    cause = (
        "\n  ".join(words[-10:])
        or reason
        or "It was stopped from outside, as for lack of memory, time or disk space."
    )
    return f"A job failed. Its log is {log}\n  {cause}"
