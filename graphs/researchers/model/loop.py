"""The model's state, and the nodes of its conversation."""

from time import monotonic
from typing import Annotated, Literal

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from domain.experiment import Proposal
from domain.run import Json
from domain.settings import Settings
from domain.trace import Readings
from graphs import briefing
from graphs.context import RunContext
from graphs.nodes.pauses import ask_user, record_subgraph_answer
from graphs.researchers import experiments
from graphs.researchers.model import conversation, toolkit
from graphs.researchers.steering import apply_steering
from graphs.state import Submission, Update, merge_dicts
from prompts.research import BRANCH
from quality.budget import find_spent_limit
from quality.relevance import scale_cosine
from tools.model import ModelError, NoToolsError

TURNS = {"quick": 8, "standard": 14, "exhaustive": 40}
_CLOSING = 3  # turns that are kept for writing and mending
_RESERVE = 1.5  # a limit counts as reached this much early, so that a draft can still be written and judged
_DRIFTING = 3  # searches in a row


class ModelState(experiments.ExperimentState):
    messages: list[Json] = []  # the conversation, as LangChain's messages
    turns_left: int = 0
    seconds: float = 0.0
    divergences: list[float] = []  # how far each turn's queries lay from the plan
    is_branch: bool = False  # this conversation has only some of the questions, and reports to the main one
    branches: Annotated[dict[str, str], merge_dicts] = {}  # what the branches found, by their first question
    failure: str = ""  # why the model can go no further
    mode: Literal["conversation", "one_draft", "reading_list"] = "conversation"
    memory: dict[str, Json] = {}  # the state of search, once it has stepped in


def prompt(state: ModelState, run: RunContext) -> Update:
    """Open the conversation, or continue it with the problems of a returned draft or with the user's new wishes."""
    brief, turns = state.brief, TURNS[state.brief.plan.depth]
    if brief.returned:
        feedback = f"{brief.returned.feedback.as_text()}\nSubmit the whole draft, or all your edits, again."
        return _steer(state, run, conversation.replace_reply(state.messages, "submit", feedback))
    if state.is_branch:
        task, turns = f"{BRANCH}\n\n{briefing.describe_task(brief, run)}", turns // 2 + 1
    else:
        brief, _ = apply_steering(brief, run)
        turns = _CLOSING if brief.stopped else min(turns + 2 * len(brief.plan.pages), brief.plan.rounds + _CLOSING + 1)
        if state.messages:
            task = f"Go on, and submit the whole page.\n{briefing.describe_plan(brief)}"
        else:
            task = briefing.describe_task(brief, run)
            if found := "\n".join(filter(None, state.branches.values())):
                task += f"\n\n## What other researchers found\n{found}"
            if brief.experiments:
                task += experiments.describe_sandbox(brief, run)
    messages = state.messages or conversation.dump_messages([SystemMessage(briefing.describe_method(brief, run))])
    messages = messages + conversation.dump_messages([HumanMessage(task)])
    return {"brief": brief, "messages": messages, "turns_left": turns, "failure": ""}


def think(state: ModelState, run: RunContext) -> Update:
    """Call the model once. All that it is sent is in the checkpoint, so after a kill its reply is in the cache."""
    started, messages = monotonic(), conversation.load_messages(state.messages)
    tools = [*toolkit.make_reading_tools(run, messages), *toolkit.make_ending_tools()]
    tools += [toolkit.make_experiment_tool([])] if state.brief.experiments else []
    try:
        messages = conversation.take_turn(run, messages, tools)
    except NoToolsError:
        run.journal.warn("The language model cannot call tools, so it writes from passages that search chose.")
        return {"mode": "one_draft"}
    except ModelError as error:
        return {"failure": str(error)}
    seconds = state.seconds + monotonic() - started
    return {"messages": conversation.dump_messages(messages), "turns_left": state.turns_left - 1, "seconds": seconds}


def act(state: ModelState, run: RunContext) -> Update:
    """Answer the model's tool calls. A call that ends the research becomes the submission."""
    started, messages = monotonic(), conversation.load_messages(state.messages)
    reply, stopped = messages[-1], state.brief.stopped
    assert isinstance(reply, AIMessage)
    proposals: list[Proposal] = []
    tools = [*([] if stopped else toolkit.make_reading_tools(run, messages)), *toolkit.make_ending_tools()]
    tools += [toolkit.make_experiment_tool(proposals)] if state.brief.experiments and not stopped else []
    refusal = "No more reading. Submit the draft." if stopped else "There is no such tool."
    answers: list[BaseMessage] = [*toolkit.answer_calls(reply, tools, refusal)]
    if not answers:  # some models write their draft as a plain reply
        is_draft = "[^" in reply.text and not conversation.is_cut_off(reply)
        answers = [HumanMessage(reply.text, name="submit") if is_draft else HumanMessage("Go on: call a tool.")]
    submission = _take_submission(state, answers)
    stored = conversation.dump_messages([*messages, *answers])
    failure = "its turns ran out" if state.turns_left <= 0 else ""
    if submission or failure:
        return {"messages": stored, "submission": submission, "failure": failure}
    changes: Update = {"seconds": state.seconds + monotonic() - started}
    changes |= _steer(state.model_copy(update=changes), run, stored)
    changes["divergences"] = state.divergences + _measure_divergence(state, run, reply)
    return changes | (experiments.propose_script(state.brief, run, proposals[0]) if proposals else {})


def _take_submission(state: ModelState, answers: list[BaseMessage]) -> Submission | None:
    """Return what the last call to `submit` or `no_evidence` hands in, and replace its echo with a receipt."""
    if not (endings := [answer for answer in answers if answer.name in ("submit", "no_evidence")]):
        return None
    text, returned = endings[-1].text, state.brief.returned
    for answer in answers:
        if answer in endings:
            answer.content = "Received."
        elif answer.name == "experiment":
            answer.content = "Not run, since you ended the research in the same turn."
    if endings[-1].name == "no_evidence":
        return Submission(kind="no_evidence", author="model", text=text)
    is_unchanged = returned is not None and returned.submission.text == text  # so it will not mend its errors
    return Submission(kind="markdown", author="model", text=text, final=is_unchanged or state.turns_left <= 0)


def _steer(state: ModelState, run: RunContext, messages: list[Json]) -> Update:
    """Return the update that tells the model of the user's new topics, and to stop reading once a limit is near."""
    brief, topics = (state.brief, []) if state.is_branch else apply_steering(state.brief, run)
    said, turns = [f"The user adds a topic to research: {topic}" for topic in topics], state.turns_left
    if not state.brief.stopped:
        turns += 2 * len(topics)
        if reason := brief.stopped or _explain_limit(state, run, turns):
            brief, turns = brief.model_copy(update={"stopped": reason}), min(turns, _CLOSING)
            said.append(
                "Stop reading, and submit the draft now. List under “Open questions” what you could not settle."
            )
    if said:
        messages = messages + conversation.dump_messages([HumanMessage("\n".join(said))])
    return {"brief": brief, "messages": messages, "turns_left": turns}


def _explain_limit(state: ModelState, run: RunContext, turns_left: int) -> str:
    """Return why the model must stop reading, or "" if it may go on."""
    usage = run.journal.usage()
    ahead = usage.model_copy(update={name: value * _RESERVE for name, value in usage})
    if limit := find_spent_limit(ahead, state.seconds * _RESERVE, run.settings):
        return f"the {limit} limit was near"
    return "the budget of turns was spent" if turns_left <= _CLOSING and not state.brief.returned else ""


def _measure_divergence(state: ModelState, run: RunContext, reply: AIMessage) -> list[float]:
    """Return how far this turn's queries lie from the plan, from 0 to 1, or nothing if it did not search."""
    if not (queries := [str(call["args"].get("queries")) for call in reply.tool_calls if call["name"] == "search"]):
        return []
    if state.brief.kind == "factcheck":  # whose plan does not say what the document is about
        return []
    plan = state.brief.plan
    aims = [state.brief.parsed_note.prose, plan.title, *(question.text for question in plan.questions)]
    return [round(1 - scale_cosine(float(run.similarity(queries, aims).max()), run.settings), 3)]


def has_drifted(state: ModelState, settings: Settings) -> bool:
    """Whether the latest searches all lay far from the plan, and the user has not yet allowed that."""
    recent = state.divergences[-_DRIFTING:]
    return len(recent) == _DRIFTING and min(recent) > settings.escalation_divergence and not state.brief.drift_accepted


def ask_about_drift(state: ModelState, run: RunContext) -> Update:
    readings = Readings(divergence=state.divergences[-1], state="escalation")
    message = f"The research has drifted from the plan (divergence {readings.divergence:.2f}). Continue, or change it?"
    answer = ask_user("escalation", message, {"readings": readings.model_dump()})
    return record_subgraph_answer(state, run, "escalation", answer) | {"divergences": []}


def conduct(state: ModelState, run: RunContext) -> Update:
    """Run or reject the script, and give the outcome to the model as the reply to its call."""
    changes = experiments.conduct(state, run)
    result = changes.get("result")
    text, refs = (result.as_text(), [each.ref for each in result.passages]) if result else (changes["rejection"], None)
    return changes | {"messages": conversation.replace_reply(state.messages, "experiment", text, refs)}
