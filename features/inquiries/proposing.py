"""Proposing what to look into next about a topic. Nothing is kept until the user adds it."""

from collections.abc import Iterator

from pydantic import BaseModel

from features.searching import search
from prompts.inquiry import HYPOTHESES
from service.inquiries.items import Kind, read_inventory
from service.services import Services
from tools.guidance import load_profile
from tools.model import ModelError, open_model
from tools.model.tokens import clip, size
from tools.verify import invented
from vault.pages.ledger import Ledger

_PAGES, _MOST, _FINDINGS = 5, 12, 8


class Proposal(BaseModel):
    type: Kind
    statement: str
    falsified_if: list[str] = []
    basis: str
    page: str  # where it comes from


class Proposals(BaseModel):
    proposals: list[Proposal]
    warnings: list[str]


def propose(services: Services, topic: str) -> Proposals:
    vault, found = services.vault, search(services, topic, 4 * _PAGES)
    pages = [vault.page(result.page) for result in found.results if result.kind == "page"][:_PAGES]
    pages = [page for page in pages if not page.is_retired]
    proposals = [*_propose_from_conflicts(services, pages), *_propose_from_gaps(pages)][:_MOST]
    try:
        proposals = [*_propose_by_model(services, topic, pages, proposals, found.warnings), *proposals]
    except ModelError as error:
        found.warnings.append(f"The hypotheses step went without the language model: {error}.")
    taken = {item.statement.casefold() for item in read_inventory(vault).items}
    fresh = {each.statement: each for each in proposals if each.statement.casefold() not in taken}
    return Proposals(proposals=list(fresh.values()), warnings=found.warnings)


def _propose_from_conflicts(services: Services, pages: list[Ledger]) -> Iterator[Proposal]:
    """Yield a hypothesis for each open conflict on the pages: the new side, with the old side as its refutation."""
    paths = {page.id: page.path for page in pages}
    for conflict in services.vault.conflicts():
        path = paths.get(conflict.new.page or "") or paths.get(conflict.old.page or "")
        if path and (conflict.status != "resolved" or conflict.choice == "keep_both"):
            new, old = (side.claim.statement if side.claim else side.text for side in (conflict.new, conflict.old))
            yield Proposal(type="hypothesis", statement=new, falsified_if=[old], basis="Conflict", page=path)


def _propose_from_gaps(pages: list[Ledger]) -> Iterator[Proposal]:
    for page in (page for page in pages if page.type == "synthesis"):
        yield from (Proposal(type="curiosity", statement=q, basis="Open question", page=page.path) for q in page.gaps)


def _propose_by_model(
    services: Services, topic: str, pages: list[Ledger], loose_ends: list[Proposal], warnings: list[str]
) -> Iterator[Proposal]:
    if not pages or not (model := open_model(services.settings, services.cache, None)):
        return
    researcher = load_profile(services.vault.root)
    warnings += researcher.problems
    guidance = clip(researcher.guidance(None), model.room(HYPOTHESES) // 4)
    known = [(each.page, " / ".join([f"{each.basis}: {each.statement}", *each.falsified_if])) for each in loose_ends]
    known += [(page.path, claim.text) for page in pages for claim in services.vault.vouched(page)[:_FINDINGS]]
    shown = {number: text for number, (_, text) in enumerate(known)}
    while shown and size({"topic": topic, "known": shown}) > model.room(HYPOTHESES, guidance):
        shown.popitem()
    for each in model.ask(HYPOTHESES, {"topic": topic, "known": shown}, guidance).hypotheses:
        is_grounded = not invented(f"{each.statement}\n{each.falsified_if}", "\n".join([topic, *shown.values()]))
        if each.statement and each.builds_on in shown and is_grounded:
            yield Proposal(
                type="hypothesis",
                statement=each.statement,
                falsified_if=[each.falsified_if] if each.falsified_if else [],
                basis="The language model's idea, unchecked",
                page=known[each.builds_on][0],
            )
        else:
            warnings.append(f"A proposal was dropped because it does not rest on the vault's pages: {each.statement}")
