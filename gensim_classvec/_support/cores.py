"""How many threads a process may run."""

import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")


def cores() -> int:
    """How many threads can run at one moment."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _quota() -> int | None:
    """A container's share of the cores. joblib knows it too, but cannot be imported once the main thread has ended."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # cgroups 2 and 1
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, " ".join((CGROUP / name).read_text() for name in names).split())
            return -(-quota // period) if quota > 0 else None
    return None


def thread_count(workers: int) -> int:
    """`workers`, in which -1 means every core that this process may use."""
    if workers == -1:
        return min(cores(), _quota() or cores())
    if workers < 1:
        raise ValueError(f"workers must be at least 1, or -1 for all cores, not {workers}")
    return workers
