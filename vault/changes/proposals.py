"""Writing the file of an accepted proposal, and undoing that without losing later edits."""

from difflib import SequenceMatcher

from domain.errors import StaleError
from vault.changes.change import Change
from vault.changes.revisions import FileChange, read_revisions


def accept(change: Change, proposal: str, file: FileChange) -> None:
    if any(each.proposal == proposal for each in read_revisions(change.catalogue)):
        raise StaleError(f"{proposal} has been accepted already.")
    if change.transaction.read(file.path) != file.before:
        raise StaleError(f"{file.path} was changed just now, and is left as it is. Try again.")
    change.proposal = proposal
    change.replace_file(file)


def revert_file(change: Change, file: FileChange) -> None:
    current, original = change.transaction.read(file.path), file.before or file.copy_of
    if current == file.after:
        reverted = file.before
    elif not (current and file.after and original and (reverted := _revert_lines(original, file.after, current))):
        raise StaleError(f"{file.path} has been edited, moved or deleted since, and is left as it is. Edit it by hand.")
    change.replace_file(file.model_copy(update={"before": current, "after": reverted}))


def _revert_lines(before: str, after: str, current: str) -> str | None:
    """Return `current` without the change from `before` to `after`, or None if a changed line was edited since.

    A three-way merge would also refuse an edit to a neighbouring line, such as a second patch at the end of the file.
    """
    old, new, lines = (["", *text.removesuffix("\n").split("\n")] for text in (before, after, current))
    blocks = SequenceMatcher(None, new, lines, autojunk=False).get_matching_blocks()
    moved = {start + step: target + step for start, target, size in blocks for step in range(size)}
    for tag, start, end, first, last in reversed(SequenceMatcher(None, new, old, autojunk=False).get_opcodes()):
        if tag != "equal":
            # Lines that were only removed go back behind the nearest earlier line that is still there.
            at = moved.get(start) if start < end else 1 + max((moved[n] for n in moved if n < start), default=0)
            if at is None or lines[at : at + end - start] != new[start:end]:
                return None
            lines[at : at + end - start] = old[first:last]
    return "\n".join([*lines[1:], ""])
