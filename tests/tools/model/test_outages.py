import json
import socket
import sys
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from domain.errors import CancelledError, OutageError
from prompts.judging import CONTRADICTS
from tests.support.model import ALL_PROVIDERS, HANG_UP, KEY, SILENCE, TRICKLE, Http
from tools.model import ModelError

DATA = {"a": "A private kiln reached 900 C.", "b": "A private kiln reached 1200 C."}


def error(status, message, headers=None, **more):
    return Http(status, json.dumps({"error": {"message": message, **more}}), headers or {})


def gemini(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "34s"}]
    message = "You exceeded your current quota, please check your plan and billing details."
    return Http(429, json.dumps([{"error": {"code": 429, "message": message, "details": details}}]))


@pytest.fixture(autouse=True)
def slept(monkeypatch):
    pauses = []
    monkeypatch.setattr("tools.model.client.time", SimpleNamespace(sleep=pauses.append))
    return pauses


@pytest.mark.parametrize(
    ("provider", "response", "told"),
    [
        ("anthropic", error(400, "You have reached your specified API usage limits."), "specified API usage limits"),
        ("anthropic", error(400, "Your credit balance is too low."), "balance is too low.*Add credit"),
        ("openai", error(429, "You exceeded your quota.", code="insufficient_quota"), "exceeded your quota"),
        ("openai", error(403, "Key limit exceeded."), "Key limit exceeded.*raise the limit"),
        ("openai", error(400, "Too many tokens for this month's quota."), "this month's quota.*raise the limit"),
        ("openai", error(413, "Request too large for model x on tokens per minute"), "rate limit"),
        ("openai", error(200, "Top up your account.", code=402), "HTTP 402.*Top up your account"),
        ("openai", Http(200, '{"error": "Unexpected endpoint."}'), "Unexpected endpoint"),
        ("openai", error(400, "A rule that nobody foresaw."), "nobody foresaw"),
        ("openai", error(429, "Slow down.", {"retry-after": "50000"}), "Slow down.*SOURCEBOOK_MODEL_WAIT_SECONDS"),
        ("gemini", gemini("GenerateRequestsPerDayPerProjectPerModel"), "exceeded your current quota"),
        ("gemini", error(400, "API key not valid."), "GEMINI_API_KEY"),
        ("bedrock", Http(429, '{"message": "Too many tokens per day."}'), "Too many tokens per day"),
        ("bedrock", Http(403, '{"message": "The security token has expired"}'), "has expired.*AWS credentials"),
        ("ollama", Http(404), "ollama pull scripted"),
    ],
)
def test_a_refusal_stops_the_run_with_its_reason_and_a_resumed_run_goes_on(server, model_at, provider, response, told):
    server.script = [response]
    with pytest.raises(OutageError, match=told):
        model_at(provider).ask(CONTRADICTS, DATA)
    assert len(server.calls) == 1
    assert model_at(provider).ask(CONTRADICTS, DATA).contradict


@pytest.mark.parametrize(
    ("provider", "response", "seconds"),
    [
        ("anthropic", error(429, "Slow down.", {"retry-after": "45"}), 45),
        ("openai", error(429, "Rate limit reached. Please try again in 1m2.5s. Add credit to raise it."), 62.5),
        ("openai", error(429, "Too many tokens. Please retry after 20 seconds."), 20),
        ("openai", error(503, "Down.", {"retry-after": formatdate(0, usegmt=True)}), 0),
        ("openai", error(504, "The upstream server took too long."), 2),
        ("openai", error(400, "Failed to call a function.", code="tool_use_failed"), 2),
        ("openai", error(200, "Upstream is busy.", code=429), 2),
        ("openai", Http(200, '{"choices": [{"message": {}, "error": {"code": 502, "message": "Gone."}}]}'), 2),
        ("gemini", gemini("GenerateRequestsPerMinutePerProjectPerModel"), 34),
        ("bedrock", Http(429, '{"message": "Too many tokens, please wait before trying again."}'), 2),
        *[(provider, HANG_UP, 2) for provider in ("openai", "anthropic", "bedrock")],
    ],
)
def test_a_busy_provider_is_waited_for_visibly(server, model_at, journal, slept, provider, response, seconds):
    server.script = [response]
    assert model_at(provider).ask(CONTRADICTS, DATA).contradict
    (event,) = journal.events
    assert (event["kind"], event["provider"], event["wait"]) == ("provider_error", provider, seconds)
    assert "at most 300 s" in event["message"]
    assert sum(slept) == pytest.approx(seconds)


@pytest.mark.parametrize(("response", "waited"), [(Http(529), 62), (Http(429, headers={"retry-after": "120"}), 240)])
def test_waiting_ends(server, model_at, slept, response, waited):
    server.script = [response] * 10
    with pytest.raises(OutageError, match="Resume later"):
        model_at().ask(CONTRADICTS, DATA)
    assert sum(slept) == pytest.approx(waited)


def test_a_wait_can_be_cancelled(server, model_at, journal, slept):
    def check_cancelled():
        if slept:
            raise CancelledError

    server.script, journal.check_cancelled = [Http(429, headers={"retry-after": "45"})], check_cancelled
    with pytest.raises(CancelledError):
        model_at().ask(CONTRADICTS, DATA)
    assert (len(server.calls), sum(slept)) == (1, 0.5)


@pytest.mark.parametrize(
    ("response", "told"),
    [
        (error(400, "maximum context length is 2048"), "SOURCEBOOK_MODEL_WINDOW"),
        (error(400, "The response was filtered.", code="content_filter"), "content filter"),
        (Http(200, '{"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}'), "content filter"),
    ],
)
def test_a_refusal_of_one_prompt_costs_only_that_step(server, model_at, response, told):
    server.script = [response]
    with pytest.raises(ModelError, match=told):
        model_at().ask(CONTRADICTS, DATA)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_a_wrong_key_fails_at_once_and_is_not_echoed(server, model_at, provider, caplog):
    server.key = "another"
    with pytest.raises(OutageError, match=f"Incorrect API key.*{provider.upper()}_API_KEY") as caught:
        model_at(provider, **{f"{provider}_api_key": "opensesame"}).ask(CONTRADICTS, DATA)
    assert len(server.calls) == 1
    assert caught.value.__cause__ is None
    assert all(secret not in f"{caught.value}{caplog.text}" for secret in ("opensesame", "private kiln"))


def test_a_reason_is_one_short_line_without_tokens_or_the_prompt(server, model_at):
    token = "IQoJb3JpZ2luX2VjE9" * 3
    details = [{"msg": f"Bad\n\x1b[2J{token} {KEY[:9]}***89 " + "word " * 500, "input": DATA}]
    server.script = [Http(422, json.dumps({"detail": details}))]
    with pytest.raises(OutageError, match="Bad") as caught:
        model_at().ask(CONTRADICTS, DATA)
    assert all(absent not in str(caught.value) for absent in (token[:18], KEY[:9], "private", "\n", "\x1b"))
    assert len(str(caught.value)) < 600


def test_a_key_that_no_header_can_hold_is_named_not_sent(server, model_at):
    with pytest.raises(OutageError, match="OPENAI_API_KEY"):
        model_at(openai_api_key="sk-abc\ndef…").ask(CONTRADICTS, DATA)
    assert not server.calls


@pytest.mark.parametrize("provider", ALL_PROVIDERS)
def test_an_unreachable_server_names_the_setting(model_at, provider):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(OutageError, match=r"Cannot reach.*SOURCEBOOK_MODEL_URL"):
            model_at(provider, model_url=f"http://127.0.0.1:{closed.getsockname()[1]}").ask(CONTRADICTS, DATA)


@pytest.mark.parametrize(
    ("provider", "stall"), [("openai", SILENCE), ("openai", TRICKLE), ("anthropic", TRICKLE), ("bedrock", SILENCE)]
)
def test_a_reply_that_never_ends_takes_bounded_time(server, model_at, provider, stall):
    server.script = [stall]
    with pytest.raises(OutageError, match="SOURCEBOOK_MODEL_URL"):
        model_at(provider, model_timeout_seconds=0.2).ask(CONTRADICTS, DATA)
    assert len(server.calls) <= 1


@pytest.mark.parametrize("provider", ["openai", "anthropic", "bedrock"])
@pytest.mark.parametrize("body", ["<html>Welcome</html>", '{"choices": []}'])
def test_something_that_is_no_model_is_called_so(server, model_at, provider, body):
    server.script = [Http(200, body)]
    with pytest.raises(OutageError, match="does not answer as"):
        model_at(provider).ask(CONTRADICTS, DATA)


def test_bedrock_says_what_it_lacks(server, model_at, monkeypatch):
    with pytest.raises(OutageError, match=r"specify a region.*SOURCEBOOK_BEDROCK_REGION"):
        model_at("bedrock", bedrock_region=None).ask(CONTRADICTS, DATA)
    monkeypatch.setitem(sys.modules, "langchain_aws", None)
    with pytest.raises(OutageError, match=r"pip install .*langchain-aws"):
        model_at("bedrock").ask(CONTRADICTS, DATA)
    assert not server.calls
