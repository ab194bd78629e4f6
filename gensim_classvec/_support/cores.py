"""How many threads a process may run."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cache
from itertools import product
from pathlib import Path

from threadpoolctl import ThreadpoolController

CGROUP = Path("/sys/fs/cgroup")
OWN_GROUPS = Path("/proc/self/cgroup")


def cores() -> int:
    """How many threads can run at one moment."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _own_groups() -> set[Path]:
    """This process's control groups and those above them, in cgroups 2 and 1."""
    lines = OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []
    names = [
        Path(path.lstrip("/"))
        for _, kinds, path in (line.split(":", 2) for line in lines)
        if "cpu" in kinds or not kinds
    ]
    folders = {folder for name in (*names, Path()) for folder in (name, *name.parents)}
    return {root / folder for root in (CGROUP, CGROUP / "cpu") for folder in folders}


def _quotas() -> Iterator[int]:
    """The limits of a container or a service. joblib cannot be imported once the main thread has ended."""
    for group, names in product(_own_groups(), (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])):
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, " ".join((group / name).read_text() for name in names).split())
            if quota > 0:
                yield -(-quota // period)


def thread_count(workers: int) -> int:
    """`workers`, in which -1 means every core that this process may use."""
    if workers == -1:
        return min([cores(), *_quotas()])
    if workers < 1:
        raise ValueError(f"workers must be at least 1, or -1 for all cores, not {workers}")
    return workers


def one_blas_thread() -> AbstractContextManager[object]:
    """A context in which NumPy's sums do not depend on the number of cores. Small products are faster so, too."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
