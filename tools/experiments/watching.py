"""Holds a running sandbox to its limits, from outside it.

The kernel's limits count each process alone and do not bind root, and cgroups are not every user's to make.
"""

import os
import re
import selectors
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

MB = 1_000_000
MAX_BYTES, MAX_LINES, MAX_FILES = 16_000, 200, 10_000
_TICK, _CANCEL_TICK = 0.02, 0.5  # seconds
_HELD = re.compile(rb"(?m)^(?:RssAnon|RssShmem|VmSwap|Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+) kB")


@dataclass(frozen=True)
class Limits:
    seconds: int
    memory_mb: int
    disk_mb: int
    processes: int = 64  # threads count too

    def __str__(self) -> str:
        return (
            f"{self.seconds} seconds, {self.memory_mb} MB of memory, {self.disk_mb} MB of scratch space, "
            f"{self.processes} processes and threads, {MAX_LINES} lines or {MAX_BYTES // 1000} kB of output"
        )


@dataclass
class Watch:
    limits: Limits
    processes: Path  # the sandbox's own /proc
    scratch: int  # a descriptor of its scratch folder
    output: bytes = b""

    def follow(self, sandbox: "Popen[bytes]", check_cancelled: Callable[[], None]) -> str:
        """Collect the script's output until it ends or passes a limit. Return that limit's name, or an empty string."""
        assert sandbox.stdout
        asked = started = time.monotonic()
        with selectors.DefaultSelector() as selector:
            selector.register(sandbox.stdout, selectors.EVENT_READ)
            while True:
                has_ended, now = sandbox.poll() is not None, time.monotonic()
                chunk = os.read(sandbox.stdout.fileno(), MAX_BYTES + 1) if selector.select(0) else b""
                self.output += chunk
                if (passed := self._find_passed_limit(now - started)) or (has_ended and not chunk):
                    return passed
                if now - asked > _CANCEL_TICK:
                    asked = now
                    check_cancelled()
                time.sleep(_TICK)

    def _find_passed_limit(self, seconds: float) -> str:
        limits, disk, processes = self.limits, os.fstatvfs(self.scratch), self._list_threads()
        if sum(map(len, processes)) > limits.processes:  # first, since each moment doubles a fork bomb
            return f"limit of {limits.processes} processes and threads"
        passed = {
            f"time limit of {limits.seconds} seconds": seconds > limits.seconds,
            f"memory limit of {limits.memory_mb} MB": _exceeds_memory(processes, limits.memory_mb * MB),
            f"disk limit of {limits.disk_mb} MB": not disk.f_bavail,
            f"disk limit of {MAX_FILES} files": disk.f_files - disk.f_ffree > MAX_FILES,
            f"output limit of {MAX_BYTES // 1000} kB": len(self.output) > MAX_BYTES,
            f"output limit of {MAX_LINES} lines": self.output.count(b"\n") > MAX_LINES,
        }
        return next((name for name, is_passed in passed.items() if is_passed), "")

    def _list_threads(self) -> list[list[Path]]:
        """Return the /proc folders of the script's threads, as one list for each process."""
        found: list[list[Path]] = []
        with suppress(OSError):  # the sandbox has just ended
            for process in [each for each in self.processes.iterdir() if each.name.isdigit() and each.name != "1"]:
                with suppress(OSError):  # or this process has
                    found.append(list((process / "task").iterdir()))
        return found


def _exceeds_memory(processes: list[list[Path]], most: int) -> bool:
    """Return whether the processes together hold more than `most` bytes of memory.

    The quick count includes shared pages once for each process, so the exact count must confirm it.
    """
    threads = [thread for process in processes for thread in process[-1:]]  # the first shows nothing once it exits
    return all(sum(_read_memory(thread, file) for thread in threads) > most for file in ("status", "smaps_rollup"))


def _read_memory(thread: Path, file: str) -> int:
    try:
        return 1024 * sum(map(int, _HELD.findall((thread / file).read_bytes())))
    except OSError:  # it has ended, or keeps the exact count to itself
        return 0 if file == "status" else _read_memory(thread, "status")
