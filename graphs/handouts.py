"""The written page that a run revises: fixed when its writer first gets it, and compared with what comes back."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from domain.claim import Evidence
from domain.page import Block, Draft, Section
from domain.plan import Plan
from domain.records import Table
from domain.source import Document, Passage
from domain.text import digest, squeeze
from graphs import known, reshaping
from graphs.context import RunContext
from tools.draft.handout import Citation, Handout, add_material, write_handout
from vault.changes.change import format_diff
from vault.pages.ledger import Ledger, flat_map_claims
from vault.pages.sentences import identities, remove_sentences

_HANDOUTS = Table("handout", Handout, sparse=True)
_GIVEN = Table("handout.pages", dict[str, Draft], sparse=True)
_DRAWN = Table("handout.drawn", dict[str, str], sparse=True)


def list_written_pages(run: RunContext, plan: Plan) -> list[Ledger]:
    """Return the written pages that the plan revises: the one that it updates, and those of its dossier."""
    pages = known.open_with_parts(run, plan.updates)
    return [page for page in pages if page.is_written and (page is pages[0] or page.part in plan.pages)]


def load_handout(run: RunContext, plan: Plan) -> Handout:
    """Return what the run's writer revises. It is made once, so that edits and references hold for the whole run."""
    if not (plan.updates or plan.reshape):
        return Handout()
    if (handout := run.journal.load(_HANDOUTS[_make_key(plan)])) is None:
        pages = list_written_pages(run, plan)
        handout = _make_handout(run, plan, pages) if pages else Handout()
        others = reshaping.list_drawn_pages(run, plan)
        if plan.reshape and plan.reshape.kind == "topic":
            run.journal.save(_DRAWN[_make_key(plan)], {page.id: page.as_entry().facts for page in others})
            for facts in reshaping.select_facts(run, others):
                add_material(handout, facts, _open_citations(run, facts), is_owed=False)
        else:
            for page in others:
                shown = _as_shown(run, page)
                add_material(handout, shown, _open_citations(run, shown), is_owed=page.is_written)
            pages += others
        run.journal.save(_GIVEN[_make_key(plan)], {page.id: _as_draft(page) for page in pages})
        run.journal.save(_HANDOUTS[_make_key(plan)], handout)
    return handout


def load_given_pages(run: RunContext, plan: Plan) -> dict[str, Draft]:
    """Return the pages behind the handout as they were then, by id."""
    return run.journal.load(_GIVEN[_make_key(plan)]) or {}


def load_drawn_pages(run: RunContext, plan: Plan) -> dict[str, str]:
    """Return the digest of the facts of each page that a topic page's writer was given, by the page's id."""
    return run.journal.load(_DRAWN[_make_key(plan)]) or {}


def _make_key(plan: Plan) -> str:
    return digest(plan.updates or "", *plan.pages, length=12)


def _as_draft(page: Ledger) -> Draft:
    return Draft(title=page.title, summary=page.summary, sections=page.sections, gaps=page.gaps)


def _as_shown(run: RunContext, page: Ledger) -> Draft:
    """Return the page without the sentences that the user deleted or reworded."""
    struck = identities(page.claims()) - identities(run.vault.shown(page))
    return flat_map_claims(_as_draft(page), partial(remove_sentences, gone=struck))


def _make_handout(run: RunContext, plan: Plan, pages: list[Ledger]) -> Handout:
    shown = {page.part if plan.pages else "": _as_shown(run, page) for page in pages}
    draft = shown.pop("", Draft(title=plan.title))
    draft.pages = [part.model_copy(update={"title": name}) for name, part in shown.items()]
    return write_handout(draft, _open_citations(run, draft))


def _open_citations(run: RunContext, draft: Draft) -> Callable[[Evidence], Citation]:
    """Return what gives a working reference for each of the draft's quotes. Raises if a capture is damaged."""
    cited = {each.source: each for claim in draft.claims() for each in claim.evidence}
    for evidence in cited.values():
        run.library.adopt(run.vault.capture(evidence))
    today = read_todays_versions(run, draft)
    return lambda evidence: _cite(run, evidence, today)


def read_todays_versions(run: RunContext, draft: Draft) -> dict[str, Document]:
    """Return the documents that the draft cites as they are now, by origin, if they are among the run's sources."""
    cited = dict.fromkeys(each.origin for claim in draft.claims() for each in claim.evidence if each.kind != "Note")
    return {document.origin: document for document in run.library.read(list(filter(run.library.covers, cited)))}


def _cite(run: RunContext, evidence: Evidence, today: Mapping[str, Document]) -> Citation:
    source, number, now = evidence.source, evidence.passage, today.get(evidence.origin)
    if now and now.id != source and (passage := follow_quote(evidence, run.library.document(source), now)):
        source, number = now.id, passage.number
    mark = run.lookup.references.to(source, evidence.origin, number)
    onward = f"..{number + len(evidence.shapes) - 1}" if len(evidence.shapes) > 1 else ""
    return Citation(mark=mark + onward, source=source, passage=number)


def follow_quote(evidence: Evidence, capture: Document, now: Document) -> Passage | None:
    """Return the passage of today's version that has the quote, if it is plainly the same place.

    Words such as "Open to phishing" may stand under several subjects, so then the headings must agree too.
    """
    headings = capture.passage(evidence.passage).headings[-2:]
    section = tuple(passage for passage in now.passages if passage.headings[-2:] == headings)
    if passage := Document(origin="", title="", passages=section).locate(evidence.quote) if section else None:
        return passage
    texts = (" ".join(squeeze(passage.text) for passage in each.passages) for each in (capture, now))
    return now.locate(evidence.quote) if all(text.count(squeeze(evidence.quote)) == 1 for text in texts) else None


def list_changes(old: Draft, new: Draft) -> list[str]:
    """Return how many statements a revision keeps, adds and takes out, in words."""
    written = {page.title for page in new.pages if page.claims()}
    pages = [*([old.alone()] if new.alone().claims() else []), *(page for page in old.pages if page.title in written)]
    before = {claim.id: claim for page in pages for claim in page.claims()}
    after = {claim.id: claim for claim in new.claims()}
    gone = [claim for name, claim in before.items() if name not in after]
    counts = {
        "kept": len(before) - len(gone),
        "new or reworded": len(after.keys() - before.keys()),
        "taken out or reworded": len(gone),
        "still outdated": sum(claim.is_outdated for claim in after.values()),
    }
    return [f"Statements {name}: {count}" for name, count in counts.items() if count]


def join_given(handout: Handout, plan: Plan) -> Draft:
    """Return all the prose that the run's draft replaces: in a merge, that of both pages."""
    merged = handout.others if plan.reshape and plan.reshape.kind == "merge" else []
    added = [each for page in merged for each in (Section(heading=page.title, blocks=page.summary), *page.sections)]
    gaps = [gap for page in (handout.draft, *merged) for gap in page.gaps]
    return handout.draft.model_copy(update={"sections": [*handout.draft.sections, *added], "gaps": gaps})


def compare_drafts(old: Draft, new: Draft) -> str:
    """Return a unified diff of their words, with a line for each statement. A page that `new` leaves out is skipped."""
    before = {page.title: page for page in old.pages}
    pairs = [(old, new), *((before.get(page.title, Draft(title=page.title)), page) for page in new.pages)]
    return "".join(
        format_diff(after.title, "\n".join(_list_lines(earlier)), "\n".join(_list_lines(after)))
        for earlier, after in pairs
        if after.alone().claims()
    )


def _list_lines(page: Draft) -> Iterator[str]:
    yield f"# {page.title}"
    yield from _list_statements(page.summary)
    for section in page.sections:
        yield f"{'###' if section.parent else '##'} {section.heading}"
        yield from _list_statements(section.blocks)
    yield from (f"Open: {gap}" for gap in page.gaps)


def _list_statements(blocks: list[Block]) -> Iterator[str]:
    for claim in (claim for block in blocks for claim in block.all_claims()):
        lines = claim.statement.split("\n") if claim.kind == "code" else [squeeze(claim.text)]
        yield from (f"{line} (outdated)" if claim.is_outdated else line for line in lines)
