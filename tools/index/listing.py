"""Which files of a folder are sources, and why the others are not."""

import os
import re
import stat
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from domain.errors import InputError
from domain.settings import Settings
from tools.index.renderings import find_rendering
from tools.reading import make_stamp
from tools.reading.admission import NOT_REGULAR, explain_link_refusal, is_credential_name, is_hidden
from tools.reading.formats import get_format_by_name
from vault.note_files import find_obsidian_vault
from vault.obsidian.notes import load_exclusions
from vault.storage.disk import read_text

_GENERATED = re.compile(
    r"node_modules|__pycache__|site-packages|_static|.*\.min\.js|.*-lock\.(?:json|yaml)|searchindex\.js"
)
SECRETS, _UNKNOWN = "secrets", "no reader"

_Rules = list[tuple[str, GitIgnoreSpec]]  # each .gitignore with its folder, outermost first
_Vaults = list[tuple[str, Callable[[str], bool]]]  # each Obsidian vault's folder, with its test of excluded paths


@dataclass
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)  # by path
    problems: dict[str, str] = field(default_factory=dict)
    renderings: dict[str, str] = field(default_factory=dict)  # the page that a text file may be the source of
    passed_over: dict[str, Counter[str]] = field(default_factory=dict)  # by reason, the names or kinds of file
    left_out: dict[str, str] = field(default_factory=dict)  # why each passed-over or hidden file is left out, by path

    def pass_over(self, reason: str, name: str) -> None:
        self.passed_over.setdefault(reason, Counter())[name.encode(errors="replace").decode()] += 1

    def explain(self, path: Path) -> str:
        """Return why that file, or a folder above it, was left out; nothing if it was not."""
        reasons = self.problems | self.left_out
        return next((reasons[str(each)] for each in (path, *path.parents) if str(each) in reasons), "")


def list_files(root: Path, settings: Settings, is_ours: Callable[[Path], bool]) -> Listing:
    """List the readable files under `root` (or `root` itself) with their stamps, and why others are left out."""
    if not os.access(root, os.R_OK):
        cause = "cannot be read. Check its permissions" if os.path.lexists(root) else "is gone. Restore it"
        raise InputError(f"The source {root} {cause}, or name another source.")
    listing = Listing()
    for path in _walk(root, listing) if root.is_dir() else [str(root)]:
        if is_ours(Path(path)):
            continue
        try:
            path.encode()
            status = os.stat(path)  # noqa: PTH116 (pathlib costs more than the system call)
        except (OSError, UnicodeEncodeError) as error:
            shown = path.encode(errors="replace").decode()
            listing.problems[shown] = getattr(error, "strerror", None) or "its name is not valid Unicode"
            continue
        if stat.S_ISREG(status.st_mode):
            listing.stamps[path] = make_stamp(status, settings)
        else:
            listing.problems[path] = NOT_REGULAR
    for path in listing.stamps:
        if page := find_rendering(path, listing.stamps):
            listing.renderings[path] = page
            listing.stamps[path] += f" {listing.stamps[page]}"
    return listing


def _walk(root: Path, listing: Listing) -> Iterator[str]:
    def record_error(error: OSError) -> None:
        listing.problems[str(error.filename)] = error.strerror or "it cannot be listed"

    def is_wanted(folder: str, name: str) -> bool:
        """Return whether to read this file or folder, and record why if not. A folder's name ends in a slash."""
        path = os.path.join(folder, name)  # noqa: PTH118
        inside = ((excludes, path[len(top) :].replace(os.sep, "/").lstrip("/")) for top, excludes in vaults[folder])
        is_excluded = any(excludes(relative) for excludes, relative in inside)
        is_unseen = is_hidden(name) and not is_credential_name(name)
        reason = "" if is_unseen else _explain_skip(name, _is_ignored(path, rules[folder]), is_excluded)
        if reason:
            listing.pass_over(reason, "*" + Path(name).suffix.lower() if reason == _UNKNOWN and "." in name else name)
        if reason or is_unseen:
            listing.left_out[path.rstrip("/")] = f"files of its kind are not read ({reason or 'hidden'})"
            return False
        if os.path.islink(link := path.rstrip("/")) and (refusal := explain_link_refusal(Path(link), root)):  # noqa: PTH114
            listing.problems[link.encode(errors="replace").decode()] = refusal
            return False
        return True

    visited: set[str] = set()
    rules, vaults = {str(root): _read_outer_gitignores(root)}, {str(root): _find_outer_vault(root)}
    for folder, subfolders, files in os.walk(root, onerror=record_error, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited:  # through a link
            subfolders.clear()
            continue
        visited.add(real)
        rules[folder] = rules[folder] + _read_gitignore(Path(folder))
        if ".obsidian" in subfolders:
            vaults[folder] = [*vaults[folder], (folder, load_exclusions(Path(folder)))]
        subfolders[:] = sorted(name for name in subfolders if is_wanted(folder, name + "/"))
        rules |= {os.path.join(folder, name): rules[folder] for name in subfolders}  # noqa: PTH118
        vaults |= {os.path.join(folder, name): vaults[folder] for name in subfolders}  # noqa: PTH118
        yield from (os.path.join(folder, name) for name in sorted(files) if is_wanted(folder, name))  # noqa: PTH118


def _explain_skip(name: str, is_ignored: bool, is_excluded: bool) -> str:
    """Return why a file or folder is passed over, or an empty string if it is not."""
    reasons = {
        SECRETS: is_credential_name(name),
        "in .gitignore": is_ignored,
        "excluded in Obsidian": is_excluded,
        "generated": _GENERATED.fullmatch(name.rstrip("/")),
        "only for the authors and dates of PDFs": name.lower().endswith(".bib"),
        _UNKNOWN: not name.endswith("/") and not get_format_by_name(name),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _read_gitignore(folder: Path) -> _Rules:
    file = folder / ".gitignore"
    if not os.path.isfile(file) or not os.access(file, os.R_OK):  # noqa: PTH113 (Path's raises in a closed folder)
        return []
    patterns: list[GitIgnoreSpecPattern] = []
    for line in (read_text(file) or "").splitlines():
        with suppress(ValueError, re.error):  # git also passes over a line that it cannot parse
            patterns.append(GitIgnoreSpecPattern(line))
    return [(str(folder), GitIgnoreSpec(patterns))]


def _read_outer_gitignores(root: Path) -> _Rules:
    """Return the .gitignore rules from above `root` in its repository, or none if they ignore `root` itself."""
    rules: _Rules = []
    for folder in (root, *root.parents):
        rules = rules if folder == root else _read_gitignore(folder) + rules
        if os.path.exists(folder / ".git"):  # noqa: PTH110 (Path's raises in a closed folder)
            return [] if _is_ignored(f"{root}/", rules) or _is_ignored(f"{root}/any", rules) else rules
    return []


def _find_outer_vault(root: Path) -> _Vaults:
    """Return the Obsidian vault above `root` with its exclusions, or nothing if it excludes `root` itself."""
    if not (top := find_obsidian_vault(root)):
        return []
    excludes = load_exclusions(top)
    return [] if excludes(f"{root.relative_to(top).as_posix()}/") else [(str(top), excludes)]


def _is_ignored(path: str, rules: _Rules) -> bool:
    verdicts = (spec.check_file(path[len(folder) + 1 :]).include for folder, spec in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)
