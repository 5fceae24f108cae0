"""Experiments through every way in: proposed, approved by the user alone, cited, and run again."""

import asyncio
import base64
import subprocess

import pytest
from fastapi.testclient import TestClient
from mcp import Client

from app.cli.display import show_terms
from app.server.application import create_app
from domain.errors import InputError
from domain.experiment import Proposal
from domain.run import Answer, Request
from features.exports.public import why_not_public
from graphs.researchers import experiments, rerun
from service.runs.advance import advance
from tests.support.mcp import create_server
from tests.support.minds import Honest, shown, turn
from tests.support.model import Calls, LoopbackModel
from tests.support.service import SOURCEBOOK, Process, commits, eventually
from vault.audit import audit

NOTE = "How many documents does the library hold?"
PNG = base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==")
SCRIPT = f"""import os  # \u202e<b>\x1b[2K
print(f"The library holds {{len(os.listdir('/sources/library'))}} documents.")
open("count.png", "wb").write({PNG})
"""
START = {"note": NOTE, "researcher": "agent", "auto_approve": True, "plan": {"title": "Library", "questions": [NOTE]}}


@pytest.fixture
def client(open_services, library):
    services = open_services(offered=[str(library)])
    client = TestClient(create_app(services), base_url="http://127.0.0.1")
    client.services = services
    return client


def settled(client, run):
    advance(client.services, run["id"])
    return client.get(f"/v1/runs/{run['id']}").json()


def answered(client, run, action, **more):
    body = {"pause_id": run["pause"]["id"], "action": action, **more}
    return settled(client, client.post(f"/v1/runs/{run['id']}/approval", json=body).raise_for_status().json())


def propose(client, run, script=SCRIPT):
    return client.post(f"/v1/runs/{run['id']}/experiments", json={"script": script})


@pytest.fixture
def waiting(client):
    return settled(client, client.post("/v1/runs", json=START).json())


@pytest.mark.parametrize(
    "fields",
    [{"script": text} for text in (" ", "x" * 20_001, "# coding: utf-7\n# +AAo-print(1)", "# a\rprint(1)", "\0")]
    + [{"packages": [name]} for name in ("-e.", "./a", "a @ file:///b", "a.tar.gz", "a==1.zip", "a\n", "a --pre")],
)
def test_what_would_not_run_as_it_reads_is_refused(fields):
    with pytest.raises(InputError):
        Proposal(**{"script": "pass"} | fields).checked()


def test_the_terminal_shows_every_character_and_all_that_is_granted(capsys):
    show_terms({"script": "a\u202e\x1b[2K\u200b\nb", "packages": ["numpy"], "sources": {"/sources/d": "/home/d"}})
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("1 │ a⟨U+202E⟩⟨U+001B⟩[2K⟨U+200B⟩", "2 │ b", "numpy", "/home/d"))


def test_with_no_sandbox_it_refuses_and_the_run_still_waits(client, waiting, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        refusal = propose(client, waiting)
    assert refusal.status_code == 503 and "apt install bubblewrap" in refusal.json()["detail"]
    assert settled(client, waiting)["pause"] == waiting["pause"]


@pytest.mark.slow
def test_a_measurement_is_approved_cited_captured_and_repeated(client, waiting, library, monkeypatch):
    async def approve_over_mcp(run):
        async with Client(create_server(client.services)) as mcp:
            answer = {"run_id": run["id"], "pause_id": run["pause"]["id"], "action": "approve"}
            return await mcp.call_tool("answer_pause", answer)

    vault = client.services.vault
    run = (reply := propose(client, waiting)).json()
    assert (reply.status_code, run["pause"]["kind"], run["pause"]["details"]["script"]) == (202, "experiment", SCRIPT)
    assert propose(client, run).status_code == 409
    assert "Only the user" in asyncio.run(approve_over_mcp(run)).content[0].text
    assert "# ⟨U+202E⟩&lt;b&gt;⟨U+001B⟩[2K" in client.get("/inbox").text
    pause = (run := answered(client, run, "reject", feedback="Too slow."))["pause"]
    assert (pause["kind"], pause["details"]["experiment"], "Too slow." in pause["message"]) == ("research", None, True)

    run = answered(client, propose(client, run).json(), "approve")
    result = run["pause"]["details"]["experiment"]
    count, plot, *_ = result["passages"]
    assert (result["exit_status"], count["text"]) == (0, "The library holds 3 documents.")
    run = answered(client, run, "submit", draft=f"The library holds 4 documents.[^{count['ref']}]")
    assert run["pause"]["details"]["problems"][0]["kind"] == "error"
    draft = f"{count['text']}[^{count['ref']}]\n\n## Plot\n{plot['text']}[^{plot['ref']}]"
    run = answered(client, run, "submit", draft=draft)
    text, (image,) = (page := vault.root / run["page"]).read_text(), vault.root.glob("raw/plots/*")
    assert "Internal measurement, experiment:" in text and f"![[raw/plots/{image.name}]]" in text
    assert f'src="/raw/plots/{image.name}"' in client.get(f"/wiki/{run['page']}").text
    assert client.get(f"/raw/plots/{image.name}").content == PNG
    assert SCRIPT in (vault.root / run["claims"][0]["evidence"][0]["capture"]).read_text()
    assert not subprocess.check_output(["git", "-C", vault.root, "status", "--porcelain"])

    page.write_text(text.replace("## Plot\n", "## Plot\nMy remark.\n\n"))
    (library / "Glaze.md").write_text("Glass.")
    again = client.post("/v1/reviews", json={"page": run["page"], "verdict": "rerun"}).json()["run"]
    with monkeypatch.context() as patch:
        patch.setattr("shutil.which", lambda name, *_, **__: None if name == "bwrap" else name)
        assert "apt install bubblewrap" in settled(client, again)["error"]
    again = settled(client, client.post(f"/v1/runs/{again['id']}/resume").json())
    assert again["pause"]["details"]["script"] == SCRIPT
    noted = rerun._note_changes
    with monkeypatch.context() as patch:  # it fails just after its commit
        patch.setattr(rerun, "_note_changes", lambda *arguments: noted(*arguments) and 1 / 0)
        assert answered(client, again, "approve")["status"] == "failed"
    again = settled(client, client.post(f"/v1/runs/{again['id']}/resume").json())
    change = "The library holds 4 documents. (was 3, +33%)"
    assert again["changes"][0] == change and "4 files" in again["changes"][1]
    assert [page.read_text().count(each) for each in (change, "My remark.", "![[raw/plots")] == [1, 1, 1]
    assert commits(vault.root).count("Measure Library again") == 1
    assert len(vault.vouched(ledger := vault.page(run["page"]))) == 2 and not audit(vault)

    assert why_not_public(vault, ledger, page.read_text()) is None
    (library.parent / ".obsidian").mkdir()  # the library is now among the user's notes
    assert "could read your notes" in why_not_public(vault, ledger, page.read_text())


@pytest.mark.slow
def test_a_kill_takes_the_script_along_and_a_finished_one_is_not_run_again(client, waiting, tmp_path, monkeypatch):
    def events():
        return [each.message for each in client.services.runs.events(run["id"]) if each.kind == "experiment"]

    def is_running():
        return not subprocess.run(["pgrep", "-f", f"^{tmp_path.name}-nap"], capture_output=True).returncode

    run = propose(client, waiting, f"import os; os.execv('/bin/sleep', ['{tmp_path.name}-nap', '40'])").json()
    with Process([*SOURCEBOOK, "answer", run["id"], "approve"], tmp_path) as command:
        eventually(is_running)
        command.process.kill()
        eventually(lambda: not is_running(), 20)
    client.services.settings = client.services.settings.model_copy(update={"experiment_seconds": 1})
    with monkeypatch.context() as patch:
        patch.setattr(experiments, "_make_citable", None)
        assert settled(client, run)["status"] == "failed"
    run = settled(client, client.post(f"/v1/runs/{run['id']}/resume").json())
    assert "time limit" in run["pause"]["details"]["experiment"]["passages"][0]["text"]
    assert events().count("Running the approved script") == 2


class Measuring(Honest):
    def converse(self, call):
        if turn(call) == 1:
            return Calls([("experiment", {"script": SCRIPT})] * 2)
        found = [f"{text}[^{ref}]" for ref, text in shown(call).items() if "holds" in text]
        return Calls([("submit", {"draft": found[0]}) if found else ("no_evidence", {"looked_for": "A count"})])


@pytest.mark.slow
def test_a_model_may_propose_only_when_asked_and_still_waits_for_the_user(open_services, library):
    def started(**more):
        request = Request(note=NOTE, sources=[str(library)], auto_approve=True, **more)
        advance(services, (run := services.runs.start(request, plan=START["plan"])).id)
        return services.runs.get(run.id)

    with LoopbackModel() as server:
        server.mind = Measuring()
        services = open_services(**server.settings(), model_window=128_000)
        assert started().outcome == "no_evidence"
        assert not any("xperiment" in str(call.body.get("tools")) for call in server.calls)
        run = started(experiments=True)
        assert run.pause.kind == "experiment"
        services.runs.answer(run.id, Answer(action="approve"), by="user")
        advance(services, run.id)
        assert "one script at a time" in str(server.asked("converse")[-1].turns)
    [claim] = services.runs.get(run.id).claims
    assert (claim.text, claim.evidence[0].kind) == ("The library holds 3 documents.", "Internal measurement")
