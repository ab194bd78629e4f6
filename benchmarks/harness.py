"""What the benchmarks share: arguments, timed runs in fresh processes, and tables."""

import argparse
import multiprocessing
import os
import platform
import statistics
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import psutil


def arguments(description, seeds=3, **options):
    """Parse --data, --seeds and the options, each of which is typed by its default."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the data sets")
    for name, default in {"seeds": seeds, **options}.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(default, bool):
            parser.add_argument(flag, action="store_true")
        elif isinstance(default, list):
            parser.add_argument(flag, nargs="*", type=type(default[0]), default=default, help=" ")
        else:
            parser.add_argument(flag, type=type(default), default=default, help=" ")
    args = parser.parse_args()
    os.environ.setdefault("NLTK_DATA", str(args.data / "nltk_data"))
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n", flush=True)
    return args


def private_megabytes():
    memory = psutil.Process().memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) / 1e6


@contextmanager
def measured():
    """Yield a dict that gets the block's `seconds`, and the process's peak private memory in `megabytes`."""
    result, over = {"megabytes": private_megabytes()}, threading.Event()

    def watch():
        while not over.wait(0.05):
            result["megabytes"] = max(result["megabytes"], private_megabytes())

    watcher = threading.Thread(target=watch)
    watcher.start()
    began = time.perf_counter()
    try:
        yield result
    finally:
        result["seconds"] = time.perf_counter() - began
        over.set()
        watcher.join()
        result["megabytes"] = max(result["megabytes"], private_megabytes())


def apart(function, *args, **kwargs):
    """Call a function in a new process, so that no run inherits another's memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args, **kwargs).result()


def cleared(function, *args, **kwargs):
    """As `apart`, with glibc's malloc handing out zeros: on a few threads, fastText trains on memory it never set."""
    with mock.patch.dict(os.environ, MALLOC_PERTURB_="255"):
        return apart(function, *args, **kwargs)


def note(*parts):
    """Each run goes to standard error as it ends; the tables go to standard output."""
    print(*parts, file=sys.stderr, flush=True)


def mean_sd(values, digits=1):
    values = list(values)
    spread = f" ± {statistics.stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.{digits}f}{spread}"


def median_range(values, digits=2):
    values = list(values)
    spread = f" ({min(values):.{digits}f}–{max(values):.{digits}f})" if len(values) > 1 else ""
    return f"{statistics.median(values):.{digits}f}{spread}"


def table(header, rows):
    """Print a Markdown table."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
