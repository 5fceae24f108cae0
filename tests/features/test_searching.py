"""Search, ask, export and publish, through the command line and the API."""

import json
import sys

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from app.cli import cli
from app.server.application import create_app
from domain.errors import InputError
from features import searching
from tests.support.documents import document
from tests.support.service import NOTE, PAGES, SOURCEBOOK, Process, Server, eventually
from tests.support.vaults import publication
from tools.wiki import search

PAGE = "wiki/syntheses/Firing.md"


@pytest.fixture
def served(open_services):
    services = open_services([])
    services.vault.publish(publication("Firing", document("Stoneware", *PAGES["Stoneware"])))
    return services


def command(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def test_the_routes(served):
    http = TestClient(create_app(served), base_url="http://127.0.0.1")
    (result,) = http.get("/v1/search", params={"q": "kiln"}).json()["results"]
    assert result["page"] == PAGE and {"title", "snippet", "score"} < result.keys()
    assert http.get("/v1/search", params={"q": " "}).status_code == 422
    assert "1,300" in http.post("/v1/ask", json={"question": NOTE}).json()["claims"][0]["text"]
    assert http.post("/v1/ask", json={"question": "Who wrote Emma?"}).json()["known"] is False
    download = http.get("/v1/export", params={"page": PAGE, "format": "markdown"})
    assert download.text.startswith("# Firing") and download.headers["content-disposition"].endswith("Firing.md")
    assert http.get("/v1/export", params={"page": "Nothing"}).status_code == 404


def test_the_search_commands(served):
    (served.vault.root / "Mine.md").write_text("I fire stoneware in my kiln at a temperature of 1,260 degrees.")
    assert json.loads(command("reindex", "--json").stdout) == {"files": 2, "warnings": []}
    assert json.loads(command("search", "glaze", "--json").stdout)["results"][0]["page"] == PAGE
    cited, _, own = command("ask", NOTE).stdout.partition("From your own notes")
    assert "1,300" in cited and "/library/Stoneware.md" in cited and "1,260" in own
    unknown = command("ask", "Who wrote Emma?", "--json")
    assert (unknown.exit_code, json.loads(unknown.stdout)["known"]) == (4, False)


def test_the_export_commands(served, tmp_path):
    command("export", "Firing")
    assert "1,300 degrees" in (tmp_path / "Firing.html").read_text(encoding="utf-8")
    for arguments in ([], ["-o", served.vault.root / PAGE, "--force"]):
        with pytest.raises(InputError, match="exists"):
            command("export", "Firing", *arguments)
    assert command("export", "Firing", "--format", "markdown", "-o", "-").stdout.startswith("# Firing")
    assert PAGE in command("publish", "site", "--dry-run").stdout and not (tmp_path / "site").exists()
    assert "index.html" in json.loads(command("publish", "site", "--json").stdout)["written"]


def test_a_server_embeds_the_rest_by_itself(served, monkeypatch):
    monkeypatch.setattr(search, "_EMBEDDED_AT_ONCE", 1)
    for number in range(3):
        (served.vault.root / f"{number}.md").write_text("An errand")
    assert searching.search(served, "kiln").warnings[0].startswith("3 files")
    index = searching.open_search(served.settings)
    eventually(lambda: not index.files.unembedded(served.settings.embedder))


@pytest.mark.slow
def test_the_server_finds_what_a_command_adds_and_research_pays_for_no_index(served, library, tmp_path):
    with Server(tmp_path, library) as server:
        assert not server.http.get("/v1/search", params={"q": "bryophytes"}).json()["results"]
        research = ["research", "How does moss take up water?", "--source", library, "--yes"]
        with Process([sys.executable, "-X", "importtime", *SOURCEBOOK[1:], *research], tmp_path) as run:
            assert run.wait() == 0, run.output
        assert "langgraph" in run.output and "chromadb" not in run.output
        assert "oss" in server.http.get("/v1/search", params={"q": "bryophytes"}).json()["results"][0]["title"]
