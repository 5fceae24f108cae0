"""A run's life on both databases, through the real graph."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from domain.errors import InputError, NotFoundError, StaleError
from domain.run import Answer, Request, Steering
from graphs.context import RunContext
from service.runs.advance import MAX_CRASHES, advance
from service.store.journal import StoredJournal
from tests.support.service import NOTE, commits
from vault.store import Vault


class Death(BaseException):
    """Passes every handler, as a kill does."""


def moved(services, run):
    assert advance(services, run.id)
    return services.runs.get(run.id)


def start(services, source, **more):
    return services.runs.start(Request(note=NOTE, sources=[str(source)], **more))


def steps(services, run):
    return [event.data["node"] for event in services.runs.trace(run.id) if event.kind == "step"]


def after_step(monkeypatch, node, act):
    """Calls `act` once, when that node has done its work and is not yet checkpointed."""
    emit, pending = StoredJournal.emit, [act]

    def emit_then_act(journal, kind, message, **data):
        emit(journal, kind, message, **data)
        if kind == "step" and data["node"] == node and pending:
            pending.pop()()

    monkeypatch.setattr(StoredJournal, "emit", emit_then_act)


def raising(error):
    def act():
        raise error

    return act


def has_checkpoints(services, run):
    with services.database.lock("test") as lock, services.database.checkpointer(lock) as saver:
        return saver.get_tuple({"configurable": {"thread_id": run.id}}) is not None


@pytest.fixture
def waiting(services, library):
    return moved(services, start(services, library))


def test_from_note_through_two_changes_to_a_page(services, waiting):
    assert (waiting.status, waiting.pause.kind, has_checkpoints(services, waiting)) == ("waiting", "plan", True)
    assert moved(services, waiting) == waiting  # nothing is due
    queued = services.runs.answer(waiting.id, Answer(action="modify", plan={"title": "Firing"}), waiting.pause.id)
    assert (queued.status, queued.pause) == ("queued", None)
    second = moved(services, waiting)
    with pytest.raises(StaleError, match="no longer the open one"):
        services.runs.answer(waiting.id, Answer(action="approve"), waiting.pause.id)
    services.runs.answer(waiting.id, Answer(action="modify", plan={"tags": ["clay"]}), second.pause.id)
    third = moved(services, waiting)
    assert (third.status, third.plan.title, third.plan.tags) == ("waiting", "Firing", ["clay"])
    services.runs.answer(waiting.id[:8], Answer(action="approve"))
    done = moved(services, waiting)
    assert (done.status, done.outcome, done.page) == ("done", "created", "wiki/syntheses/Firing.md")
    assert "1,100 and 1,300" in done.model_dump()["claims"][0]["text"]
    assert moved(services, done) == done and len(commits(services.settings.vault)) == 1
    assert not has_checkpoints(services, done)
    with pytest.raises(StaleError, match="is done"):
        services.runs.cancel(done.id)


def test_of_simultaneous_answers_exactly_one_wins(services, open_services, waiting):
    actions = ["abort", "modify"] * 4
    rivals, together = [open_services() for _ in actions], threading.Barrier(len(actions))

    def send(rival, action):
        together.wait()
        try:
            answer = Answer(action=action, plan={"title": "Mine"} if action == "modify" else None)
            rival.runs.answer(waiting.id, answer, waiting.pause.id)
        except StaleError:
            return None
        return action

    with ThreadPoolExecutor(len(actions)) as pool:
        [winner] = filter(None, pool.map(send, rivals, actions))
    assert moved(services, waiting).status == {"abort": "aborted", "modify": "waiting"}[winner]


@pytest.mark.parametrize("node", ["approval", "synthesize"])
def test_an_answer_is_applied_once_across_a_death(services, waiting, monkeypatch, node):
    services.runs.answer(waiting.id, Answer(action="modify", plan={"title": "Firing"}))
    after_step(monkeypatch, node, raising(Death))
    with pytest.raises(Death):
        advance(services, waiting.id)
    again = moved(services, services.runs.resume(waiting.id))
    assert (again.status, again.plan.title) == ("waiting", "Firing") and again.pause.id != waiting.pause.id
    assert len([step for step in steps(services, again) if step in ("approval", "synthesize")]) == 4  # one died


def test_a_waiting_run_holds_no_context(open_services, library):
    def contexts():
        gc.collect()
        return sum(type(thing) is RunContext for thing in gc.get_objects())

    services, before = open_services(), contexts()
    assert moved(services, start(services, library)).status == "waiting"
    assert contexts() <= before


def test_bad_answers_change_nothing(services, open_services, library, waiting, tmp_path):
    client = open_services(offered=[str(library)])
    cycle = [{"id": "a", "text": "A?", "depends_on": ["b"]}, {"id": "b", "text": "B?", "depends_on": ["a"]}]
    (tmp_path / "private.md").write_text("# Private")
    for said, answer in [
        ("does not offer 'reject'", Answer(action="reject")),
        ("takes no plan", Answer(action="approve", plan={"title": "Lost"})),
        ("takes no feedback", Answer(action="approve", feedback="but nothing on cost")),
        ("Give one of them", Answer(action="modify", feedback=" ")),
        ("Edit the plan instead", Answer(action="modify", feedback="nothing on cost yet")),
        ("form a cycle", Answer(action="modify", plan={"questions": cycle})),
        ("has no sources", Answer(action="modify", plan={"sources": []})),
        ("not a source of this server", Answer(action="modify", plan={"sources": [str(tmp_path)]})),
        ("not a source of this server", Answer(action="modify", plan={"sources": [f"{library}/.."]})),
        ("skill must be a name", Answer(action="modify", plan={"skill": "../private"})),
        ("no page", Answer(action="modify", plan={"updates": "../private.md"})),
    ]:
        with pytest.raises(InputError, match=f"(?i){said}"):
            client.runs.answer(waiting.id, answer)
    assert services.runs.get(waiting.id) == waiting


def test_a_bug_fails_the_run_with_its_type_and_it_resumes(services, library, monkeypatch, caplog):
    after_step(monkeypatch, "echo", raising(ZeroDivisionError("oh")))
    failed = moved(services, start(services, library))
    assert failed.status == "failed" and failed.error.startswith("Unexpected ZeroDivisionError: oh")
    assert "Traceback" in caplog.text
    resumed = moved(services, services.runs.resume(failed.id))
    assert (resumed.status, resumed.error, steps(services, resumed).count("observe")) == ("waiting", None, 1)


def test_broken_search_is_a_failure_and_never_no_evidence(web, services):
    web.search_status = 403
    failed = moved(services, start(services, "searxng", auto_approve=True))
    assert (failed.status, failed.outcome) == ("failed", None) and "Unexpected" not in failed.error
    web.search_status = 200
    assert moved(services, services.runs.resume(failed.id)).outcome == "created"


@pytest.mark.parametrize("node", ["observe", "synthesize"])
def test_cancelling_stops_a_working_run(services, open_services, library, monkeypatch, node):
    run, seen = start(services, library), []
    after_step(monkeypatch, node, lambda: seen.append(open_services().runs.cancel(run.id).status))
    assert (moved(services, run).status, seen, steps(services, run)[-1]) == ("aborted", ["running"], node)


def test_a_cancel_that_comes_during_publication_is_too_late(services, library, monkeypatch):
    run, publish = start(services, library, auto_approve=True), Vault.publish

    def cancel_and_publish(vault, publication):
        services.runs.cancel(run.id)
        return publish(vault, publication)

    monkeypatch.setattr(Vault, "publish", cancel_and_publish)
    assert moved(services, run).outcome == "created"


def test_a_run_that_another_process_holds_is_left_alone(services, open_services, library):
    run = start(services, library)
    with open_services().database.lock(run.id):
        assert not advance(services, run.id)
    assert services.runs.get(run.id).status == "queued"


def test_a_run_that_keeps_killing_its_process_is_failed(services, library):
    run = start(services, library)
    services.store.update(run.id, status="running", crashes=MAX_CRASHES)
    assert "keeps dying" in moved(services, run).error


def test_one_idempotency_key_makes_one_run(services, library):
    request = Request(note=NOTE, sources=[str(library)])
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: services.runs.start(request, "key").id, range(8)))) == 1
    with pytest.raises(InputError, match="different request"):
        services.runs.start(request.model_copy(update={"note": "Moss?"}), "key")
    assert len(services.runs.recent().runs) == 1


def test_lists_page_newest_first(services, library):
    ids = [start(services, library).id for _ in range(3)]
    services.runs.cancel(ids[1])
    first = services.runs.recent(limit=2)
    rest = services.runs.recent(limit=2, after=first.next)
    assert [run.id for run in first.runs + rest.runs] == ids[::-1] and rest.next is None
    assert [run.id for run in services.runs.recent("aborted").runs] == [ids[1]]
    for ref in ("%%%%", "", "\0\0\0\0"):
        with pytest.raises(NotFoundError):
            services.runs.get(ref)


def test_steering_reaches_the_journal_until_the_run_ends(services, library):
    run = start(services, library)
    said = [Steering(topic="cones"), Steering(enough=True)]
    for steering in said:
        services.runs.steer(run.id, steering)
    assert StoredJournal(services.store, run.id).steering() == said
    with pytest.raises(InputError, match="Give a topic"):
        services.runs.steer(run.id, Steering(topic=" "))
    services.runs.cancel(run.id)
    with pytest.raises(StaleError, match="aborted"):
        services.runs.steer(run.id, said[0])
