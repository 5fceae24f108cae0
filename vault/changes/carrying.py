"""The user's own text follows the statements that it stands beside, when those go to another page."""

from collections.abc import Callable

from domain.page import Block
from vault.changes.change import Change
from vault.changes.revisions import Move
from vault.merging.carrying import END, Carried, avoid_labels, list_ticked, take_user_text
from vault.pages.ledger import Ledger
from vault.pages.revising import find_successor


def carry_user_text(change: Change, before: Ledger, after: Ledger, target: Ledger) -> None:
    """Move the user's text on a page to `target`: all if `after` is a signpost, or else what goes with a statement."""
    blocks: list[Block] = [*after.blocks(), *target.blocks()]
    heirs = ((block.id, find_successor(block, blocks)) for block in before.blocks())
    joins = {name: heir.id for name, heir in heirs if heir and any(heir is each for each in target.blocks())}
    taken = _take(change, before, lambda place, text: bool(after.moved_to) or place in joins)
    for each in taken:
        each.joins = END if each.is_section else joins.get(each.left, END)
    _send(change, before, target, taken, joins)


def carry_back(change: Change, move: Move) -> None:
    """Return the texts to where they came from. One that the user has edited since stays where it is."""
    source, target = change.load(move.target), change.load(move.source)
    if source.missing or target.missing:
        return
    returning = []
    for sent in move.texts:
        for each in _take(change, source, sent.holds):
            returning.append(each.model_copy(update={"joins": sent.left}))
    _send(change, source, target, returning, {new: old for old, new in move.ticks.items()})


def _take(change: Change, page: Ledger, is_wanted: Callable[[str, str], bool]) -> list[Carried]:
    rest, taken = take_user_text(page.base, change.text(page), is_wanted)
    change.transaction.write(page.path, rest)
    return taken


def _send(change: Change, source: Ledger, target: Ledger, texts: list[Carried], joins: dict[str, str]) -> None:
    """Have the texts put on the target when it is written. `joins` maps blocks to their ids there, for their ticks."""
    texts = [avoid_labels(each, change.text(target)) for each in texts]
    ticks = {key: joins[key] for key in list_ticked(change.text(source)) if key in joins}
    if texts or ticks:
        change.moves.append(Move(source=source.id, target=target.id, texts=texts, ticks=ticks))
