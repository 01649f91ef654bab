"""What every pool of worker processes needs: how many to start, how to start them, and that none is left behind."""

import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing.context import ForkContext, SpawnContext
from multiprocessing.process import BaseProcess
from pathlib import Path
from types import ModuleType

_CGROUP = Path("/sys/fs/cgroup")


def cpu_count() -> int:
    """The CPUs that this process may really use, which in a container is fewer than the machine has."""
    if workers := os.environ.get("CATALOG_WORKERS", "").strip():
        return max(1, int(workers)) if workers.isdecimal() else 1
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(allowed, cgroup_cpus(_CGROUP) or allowed)


def cgroup_cpus(root: Path) -> int | None:
    """The CPU quota of cgroup v2 or v1, if there is one."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((root / name).read_text(encoding="ascii") for name in names).split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            return math.ceil(quota / period)
    return None


def context(*, may_fork: bool = True) -> "ForkContext | SpawnContext":
    """Chooses how workers are started.

    Fork shares the catalog for free, but is safe only on Linux and in a process with one thread.
    """
    can_fork = may_fork and sys.platform == "linux" and threading.active_count() == 1
    if can_fork and multiprocessing.get_start_method(allow_none=True) != "spawn":
        return multiprocessing.get_context("fork")
    return multiprocessing.get_context("spawn")


def start(process: BaseProcess) -> None:
    """Starts a worker. Signals are blocked meanwhile, as Python would lose one that arrived during a fork."""
    _hold_signals(True)
    # A spawned process first runs its parent's main module, which may be a user's script. Our workers do not need it.
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    # A fork inherits its parent's garbage, and finalising another library's objects in the wrong process can crash.
    # So nothing is collected until `follow_parent` has frozen it.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        process.start()
    finally:
        if was_collecting:
            gc.enable()
        sys.modules["__main__"] = main
        _hold_signals(False)


def _hold_signals(hold: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if hold else signal.SIG_UNBLOCK, (signal.SIGINT, signal.SIGTERM))


def follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends a worker when its parent ends. Call it first in a worker."""
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _hold_signals(False)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
