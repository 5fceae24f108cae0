"""A statement whose evidence has fallen stays in its place with a mark, and the mark goes with its cause."""

import pytest

from domain.claim import Calculation, Fall
from domain.page import Block
from tests.support.documents import claim, document
from tests.support.vaults import edit, publication, said, text_of, without_footnotes, written
from vault.audit import audit
from vault.changes.commit import commit
from vault.changes.falls import update_falls

FERRY = document("Ferry", "A ticket costs 28 crowns. Dogs travel free of charge.", "The last boat leaves at dusk.")
GUIDE = document("Guide", "No boat sails after dark.")
PRICE = written(FERRY, 1, "A ticket costs 28 crowns.", "You pay 28 crowns for a ticket.")
DOGS = written(FERRY, 1, "Dogs travel free of charge.", "Your dog needs no ticket at all.")
SUM = PRICE.model_copy(
    update={
        "id": "c-sum",
        "wording": "Five of you pay 140 crowns.",
        "evidence": [],
        "calculations": [Calculation(expression="5 × 28", result="140")],
    }
)
LAST = written(FERRY, 2, "The last boat leaves at dusk.", "Be back before it gets dark.")
LAST.evidence += claim(GUIDE).evidence


def fell(vault, *quotes, cause="changed"):
    with vault._changing() as change:
        page = vault.page("Ferry").id
        update_falls(change, [page], [cause], lambda _, each: Fall(cause=cause) if each.quote in quotes else None)
        commit(change, "Mark")
    return [each.statement for each in vault.page("Ferry").claims() if each.is_outdated]


@pytest.fixture
def ferry(vault):
    summary = [Block(kind="paragraph", claims=[PRICE, DOGS, SUM, LAST])]
    vault.publish(publication("Ferry", FERRY, GUIDE, claims=[], summary=summary, researcher="agent"))
    return vault


def test_only_the_fallen_statement_and_its_sum_are_marked_and_the_marks_go_again(ferry):
    before = text_of(ferry, "Ferry").partition("\n---\n")[2]
    assert fell(ferry, PRICE.evidence[0].quote) == [PRICE.wording, SUM.wording]
    text = text_of(ferry, "Ferry")
    assert f"{PRICE.wording}[^s{FERRY.id[:4]}-1] *(outdated)* {DOGS.wording}" in text
    assert without_footnotes(text).count("*(outdated)*") == 2
    assert 'free of charge." · Outdated, as the document no longer has these words: "A ticket costs 28 crowns."' in text
    assert "5 × 28 = 140 · Outdated, as one of its figures is" in text
    assert said(ferry, "Ferry") == [each.wording for each in (PRICE, DOGS, SUM, LAST)]
    assert [each.wording for each in ferry.vouched(ferry.page("Ferry"))] == [DOGS.wording, LAST.wording]
    assert not audit(ferry)
    assert fell(ferry) == []
    assert text_of(ferry, "Ferry").partition("\n---\n")[2] == before


def test_a_statement_stands_while_one_source_does_and_causes_are_cleared_apart(ferry):
    assert fell(ferry, LAST.evidence[0].quote) == []
    assert fell(ferry, *(each.quote for each in LAST.evidence), cause="retracted") == [LAST.wording]
    assert fell(ferry) == [LAST.wording]
    assert fell(ferry, cause="retracted") == []


def test_a_sum_stays_outdated_when_a_revision_replaces_only_its_figure(ferry):
    fell(ferry, PRICE.evidence[0].quote)
    given, dearer = ferry.page("Ferry"), document("Ferry", "A ticket costs 32 crowns.")
    claims = [written(dearer, 1, dearer.passage(1).text, "You pay 32 crowns."), *given.claims()[1:]]
    summary = [Block(kind="paragraph", claims=claims)]
    revision = publication("Ferry", dearer, claims=[], summary=summary, researcher="agent", updates="Ferry")
    ferry.publish(revision.model_copy(update={"given": {given.id: given}}))
    assert [each.wording for each in ferry.page("Ferry").claims() if each.is_outdated] == [SUM.wording]


def test_the_mark_comes_and_goes_beside_the_users_remark(ferry):
    edit(ferry, "Ferry", SUM.wording, f"I asked at the quay. {SUM.wording}")
    before = text_of(ferry, "Ferry").partition("\n---\n")[2]
    fell(ferry, PRICE.evidence[0].quote)
    text = without_footnotes(text_of(ferry, "Ferry"))
    assert [text.count(each) for each in ("*(outdated)*", "I asked at the quay.", PRICE.wording)] == [2, 1, 1]
    fell(ferry)
    assert text_of(ferry, "Ferry").partition("\n---\n")[2] == before
