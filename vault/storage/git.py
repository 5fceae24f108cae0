"""Committing only our own paths. It uses git's plumbing, so the user's staged files, hooks and signing play no part."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from domain.errors import VaultError
from vault.pages.ledger import FORMAT_PATH

PATIENCE = 3.0  # seconds to wait for another git command to drop its lock
_OPTIONS = ("core.hooksPath=" + os.devnull, "core.fsmonitor=false", "core.quotePath=false", "core.safecrlf=false")
_UNCOMPRESSED = ("pack.compression=0", "core.looseCompression=0")
_INHERITED = ("GIT_CONFIG", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES")
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")


class Git:
    def __init__(self, root: Path, git_dir: Path | None, scratch: Path, share: bool = False) -> None:
        """Set up git for the vault at `root`. With `share`, a new vault commits to the repository that it lies in."""
        self._share = share
        self.root, self._git_dir, self._scratch = root, git_dir, scratch
        self._running = scratch / "git-running"  # outlives a kill, and dates the locks that the kill left

    def call(self, *arguments: str, stdin: str = "", options: Sequence[str] = ()) -> subprocess.CompletedProcess[bytes]:
        place = [f"--git-dir={self._git_dir}", f"--work-tree={self.root}"] if self._git_dir else []
        flags = [word for option in (*_OPTIONS, *options) for word in ("-c", option)]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_INHERITED)}
        environment |= {
            "LC_ALL": "C",
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_COMMITTER_NAME": "Sourcebook",
            "GIT_COMMITTER_EMAIL": "sourcebook@localhost",
        }
        command = ["git", *flags, *([] if arguments[0] == "init" else place), *arguments]
        try:
            data = stdin.encode(errors="replace")
            return subprocess.run(command, cwd=self.root, env=environment, input=data, capture_output=True, check=False)
        except FileNotFoundError:
            raise VaultError("git was not found. Install it: the vault keeps its history in git.") from None

    def run(self, *arguments: str, stdin: str = "", options: Sequence[str] = ()) -> str:
        done = self.call(*arguments, stdin=stdin, options=options)
        if done.returncode:
            raise self._failure(arguments[0], done)
        return done.stdout.decode(errors="replace")

    def _failure(self, command: str, done: subprocess.CompletedProcess[bytes]) -> VaultError:
        if owned := re.search(r"git config --global --add safe\.directory .+", done.stderr.decode(errors="replace")):
            return VaultError(f"{self.root} belongs to another user, so git refuses it. If you trust it: {owned[0]}")
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0] or f"exit status {done.returncode}"
        return VaultError(f"git {command} failed in {self.root} ({cause}). Mend that and try again; nothing was lost.")

    @cached_property
    def _place(self) -> tuple[Path, Path, str]:
        """The git directory, the one that worktrees share, and the vault's path in the repository."""
        lines = self.run("rev-parse", "--git-dir", "--git-common-dir", "--show-prefix").split("\n")
        return self.root / lines[0], self.root / lines[1], lines[2]

    @property
    def shared_dir(self) -> Path:
        return self._place[1]

    @property
    def prefix(self) -> str:
        return self._place[2]

    def prepare(self) -> None:
        """Find or create the repository, and make sure that it can take a commit."""
        if self._needs_repository():
            self._create(self._git_dir or self.root / ".git")
        self._require_idle()
        self._await_locks()

    def require_usable(self) -> None:
        """Raise `VaultError` if something, such as an unfinished merge, would stop a commit. Nothing is changed."""
        if not self._needs_repository():
            self._require_idle()

    def _require_idle(self) -> None:
        self.__dict__.pop("_place", None)
        if any((self._place[0] / name).exists() for name in _UNFINISHED):
            raise VaultError(f"A git merge or rebase is under way in {self.root}. Finish or abort it, then try again.")

    def _needs_repository(self) -> bool:
        if self._git_dir:
            return not (self._git_dir / "HEAD").exists()
        if (self.root / ".git").exists():
            return False
        # A repository further up that ignores the vault does not want it.
        done = self.call("check-ignore", "--quiet", "--no-index", str(self.root))
        if done.returncode > 1 and b"not a git repository" not in done.stderr:
            raise self._failure("check-ignore", done)
        return done.returncode != 1 or not (self._share or self._is_tracked())

    def _is_tracked(self) -> bool:
        """Return whether the repository further up already holds this vault, whose history must then stay there."""
        is_committed = self.call("cat-file", "-e", f"HEAD:./{FORMAT_PATH}").returncode == 0
        return is_committed or bool(self.run("ls-files", "--", FORMAT_PATH))

    def _create(self, git_dir: Path) -> None:
        """Create the repository in another folder and move it into place, so that a kill leaves no half of one."""
        aside = git_dir.with_name(f".{git_dir.name}.sourcebook-new") if self._git_dir else self._scratch / "new"
        shutil.rmtree(aside, ignore_errors=True)
        self.run("init", "--quiet", "--initial-branch=main", str(aside))
        (aside / ".git").rename(git_dir)
        aside.rmdir()

    def _await_locks(self) -> None:
        own, shared, _ = self._place
        branch = (own / "HEAD").read_text(encoding="utf-8").strip().removeprefix("ref: ")
        deadline = time.monotonic() + PATIENCE
        for lock in (own / "index.lock", own / "HEAD.lock", shared / f"{branch}.lock"):
            while lock.exists() and time.monotonic() < deadline:
                time.sleep(0.02)
            if self._is_left_by_us(lock):
                lock.unlink(missing_ok=True)
            elif lock.exists():
                raise VaultError(f"{lock} blocks the commit. Let the other git command end, or delete it if none runs.")
        self._running.unlink(missing_ok=True)

    def _is_left_by_us(self, lock: Path) -> bool:
        try:
            return 0 <= lock.stat().st_mtime - self._running.stat().st_mtime < PATIENCE
        except FileNotFoundError:
            return False

    @contextmanager
    def _locking(self) -> Iterator[None]:
        self._await_locks()
        self._running.touch()
        yield
        self._running.unlink()

    def _run_locking(self, *arguments: str, stdin: str = "") -> None:
        with self._locking():
            done = self.call(*arguments, stdin=stdin)
            if done.returncode < 0:  # killed, so its lock may remain
                raise self._failure(arguments[0], done)
        if done.returncode:
            raise self._failure(arguments[0], done)

    def head(self) -> str:
        """Return the hash of HEAD, or "" before the first commit."""
        return self.call("rev-parse", "--quiet", "--verify", "HEAD").stdout.decode().strip()

    def find_only_staged(self, paths: Sequence[str]) -> list[str]:
        """Return the Markdown files whose staged version is neither the committed one nor the one on disk."""
        literal = [f":(literal){path}" for path in paths if path.endswith(".md")]
        command = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--")
        entries = self.run(*command, *literal).split("\0") if literal else []
        return [entry[3:].removeprefix(self.prefix) for entry in entries if entry[:2] in ("MM", "AM")]

    def commit(self, paths: Sequence[str], subject: str, change: str, since: str, staged: Sequence[str]) -> None:
        """Commit the paths as they are on disk, unless a commit after `since` already holds this change.

        The index follows, except for the `staged` paths.
        """
        paths = self._drop_ignored(paths)
        indexed = [path for path in paths if path not in staged]
        parent = since  # nearly always still HEAD; if it is not, `update-ref` refuses
        for last_try in (False, False, False, True):
            if parent != since and self.find(change, since):
                # Taken from the commit, not the disk, so that what the user wrote since is not staged.
                self._run_locking("reset", "--quiet", "HEAD", "--", *(f":(literal){path}" for path in indexed))
                return
            commit = self._write_commit(paths, f"{subject}\n\nSourcebook-Change: {change}\n", parent)
            try:
                self._run_locking("update-ref", "-m", subject, "HEAD", commit, parent)
                break
            except VaultError:
                tried, parent = parent, self.head()
                if last_try or parent == tried:  # otherwise a commit came between
                    raise
        self._run_locking(
            "update-index", "--add", "--remove", "-z", "--stdin", stdin="".join(f"{p}\0" for p in indexed)
        )
        if commit.startswith("0"):  # one in 16 is often enough to ask, as git packs only after hundreds
            self.call("gc", "--auto", "--quiet")

    def _drop_ignored(self, paths: Sequence[str]) -> list[str]:
        """Return the paths that git does not ignore. Those under meta/ always stay, since a clone needs them."""
        listed = "".join(f"./{path}\0" for path in paths)
        ignored = self.call("check-ignore", "--no-index", "-z", "--stdin", stdin=listed).stdout.decode().split("\0")
        return [path for path in paths if path.startswith("meta/") or f"./{path}" not in ignored]

    def _write_commit(self, paths: Sequence[str], message: str, parent: str) -> str:
        """Write a commit of these paths on top of `parent`, and return its hash. HEAD and the index are not touched."""
        present = [path for path in paths if (self.root / path).is_file()]
        listed = "".join(f"{_quote_path(str(self.root / path))}\n" for path in present)
        blobs = dict(zip(present, self.run("hash-object", "-w", "--stdin-paths", stdin=listed).split(), strict=True))
        lines = ["commit refs/sourcebook/unused", "mark :1", "committer Sourcebook <sourcebook@localhost> now"]
        lines += [f"data {len(message.encode(errors='replace'))}", message, *([f"from {parent}"] if parent else [])]
        for path in paths:
            name = _quote_path(self.prefix + path)
            lines.append(f"M 100644 {blobs[path]} {name}" if path in blobs else f"D {name}")
        lines += ["", "get-mark :1", "reset refs/sourcebook/unused", "", "done", ""]
        # Trees are mostly hashes: compressing them took most of the time in a large vault, and gc packs them later.
        command = ("fast-import", "--quiet", "--done", "--date-format=now", "--depth=0")
        return self.run(*command, stdin="\n".join(lines), options=_UNCOMPRESSED).strip()

    def find(self, change: str, since: str = "") -> str:
        """Return the hash of the commit that holds the change with this id, or "" if there is none."""
        span = f"{since}..HEAD" if since else "HEAD"
        found = self.call("rev-list", "-1", "--fixed-strings", f"--grep=Sourcebook-Change: {change}", span)
        return found.stdout.decode().strip()

    def list_commits(self, path: str, most: int) -> list[str]:
        """Return the latest commits that changed the file, newest first."""
        if self._needs_repository():
            return []
        listing = ("rev-list", f"-{most}", "--date-order", "--full-history", "HEAD", "--", f":(literal){path}")
        return self.call(*listing).stdout.decode().split()

    def find_latest_merge(self, folder: str) -> tuple[list[str], list[str]]:
        """Return the two parents of the latest merge, and the folder's files that differ between them."""
        if not (sides := self.call("rev-list", "-1", "--merges", "--parents", "HEAD").stdout.decode().split()[1:3]):
            return [], []
        listing = ("diff-tree", "-r", "-z", "--name-only", "--relative", "--diff-filter=M")
        return sides, self.run(*listing, *sides, "--", folder).split("\0")[:-1]

    def show(self, commit: str, path: str) -> bytes | None:
        done = self.call("cat-file", "--filters", f"{commit}:./{path}")
        return None if done.returncode else done.stdout

    def diff(self, commit: str, paths: Sequence[str]) -> str:
        literal = (f":(literal){path}" for path in paths)
        return self.run("diff-tree", "-p", "-M", "--root", "--relative", "--no-commit-id", commit, "--", *literal)


def _quote_path(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
