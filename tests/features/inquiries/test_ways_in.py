"""An assistant takes a deep read or an assessment through the command line, REST or MCP."""

import json

from typer.testing import CliRunner

from app.cli import cli
from service.inquiries.items import find
from service.runs.advance import advance
from tests.app.mcp.test_mcp import calling

CLAIM = "Moss has true roots."


def test_on_the_command_line(library):
    def say(*words):
        return CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)

    say("inquiry", "add", CLAIM, "--type", "hypothesis")
    for start in (["deepread", library / "Moss.md"], ["inquiry", "assess", CLAIM, "--source", library]):
        run = json.loads(say(*start, "--researcher", "agent", "--assistant", "--yes", "--json").stdout)
        assert run["pause"]["kind"] == "research" and run["decisions"][0]["by"] == "assistant"
    assert "Assessed: 0 for" in say("answer", run["id"], "no_evidence").stderr


def test_over_rest(client):
    document = client.get("/v1/documents").json()["documents"][0]["id"]
    item = client.post("/v1/inquiries/items", json={"statement": CLAIM, "type": "hypothesis"}).json()["id"]
    for address, body in (("/v1/readings", {"document": document}), (f"/v1/inquiries/items/{item}/assess", {})):
        assert "No model is named" in client.post(address, json=body | {"researcher": "model"}).text
        assert client.post(address, json=body | {"researcher": "agent"}).json()["researcher"] == "agent"


def test_over_mcp_the_plan_waits_and_what_is_private_or_not_offered_stays_out(open_services, library, tmp_path):
    services = open_services([str(library)])
    services.runs.on_queued = lambda run_id: advance(services, run_id)
    for tool, given in (("deep_read", {"document": "Moss"}), ("assess_hypothesis", {"statement": CLAIM, "add": True})):
        run = calling(services, tool, **given).structured_content
        assert run["pause"]["kind"] == "plan" and services.runs.get(run["id"]).researcher == "agent"

    (outside := tmp_path / "Diary.md").write_text("Moss grew on the roof all winter long.")
    assert calling(services, "deep_read", document=str(outside)).is_error
    file = services.vault.root / find(services.vault, CLAIM).path
    file.write_text(file.read_text().replace("\n---\n", "\nprivate: true\n---\n", 1))
    assert "private" in calling(services, "assess_hypothesis", statement=CLAIM).content[0].text
