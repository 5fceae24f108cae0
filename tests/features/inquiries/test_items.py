import json

import pytest
from typer.testing import CliRunner

from app.cli import cli
from domain.errors import InputError
from features.inquiries import arcs
from features.inquiries.assessing import watch_monitors
from features.inquiries.proposing import propose
from features.upkeep import failures
from service.inquiries.items import find, read_inventory
from tests.support.documents import claim, document
from tests.support.model import LoopbackModel
from tests.support.vaults import conflict, publication
from vault.audit import audit

LAW = {"statement": "Moss has no true roots.", "scope": "All mosses", "falsified_if": ["A moss has roots, too."]}


def test_each_step_asks_for_what_it_needs(open_services):
    services = open_services()
    item = arcs.add(services, "curiosity", arcs.parse_wording(statement="Has #moss [[roots]]: or not?"))
    assert item.statement == "Has #moss [[roots]]: or not?"
    with pytest.raises(InputError, match="says that already"):
        arcs.add(services, "curiosity", arcs.parse_wording(statement=item.statement))
    with pytest.raises(InputError, match="not a question"):
        arcs.promote(services, item.id, arcs.parse_wording())
    arcs.promote(services, item.id, arcs.parse_wording(statement=LAW["statement"], moves_on="I find a microscope."))
    assert read_inventory(services.vault).inquiries[0].moves_on == "I find a microscope."
    with pytest.raises(InputError, match="a scope and falsification criteria"):
        arcs.promote(services, item.id, arcs.parse_wording())
    for _ in range(3):
        item = arcs.promote(services, item.id, arcs.parse_wording(**LAW))
    assert (item.type, item.falsified_if) == ("monitor", LAW["falsified_if"])
    with pytest.raises(InputError, match="nothing is ever established"):
        arcs.promote(services, item.id, arcs.parse_wording())


def test_the_users_edits_count_and_a_broken_item_stops_no_other(open_services):
    services = open_services(offered=["searxng"])
    broken = arcs.add(services, "monitor", arcs.parse_wording(**LAW))
    sound = arcs.add(services, "monitor", arcs.parse_wording(**LAW | {"statement": "Moss needs shade."}))
    for item, old, new in [(broken, "active", "established"), (sound, str(sound.next_assessment), "3 May 2020")]:
        file = services.vault.root / item.path
        file.write_text(file.read_text().replace(old, new).replace("type: monitor", "type: Falsification Monitor"))
    assert len(watch_monitors(services)) == 1 and watch_monitors(services) == []
    [failure] = failures.list_current(services).values()
    assert broken.path in failure.message and "`status`" in failure.message
    assert services.store.rows()[0].request["auto_approve"] is False, "nobody has chosen its sources yet"


def test_proposals_come_from_gaps_and_from_a_model_that_invents_nothing(open_services):
    ready = publication("Moss", document("Moss", "Moss takes up water through its leaves."))
    ready.draft.gaps = ["How fast does moss grow?"]
    open_services().vault.publish(ready)
    [gap] = propose(open_services(), "moss").proposals
    assert (gap.type, gap.statement) == ("curiosity", "How fast does moss grow?")
    ideas = [("Moss grows faster in damp air.", 0), ("Moss grows 47 mm a year.", 0), ("Moss is old.", 99)]
    with LoopbackModel() as model:
        reply = [{"statement": text, "falsified_if": "It does not.", "builds_on": basis} for text, basis in ideas]
        model.script.append({"hypotheses": reply})
        found = propose(open_services(**model.settings()), "moss")
    assert [each.statement for each in found.proposals] == [ideas[0][0], gap.statement] and len(found.warnings) == 2


def test_a_conflict_is_proposed_with_its_other_side_as_the_criterion(open_services):
    source, belief = document("Moss", "Moss has no true roots."), "Moss has roots."
    open_services().vault.publish(publication("Moss", source, conflicts=[conflict(belief, claim(source), "later")]))
    [found] = propose(open_services(), "moss").proposals
    assert (found.type, found.statement, found.falsified_if) == ("hypothesis", "Moss has no true roots.", [belief])


def test_commands():
    def say(*words):
        result = CliRunner().invoke(cli, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    item = json.loads(say("inquiry", "add", LAW["statement"], "--type", "hypothesis", "--inquiry", "Moss", "--json"))
    say("inquiry", "promote", item["id"], "--scope", "All mosses", "--falsified-if", "A moss has roots.")
    assert "Moss (candidate law)" in say("inquiries") and "Moves on when: It survives" in say("inquiries")
    assert "superseded" in say("inquiry", "conclude", LAW["statement"], "superseded")
    assert say("notebook", "Damp today") == say("notebook") and "primer (shipped)" in say("skills")


def test_rest_and_web(client, finish):
    services = client.services
    item = client.post("/v1/inquiries/items", json={"statement": "Moss has true roots.", "type": "hypothesis"}).json()
    address, page = f"/v1/inquiries/items/{item['id']}", f"/inquiries/items/{item['id']}"
    assert client.post(f"{address}/assess", json={"sources": ["/etc"]}).status_code == 422
    assert client.post(f"{address}/promote", json={}).status_code == 422
    assert client.post("/v1/inquiries/items/q-0/conclude", json={"status": "refuted"}).status_code == 404
    run = services.runs.get(client.post(f"{address}/assess", json={"auto_approve": True}).json()["id"])
    assert f"/runs/{run.id}" in client.get(page).text
    run = finish(services, run)
    assert [claim.supports.startswith("What speaks against") for claim in run.claims] == [True], run
    assert "Challenged" in client.get("/inquiries").text and "Read the evidence" in client.get(page).text
    refused = client.post(page, data={"action": "promote", "scope": "My garden"})
    assert refused.status_code == 422 and "My garden" in refused.text and "falsification criteria" in refused.text
    client.post(page, data={"action": "active", "reason": "Rhizoids count."})
    assert find(services.vault, item["id"]).challenged is None
    assert "&lt;b&gt;Damp" in client.post("/inquiries/notebook", data={"text": "<b>Damp today"}).text
    assert "Why is moss green?" in client.post("/inquiries", data={"statement": "Why is moss green?"}).text
    assert "Nothing to propose" in client.post("/inquiries/proposals", data={"topic": "moss"}).text
    assert "literature-review" in client.get("/inquiries/skills").text
    assert len(client.get("/v1/inquiries").json()["inquiries"]) == 2 and audit(services.vault) == []
