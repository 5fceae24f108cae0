"""Later runs build on the vault: they patch, corroborate, supersede and notice conflicts."""

import subprocess

import pytest

from domain.note import Observation
from tests.support.memory import MemoryCache
from tests.support.research import Desk
from tests.support.staging import staged
from tests.support.web import LoopbackWeb

NOTE = "How tall is the Eddystone Lighthouse?"
TALL = "The Eddystone Lighthouse is 49 metres tall."
ROCKS = "It stands on a reef south of Plymouth, where three earlier towers were built before it."
LIST = "Trinity House maintains the lighthouses of England and Wales, and publishes a list of them every year."


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.add("Eddystone Lighthouse", TALL, ROCKS)
    return desk


def commits(desk):
    return int(subprocess.check_output(["git", "-C", desk.vault, "rev-list", "--count", "HEAD"]))


def test_the_same_note_over_the_same_sources_does_no_work(desk):
    first = desk.research(NOTE)
    written = (desk.vault / first.state["page"]).stat().st_mtime_ns
    again = desk.research(NOTE)
    assert (again.outcome, again.state["page"], again.claims) == ("unchanged", first.state["page"], first.claims)
    assert not again.events("round")
    refreshed = desk.research(NOTE, refresh=True)
    assert refreshed.events("round")
    assert refreshed.outcome == "unchanged"
    assert (commits(desk), (desk.vault / first.state["page"]).stat().st_mtime_ns) == (1, written)


def test_a_source_that_changes_while_the_plan_waits_is_read(desk):
    desk.research(NOTE)
    waiting = desk.research(NOTE, auto_approve=False)
    desk.add("Eddystone Lighthouse", TALL.replace("49", "51"), ROCKS)
    assert waiting.answer("approve").outcome == "updated"


def test_a_note_on_the_same_subject_patches_its_page_unless_the_user_wants_a_new_one(desk):
    page = desk.research(NOTE).state["page"]
    desk.add("Eddystone light", "The Eddystone Lighthouse was first lit in 1882.")
    run = desk.research("When was the Eddystone Lighthouse first lit?", auto_approve=False)
    assert page in run.pause["message"]
    assert (run.answer("approve").outcome, run.state["page"]) == ("updated", page)
    assert run.markdown.count("49 metres") == run.markdown.count("lit in 1882") == 1
    assert desk.research(NOTE, new_page=True).state["page"] != page


def test_a_shared_tag_is_not_the_same_subject(desk):
    desk.add("Bell Rock Lighthouse", "The Bell Rock Lighthouse is 35 metres tall.")
    first = desk.research(f"{NOTE} #lighthouses")
    second = desk.research("How tall is the Bell Rock Lighthouse? #lighthouses")
    assert second.outcome == "created"
    assert second.state["page"] != first.state["page"]


def test_a_second_source_upgrades_a_claim(desk):
    assert desk.research(NOTE).claims[0].confidence == "plausible"
    desk.add("Eddystone", LIST, "The Eddystone Lighthouse stands 49 metres tall.")
    run = desk.research(NOTE)
    assert (run.outcome, run.claims[0].confidence, len(run.claims[0].evidence)) == ("updated", "corroborated", 2)
    assert sum("49 metres" in claim.text for claim in run.claims) == 1


def test_a_changed_source_supersedes_its_claim_without_a_conflict(desk):
    desk.research(NOTE)
    desk.add("Eddystone Lighthouse", TALL.replace("49", "51"), ROCKS)
    run = desk.research(NOTE)
    assert run.outcome == "updated"
    assert "51 metres" in run.claims[0].statement
    assert all("49 metres" not in claim.text for claim in run.claims)


def test_what_the_vault_knows_of_the_web_is_reused_with_its_own_evidence(desk):
    with LoopbackWeb() as web, LoopbackWeb() as other:
        web.add_page("Eddystone Lighthouse", TALL, ROCKS)
        other.add_page("Lighthouses", LIST)
        first = desk.research(NOTE, settings=web.settings, sources=["searxng"])
        desk.cache = MemoryCache()
        run = desk.research(NOTE, settings=other.settings, sources=["searxng"], new_page=True)
    assert run.claims[0].evidence == first.claims[0].evidence


def test_a_conflict_is_asked_once_and_the_answer_remembered(desk):
    desk.research(NOTE)
    desk.add("Eddystone", LIST, TALL.replace("49", "72"))
    run = desk.research(NOTE)
    assert run.pause["kind"] == "conflict"
    assert "49 metres" in run.pause["details"]["old"]["text"]
    assert "72 metres" in run.pause["details"]["new"]["text"]
    run.answer("keep_both")
    assert {claim.confidence for claim in run.claims if "metres" in claim.text} == {"contested"}
    assert desk.research(NOTE, refresh=True).outcome == "unchanged"


def test_evidence_against_the_note_is_put_to_the_user(desk):
    belief = "The Eddystone Lighthouse is 90 metres tall."
    run = desk.research(f"{belief} {NOTE}", staged(observe=lambda context, note: Observation(assertions=[belief])))
    assert (run.pause["kind"], run.pause["details"]["old"]["text"]) == ("conflict", belief)
    assert "conflict_status: detected" in run.answer("later").markdown


def test_a_refutation_is_never_cited_as_support(desk):
    desk.add("Leaflet", "Zentrol is safe for children.")
    desk.add("Trial", "Our trial disproved the claim that Zentrol is safe for children.")
    run = desk.research("Is Zentrol safe for children?")
    assert run.pause["kind"] == "conflict"
    run.answer("keep_both")
    assert [(claim.confidence, len(claim.evidence)) for claim in run.claims] == [("contested", 1)] * 2


def test_a_conflict_names_its_sentences_and_stays_settled_in_a_longer_quote(desk):
    lit = "The Eddystone Lighthouse was first lit in 1882."
    desk.add("Eddystone Lighthouse", f"{ROCKS} {TALL} {lit}")
    desk.research(NOTE)
    desk.add("Eddystone", LIST, taller := TALL.replace("49", "72"))
    run = desk.research(NOTE)
    assert [run.pause["details"][side]["sentence"] for side in ("old", "new")] == [TALL, taller]
    run.answer("keep_new")
    desk.add("Eddystone Lighthouse", f"{ROCKS} {TALL} Its keepers left in 1982. {lit}")
    again = desk.research(NOTE, refresh=True)
    assert not again.pause
    assert [claim.statement for claim in again.claims if "metres" in claim.statement] == [taller]


def test_a_file_that_has_moved_and_changed_is_another_source_so_the_user_decides(desk):
    desk.add("Eddystone Lighthouse", TALL, ROCKS, LIST)
    desk.research(NOTE)
    desk.folder = desk.folder.rename(desk.folder.with_name("moved"))
    desk.add("Eddystone Lighthouse", TALL.replace("49", "51"), ROCKS, LIST)
    run = desk.research(NOTE)
    assert run.pause["kind"] == "conflict" and run.answer("keep_new").outcome == "updated"
    assert "51 metres" in run.markdown and "49 metres" not in run.markdown
