"""The node `research`, which stands between the approved plan and its researcher."""

from domain.plan import Plan
from domain.publication import Published
from graphs import factcheck, known, plans, repeats
from graphs.context import RunContext
from graphs.nodes.publishing import report_page
from graphs.state import State, Update
from graphs.tasks.questions import make_questions
from quality.budget import count_plan_rounds
from quality.credibility import get_host
from tools.permits import set_offline


def start_research(state: State, run: RunContext) -> Update:
    """Make the fetches that had to wait for approval, or end the run if its work has been done before."""
    if state.online:
        return {}
    # A repeat is looked up again, because the sources may have changed while the plan waited.
    if state.repeat and not state.experiments and (found := repeats.find_unchanged_run(state, run)):
        earlier, page = found
        run.journal.show(gaps=earlier.gaps)
        pages = known.open_with_parts(run, page.id)
        claims = [claim for each in pages for claim in run.vault.vouched(each) if claim.id in earlier.claims]
        paths = [each.path for each in pages]
        return report_page(run, Published(outcome="unchanged", page=page.path, pages=paths, claims=claims))
    set_offline(run.journal, False)
    plans.read_note_addresses(state, run)
    if state.kind == "factcheck":
        factcheck.fetch_citations(state, run)
    _check_web_sources(state, run)
    plan = _replace_placeholder(state, run, state.placeholder) if state.placeholder else state.plan
    return {"proposal": plan, "placeholder": None, "repeat": False, "online": True}


def _check_web_sources(state: State, run: RunContext) -> None:
    """Fetch the web pages that the page to update cites, and mark what they no longer say, wherever it is cited."""
    claims = [claim for page in known.open_with_parts(run, state.plan.updates) for claim in page.claims()]
    online = [claim for claim in claims if any(get_host(item.origin) for item in claim.evidence)]
    today = known.read_current_sources(state, run, online).values()
    if pages := [document for document in today if get_host(document.origin)]:
        for warning in run.vault.mark_changes(pages).warnings:
            run.journal.warn(warning)


def _replace_placeholder(state: State, run: RunContext, placeholder: Plan) -> Plan:
    """Return the plan with a question for each section of the fetched page, and with what the user changed."""
    approved, stand_in = state.plan, placeholder.questions[0].text
    if all(question.text != stand_in for question in approved.questions):
        return approved
    background = plans.gather_background(state, run, state.observation)
    read = run.planner.synthesize(background, run.planner.expand(background))
    texts = list(dict.fromkeys(each.text for each in (*approved.questions, *read.questions) if each.text != stand_in))
    changes = {
        "title": read.title if approved.title == placeholder.title else approved.title,
        "direction": read.direction,
        "tags": approved.tags or read.tags,
        "questions": make_questions(texts),
        "rounds": max(len(texts), count_plan_rounds(len(texts), approved.depth, run.settings)),
    }
    return plans.finish_plan(run, approved.model_copy(update=changes))
