"""Snakemake's own command line, without two costs that are a third of a small study's time."""

import atexit
import gc
import sys


def main() -> None:
    # Its imports and job graph make next to no garbage to look for.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    sys.argv[0] = "snakemake"
    try:
        parser, options = parse_args(None)
        if options.executor in (None, "local"):
            # The limit spares a cluster's scheduler. Its timer holds up the exit for a second.
            options.max_jobs_per_timespan = None
        sys.exit(not args_to_api(options, parser))
    except Exception as error:
        print_exception(error)
        sys.exit(1)


if __name__ == "__main__":
    main()
