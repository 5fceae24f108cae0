"""A named model researches: it thinks, its calls are answered, and so on until it submits a draft that passes."""

from time import monotonic

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from domain.errors import InputError
from domain.experiment import Proposal
from domain.trace import Readings
from graphs import briefing, conversation, drafts, toolkit
from graphs.nodes.experiments import invitation, proposed
from graphs.state import State, Update
from graphs.user_steering import apply_steering
from graphs.workbench import Workbench
from prompts.research import BRANCH
from quality.budget import spent
from quality.relevance import calibrated
from tools.model import ModelError, NoToolsError, TooLongError
from tools.model.tokens import conversation_tokens

TURNS = {"quick": 8, "standard": 14, "exhaustive": 40}
_CLOSING = 3  # turns that are kept for writing and mending
_RESERVE = 1.5  # a limit counts as reached this much early, so that a draft can still be written and judged
_DRIFTING = 3  # turns in a row


def converse(state: State, bench: Workbench) -> Update:
    """Opens the conversation, or tells it what the user has changed."""
    changes, _ = apply_steering(state, bench)
    state = state.model_copy(update=changes)
    if messages := conversation.loaded(state.messages):
        messages.append(HumanMessage(f"Go on, and submit the whole page.\n{briefing.plan_text(state, bench)}"))
    else:
        found = "\n".join(filter(None, state.branches.values()))
        others = f"\n\n## What other researchers found\n{found}" * bool(found)
        task = briefing.task(state, bench) + others + (invitation(state, bench) if state.experiments else "")
        messages = [SystemMessage(briefing.method(bench)), HumanMessage(task)]
    most = TURNS[state.plan.depth] + 2 * len(state.plan.pages)
    turns = _CLOSING if state.stopped else min(most, state.plan.rounds + _CLOSING + 1)
    return changes | {"messages": conversation.stored(messages), "turns_left": turns, "draft": "", "drafted": False}


def think(state: State, bench: Workbench) -> Update:
    """One call. What it sends is all in the checkpoint, so after a kill the reply is found in the cache."""
    started = monotonic()
    try:
        messages = _with_reply(conversation.loaded(state.messages), bench, state.experiments)
    except NoToolsError:
        bench.journal.warn("The language model cannot call tools, so it writes from passages that search chose.")
        return {"toolless": True}
    except ModelError as error:
        return _settle(state, bench, str(error))
    seconds = state.seconds + monotonic() - started
    return {"messages": conversation.stored(messages), "turns_left": state.turns_left - 1, "seconds": seconds}


def _with_reply(messages: list[BaseMessage], bench: Workbench, experiments: bool = False) -> list[BaseMessage]:
    assert bench.model is not None
    tools = [*toolkit.reading_tools(bench, messages), *toolkit.ending_tools()]
    tools += [toolkit.experiment_tool([])] if experiments else []
    room = conversation.room(bench.model.endpoints["strong"])
    try:
        reply = bench.model.converse(messages := conversation.within(messages, room), tools)
    except TooLongError:  # the server's window is smaller than we were told
        reply = bench.model.converse(
            messages := conversation.within(messages, conversation_tokens(messages) // 2), tools
        )
    if not (reply.text.strip() or reply.tool_calls or reply.invalid_tool_calls):
        cause = "thinking used up its reply; lower SOURCEBOOK_MODEL_EFFORT" if _is_cut(reply) else "its reply was empty"
        raise ModelError(cause)
    calls = ", ".join(call["name"] for call in reply.tool_calls) or "a reply in words"
    turn = 1 + sum(message.type == "ai" for message in messages)
    bench.journal.emit("turn", f"Turn {turn}: {calls}", number=turn, text=reply.text, calls=reply.tool_calls)
    return [*messages, reply]


def _is_cut(reply: AIMessage) -> bool:
    return bool(reply.response_metadata.get("cut_off"))


def act(state: State, bench: Workbench) -> Update:
    started, messages = monotonic(), conversation.loaded(state.messages)
    reply = messages[-1]
    assert isinstance(reply, AIMessage)
    tools = [*([] if state.stopped else toolkit.reading_tools(bench, messages)), *toolkit.ending_tools()]
    proposals: list[Proposal] = []
    tools += [toolkit.experiment_tool(proposals)] if state.experiments and not state.stopped else []
    refusal = "No more reading. Submit the draft." if state.stopped else "There is no such tool."
    answers: list[BaseMessage] = [*toolkit.answer_calls(reply, tools, refusal)]
    if not answers:  # some models write their draft as a plain reply
        is_draft = "[^" in reply.text and not _is_cut(reply)
        answers = [HumanMessage(reply.text if is_draft else "Go on: call a tool.", name="submit" if is_draft else None)]
    changes = _concluded(state, bench, answers)
    state = state.model_copy(update=changes)
    if not (state.drafted or state.abstained or state.degraded):
        state = state.model_copy(update={"seconds": state.seconds + monotonic() - started})
        changes |= {"seconds": state.seconds} | _steered(state, bench, reply, answers)
    if proposals and not any(changes.get(ending) for ending in ("drafted", "abstained", "degraded")):
        changes |= proposed(state, bench, proposals[0])
    return changes | {"messages": conversation.stored([*messages, *answers])}


def _concluded(state: State, bench: Workbench, answers: list[BaseMessage]) -> Update:
    """Acts on a call that would end the research. Its message holds the argument, and is given the outcome."""
    endings = [answer for answer in answers if answer.name in ("submit", "no_evidence")]
    if not endings:
        return {}
    said = endings[-1].text
    for answer in endings:
        answer.content = "Received."
    if endings[-1].name == "no_evidence":
        return drafts.nothing(state, bench, said) | {"abstained": True}
    bench.checker.mark_shown(state.problems)
    try:
        checked = bench.checker.check(said, briefing.context(bench, state.idea, state.plan, trusted=False))
    except InputError as error:
        endings[-1].content = f"Error: {error}"
        return {}
    if checked.is_usable and checked.feedback.is_clear:
        return drafts.accept(state, bench, checked, "model")
    if said == state.draft:  # a model that hands back the same errors will not mend them
        return _settle(state, bench, "most of its draft failed the checks")
    endings[-1].content = f"{checked.feedback.as_text()}\nSubmit the whole draft again."
    return {"draft": said, "problems": checked.feedback.problems}


def _steered(state: State, bench: Workbench, reply: AIMessage, answers: list[BaseMessage]) -> Update:
    """The user's wishes, the limits and drift. They may stop the reading or ask the user; they answer no question."""
    if state.turns_left <= 0:
        return _settle(state, bench, "its turns ran out")
    changes, topics = apply_steering(state, bench)
    said = [f"The user adds a topic to research: {topic}" for topic in topics]
    changes["turns_left"] = state.turns_left + 2 * len(topics) * (not state.stopped)
    if not state.stopped and (reason := changes.get("stopped") or _limit(state, bench, changes["turns_left"])):
        changes |= {"stopped": reason, "turns_left": min(changes["turns_left"], _CLOSING)}
        said.append("Stop reading, and submit the draft now. List under “Open questions” what you could not settle.")
    answers += [HumanMessage("\n".join(said))] * bool(said)
    return changes | {"readings": [*state.readings, *_drift(state, bench, reply)]}


def _limit(state: State, bench: Workbench, turns_left: int) -> str:
    usage = bench.journal.usage()
    ahead = usage.model_copy(update={name: value * _RESERVE for name, value in usage})
    if limit := spent(ahead, state.seconds * _RESERVE, bench.settings):
        return f"the {limit} limit was near"
    return "the budget of turns was spent" if turns_left <= _CLOSING and not state.draft else ""


def _drift(state: State, bench: Workbench, reply: AIMessage) -> list[Readings]:
    """Measured on what the model asks for, since poor results for a good query are the sources' fault."""
    queries = [str(call["args"].get("queries")) for call in reply.tool_calls if call["name"] == "search"]
    if not queries:
        return []
    aims = [state.idea.prose, state.plan.title, *(question.text for question in state.plan.questions)]
    divergence = round(1 - calibrated(float(bench.similarity(queries, aims).max()), bench.settings), 3)
    recent = [*(past.divergence or 0.0 for past in state.readings), divergence][-_DRIFTING:]
    is_lost = (
        len(recent) == _DRIFTING and min(recent) > bench.settings.escalation_divergence and not state.drift_accepted
    )
    return [Readings(divergence=divergence, state="escalation" if is_lost else "on course")]


def _settle(state: State, bench: Workbench, reason: str) -> Update:
    """The model can go no further. Its latest draft stands, with the fallbacks, if enough of it passes."""
    if state.draft:
        checked = bench.checker.check(state.draft, briefing.context(bench, state.idea, state.plan, trusted=False))
        if checked.is_usable:
            return drafts.accept(state, bench, checked, "model")
    drafts.warn_of_fallback(bench, reason)
    return {"degraded": True, "stopped": "", "readings": []}


def branch(state: State, bench: Workbench) -> Update:
    """A researcher of its own for some of the questions. After a kill, its finished calls come from the cache."""
    assert bench.model is not None
    own = state.plan.model_copy(update={"questions": [state.plan.question(name) for name in state.branch]})
    task = f"{BRANCH}\n\n{briefing.task(state.model_copy(update={'proposal': own}), bench)}"
    messages: list[BaseMessage] = [SystemMessage(briefing.method(bench)), HumanMessage(task)]
    for left in reversed(range(TURNS[state.plan.depth] // 2)):
        try:
            messages = _with_reply(messages, bench)
        except ModelError:  # the main conversation meets the same fault, and reports it
            break
        reply = messages[-1]
        assert isinstance(reply, AIMessage)
        if not (reply.tool_calls or reply.invalid_tool_calls):
            return {"branches": {state.branch[0]: reply.text}}
        tools = toolkit.reading_tools(bench, messages) if left > 1 else []
        messages += toolkit.answer_calls(reply, tools, "Reply with your findings now, without calling a tool.")
    return {"branches": {state.branch[0]: ""}}
