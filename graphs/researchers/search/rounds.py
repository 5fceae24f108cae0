"""Search's nodes: choose the next rounds, run each, report on them, and arrange what they found."""

from statistics import fmean
from time import monotonic

from domain.claim import Claim
from domain.note import Observation
from domain.problem import Coverage
from domain.records import Table
from domain.task import Extraction, Focus, Step
from domain.trace import Readings, RoundReport
from graphs import dossiers, known, plans, tables
from graphs.context import RunContext
from graphs.findings import READING_LIST, REJECTED, ReadingList, add_evidence, record_rejection, verify_quotes
from graphs.grading import rate_relevance
from graphs.researchers.search.agenda import SearchState, list_open_questions, plan_round
from graphs.researchers.steering import add_topics, apply_steering
from graphs.state import Submission, Update
from quality import drift
from quality.budget import find_spent_limit, get_rounds_per_question

_FINDINGS = Table("finding", Claim)  # by question id and claim id
_REPORTS = Table("report", RoundReport)


def _load_findings(state: SearchState, run: RunContext) -> list[Claim]:
    """Return the claims of the finished rounds. A round that a crash cut short may have stored more."""
    saved = run.journal.load_all(_FINDINGS)
    return [saved[f"{each.id}/{name}"] for each in state.brief.plan.questions for name in state.list_found(each)]


def scope(state: SearchState, run: RunContext) -> Update:
    """Open a round for the next question, or for several independent ones. With none open, search is over."""
    if state.brief.plan.columns:  # each cell is searched for when the table is made
        return {}
    if not state.rounds and not state.brief.auto_approve and state.brief.kind == "synthesis":
        plans.survey_web(run, plans.gather_background(state.brief, run, Observation()))  # `expand` was not allowed to
    changes = _follow_user(state, run)
    state = state.model_copy(update=changes)
    questions = list_open_questions(state, run.settings)
    if not questions or state.brief.stopped:
        return changes
    if reason := _explain_limit(state, run):
        return changes | {"brief": state.brief.model_copy(update={"stopped": reason})}
    chosen = questions[: min(run.settings.parallel_branches, state.rounds_left)]
    batch = [plan_round(state, question, number) for number, question in enumerate(chosen, len(state.rounds) + 1)]
    for new in batch:
        asked = new.question
        run.journal.emit("round", f"Round {new.number}: {asked.text}", question=asked.id, text=asked.text)
    return changes | {"batch": batch}


def _follow_user(state: SearchState, run: RunContext) -> Update:
    """Return the update that gives rounds to the user's new topics and remarks.

    A request for more that names nothing new gives one more round to every question.
    """
    remarks = state.brief.remarks[state.remarks_seen :]
    brief, _ = apply_steering(add_topics(state.brief, run, remarks), run)
    changes: Update = {"brief": brief, "remarks_seen": len(brief.remarks)}
    extra = state.extra_rounds + max(0, -state.rounds_left)
    if added := len(brief.plan.questions) - len(state.brief.plan.questions):
        changes["extra_rounds"] = extra + added * get_rounds_per_question(brief.plan.depth, run.settings)
    elif remarks:
        changes["reopened"] = {each.id: len(state.list_rounds(each)) + 1 for each in brief.plan.questions}
        changes["extra_rounds"] = extra + len(brief.plan.questions)
    return changes


def _explain_limit(state: SearchState, run: RunContext) -> str:
    """Return why no further round may start, or "" if one may."""
    seconds = sum(past.seconds for past in state.rounds.values())
    if state.rounds and (limit := find_spent_limit(run.journal.usage(), seconds, run.settings)):
        return f"the {limit} limit was reached"
    return "the round budget was spent" if state.rounds_left <= 0 else ""


def run_round(state: SearchState, run: RunContext) -> Update:
    """Search for one question, and store the quotes that are really in their sources."""
    started, (now,) = monotonic(), state.batch
    earlier = state.list_rounds(now.question)
    focus = Focus(
        note=state.brief.parsed_note,
        plan=state.brief.plan,
        question=now.question,
        findings=_load_findings(state, run),
        tried=[query for past in earlier for query in past.step.queries],
        round=len(earlier) + 1,
        strategy=now.strategy,
    )
    now.step = step = run.searcher.choose_step(focus)
    if step.tool == "search" and step.queries and run.library.online:
        if step.ahead:  # the answers are cached, so the second call only picks out this round's own
            run.library.gather([*step.queries, *step.ahead], now.phase)
        now.addresses = run.library.gather(step.queries, now.phase).addresses
    found = _extract_claims(state, run, focus, step)
    sound = [checked for claim in found.claims if (checked := verify_quotes(run, claim))]
    for claim in sound:
        if claim.is_outdated and state.brief.kind == "synthesis":
            record_rejection(run, claim.statement, claim.evidence[0].falls[0].reason)
            continue
        run.journal.save(_FINDINGS[f"{now.question.id}/{claim.id}"], claim)
        if claim.id not in state.list_found(now.question):
            now.accepted.append(claim.id)
            title, origin = claim.evidence[0].title, claim.evidence[0].origin
            run.journal.emit("accepted", f"Found in {title}", text=claim.text, title=title, origin=origin)
    now.refuted, now.answered, now.seconds = len(found.claims) - len(sound), found.answered, monotonic() - started
    return {"rounds": {str(now.number): now}}


def _extract_claims(state: SearchState, run: RunContext, focus: Focus, step: Step) -> Extraction:
    """Return the quotes that the sources give for the round's question, and in its first round those of the vault."""
    brief, question = state.brief, focus.question
    found = dossiers.extract_for_page(run, focus, step) if step.tool == "search" else Extraction()
    if brief.kind == "synthesis" and focus.round == 1:
        recalled = known.recall_quotes(run, brief.plan, question, step.queries)
        found.claims += [claim for claim in recalled if not (brief.refresh and known.has_vanished(brief, run, claim))]
    had = {claim.id: claim for claim in focus.findings if claim.question == question.id}
    claims: dict[str, Claim] = {}
    for claim in found.claims:
        # The same words in a second source are further evidence, not a further claim.
        first = claims.get(claim.id) or had.get(claim.id)
        asked = {"question": question.id, "supports": claim.supports or question.text}
        claims[claim.id] = add_evidence(first, claim.evidence) if first else claim.model_copy(update=asked)
    return Extraction(claims=list(claims.values()), answered=found.answered)


def measure(state: SearchState, run: RunContext) -> Update:
    """Report the rounds that just ended. The readings only inform the user: search never pauses for drift."""
    plan, found = state.brief.plan, _load_findings(state, run)
    aims = [plan.direction or plan.title, state.brief.parsed_note.prose, *(each.text for each in plan.questions)]
    readings = Readings(
        divergence=drift.measure_divergence(rate_relevance(run, found, aims)),
        coverage=round(fmean(map(state.is_answered, plan.questions)), 3),
        credibility=drift.measure_credibility(found),
        state="exploring" if list_open_questions(state, run.settings) else "converging",
    )
    for past in (state.rounds[str(each.number)] for each in state.batch):
        fields = past.model_dump(include={"number", "strategy", "phase", "refuted"}) | readings.model_dump()
        report = RoundReport(
            question=past.question.id, queries=past.step.queries, new_facts=len(past.accepted), **fields
        )
        run.journal.save(_REPORTS[str(past.number)], report)
        message = f"Round {past.number}: {report.new_facts} new, coverage {report.coverage:.0%}"
        run.journal.emit("report", message, **report.model_dump())
    run.journal.show(
        rounds=list(run.journal.load_all(_REPORTS).values()),
        answered=[question.id for question in plan.questions if state.list_found(question)],
        rejected=list(run.journal.load_all(REJECTED).values()),
    )
    return {"batch": []}


def write_list(state: SearchState, run: RunContext) -> Update:
    """Arrange the findings as a reading list, or as one for each page of a dossier, and submit it."""
    brief, plan, found = state.brief, state.brief.plan, _load_findings(state, run)
    if plan.columns:
        run.journal.save(READING_LIST, ReadingList(draft=tables.search_table(run, plan), findings=[], coverage=[]))
        return {"submission": Submission(kind="reading_list", author="encoders")}
    draft = (
        dossiers.make_reading_lists(plan, found) if plan.pages else run.searcher.write(brief.parsed_note, plan, found)
    )
    draft.title = plan.title
    draft.researcher = "encoders" if brief.kind == "synthesis" else draft.researcher
    # A reviewer's remark, such as "too thin", is no open question.
    remarks = [remark for remark in brief.remarks if remark]
    draft.gaps = [gap for gap in draft.gaps if gap.endswith("?") or not any(remark in gap for remark in remarks)]
    listed = {claim.question for claim in draft.claims()}
    coverage = [Coverage(question=question.id, status="open") for question in plan.questions]
    for each in coverage:
        if each.question in listed:
            question = plan.question(each.question)
            is_whole = state.is_answered(question) and not any(gap in question.text for gap in draft.gaps)
            each.status = "answered" if is_whole else "partial"
    run.journal.save(READING_LIST, ReadingList(draft=draft, findings=found, coverage=coverage))
    return {"submission": Submission(kind="reading_list", author="encoders")}
