"""The user's own text follows the statements that it stands beside, when those go to another page."""

from collections.abc import Callable

from domain.page import Block
from vault.changes.change import Change
from vault.changes.revisions import Move
from vault.merging.carrying import END, Carried, avoid_labels, take_user_text
from vault.pages.ledger import Ledger
from vault.pages.revising import find_successor


def carry_user_text(change: Change, before: Ledger, after: Ledger, target: Ledger) -> None:
    """Move the user's text on a page to `target`: all if `after` is a signpost, or else what goes with a statement."""
    blocks: list[Block] = [*after.blocks(), *target.blocks()]
    heirs = ((block.id, find_successor(block, blocks)) for block in before.blocks())
    joins = {name: heir.id for name, heir in heirs if heir and any(heir is each for each in target.blocks())}
    taken = _take(change, before, lambda place, text: bool(after.moved_to) or place in joins)
    for each in taken:
        each.joins = joins.get(each.left, END)
    _send(change, before, target, taken)


def carry_back(change: Change, move: Move) -> None:
    """Return the texts to where they came from. One that the user has edited since stays where it is."""
    source, target = change.load(move.target), change.load(move.source)
    if source.missing or target.missing:
        return
    returning = []
    for sent in move.texts:
        for each in _take(change, source, sent.holds):
            returning.append(each.model_copy(update={"joins": sent.left}))
    _send(change, source, target, returning)


def _take(change: Change, page: Ledger, is_wanted: Callable[[str, str], bool]) -> list[Carried]:
    rest, taken = take_user_text(page.base, change.text(page), is_wanted)
    change.transaction.write(page.path, rest)
    return taken


def _send(change: Change, source: Ledger, target: Ledger, texts: list[Carried]) -> None:
    if texts:
        there = change.text(target) if target.path else ""
        change.moves.append(Move(source=source.id, target=target.id, texts=[avoid_labels(t, there) for t in texts]))
