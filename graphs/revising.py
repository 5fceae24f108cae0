"""The plan and the brief of a run that revises a written page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten

from domain.claim import Claim, Evidence
from domain.errors import InputError
from domain.note import MAX_NOTE_BYTES, Note
from domain.page import Draft
from domain.plan import Plan, Question, Reshape
from domain.records import Table
from domain.source import Document, Hit, Passage
from domain.text import abridge, squeeze
from graphs import dossiers, handouts, known
from graphs.context import RunContext
from graphs.reshaping import list_drawn_pages
from graphs.state import Brief
from prompts import reshaping, revising
from tools.reading.masking import mask_note, mask_text
from vault.merging.remarks import list_remarks
from vault.obsidian.markup import fenced
from vault.pages.ledger import Ledger
from vault.privacy import read_run_note, read_shareable
from vault.storage.names import stem

NEW_DOCUMENTS = Table("revision", dict[str, list[str]])["new documents"]  # their origins, by the id of the page
_LEADS = 2  # of today's passages, for each fallen quote
_NEW_PASSAGES, _NEW_SECTIONS = 40, 80  # of changed documents
_PASSAGE, _REMARK = 700, 600  # characters


def plan_revision(brief: Brief, run: RunContext) -> Plan | None:
    """Return the plan for a note about a written page that the user named, or None for any other note.

    Such a note may be as bare as "make it shorter", so the page gives the plan its title, tags and shape.
    """
    page = known.open_page(run, brief.updates)
    if not page or not any(each.is_written for each in known.open_with_parts(run, page.id)):
        return None
    asked = Question(id="q1", text=shorten(brief.parsed_note.prose, 300, placeholder="…") or page.title)
    plan = Plan(title=page.title, tags=page.tags, subjects=page.subjects, questions=[asked], depth=brief.depth)
    if earlier := next(filter(None, map(run.vault.receipt, reversed(page.runs))), None):
        plan.intent, plan.skill, plan.direction = earlier.plan.intent, earlier.plan.skill, earlier.plan.direction
        plan.columns, plan.rows = earlier.plan.columns, earlier.plan.rows
    plan.reshape = Reshape(kind="topic", subject=page.topic) if page.topic else None
    # A dossier keeps its own questions, which name its pages, and which every later revision inherits.
    return dossiers.reuse_split(run, plan.model_copy(update={"updates": page.path}), is_same_note=True)


def read_earlier_notes(run: RunContext, plan: Plan, note: Note) -> list[str]:
    """Return the notes that the page was written from, whose facts its revision may go on citing."""
    runs = dict.fromkeys(name for page in _list_replaced_pages(run, plan) for name in page.runs)
    texts = (mask_note(text) for name in runs if (text := read_run_note(run.vault, name)).strip())
    # The note of a checked document is that document, which may be longer than any other note.
    texts = (text.encode()[:MAX_NOTE_BYTES].decode(errors="ignore") for text in texts)
    bodies = dict.fromkeys(Note.parse(text).body.strip() for text in texts)
    ours = (revising.UP_TO_DATE, *reshaping.NOTES.values())
    return [body for body in bodies if body not in ours and squeeze(body) not in squeeze(note.body)]


def _list_replaced_pages(run: RunContext, plan: Plan) -> list[Ledger]:
    is_merge = plan.reshape and plan.reshape.kind == "merge"
    return [*handouts.list_written_pages(run, plan), *(list_drawn_pages(run, plan) if is_merge else [])]


def describe_revision(run: RunContext, plan: Plan) -> dict[str, str]:
    """Return the brief's parts about the page to revise, by heading, or none if the run revises no written page."""
    if not (handout := handouts.load_handout(run, plan)).text:
        return _describe_reshaping(run, plan)
    sources = _Sources(run, handouts.read_todays_versions(run, handout.draft))
    outdated = list(sources.describe_outdated([each.claim for each in handout.pieces if each.claim.is_outdated]))
    changed, remarks = list(sources.list_new_passages(handout.draft)), list(_describe_remarks(run, plan))
    sections = list(sources.list_new_sections(handout.draft))[:_NEW_SECTIONS]
    if more := changed[_NEW_PASSAGES:]:
        changed[_NEW_PASSAGES:] = [f"There are {len(more)} more: read those sections."]
    return {
        "Revising": revising.REVISING.strip(),
        "What is outdated": "\n".join([revising.OUTDATED, *outdated]) if outdated else "",
        "What else has changed in its sources": "\n".join([revising.CHANGED, *changed]) if changed else "",
        "New sections of its sources": "\n".join([revising.NEW_SECTIONS, *sections]) if sections else "",
        "New documents that bear on it": _name_new_documents(run, plan),
        "The user's own text": "\n".join([revising.USERS_TEXT, *remarks]) if remarks else "",
        "The page, as a draft": fenced(handout.text.rstrip("\n")),
        **_describe_reshaping(run, plan),
    }


def _describe_reshaping(run: RunContext, plan: Plan) -> dict[str, str]:
    if not (reshape := plan.reshape):
        return {}
    task = {"topic": reshaping.TOPIC, "merge": reshaping.MERGE, "split": reshaping.SPLIT}[reshape.kind]
    task = task.format(subject=reshape.subject, page=stem(plan.updates or "")).strip()
    return {f"The {reshape.kind}": "\n\n".join([task, *map(fenced, handouts.load_handout(run, plan).material)])}


def _name_new_documents(run: RunContext, plan: Plan) -> str:
    arrived = run.journal.load(NEW_DOCUMENTS) or {}
    origins = (origin for page in handouts.list_written_pages(run, plan) for origin in arrived.get(page.id, []))
    names = dict.fromkeys(f"- {squeeze(run.library.name_of(each))}" for each in origins if run.library.covers(each))
    return "\n".join([revising.ARRIVED, *names]) if names else ""


@dataclass
class _Sources:
    """Tells the writer what the page's sources say now. It gives no passage twice."""

    run: RunContext
    today: Mapping[str, Document]  # by origin
    given: set[tuple[str, int]] = field(default_factory=set)

    def describe_outdated(self, claims: Sequence[Claim]) -> Iterator[str]:
        """Yield each fallen quote with the statements that rest on it, and what stands in its place."""
        fallen = {each.quote: each for claim in claims for each in claim.evidence if each.falls}
        for quote, evidence in fallen.items():
            reasons = " and ".join(fall.reason for fall in evidence.falls)
            yield f"- {self.run.library.name_of(evidence.origin)} said “{abridge(quote, _PASSAGE)}”, but {reasons}."
            resting = (claim for claim in claims if any(each.quote == quote for each in claim.evidence))
            yield from (f"  Outdated: {squeeze(claim.text)}" for claim in resting)
            leads = self._find_leads(evidence)
            untold = (fall.now for fall in evidence.falls if not any(fall.now in hit.passage.text for hit in leads))
            yield from (f"  In its place: “{abridge(words, _PASSAGE)}”" for words in untold if words)
            yield from (f"  Nearest today: {self._give(hit.source, hit.origin, hit.passage)}" for hit in leads)
        for claim in (claim for claim in claims if not any(each.falls for each in claim.evidence)):
            yield f"- Outdated, as it builds on one of these: {squeeze(claim.text)}"

    def _find_leads(self, evidence: Evidence) -> list[Hit]:
        """Return the passages now nearest to a fallen quote: in its document if that changed, or else in others."""
        query = " ".join([*(fall.now for fall in evidence.falls), evidence.quote])
        now = self.today.get(evidence.origin)
        within = [now.id] if now and all(fall.cause == "changed" for fall in evidence.falls) else []
        hits = self.run.library.search(query, 5 * _LEADS, within)
        return [hit for hit in hits if within or hit.origin != evidence.origin][:_LEADS]

    def list_new_passages(self, draft: Draft) -> Iterator[str]:
        """Yield what changed documents have gained under the cited headings, and wherever their quotes are now."""
        cited = [each for claim in draft.claims() for each in claim.evidence]
        for origin, now in self.today.items():
            stale = [each for each in cited if each.origin == origin and each.source != now.id]
            captures = map(self.run.library.document, {each.source for each in stale})
            had = {squeeze(passage.text) for capture in captures for passage in capture.passages}
            quotes = (words for each in stale for words in (each.quote, *(fall.now for fall in each.falls)))
            sections = {passage.headings for passage in map(now.locate, quotes) if passage}
            headings = {each.heading for each in stale}
            for passage in now.passages:
                is_near = passage.headings in sections or not headings.isdisjoint(passage.headings[-1:])
                if is_near and squeeze(passage.text) not in had and (now.id, passage.number) not in self.given:
                    yield f"- {self._give(now.id, origin, passage)}"

    def list_new_sections(self, draft: Draft) -> Iterator[str]:
        """Yield the headings that the cited documents have gained, each with the reference of its first passage."""
        cited = [each for claim in draft.claims() for each in claim.evidence]
        for origin, now in self.today.items():
            captures = {each.source for each in cited if each.origin == origin and each.source != now.id}
            seen = {each.headings[-1:] for source in captures for each in self.run.library.document(source).passages}
            for passage in now.passages if captures else ():
                if passage.headings and passage.headings[-1:] not in seen:
                    seen.add(passage.headings[-1:])
                    ref = self.run.lookup.references.to(now.id, origin, passage.number)
                    yield f"- [^{ref}] {abridge(' › '.join(passage.headings[-2:]), _PASSAGE)}"

    def _give(self, source: str, origin: str, passage: Passage) -> str:
        ref = self.run.lookup.references.to(source, origin, passage.number)
        is_new = (source, passage.number) not in self.given
        self.given.add((source, passage.number))
        if not is_new:
            return f"[^{ref}]"
        return f"[^{ref}] {abridge(passage.text, _PASSAGE)} ({self.run.library.name_of(origin)})"


def _describe_remarks(run: RunContext, plan: Plan) -> Iterator[str]:
    for page in _list_replaced_pages(run, plan):
        try:
            text = mask_text(read_shareable(run.vault, page.id)[1])
        except InputError:  # what the user wrote on a private page stays with them
            continue
        for remark in list_remarks(page.base, text):
            place = f"{'Written on from' if remark.is_inline else 'Below'} “{shorten(remark.after, 80)}”"
            yield f"- {place if remark.after else 'At the top'}: {remark.text[:_REMARK]}"
