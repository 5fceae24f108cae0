"""The other pages that a run draws on, when it writes a topic page or merges a page into another."""

from collections.abc import Iterator

from domain.page import Block, Draft, Section
from domain.plan import Plan
from graphs import known
from graphs.context import RunContext
from vault.pages.ledger import Ledger
from vault.storage.names import stem
from vault.topics import list_members

_MOST_STATEMENTS = 300  # of all the pages of a topic


def list_drawn_pages(run: RunContext, plan: Plan) -> list[Ledger]:
    """Return the page that is merged away, or the pages of the topic."""
    if not plan.reshape or plan.reshape.kind == "split":
        return []
    if plan.reshape.kind == "merge":
        return list(filter(None, [known.open_page(run, plan.reshape.subject)]))
    members = list_members(run.vault, plan.reshape.subject)
    return list(filter(None, (known.open_page(run, entry.id) for entry in members)))


def select_facts(run: RunContext, pages: list[Ledger]) -> Iterator[Draft]:
    """Yield each page of a topic as a list of the statements that stand on sources, with its open questions."""
    conflicts = [each for each in run.vault.conflicts() if each.status != "resolved" or each.choice == "keep_both"]
    shared = {page.id for page in pages}
    for page in pages:
        facts = [claim for claim in run.vault.vouched(page) if claim.is_sourced_fact]
        sections: list[Section] = []
        for claim in facts[: _MOST_STATEMENTS // len(pages)]:
            heading = ", ".join(filter(None, [claim.supports, claim.context]))
            sections += [] if sections and sections[-1].heading == heading else [Section(heading=heading)]
            sections[-1].blocks.append(Block(claims=[claim]))
        disputes = [
            f"An undecided conflict: “{each.new.text}” against “{each.old.text}”"
            for each in conflicts
            if each.new.page == page.id and each.old.page in shared
        ]
        yield Draft(title=stem(page.path), sections=sections, gaps=[*page.gaps, *disputes])
