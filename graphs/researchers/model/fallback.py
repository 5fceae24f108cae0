"""What happens when a model cannot research, or gives no draft that passes."""

from langchain_core.messages import HumanMessage, SystemMessage

from domain.claim import Claim
from graphs import handouts
from graphs.context import RunContext
from graphs.findings import READING_LIST, load_required
from graphs.researchers.model.loop import ModelState
from graphs.state import Brief, Submission, Update
from prompts.research import DATA_RULE, ONE_DRAFT
from tools.model import ModelError
from tools.model.tokens import clip, count_tokens, fitting

_FALLBACK = Submission(kind="reading_list", author="encoders", is_fallback=True)


def settle(state: ModelState, run: RunContext) -> Update:
    """Submit the model's latest draft as final. If it has none, or that was refused too, hand over to search."""
    returned = state.brief.returned
    if returned and not returned.submission.final:
        return {"submission": returned.submission.model_copy(update={"final": True})}
    _warn_of_fallback(state.brief, run, state.failure or "most of its draft failed the checks")
    # A limit that stopped the conversation does not bind search, which has not begun.
    stopped = state.brief.stopped if state.memory else ""
    return {"mode": "reading_list", "brief": state.brief.model_copy(update={"stopped": stopped})}


def write_once(state: ModelState, run: RunContext) -> Update:
    """Have the model write one draft from search's passages. If it cannot, the reading list is submitted."""
    if state.mode == "reading_list":
        return {"submission": _FALLBACK}
    brief, plan, searched = state.brief, state.brief.plan, state.submission  # search has just submitted that
    needs_tools = brief.kind == "factcheck" or brief.wiki_only or plan.pages or plan.columns or plan.reshape
    if needs_tools or handouts.list_written_pages(run, plan):
        _warn_of_fallback(brief, run, "this task takes one that calls tools and has a window of 16,000 tokens")
        return {"submission": searched}
    chosen = load_required(run, READING_LIST).draft.claims()
    if not (run.model and chosen and state.brief.kind == "synthesis"):
        return {"submission": searched}
    try:
        text = _ask_for_draft(state.brief, run, chosen)
    except ModelError as error:
        _warn_of_fallback(state.brief, run, str(error))
        return {"mode": "reading_list", "submission": _FALLBACK}
    return {"submission": Submission(kind="markdown", author="model", text=text, final=True)}


def _ask_for_draft(brief: Brief, run: RunContext, chosen: list[Claim]) -> str:
    """Return the model's Markdown for the note, written from as many of the chosen passages as fit its window."""
    model = run.require_model()
    endpoint, system = model.fit_endpoint("strong"), f"{ONE_DRAFT.strip()}\n{DATA_RULE}"
    room = endpoint.window - endpoint.reply_tokens - 2 * count_tokens(system)
    note, guidance = clip(brief.parsed_note.body, room // 4), clip(run.guidance, room // 8)
    lines = []
    for item in (claim.evidence[0] for claim in chosen):
        document = run.library.document(item.source, item.origin)
        for passage in document.passages[item.passage - 1 : item.passage - 1 + len(item.shapes)]:
            lines.append(f"[^{run.lookup.references.to(item.source, item.origin, passage.number)}] {passage.text}")
    passages = "\n".join(fitting(dict.fromkeys(lines), room - count_tokens(note + guidance), str))
    asked = "\n\n".join(filter(None, [guidance, f"# Passages\n{passages}", f"# Note\n{note}"]))
    return str(model.converse([SystemMessage(system), HumanMessage(asked)], []).text)


def _warn_of_fallback(brief: Brief, run: RunContext, reason: str) -> None:
    has_no_list = brief.wiki_only or brief.plan.reshape or handouts.list_written_pages(run, brief.plan)
    instead = "" if has_no_list else " Search chose this page's passages instead."
    instead = " Search alone checked those statements instead." if brief.kind == "factcheck" else instead
    run.journal.warn(f"The language model gave no usable draft: {reason}.{instead}")
