"""Runs that a release left unfinished are finished by today's graph. It needs the repository's history."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from domain.run import Answer
from domain.settings import Settings
from service.runs.advance import advance
from service.store.runs import RunStore
from tests.support.model import LoopbackModel
from tests.support.service import NOTE, ROOT, commits
from tools.encoders.store import prepare

RELEASES = ["f49fcbd3a3361dfe29dacb0b448d747b40401fc8", "905068d090d15be4acc403e7a4d06dbc91366c23"]
ANSWERS = {"interview": "skip", "escalation": "continue", "conflict": "later", "experiment": "reject"}
# The steps that today's graph takes first, which show that no finished work is repeated.
FIRST_STEPS = {
    "queued": "observe",
    "interview": "interview expand",
    "plan": "approval research",
    "queued with a changed plan": "approval synthesize approval",
    "review": "review reconcile",
    "conflict": "conflict publish",
    "escalation": "research search.scope search.write",
    "escalation of a model": "research model.prompt model.think model.act check",
    "failed": "research search.scope search.write",
    "running at echo": "expand",
    "running at verify": "research search.scope search.round",
    "running at publish": "publish",
    "running at finish": "research",
    "running at roll_back": "review reconcile",
    "running after a review": "review research search.scope search.round",
    "running with a model": "research model.prompt model.think",
    "research": "research assistant.brief assistant.draft check grade",
    "running with a draft": "research assistant.brief assistant.draft check grade",
    "experiment": "research assistant.brief assistant.experiment assistant.conduct",
}


def leave_runs(commit, library, home):
    """Return the ids of the runs that the release leaves in the run store, by where they stand."""
    (release := home / "release").mkdir()
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
    (disputed := home / "disputed").mkdir()
    for name, heat in (("First", "1,200"), ("Second", "900")):
        (disputed / f"{name}.md").write_text(f"# Stoneware\n\nStoneware is fired in a kiln at {heat} degrees Celsius.")
    # Today's encoders spare the old code a download of its own.
    encoders = {role: prepare(getattr(Settings(), role)).folder for role in ("embedder", "reranker", "entailer")}
    environment = os.environ | {f"SOURCEBOOK_{role.upper()}": str(folder) for role, folder in encoders.items()}
    script = [sys.executable, "-P", Path(__file__).with_name("earlier_release.py"), release, library, disputed, NOTE]
    done = subprocess.run(script, env=environment | {"PYTHONPATH": str(release)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def answer_pause(services, run):
    if run.pause.kind != "research":
        return Answer(action=ANSWERS.get(run.pause.kind, "approve"))
    if not (draft := run.pause.details["draft"].replace("1,900", "1,300")):  # it holds the release's reference
        passage = services.lookups.reader(run.id).read("Stoneware.md").passages[0]
        draft = f"{passage.text}[^{passage.ref}]"
    return Answer(action="submit", draft=draft, final=True)


def finish(services, run_id):
    while (run := services.runs.resume(run_id)).status != "done":
        if run.pause:
            services.runs.answer(run_id, answer_pause(services, run), run.pause.id)
        advance(services, run_id)
        assert not services.runs.get(run_id).error
    return run


def die(*_, **__):
    raise KeyboardInterrupt


@pytest.mark.slow
@pytest.mark.parametrize("commit", RELEASES, ids=lambda commit: commit[:7])
def test_every_kind_of_unfinished_run_goes_on_where_it_stood(
    commit, each_database, open_services, library, tmp_path, monkeypatch
):
    left, services = leave_runs(commit, library, tmp_path), open_services()
    before = {stop: (services.runs.get(run_id), len(services.runs.trace(run_id))) for stop, run_id in left.items()}
    for stop, (run, _) in before.items():
        assert (run.pause.kind if run.pause else run.status) == stop.split()[0]

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # one migration is killed near its end
        patch.setattr(RunStore, "update", die)
        advance(services, left["queued with a changed plan"])

    with LoopbackModel() as model:
        with_model = open_services(**model.settings(), model_window=128_000)
        for stop, (old, traced) in before.items():
            run = finish(with_model if "model" in stop else services, old.id)
            steps = " ".join(event.message for event in services.runs.trace(run.id)[traced:] if event.kind == "step")
            assert steps.startswith(FIRST_STEPS[stop]), stop
            assert run.outcome == "created" and "degrees Celsius" in run.claims[0].text, stop
            assert not old.plan or run.plan.questions == old.plan.questions, stop
            assert ("My title" in run.page) == ("plan" in stop), stop
            if stop in ("review", "conflict"):
                assert [claim.id for claim in run.claims] == [claim.id for claim in old.claims], stop
    assert len(commits(services.settings.vault)) == len(left)
