"""Reading a file in another process, with a cap on its memory and time, so that no file can take a run down."""

import atexit
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from domain.errors import CancelledError, UnreadableError

Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
# Limits count CPU time, so that a busy machine reads the same files. The clock only ends a reader that is stuck,
# except on Windows, which has no timer for CPU time.
_CLOCK_FACTOR = 1 if sys.platform == "win32" else 20
_OUT_OF_TIME = None if sys.platform == "win32" else -signal.SIGPROF
_START = "from tools.reading.isolation import serve; serve()"
_idle: list["subprocess.Popen[bytes]"] = []
_busy: set["subprocess.Popen[bytes]"] = set()
_closing = threading.Event()
_turns = threading.Semaphore(CORES + 1)  # one for a file that is asked for while a folder is being read
_allowed: list[float] = []  # in a worker, the seconds that the present file was given


class Limits(NamedTuple):
    seconds: float
    megabytes: int


def run_isolated(limits: Limits, function: Callable[..., Result], *arguments: object) -> Result:
    """Call the function in a worker process, within the limits, and return its result or raise `UnreadableError`.

    Workers are reused, since one takes half a second to start.
    """
    with _turns:
        worker, started = _take_worker(), time.monotonic()
        assert worker.stdin and worker.stdout
        _busy.add(worker)
        try:
            pickle.dump((limits, function, arguments), worker.stdin)
            worker.stdin.flush()
            answer = pickle.load(worker.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = worker.wait()
            _end(worker)
            if _closing.is_set():  # no fault of the file's
                raise CancelledError("Sourcebook is closing.") from None
            is_late = status == _OUT_OF_TIME or time.monotonic() - started >= limits.seconds * _CLOCK_FACTOR
            raise UnreadableError(
                _describe_timeout(limits) if is_late else _describe_memory_failure(limits, status)
            ) from None
        except BaseException:  # such as Ctrl-C
            _end(worker)
            raise
        finally:
            _busy.discard(worker)
        _idle.append(worker)
    if isinstance(answer, UnreadableError):
        raise answer
    result: Result = answer
    return result


def _describe_timeout(limits: Limits) -> str:
    return f"reading it takes over {limits.seconds:g} seconds; split it, or raise SOURCEBOOK_MAX_DOCUMENT_MB"


def _describe_memory_failure(limits: Limits, status: int | None = None) -> str:
    cause = "" if status is None else f"it stopped its reader (exit status {status}): it is damaged, or "
    return f"{cause}it needs over {limits.megabytes:,} MB of memory"


def _take_worker() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _end(worker)
        return worker
    atexit.unregister(_end_all)
    atexit.register(_end_all)
    # With -P, a `csv.py` in the current folder is not imported. OpenBLAS would reserve memory for every core.
    paths = os.pathsep.join(filter(None, sys.path))
    environment = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
    pipe = subprocess.PIPE
    command = [sys.executable, "-P", "-c", _START]
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, start_new_session=True
    )


def _end(worker: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()


def _end_all() -> None:
    _closing.set()
    for worker in list(_busy):
        worker.kill()
    while _idle:
        _end(_idle.pop())


def serve() -> None:
    """Run a worker's loop: answer each call from the parent, until it closes the pipe or a call runs out of time."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    gc.set_threshold(20_000)  # readers make many small objects, and no cycles worth looking for
    while requests.peek(1):
        limits, function, arguments = pickle.load(requests)
        _cap_memory(limits.megabytes)
        _allowed[:] = [limits.seconds]
        restart_clock()
        answer = _call_function(limits, function, arguments)
        faulthandler.cancel_dump_traceback_later()
        _limit_cpu_time(0)
        pickle.dump(answer, answers)
        answers.flush()


def restart_clock() -> None:
    """Restart the worker's time limit, so that slow but steady work such as OCR gets the limit for each step."""
    for seconds in _allowed:
        _limit_cpu_time(seconds)
        faulthandler.dump_traceback_later(seconds * _CLOCK_FACTOR, exit=True)  # it runs even while native code is stuck


def _limit_cpu_time(seconds: float) -> None:
    """Have the system end this process after that much more CPU time; or never, for 0."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _call_function(limits: Limits, function: Callable[..., object], arguments: tuple[Any, ...]) -> object:
    try:
        return function(*arguments)
    except UnreadableError as error:
        return UnreadableError(str(error))
    except MemoryError:
        return UnreadableError(_describe_memory_failure(limits))


def _cap_memory(megabytes: int) -> None:
    """Limit this process's memory. It does nothing outside Linux, since only Linux enforces such a limit."""
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        wanted = megabytes * 1_000_000
        resource.setrlimit(resource.RLIMIT_DATA, (wanted if hard < 0 else min(wanted, hard), hard))
