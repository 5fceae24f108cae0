import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import OutageError
from domain.settings import Settings
from tests.support.memory import MemoryCache, MemoryJournal
from tests.support.model import KEY, PROVIDERS
from tools.model import detect
from tools.model.endpoint import Endpoint
from tools.model.failures import require_usable
from tools.model.judge import ModelJudge, judge_models
from tools.model.tokens import clip, size

QUOTE = "The kiln reached 900 C."


def judges_at(server, provider="openai", journal=None, **settings):
    models = judge_models(Settings(**server.settings(provider) | settings), MemoryCache(), journal)
    return [ModelJudge(model, journal) for model in models]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_one_model_judges_by_default(server, provider):
    (judge,) = judges_at(server, provider)
    rulings = judge.supports([("The kiln got to 900 C.", QUOTE), ("The kiln cracked.", QUOTE)])
    assert [ruling.verdict for ruling in rulings] == ["supported", "unsupported"]
    assert len(server.calls) == 1
    assert judge.contradicts(QUOTE, "The kiln reached 1200 C.") is True
    assert judge.contradicts(QUOTE, "The kiln is brick.") is False


def test_each_named_judge_votes_once(server):
    for judge in judges_at(server, judges="openai/a, openai/b, openai/a, openai/c"):
        judge.supports([(QUOTE, QUOTE)])
    assert [call.body["model"] for call in server.calls] == ["a", "b", "c"]
    assert judge_models(Settings(), MemoryCache(), None) == []


def test_many_pairs_are_judged_within_the_window_and_one_too_large_is_not(server):
    journal, pair = MemoryJournal(), (QUOTE, QUOTE * 30)
    rulings = judges_at(server, journal=journal)[0].supports([pair] * 15 + [(QUOTE, QUOTE * 2000)] + [(QUOTE, QUOTE)])
    assert [ruling and ruling.verdict for ruling in rulings] == ["supported"] * 15 + [None, "supported"]
    assert max(call.tokens for call in server.calls) < 3072
    assert "SOURCEBOOK_MODEL_WINDOW" in journal.warnings[0]


def test_a_run_asks_about_ten_possible_conflicts_at_most(server):
    journal = MemoryJournal()
    (judge,) = judges_at(server, journal=journal)
    opinions = [judge.contradicts(QUOTE, f"The kiln reached {degrees} C.") for degrees in [*range(12), 0]]
    assert opinions == [True] * 10 + [None, None, True]
    assert "the encoders decided the rest" in journal.warnings[0]


def test_a_ruling_that_is_missing_is_no_opinion(server):
    server.script = [{"rulings": [{"id": 7, "problem": "", "verdict": "supported"}]}]
    assert judges_at(server)[0].supports([(QUOTE, QUOTE)]) == [None]


def test_another_providers_model_does_not_take_the_main_address():
    settings = Settings(model="ollama/a", model_url="http://127.0.0.1:1")
    endpoint = Endpoint.of("anthropic/b", "SOURCEBOOK_JUDGES", settings)
    assert (endpoint.url, endpoint.window) == ("https://api.anthropic.com", 128_000)
    with pytest.raises(OutageError, match="Set ANTHROPIC_API_KEY"):
        require_usable(endpoint)


def test_doctor_offers_what_it_finds_and_uses_none_of_it(server):
    server.installed = ["nomic-embed-text:latest", "qwen3:8b"]
    lines = "\n".join(detect(Settings(model_url=server.url, anthropic_api_key=KEY)))
    assert "SOURCEBOOK_MODEL=ollama/qwen3:8b" in lines
    assert "SOURCEBOOK_MODEL=anthropic/NAME" in lines
    assert all(absent not in lines for absent in ("embed", "openai", KEY))
    assert not server.calls


def test_doctor_checks_the_named_ollama_model(server):
    settings = Settings(**server.settings("ollama"))
    assert "is ready" in detect(settings)[0]
    server.installed = []
    assert "ollama pull scripted" in detect(settings)[0]
    assert "ollama serve" in detect(Settings(model="ollama/x", model_url=f"{server.url}/elsewhere"))[0]


@given(st.text(), st.integers(3, 40))
def test_clipped_text_fits(text, tokens):
    start = clip(text, tokens)
    assert text.startswith(start)
    assert size(start) <= tokens
    assert start == text or size(text) > tokens
