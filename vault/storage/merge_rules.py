"""Telling git how our files merge. The rules live in each clone's git directory, in none of the user's files."""

import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from vault.storage.disk import read_text
from vault.storage.git import Git
from vault.storage.names import LOG

# Where our driver declines, or is no longer installed, git merges the lines as it would have.
_DRIVER = "{} -P -m vault.driver %O %A %B %P || git merge-file -L ours -L base -L theirs %A %O %B"
_FOLDERS = ("wiki/**/*.md", "raw/sources/*.md", "meta/**/*.json")


def register_merge_rules(git: Git, written: Iterable[str]) -> None:
    """Tell git to merge our files with our driver. Any `written` page outside our folders gets a rule of its own."""
    python = shlex.quote(Path(sys.executable).as_posix())
    if f"{python} -P -m vault.driver" not in (read_text(git.shared_dir / "config") or ""):
        git.call("config", "merge.sourcebook.driver", _DRIVER.format(python))  # if it fails, the next change retries
    patterns = dict.fromkeys(_FOLDERS, "sourcebook")
    for path in written:
        if path.endswith(".md") and not path.startswith(("wiki/", "raw/")):
            is_log = path == LOG or path.startswith("log (Sourcebook")
            patterns[_escape_pattern(path)] = "union" if is_log else "sourcebook"
    file = git.shared_dir / "info/attributes"
    known = (read_text(file) or "").split("\n")
    rules = [f"/{_escape_pattern(git.prefix)}{pattern} merge={driver}" for pattern, driver in patterns.items()]
    if missing := [rule for rule in rules if rule not in known]:
        file.parent.mkdir(exist_ok=True)
        with file.open("a", encoding="utf-8") as attributes:
            if known[-1]:  # the last line has no line end
                attributes.write("\n")
            attributes.write("".join(f"{rule}\n" for rule in missing))


def _escape_pattern(path: str) -> str:
    return re.sub(r"\s", "[[:space:]]", re.sub(r"[*?\[\\]", r"\\\g<0>", path))
