"""Python inside bubblewrap: no network, no environment, and no files but the interpreter's and those that are named."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from domain.errors import OutageError
from tools.experiments.seccomp import write_filter
from tools.experiments.watching import MAX_BYTES, MAX_LINES, MB, Limits, Watch

MAX_PLOTS = 4
_PREFIX = "sourcebook-experiment-"
_ABANDONED = 2 * 86_400  # seconds after which a workspace is one that a kill left behind
_CURE = (
    "They need Linux with bubblewrap 0.8 or later and libseccomp (`apt install bubblewrap libseccomp2`, or `dnf "
    "install bubblewrap`), and user namespaces must be allowed: on Ubuntu 24.04, by loading the AppArmor profile "
    "bwrap-userns-restrict from the package apparmor-profiles. On macOS or Windows, use a Linux VM or WSL 2."
)
_ISOLATION = "--unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent --new-session"
_SYSTEM = "/usr/bin /usr/lib /usr/lib64 /usr/share /bin /lib /lib64 /etc/alternatives /etc/fonts /etc/ld.so.cache"
_DEVICES = ("/dev/null", "/dev/zero", "/dev/urandom")
_LINKS = {"/dev/shm": "/tmp", "/dev/stdout": "/proc/self/fd/1", "/dev/stderr": "/proc/self/fd/2"}
_ENVIRONMENT = {"PATH": "/experiment/bin:/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1"}
_ENVIRONMENT |= {"OMP_NUM_THREADS": "4"}  # or numpy alone would pass the limit of threads on a large machine
# The script starts only once the watch has its place. If Sourcebook has died by then, it never does.
_LAUNCH = """
import os, resource, sys
for name, most in {limits}.items():
    hard = resource.getrlimit(limit := getattr(resource, name))[1]
    resource.setrlimit(limit, (most if hard < 0 else min(most, hard),) * 2)
if os.write(1, b"\\0") and os.read(0, 1):
    os.execv(sys.executable, [sys.executable, "/experiment/script.py"])
"""


class SandboxError(OutageError):
    """No sandbox can be made on this machine, so the script is not run."""


@dataclass(frozen=True)
class Ending:
    exit_status: int
    output: str
    stopped: str = ""  # the limit that it passed
    plots: dict[str, bytes] = field(default_factory=dict)  # by file name; empty for one that cannot be kept


def _find_interpreter() -> Path:
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


@contextmanager
def open_workspace(script: str) -> Iterator[Path]:
    """Yield a temporary folder with the script and an empty virtual environment, which lacks Sourcebook's packages."""
    for left in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # it is gone, or another user's
            if time.time() - left.lstat().st_mtime > _ABANDONED:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as name:
        (folder := Path(name)).joinpath("bin").mkdir()
        (folder / "bin/python").symlink_to(_find_interpreter())
        (folder / "pyvenv.cfg").write_text(
            f"home = {_find_interpreter().parent}\ninclude-system-site-packages = false\n"
        )
        (folder / "script.py").write_bytes(script.encode())
        yield folder


def locate_site_packages(folder: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))


def require_sandbox() -> str:
    """Return bubblewrap's path after an empty script has run in it, or raise `SandboxError` with the cure."""
    bwrap = _find_bubblewrap()
    with open_workspace("") as folder:
        if (ending := run(folder, [], Limits(30, 200, 1))).exit_status:
            raise _make_sandbox_error(ending.output)
    return bwrap


def _find_bubblewrap() -> str:
    if sys.platform != "linux" or not (bwrap := shutil.which("bwrap")):
        raise _make_sandbox_error("bwrap is not on the PATH")
    return bwrap


def _make_sandbox_error(cause: str) -> SandboxError:
    return SandboxError(f"Experiments have no sandbox here ({' '.join(cause.split())[:300].rstrip('.')}). {_CURE}")


def _build_arguments(folder: Path, mounts: Sequence[str], limits: Limits) -> list[str]:
    python = [str(_find_interpreter()), *(f"{sys.base_prefix}/{name}" for name in ("lib", "lib64"))]
    kernel = {
        "RLIMIT_DATA": limits.memory_mb * MB,
        "RLIMIT_NPROC": 2 * limits.processes,  # above the watch's, so that the watch can tell why
        "RLIMIT_CPU": limits.seconds * (os.cpu_count() or 1) + 1,  # in case Sourcebook is suspended
        "RLIMIT_NOFILE": 256,
        "RLIMIT_CORE": 0,
    }
    groups = [
        _ISOLATION.split(),
        ["--hostname", "sandbox", "--proc", "/proc", "--size", str(limits.disk_mb * MB), "--tmpfs", "/tmp"],
        *(["--ro-bind-try", path, path] for path in (*_SYSTEM.split(), *python)),
        *(["--dev-bind", path, path] for path in _DEVICES),
        *(["--symlink", target, path] for path, target in _LINKS.items()),
        ["--ro-bind", str(folder), "/experiment", *mounts, "--remount-ro", "/proc", "--remount-ro", "/"],
        ["--chdir", "/tmp", "/experiment/bin/python", "-I", "-S", "-c", _LAUNCH.format(limits=kernel)],
    ]
    return [argument for group in groups for argument in group]


def run(
    folder: Path, mounts: Sequence[str], limits: Limits, check_cancelled: Callable[[], None] = lambda: None
) -> Ending:
    """Run a workspace's script in the sandbox, and return how it ended. Raises `SandboxError` if there is none."""
    with ExitStack() as stack:
        sandbox, first = _start(stack, _build_arguments(folder, mounts, limits))
        assert sandbox.stdin
        root = Path(f"/proc/{first}/root")
        scratch = os.open(root / "tmp", os.O_RDONLY | os.O_DIRECTORY)  # this keeps the folder once the sandbox is gone
        stack.callback(os.close, scratch)
        watch = Watch(limits, root / "proc", scratch)
        try:
            sandbox.stdin.write(b"\0")
            sandbox.stdin.close()
            stopped = watch.follow(sandbox, check_cancelled)
        finally:
            if sandbox.poll() is None:
                with suppress(ProcessLookupError):
                    os.kill(first, signal.SIGKILL)  # every process of a namespace dies with its first
        status = sandbox.wait() or int(bool(stopped))
        lines = watch.output[:MAX_BYTES].decode(errors="replace").splitlines()
        return Ending(status, "\n".join(lines[:MAX_LINES]), stopped, {} if stopped else _read_plots(scratch))


def _start(stack: ExitStack, arguments: list[str]) -> "tuple[subprocess.Popen[bytes], int]":
    """Start bubblewrap, paused before the script, and return its process and the id of the first process inside."""
    bwrap, pipe = _find_bubblewrap(), subprocess.PIPE
    with tempfile.TemporaryFile() as rules, tempfile.TemporaryFile() as report:
        files = rules.fileno(), report.fileno()
        command = [bwrap, "--seccomp", str(files[0]), "--info-fd", str(files[1]), *arguments]
        try:
            write_filter(rules)
            sandbox = subprocess.Popen(
                command, bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, env=_ENVIRONMENT, pass_fds=files
            )
        except OSError as error:
            raise _make_sandbox_error(str(error)) from None
        stack.enter_context(sandbox)
        assert sandbox.stdout
        if (greeting := sandbox.stdout.read(1)) != b"\0":
            raise _make_sandbox_error((greeting + sandbox.communicate()[0]).decode(errors="replace"))
        report.seek(0)
        return sandbox, json.load(report)["child-pid"]


def _read_plots(scratch: int) -> dict[str, bytes]:
    """Return the PNG files that the script saved, by name; one that is invalid or too large is empty.

    The script is untrusted, so no link is followed, no pipe is opened and no image is decoded.
    """
    plots = {}
    with suppress(PermissionError):  # it has closed the folder
        for name in sorted(name for name in os.listdir(scratch) if name.endswith(".png"))[:MAX_PLOTS]:
            data = b""
            if stat.S_ISREG(os.stat(name, dir_fd=scratch, follow_symlinks=False).st_mode):
                descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=scratch)
                with os.fdopen(descriptor, "rb") as file:
                    data = file.read(MB + 1)
            plots[name] = data if data.startswith(b"\x89PNG\r\n\x1a\n") and len(data) <= MB else b""
    return plots
