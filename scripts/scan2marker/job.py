"""How a rule's script is called: files as options, and settings as JSON on standard input."""

import argparse
import atexit
import gc
import inspect
import json
import logging
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scan2marker.errors import StudyError

JobSettings = dict[str, Any]


def run(main: Callable[..., None]) -> None:
    """Call `main`. Each parameter but `settings` is an option: a Path, or a list of them."""
    spare_garbage_collection()
    parser = argparse.ArgumentParser(description=inspect.getdoc(inspect.getmodule(main)))
    parameters = inspect.signature(main).parameters
    for name, parameter in parameters.items():
        option = "--" + name.replace("_", "-")
        if parameter.annotation is Path:
            parser.add_argument(option, type=Path, required=True)
        elif name != "settings":
            parser.add_argument(option, type=Path, nargs="*", default=[])
    arguments = vars(parser.parse_args())
    if "settings" in parameters:
        arguments["settings"] = json.load(sys.stdin)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("scan2marker").setLevel(logging.INFO)
    try:
        main(**arguments)
    except StudyError as error:
        sys.exit(str(error))
    usage = resource.getrusage(resource.RUSAGE_SELF)
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    logging.getLogger("scan2marker").info("Took %.1f CPU s and %.0f MB", seconds, megabytes)


def spare_garbage_collection() -> None:
    """Searching for garbage, among imports above all, is up to a quarter of a short process."""
    gc.freeze()
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)


def span_range(span: str) -> range:
    """The numbers in a shard's name, such as 0100-0199."""
    first, last = span.split("-")
    return range(int(first), int(last) + 1)
