"""How many cores this process may really use."""

import math
import os
from pathlib import Path


def _quota(folder: Path) -> float:
    """A control group's CPU quota in cores, under cgroup v2 or v1."""
    for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
        except (OSError, ValueError):  # Absent, or "max".
            continue
        if quota > 0:
            return quota / period
    return math.inf


def allowed_cores(root: Path = Path("/")) -> int:
    """The smaller of the affinity and the tightest quota. In a container, the host's count is wrong."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    membership = root / "proc/self/cgroup"
    groups = [line.split(":", 2)[2] for line in membership.read_text().splitlines()] if membership.exists() else []
    levels = {level for group in [*groups, ""] for level in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents)}
    quota = min(_quota(root / mount / level) for mount in ("sys/fs/cgroup", "sys/fs/cgroup/cpu") for level in levels)
    return max(1, math.ceil(min(cores, quota)))
