"""Write up what search found, and follow a reviewer's wish for more."""

from langchain_core.messages import HumanMessage, SystemMessage

from domain.claim import Claim
from domain.errors import InputError
from graphs import agenda, briefing, dossiers, drafts
from graphs.findings import findings, load_draft
from graphs.nodes.steering import grown
from graphs.routing import is_written
from graphs.state import State, Update
from graphs.workbench import Workbench
from prompts.research import DATA_RULE, ONE_DRAFT
from tools.draft import Checked
from tools.model import LanguageModel, ModelError
from tools.model.tokens import clip, count_tokens, fitting

_FOLLOW_UPS = 3


def write(state: State, bench: Workbench) -> Update:
    """A model that cannot research writes one draft from the passages. Failing that, they are the page."""
    found = findings(state, bench)
    if state.plan.pages:
        if state.researcher_given(bench.settings.model) == "model" and not state.degraded:
            drafts.warn_of_fallback(bench, "a dossier takes one that calls tools and has a window of 16,000 tokens")
        return drafts.reading_list(state, bench, dossiers.reading_lists(bench, state.plan, found), found)
    listed = bench.analyst.write(state.idea, state.plan, found)
    if not (bench.model and state.researcher_given(bench.settings.model) == "model" and state.kind == "synthesis"):
        return drafts.reading_list(state, bench, listed, found)
    if listed.claims() and not state.degraded:
        try:
            return drafts.accept(state, bench, _one_draft(state, bench, bench.model, listed.claims()), "model")
        except ModelError as error:
            drafts.warn_of_fallback(bench, str(error))
    return drafts.reading_list(state, bench, listed, found) | {"degraded": True}


def _one_draft(state: State, bench: Workbench, model: LanguageModel, chosen: list[Claim]) -> Checked:
    endpoint, system = model.endpoints["strong"], f"{ONE_DRAFT.strip()}\n{DATA_RULE}"
    room = endpoint.window - endpoint.reply_tokens - 2 * count_tokens(system)
    note, guidance = clip(state.idea.body, room // 4), clip(bench.guidance, room // 8)
    lines = []
    for item in (claim.evidence[0] for claim in chosen):
        document = bench.library.document(item.source, item.origin)
        for passage in document.passages[item.passage - 1 : item.passage - 1 + len(item.shapes)]:
            lines.append(f"[^{bench.lookup.references.to(item.source, item.origin, passage.number)}] {passage.text}")
    passages = "\n".join(fitting(dict.fromkeys(lines), room - count_tokens(note + guidance), str))
    asked = "\n\n".join(filter(None, [guidance, f"# Passages\n{passages}", f"# Note\n{note}"]))
    reply = model.converse([SystemMessage(system), HumanMessage(asked)], [])
    try:
        checked = bench.checker.check(reply.text, briefing.context(bench, state.idea, state.plan, trusted=False))
    except InputError as error:
        raise ModelError(f"its draft could not be read ({str(error).partition('.')[0]})") from None
    if not checked.is_usable:
        raise ModelError("most of its draft failed the checks")
    return checked


def roll_back(state: State, bench: Workbench) -> Update:
    """A checkpoint of the first release may stand here. Its draft goes to the user like any that is held."""
    return {}


def dig_deeper(state: State, bench: Workbench) -> Update:
    """The reviewer asked for more, or a topic came after the last round."""
    remark = state.answer.feedback if state.grade and state.answer else None
    changes: Update = {
        "stopped": "",
        "drafted": False,
        "keeps": None,
        "sheet_offered": False,
        "read_by": "",
        "remarks": [*state.remarks, *filter(None, [remark])],
    }
    if not state.grade or is_written(state, bench.settings):
        return changes
    if (plan := agenda.extended(state.plan, [remark or ""])) != state.plan:
        return changes | grown(state, bench, plan)
    owed = {question.id: len(state.rounds_of(question)) + 1 for question in plan.questions}
    return changes | {
        "reopened": owed,
        "extra_rounds": state.extra_rounds + len(owed) + max(0, -agenda.rounds_left(state)),
    }


def report_answer(state: State, bench: Workbench) -> Update:
    draft = load_draft(bench)
    onward = [f"What does “{section}” say?" for section in draft.further_reading]
    bench.journal.show(follow_ups=[*(gap for gap in draft.gaps if gap != state.idea.body), *onward][:_FOLLOW_UPS])
    return {"outcome": "answered"}
