"""The node `check`: what a researcher submits goes back to it, or becomes the draft that the gate sees."""

from domain.actors import ACTOR_NAMES
from domain.claim import Claim
from domain.errors import InputError
from domain.page import Draft
from domain.problem import Coverage, Feedback, Problem
from domain.text import squeeze
from graphs import briefing, factcheck, handouts, known, second_reader
from graphs.context import RunContext
from graphs.corroboration import corroborate
from graphs.findings import DECLARED, READING_LIST, VETTING, load_required, record_rejection, save_draft, verify_quotes
from graphs.grading import Vetting
from graphs.state import Returned, State, Submission, Update
from quality.gate import is_mostly_own
from tools.draft import Checked
from vault.pages.ledger import map_claims


def check(state: State, run: RunContext) -> Update:
    if state.kind == "factcheck":
        return factcheck.check_part(state, run)
    submission = state.submission
    assert submission is not None
    if submission.kind == "markdown":
        return _check_markdown(state, run, submission)
    run.journal.save(DECLARED, [])
    if submission.kind == "reading_list" and handouts.list_written_pages(run, state.plan):
        run.journal.warn(f"{state.plan.updates} is a written page, which search alone never changes.")
        run.journal.show(page=state.plan.updates or "")
        return {"returned": None, "outcome": "unchanged", "page": state.plan.updates}
    if submission.kind == "reading_list" and state.plan.reshape:
        run.journal.warn("No writer gave a usable draft, so every page stays as it is.")
        return {"returned": None, "outcome": "no_evidence"}
    if submission.kind == "reading_list":
        listed = load_required(run, READING_LIST)
        return _store_draft(state, run, listed.draft, listed.findings, listed.coverage, Vetting())
    gaps = [squeeze(submission.text)] if submission.text.strip() else [each.text for each in state.plan.questions]
    coverage = [Coverage(question=question.id, status="open") for question in state.plan.questions]
    return _store_draft(state, run, Draft(title=state.plan.title, gaps=gaps), [], coverage, Vetting())


def _check_markdown(state: State, run: RunContext, submission: Submission) -> Update:
    """Accept a written draft, or return it to its writer with its errors and new doubts.

    A trusted writer's draft that no second reader has seen is also returned once, with the reader's sheet.
    """
    sheet_offered = bool(state.returned and state.returned.sheet_offered)
    if state.returned:
        run.checker.mark_shown(state.returned.feedback.problems)
    context = briefing.build_check_context(run, state.parsed_note, state.plan, trusted=submission.trusted)
    try:
        checked = run.checker.check(submission.text, context)
    except InputError as error:
        feedback = Feedback(problems=[Problem(text="The draft", kind="error", reason=str(error))])
        return {"returned": Returned(submission=submission, feedback=feedback, sheet_offered=sheet_offered)}
    checked.draft.read_by = checked.draft.read_by or submission.read_by
    is_usable = bool(checked.draft.claims()) if submission.trusted else checked.is_usable
    problems = [*checked.feedback.problems, *submission.doubts]
    needs_reader = submission.trusted and checked.has_news and not (checked.draft.read_by or state.wiki_only)
    if is_usable and needs_reader and not (submission.final or sheet_offered):
        second_reader.prepare_sheet(run, submission.text, context)
        problems.append(second_reader.make_reminder(run))
        sheet_offered = True
    feedback = checked.feedback.model_copy(update={"problems": problems})
    if is_mostly_own(checked.draft.claims()):
        feedback.notes = [*feedback.notes, "It will be held for review unless more of its statements cite a source."]
    if is_usable and (submission.final or feedback.is_clear):
        checked.draft.researcher = submission.author
        return _accept_draft(state, run, checked)
    return {"returned": Returned(submission=submission, feedback=feedback, sheet_offered=sheet_offered)}


def _accept_draft(state: State, run: RunContext, checked: Checked) -> Update:
    """Store a written draft, and tell the user which of its statements gave way to quotes or were dropped."""
    errors = [problem for problem in checked.feedback.problems if problem.kind == "error"]
    for problem in errors:
        record_rejection(run, problem.text, problem.reason)
    if errors:
        run.journal.warn(
            f"Failed their checks, and were replaced by quotes or dropped: {len(errors)} of the draft's statements."
        )
    draft = checked.draft
    handout = handouts.load_handout(run, state.plan)
    if state.kind != "synthesis" or draft.pages:  # the title is the task's, or part of each page's name
        draft.title = handout.draft.title or state.plan.title
    elif (state.modified or state.reused or state.parsed_note.title) and not handout.text:  # it is the user's
        draft.title = state.plan.title
    run.journal.show(problems=[])
    run.journal.save(DECLARED, checked.conflicts)
    vetting = Vetting(failed=checked.replaced, objections=checked.objections, dropped=checked.dropped)
    return _store_draft(state, run, draft, [], checked.feedback.coverage, vetting)


def _drop_struck(state: State, run: RunContext, draft: Draft) -> Draft:
    """Return the draft without what cites a struck document, which a writer may have read before it was struck.

    A page that is revised goes on citing what it cited.
    """
    if not state.unread:
        return draft
    given = handouts.load_given_pages(run, state.plan).values()
    cited = {each.source for page in given for claim in page.claims() for each in claim.evidence}

    def keep(claim: Claim) -> Claim | None:
        if any(run.library.is_struck(each.origin) and each.source not in cited for each in claim.evidence):
            record_rejection(run, claim.statement, "you struck its source from the plan")
            return None
        return claim

    return map_claims(draft, keep)


def _store_draft(
    state: State, run: RunContext, draft: Draft, findings: list[Claim], coverage: list[Coverage], vetting: Vetting
) -> Update:
    """Verify the draft's quotes, add second sources and notices, and save it for the gate."""
    draft = map_claims(_drop_struck(state, run, draft), lambda claim: verify_quotes(run, claim))
    draft = corroborate(run, draft, findings, [] if draft.is_written else known.list_standing_claims(state, run))
    draft.tags = state.plan.tags
    if state.stopped:
        draft.notices.append(f"This page is partial: the research stopped because {state.stopped}.")
    if state.drift_accepted and (decision := state.find_decision("escalation")):
        draft.notices.append(f"The research drifted from the plan, and {ACTOR_NAMES[decision.by]} chose to continue.")
    run.journal.save(VETTING, vetting)
    if not draft.is_written:  # a question's quotes may all have been merged into another's, or rejected
        listed = {claim.question for claim in draft.claims()}
        coverage = [
            each if each.question in listed else each.model_copy(update={"status": "open"}) for each in coverage
        ]
    answered = [each.question for each in coverage if each.status != "open"]
    run.journal.show(coverage=coverage, answered=answered, stopped=state.stopped)
    save_draft(run, draft)
    return {"returned": None, "has_claims": bool(draft.claims())}
