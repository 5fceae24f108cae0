"""The plan and the brief of a run that revises a written page."""

from collections.abc import Iterator, Mapping
from textwrap import shorten

from domain.claim import Claim, Evidence
from domain.errors import InputError
from domain.note import Note
from domain.page import Draft
from domain.plan import Plan, Question
from domain.source import Document
from domain.text import squeeze
from graphs import handouts, known
from graphs.context import RunContext
from graphs.state import Brief
from prompts import revising
from tools.reading.masking import mask_note, mask_text
from vault.merging.remarks import list_remarks
from vault.obsidian.markup import fenced
from vault.privacy import read_run_note, read_shareable

_LEADS = 2  # of today's passages, for each outdated statement
_NEW_PASSAGES = 40  # of changed documents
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
        plan.intent, plan.skill = earlier.plan.intent, earlier.plan.skill
    return plan


def read_earlier_notes(run: RunContext, plan: Plan, note: Note) -> list[str]:
    """Return the notes that the page was written from, whose facts its revision may go on citing."""
    runs = dict.fromkeys(name for page in handouts.list_written_pages(run, plan) for name in page.runs)
    texts = (mask_note(text) for name in runs if (text := read_run_note(run.vault, name)).strip())
    bodies = dict.fromkeys(Note.parse(text).body.strip() for text in texts)
    return [body for body in bodies if body != revising.UP_TO_DATE and squeeze(body) not in squeeze(note.body)]


def describe_revision(run: RunContext, plan: Plan) -> dict[str, str]:
    """Return the brief's parts about the page to revise, by heading, or none if the run revises no written page."""
    if not (handout := handouts.load_handout(run, plan)).text:
        return {}
    today = handouts.read_todays_versions(run, handout.draft)
    outdated = [_describe_outdated(run, claim, today) for claim in handout.draft.claims() if claim.is_outdated]
    changed, remarks = list(_list_new_passages(run, handout.draft, today)), list(_describe_remarks(run, plan))
    if more := changed[_NEW_PASSAGES:]:
        changed[_NEW_PASSAGES:] = [f"There are {len(more)} more: read those sections."]
    return {
        "Revising": revising.REVISING.strip(),
        "What is outdated": "\n".join([revising.OUTDATED, *outdated]) if outdated else "",
        "What else has changed in its sources": "\n".join([revising.CHANGED, *changed]) if changed else "",
        "The user's own text": "\n".join([revising.USERS_TEXT, *remarks]) if remarks else "",
        "The page, as a draft": fenced(handout.text.rstrip("\n")),
    }


def _describe_outdated(run: RunContext, claim: Claim, today: Mapping[str, Document]) -> str:
    lines = [f"- {squeeze(claim.text)}"]
    fallen = [each for each in claim.evidence if each.falls]
    for evidence in fallen:
        name, reasons = run.library.name_of(evidence.origin), " and ".join(fall.reason for fall in evidence.falls)
        lines.append(f"  It rests on “{_clip(evidence.quote)}” ({name}), but {reasons}.")
        lines += [f"  In its place: “{_clip(fall.now)}”" for fall in evidence.falls if fall.now]
    if claim.fallen_premises:
        lines.append("  It builds on another outdated statement.")
    leads = (lead for evidence in fallen if claim.citations for lead in _find_leads(run, evidence, today))
    return "\n".join([*lines, *dict.fromkeys(leads)])


def _find_leads(run: RunContext, evidence: Evidence, today: Mapping[str, Document]) -> Iterator[str]:
    """Yield the passages now nearest to a fallen quote: in its document if that changed, or else in others."""
    query = " ".join([*(fall.now for fall in evidence.falls), evidence.quote])
    now = today.get(evidence.origin)
    within = [now.id] if now and all(fall.cause == "changed" for fall in evidence.falls) else []
    hits = [hit for hit in run.library.search(query, 5 * _LEADS, within) if within or hit.origin != evidence.origin]
    for hit in hits[:_LEADS]:
        ref = run.lookup.references.to(hit.source, hit.origin, hit.passage.number)
        yield f"  Nearest today, in {run.library.name_of(hit.origin)}: [^{ref}] {_clip(hit.passage.text)}"


def _list_new_passages(run: RunContext, draft: Draft, today: Mapping[str, Document]) -> Iterator[str]:
    cited = [each for claim in draft.claims() for each in claim.evidence]
    for origin, now in today.items():
        if not (stale := [each for each in cited if each.origin == origin and each.source != now.id]):
            continue
        captures = {each.source: run.library.document(each.source) for each in stale}
        known_texts = {squeeze(passage.text) for capture in captures.values() for passage in capture.passages}
        sections = {captures[each.source].passage(each.passage).headings for each in stale}
        for passage in now.passages:
            if passage.headings in sections and squeeze(passage.text) not in known_texts:
                ref = run.lookup.references.to(now.id, origin, passage.number)
                yield f"- {run.library.name_of(origin)}: [^{ref}] {_clip(passage.text)}"


def _describe_remarks(run: RunContext, plan: Plan) -> Iterator[str]:
    for page in handouts.list_written_pages(run, plan):
        try:
            text = mask_text(read_shareable(run.vault, page.id)[1])
        except InputError:  # what the user wrote on a private page stays with them
            continue
        for remark in list_remarks(page.base, text):
            place = f"{'Written on from' if remark.is_inline else 'Below'} “{shorten(remark.after, 80)}”"
            yield f"- {place if remark.after else 'At the top'}: {remark.text[:_REMARK]}"


def _clip(text: str) -> str:
    text = squeeze(text)
    return text if len(text) <= _PASSAGE else f"{text[:_PASSAGE]} […]"
