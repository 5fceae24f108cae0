"""What a script is given: the run's local sources without their secrets, and its packages."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path

from domain.errors import InputError, UnreadableError
from domain.extras import describe_missing
from domain.settings import Settings
from tools.experiments.screening import screen_file
from tools.reading.admission import is_credential_name, is_hidden

_INSTALL_SECONDS = 600


def places(sources: Sequence[str]) -> dict[str, str]:
    """Return the local files and folders among the sources, by the path that each gets in the sandbox."""
    found: dict[str, str] = {}
    for source in (Path(source) for source in sources if Path(source).is_absolute()):
        place = f"/sources/{source.name or 'root'}"
        while place in found:
            place += "_"
        found[place] = str(source)
    return found


@dataclass
class Mounts:
    arguments: list[str] = field(default_factory=list)  # of bubblewrap
    descriptions: list[str] = field(default_factory=list)


def build_mounts(
    sources: Mapping[str, str], settings: Settings, copies: Path, check_cancelled: Callable[[], None]
) -> Mounts:
    """Return bubblewrap's arguments to mount the sources read-only, and sentences that describe them.

    Files that may not be read are hidden, and those with secrets are replaced by masked copies.
    """
    mounts = Mounts()
    copies.mkdir()
    for place, source in sources.items():
        if not (root := Path(source).resolve()).exists():
            raise InputError(f"The source {source} is gone. Restore it, then resume the run.")
        mounts.arguments += ["--ro-bind", str(root), place]
        files, unseen, changes = [], [root], list[str]()
        while unseen:
            check_cancelled()
            path = unseen.pop()
            inside, name = str(place / path.relative_to(root)), f"{path.name}/" if path.is_dir() else path.name
            is_open = path == root or not (is_hidden(name) or is_credential_name(name) or path == settings.state)
            if is_open and path.is_file():
                files.append(path.stat())
                changes += _screen(path, inside, settings, copies, mounts)
            elif is_open and path.is_dir() and os.access(path, os.R_OK | os.X_OK):
                unseen += [each for each in path.iterdir() if not each.is_symlink()]
            elif path.is_dir():
                mounts.arguments += ["--tmpfs", inside, "--remount-ro", inside]
            else:
                mounts.arguments += ["--ro-bind", os.devnull, inside]
        changed = datetime.fromtimestamp(max((file.st_mtime for file in files), default=0), UTC)
        size = f"{len(files)} {'file' if len(files) == 1 else 'files'} of {sum(file.st_size for file in files)} bytes"
        mounts.descriptions.append(f"It could read {place}: {size}, last changed {changed:%Y-%m-%d %H:%M:%S} UTC.")
        mounts.descriptions += sorted(changes)
    return mounts


def _screen(path: Path, inside: str, settings: Settings, copies: Path, mounts: Mounts) -> list[str]:
    """Hide or mask a file that holds secrets, by adding to `mounts`. Return a sentence that says so, if it did."""
    try:
        masked = screen_file(path, settings)
    except UnreadableError as error:
        mounts.arguments += ["--ro-bind", os.devnull, inside]
        return [f"It could not read {inside}: {error}."]
    if masked is None:
        return []
    (copy := copies / str(len(mounts.arguments))).write_bytes(masked)
    mounts.arguments += ["--ro-bind", str(copy), inside]
    return [f"It read {inside} with its keys and passwords masked."]


def require_installer() -> str:
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    if not (uv := shutil.which("uv", path=path)):
        raise InputError(f"A script's packages need uv on the PATH, or {describe_missing('experiments')}.")
    return uv


def install(packages: Sequence[str], target: Path) -> str:
    """Install the packages' wheels into `target` without running their code. Return the error text if that fails.

    pip would not do: it builds a dependency that a wheel names by its address, even when told to take only wheels.
    """
    command = [require_installer(), "pip", "install", "--quiet", "--only-binary", ":all:", "--python", sys.executable]
    target.mkdir(parents=True)  # and empty, so that no name can mean a folder or a project's settings
    try:
        done = subprocess.run(
            [*command, "--target", str(target), "--", *packages],
            cwd=target,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_INSTALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"It took over {_INSTALL_SECONDS} seconds."
    return (done.stderr.decode(errors="replace")[-1000:] or "uv failed.") if done.returncode else ""


def list_installed(target: Path) -> list[str]:
    return sorted(f"{each.name} {each.version}" for each in distributions(path=[str(target)]))
