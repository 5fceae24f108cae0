"""Answers across pages, their follow-ups, and keeping one as a page."""

import pytest

from domain.errors import NotFoundError
from domain.run import Answer
from features import answering
from service.runs.advance import advance
from tests.support.asking import BOTH, DOCUMENTS, mark_of, write_documents, write_pages
from tests.support.minds import Honest
from tests.support.model import LoopbackModel
from tests.support.protocols import Calls


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "island").mkdir()
    return folder


@pytest.fixture
def wiki(open_services, folder):
    write_pages(services := open_services(), folder)
    return services


def ask(services, question, **how):
    reply, asked = answering.start(services, question, **how)
    if asked.has_run:
        advance(services, asked.id)
    return answering.wait_for_answer(services, reply, asked, 0)


def submit(services, run_id, draft, final=False):
    services.runs.answer(run_id, Answer(action="submit", draft=draft, final=final))
    advance(services, run_id)
    return services.runs.get(run_id)


def keep(services, run_id):
    advance(services, (kept := services.runs.keep(run_id)).id)
    return services.runs.get(kept.id)


def test_an_assistant_answers_from_two_pages_follows_up_and_keeps_the_answer_twice(wiki):
    asked = ask(wiki, BOTH, researcher="agent")
    assert "on deck" not in asked.brief
    ferry, castle = mark_of(asked.brief, "12 crowns"), mark_of(asked.brief, "30 crowns")
    assert "15" in submit(wiki, asked.id, f"The ferry costs 15 crowns.{ferry}").problems[0].reason
    draft = f"The ferry costs 12 crowns.{ferry} The castle costs 30 crowns.{castle} Both cost 42 crowns.[^=12 + 30]"
    run = submit(wiki, asked.id, draft)
    assert run.outcome == "answered" and run.claims[-1].calculations and len(run.drawn_from) == 2
    assert [each.name for claim in run.claims for each in claim.citations] == ["Ferry.md", "Castle.md"]

    after = ask(wiki, "and in winter?", after=answering.LAST)
    assert f"Asked: {BOTH}" in after.brief and mark_of(after.brief, "every two hours")

    first = keep(wiki, asked.id)
    assert first.outcome == "created" and keep(wiki, asked.id).id == first.id
    wiki.vault.undo(first.id)
    assert "42 crowns" in (wiki.vault.root / keep(wiki, asked.id).page).read_text()


def test_a_follow_up_forgets_an_answer_that_has_turned_private(wiki, folder):
    asked = ask(wiki, BOTH, researcher="agent")
    castle = mark_of(asked.brief, "30 crowns")
    submit(wiki, asked.id, f"The castle costs 30 crowns.{castle}", final=True)
    after = ask(wiki, "and in winter?", after=asked.id)
    assert "Answered: The castle costs 30 crowns." in after.brief
    source, page = folder / "Castle.md", wiki.vault.root / wiki.vault.page("Visiting the castle").path
    for file, private in ((source, "30 crowns #private "), (source, "%%30 crowns%%"), (page, "30 crowns #private ")):
        file.write_text((text := file.read_text()).replace("30 crowns", private))
        brief = ask(wiki, "and the ferry?", after=after.id).brief
        assert f"Asked: {BOTH}" in brief and "30 crowns" not in brief
        assert ("30 crowns" in str(wiki.lookups.reader(after.id).read(castle))) == (file is page)
        file.write_text(text)


def test_an_answer_stands_on_nothing_outdated_or_private(wiki, folder):
    stale = mark_of(ask(wiki, BOTH, researcher="agent").brief, "12 crowns")
    write_documents(folder, Ferry=[*DOCUMENTS["Ferry"][:2], "A ferry ticket costs 14 crowns."])
    castle = wiki.vault.root / wiki.vault.page("Visiting the castle").path
    castle.write_text(castle.read_text().replace("---\n", "---\nprivate: true\n", 1))
    asked = ask(wiki, BOTH, researcher="agent")
    assert "12 crowns" not in asked.brief and "30 crowns" not in asked.brief
    draft = f"In winter it leaves every two hours.{mark_of(asked.brief, 'two hours')} It costs 12 crowns.{stale}"
    assert "outdated" in submit(wiki, asked.id, draft).problems[0].reason
    run = submit(wiki, asked.id, draft, final=True)
    assert [claim.text for claim in run.claims] == ["In winter it leaves every two hours."]


def test_with_no_writer_a_follow_up_keeps_its_subject(wiki, folder):
    first = ask(wiki, "How often does the ferry leave in summer?")
    assert not first.run
    assert [each.text for each in ask(wiki, "and in winter?", after=first.id).claims] == [DOCUMENTS["Ferry"][1]]
    assert "30 crowns" in ask(wiki, "What does a castle ticket cost?", after=first.id).claims[0].text
    assert not ask(wiki, "Who won the 1998 World Cup?", after=first.id).known
    with pytest.raises(NotFoundError):
        ask(wiki, "and in winter?", after=first.id, by="assistant")

    first = ask(wiki, "What does a castle ticket cost?", sources=[str(folder)])
    assert "garden is closed" in ask(wiki, "and in winter?", after=first.id).from_sources[0].text


def test_what_the_user_wrote_on_a_page_is_listed_as_theirs(wiki):
    file = wiki.vault.root / wiki.vault.page("Taking the ferry").path
    own = "\n\n- Bicycles go free on the ferry. %%Bicycles need the gate code 4471.%%\n\n[^"
    file.write_text(file.read_text().replace("\n\n[^", own, 1))
    answer = ask(wiki, "Do bicycles go free on the ferry?")
    assert [(each.text, each.title) for each in answer.notes] == [
        ("Bicycles go free on the ferry.", "Taking the ferry")
    ]


def test_a_named_model_answers_across_pages(wiki, open_services):
    class Answerer(Honest):
        def converse(self, call):
            facts = [DOCUMENTS["Ferry"][2], DOCUMENTS["Castle"][0]]
            return Calls([("submit", {"draft": " ".join(each + mark_of(call.turns[1][1], each) for each in facts)})])

    with LoopbackModel(Answerer()) as server:
        services = open_services(**server.settings(), model_window=128_000)
        answer = ask(services, BOTH)
        assert len(answer.from_sources) == len(answer.pages) == 2
        assert not ask(services, BOTH, researcher="encoders").run


def test_an_answer_that_cites_the_passage_beside_a_pages_quote_lists_that_page(open_services, folder, monkeypatch):
    monkeypatch.setitem(DOCUMENTS, "Ferry", [*DOCUMENTS["Ferry"], beside := "Bicycles go free on the ferry."])
    write_pages(wiki := open_services(), folder)
    asked = ask(wiki, BOTH, researcher="agent")
    run = submit(wiki, asked.id, beside + mark_of(asked.brief, "12 crowns").replace("-3]", "-4]"))
    assert run.drawn_from == [wiki.vault.page("Taking the ferry").path]
