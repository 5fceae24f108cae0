import json
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import tool

from domain.errors import CancelledError
from graphs.researchers.model.conversation import take_turn
from tests.support.memory import MemoryCache, MemoryJournal
from tests.support.model import ALL_PROVIDERS, Calls, Http, Raw, Refusal
from tools.model import ModelError, NoToolsError, TooLongError


@tool
def search(queries: list[str]) -> str:
    """Search the sources."""


START = [SystemMessage("Research the note."), HumanMessage("How hot is a kiln?")]
SEARCH = ("search", {"queries": ["kiln"]})
WRITTEN = json.dumps({"name": "search", "arguments": {"queries": ["kiln"]}})
USE_RESPONSES = "Function tools with reasoning_effort are not supported for x. Please use /v1/responses instead."


def complaint(message, status=400):
    return Http(status, json.dumps({"error": {"message": message}}))


def answered(reply):
    """The conversation after the tools have run, with the reply as a checkpoint would give it back."""
    stored = AIMessage.model_validate(json.loads(json.dumps(reply.model_dump())))
    calls = [*stored.tool_calls, *stored.invalid_tool_calls]
    return [*START, stored, *(ToolMessage("900 C", tool_call_id=call["id"]) for call in calls)]


@pytest.fixture(params=[*ALL_PROVIDERS, "responses"])
def model(request, server, model_at):
    """Over each protocol. OpenAI's second one is reached as it is in use: by the server's asking for it."""
    if request.param != "responses":
        return model_at(request.param)
    model, server.script = model_at(run=(journal := request.getfixturevalue("journal"))), [complaint(USE_RESPONSES)]
    server.script.append(Raw("Ready."))
    model.converse([*START, HumanMessage("Ready?")], [search])
    assert server.calls[-1].path == "/v1/responses"
    assert server.calls[-1].body["store"] is False
    server.calls.clear()
    journal.counts.clear()
    return model


def test_tools_are_called_and_their_results_go_back_with_the_thinking(server, model, journal):
    server.script = [Calls([SEARCH, SEARCH], thinking="c2lnbmVk"), Raw("# Kilns\nHot.")]
    first = model.converse(START, [search])
    assert [(call["name"], call["args"]) for call in first.tool_calls] == [SEARCH, SEARCH]
    second = model.converse([*answered(first), HumanMessage("Now write.")], [search])
    assert (second.text, second.tool_calls, second.response_metadata["cut_off"]) == ("# Kilns\nHot.", [], False)
    sent = server.calls[1]
    assert [turn for turn in sent.turns if turn[0] != "assistant"] == [
        ("system", "Research the note."),
        ("user", "How hot is a kiln?"),
        *[("tool", "900 C")] * 2,
        ("user", "Now write."),
    ]
    assert sent.tools == ["search"]
    assert "c2lnbmVk" in json.dumps(sent.body)
    assert second.usage_metadata["input_tokens"] == sent.tokens
    assert (journal.usage().model_calls, journal.usage().prompt_tokens) == (2, sent.tokens + server.calls[0].tokens)


def test_a_reply_at_the_length_limit_says_so(server, model):
    server.script = [Raw("# Kil", cut_off=True)]
    assert model.converse(START, []).response_metadata["cut_off"] is True
    assert server.calls[0].tools == []


def test_a_refusal_costs_one_call_in_a_run(server, model):
    server.script = [Refusal()]
    for _ in range(2):
        with pytest.raises(ModelError, match="refused"):
            model.converse(START, [search])
    assert len(server.calls) == 1


def test_a_call_written_as_text_goes_back_as_a_call(server, model):
    server.script = [Raw(WRITTEN), Raw("Hot.")]
    reply = model.converse(START, [search])
    model.converse(answered(reply), [search])
    assert json.dumps(server.calls[1].body).count(reply.tool_calls[0]["id"]) == 2


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (f"I will search.\n```json\n{WRITTEN}\n```", 1),
        (f"<tool_call>{WRITTEN}</tool_call>\n<tool_call>{WRITTEN}</tool_call>", 2),
        (f"[TOOL_CALLS][{WRITTEN}, {WRITTEN}]", 2),
        (f'{{"tool_calls": [{WRITTEN}]}}', 1),
        (WRITTEN.replace("arguments", "parameters"), 1),
        (json.dumps({"function": {"name": "search", "arguments": json.dumps(SEARCH[1])}}), 1),
        (f"<think>Perhaps {WRITTEN}</think>It is hot.", 0),
        (f"# The API\nSend this:[^a1]\n```json\n{WRITTEN}\n```", 0),
        (WRITTEN.replace("search", "delete"), 0),
        ('{"name": "search", "arguments": [1]} {"tool_calls": 3} {', 0),
    ],
)
def test_only_text_that_is_a_call_is_read_as_one(server, model_at, text, count):
    server.script = [Raw(text)]
    reply = model_at("ollama").converse(START, [search])
    assert [(call["name"], call["args"]) for call in reply.tool_calls] == [SEARCH] * count
    assert len({call["id"] for call in reply.tool_calls}) == count
    assert reply.text == ("" if count else text.rpartition("</think>")[2])


def test_broken_arguments_are_reported_and_do_not_poison_later_turns(server, model_at):
    server.script, model = [Calls([("search", '{"queries": [')]), Raw("Sorry.")], model_at()
    reply = model.converse(START, [search])
    assert [call["args"] for call in reply.invalid_tool_calls] == ['{"queries": [']
    model.converse(answered(reply), [search])
    assert server.calls[1].body["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_arguments_may_hold_raw_line_breaks_but_must_be_an_object(server, model_at):
    server.script = [Calls([("search", '{"queries": ["a\nb"]}'), ("search", '["kiln"]')])]
    reply = model_at().converse(START, [search])
    assert [call["args"] for call in reply.tool_calls] == [{"queries": ["a\nb"]}]
    assert [call["args"] for call in reply.invalid_tool_calls] == ['["kiln"]']


def test_a_call_with_no_id_and_arguments_as_an_object_is_read(server, model_at):
    call = {"function": {"name": "search", "arguments": SEARCH[1]}}
    server.script = [Http(200, json.dumps({"choices": [{"message": {"tool_calls": [call]}}]}))]
    (read,) = model_at().converse(START, [search]).tool_calls
    assert (read["args"], len(read["id"])) == (SEARCH[1], 9)


def test_a_resumed_run_repeats_no_call_but_another_run_asks_afresh(server, model_at):
    server.script, cache = [Calls([SEARCH]), Raw("Other tools."), Raw("Other run.")], MemoryCache()
    first = model_at(cache=cache).converse(START, [search])
    renumbered = [message.model_copy(update={"id": f"new-{n}"}) for n, message in enumerate(START)]
    assert model_at(cache=cache, max_tokens=0).converse(renumbered, [search]) == first
    assert model_at(cache=cache).converse(START, []).text == "Other tools."
    assert model_at(cache=cache, run=MemoryJournal("run-2")).converse(START, [search]).text == "Other run."


@pytest.mark.parametrize(
    ("name", "mark"),
    [
        ("anthropic/scripted", "cache_control"),
        ("openai/anthropic/claude-x", "cache_control"),
        ("bedrock/eu.anthropic.claude-x", "cachePoint"),
    ],
)
def test_a_conversation_is_marked_for_the_cache_unless_that_is_refused(server, model_at, name, mark):
    refusal = Http(400, json.dumps({"message": "Your request did not allow prompt caching."}))
    server.script = [refusal, Raw("Hot.")]
    model_at(name.partition("/")[0], model=name).converse(START, [search])
    assert [mark in json.dumps(call.body) for call in server.calls] == [True, False]


@pytest.mark.parametrize(
    ("response", "error"),
    [
        (Http(400, '{"error": "registry.ollama.ai/library/gemma:2b does not support tools"}'), NoToolsError),
        (complaint("No endpoints found that support tool use.", 404), NoToolsError),
        (complaint('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser'), NoToolsError),
        (complaint("tools param requires --jinja flag", 500), NoToolsError),
        (complaint("prompt is too long: 210000 tokens > 200000 maximum"), TooLongError),
        (complaint("The input token count (9) exceeds the maximum number of tokens allowed (8)."), TooLongError),
        (complaint("the request exceeds the available context size"), TooLongError),
    ],
)
def test_what_the_model_cannot_take_is_told_apart(server, model_at, response, error):
    server.script = [response]
    with pytest.raises(error):
        model_at().converse(START, [search])
    assert len(server.calls) == 1


def test_nothing_is_sent_beyond_the_window_the_limits_or_a_cancel(server, model_at, journal):
    with pytest.raises(TooLongError):
        model_at("ollama").converse([*START, HumanMessage("kiln " * 5000)], [])
    with pytest.raises(ModelError, match="SOURCEBOOK_MAX_TOKENS"):
        model_at(max_tokens=0).converse(START, [])

    def cancelled():
        raise CancelledError

    journal.check_cancelled = cancelled
    with pytest.raises(CancelledError):
        model_at().converse(START, [])
    assert not server.calls


@pytest.mark.parametrize("provider", ["anthropic", "bedrock", "openai"])
def test_thinking_that_an_edit_has_voided_is_dropped_and_later_thinking_is_kept(server, model_at, journal, provider):
    said = "messages.1.content.0: Invalid `signature` in `thinking` block. It is bound to a different conversation."
    refusal = Http(400, json.dumps({"message": said, "error": {"message": said}}))
    server.script = [Calls([SEARCH], thinking="b2xk"), refusal, Calls([SEARCH], thinking="bmV3"), Raw("Hot.")]
    model = model_at(provider, model_window=128_000)
    run, messages = SimpleNamespace(require_model=lambda: model, journal=journal), START
    for _ in range(3):
        messages = take_turn(run, messages, [search])
        messages += [ToolMessage("900 C", tool_call_id=call["id"]) for call in messages[-1].tool_calls]
    sent = [[each for each in ("b2xk", "bmV3") if each in json.dumps(call.body)] for call in server.calls]
    assert (sent, messages[-1].text) == ([[], ["b2xk"], [], ["bmV3"]], "Hot.")


@pytest.mark.parametrize(
    ("served", "named", "fits"),
    [(32_768, None, True), (4096, 32_768, False), (32_768, 4096, False), (None, 32_768, True)],
)
def test_ollama_is_asked_for_its_window(server, model_at, served, named, fits):
    server.window, server.script = served, [Raw("Hot.")]
    model = model_at("ollama", model_window=named)
    assert not server.loaded
    with nullcontext() if fits else pytest.raises(TooLongError, match="4,096; raise OLLAMA_CONTEXT_LENGTH"):
        model.converse([*START, HumanMessage("kiln " * 5000)], [])
    assert len(server.calls) == fits
