import io
import logging
from datetime import date, timedelta

import pytest

from domain.run import ACTIONS, Pause, Request
from features.upkeep import chores
from features.upkeep.chores import notify
from features.upkeep.reviews import review
from features.upkeep.signals import list_signals
from tests.support.documents import claim, document
from tests.support.upkeep import Webhook
from tests.support.vaults import conflict, edit, publication

pytestmark = pytest.mark.usefixtures("clock")


def paused(services, kind="plan", note="Kilns", run_id=None):
    run_id = run_id or services.runs.start(Request(note=note, sources=["searxng"])).id
    pause = Pause(id=kind, kind=kind, message="Go on?", actions=ACTIONS[kind])
    services.store.move(run_id, "waiting", pause.message, pause=pause.model_dump(), pause_id=pause.id)
    return run_id


def test_a_pause_goes_out_at_once_and_grows_more_severe(hook, services, clock):
    run_id = paused(services)
    for _ in range(20):
        notify(services)
        clock.shift(timedelta(hours=24, minutes=1))
    idle = ["Idle: Kilns", "Overdue: Idle: Kilns"]
    assert hook.alerts == ["Waiting for you: Kilns", *idle, *(f"{title} (urgent)" for title in idle)]
    assert f"http://127.0.0.1:8000/runs/{run_id}" in hook.received[0]["message"]

    paused(services, "escalation", run_id=run_id)
    notify(services)
    [signal] = list_signals(services)
    assert hook.alerts[-1] == "Off course: Kilns (urgent)" and (signal.run, signal.severity) == (run_id, "high")
    assert round((signal.due - signal.since) / timedelta(hours=1)) == 48


def test_an_expired_page_that_is_contradicted_is_high(open_services):
    services = open_services()
    sides = [document(f"Tower {n}", f"It is {n} m tall.", origin=f"https://towers.example/{n}") for n in (3, 4)]
    ready = publication("Tower", *sides, conflicts=[conflict(claim(sides[0], 1), claim(sides[1], 1), "later")])
    services.vault.publish(ready.model_copy(update={"next_review": date.today()}))
    assert [(signal.kind, signal.severity) for signal in list_signals(services)] == [("review", "high")]


def test_a_signal_that_comes_back_waits_six_hours(hook, open_services, publish, clock):
    page = publish(services := open_services())
    notify(services)
    review(services, page.id, "still_valid")
    notify(services)
    edit(services.vault, page.id, "next_review: 2027-03-31", "next_review: 2027-02-01")
    for hours, count in ((5.9, 1), (0.2, 2)):
        clock.shift(timedelta(hours=hours))
        notify(services)
        assert len(hook.alerts) == count


def test_a_failed_notification_is_retried_without_repeats_or_secrets(web, open_services, clock, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log := io.StringIO())])
    down, up = Webhook(web), Webhook(web, "/other")
    down.status, urls = 500, f"{down.url}, {up.url} nonsense://s3cr3t-t0ken"
    paused(services := open_services(notify_urls=urls))
    notify(services)
    notify(services)
    problems = chores.build_report(services, []).problems
    assert (down.tries, up.alerts) == (1, ["Waiting for you: Kilns"])
    assert sorted(problem.split(" of ")[0][-5:] for problem in problems) == ["URL 1", "URL 3"]
    assert "HTTP 500" in log.getvalue() and "s3cr3t" not in str(problems) and "nonsense" not in log.getvalue()

    down.status, mended = 200, Webhook(web, "/mended")
    clock.shift(timedelta(minutes=1))
    services = open_services(notify_urls=f"{down.url} {up.url} {mended.url}")
    for _ in range(2):
        notify(services)
    assert down.alerts == up.alerts == mended.alerts == ["Waiting for you: Kilns"]
    assert chores.build_report(services, []).problems == []


def test_a_notes_text_stays_text(hook, open_services):
    paused(services := open_services(), note="@everyone <!channel> [win](https://evil.example)\n\x1b[2J")
    notify(services)
    assert not set("@<[\n\x1b") & set(hook.titles[0]) and "://" not in hook.titles[0] and "everyone" in hook.titles[0]


def test_many_signals_become_one_message(hook, open_services):
    services = open_services()
    for number in range(7):
        paused(services, note=f"Kiln {number}")
    notify(services)
    assert hook.titles == ["7 things need your attention"] and hook.received[0]["message"].count("Kiln") == 7


def test_one_digest_a_day_and_one_after_downtime(hook, open_services, publish, clock):
    publish(services := open_services(), due=None)
    for minutes in (0, 11 * 60 + 44, 2, 5):
        assert hook.titles == (["Digest of 2027-03-01"] if minutes == 5 else [])
        clock.shift(timedelta(minutes=minutes))
        notify(services)
    clock.shift(timedelta(days=1))
    notify(services)  # a day with nothing to say
    publish(services, "Porcelain")
    clock.shift(timedelta(days=5, hours=3))
    for _ in range(2):
        notify(services)
    assert hook.titles == ["Digest of 2027-03-01", "Review: Porcelain", "Digest of 2027-03-07"]
    first, _, last = (message["message"] for message in hook.received)
    assert "Create Stoneware" in first and "Stoneware" not in last
    assert "Create Porcelain" in last and "Review: Porcelain" in last


def test_a_second_process_leaves_the_work_to_the_first(hook, services, open_services):
    paused(services)
    with services.database.try_lock("notify"):
        assert notify(open_services()) == []
    assert notify(open_services()) == ["Notifications sent: 1."] and notify(services) == []


def test_a_failing_chore_is_a_signal_and_stops_no_other(open_services, monkeypatch):
    def water_plants(services):
        raise KeyError("can")

    monkeypatch.setattr(chores, "CHORES", [water_plants, lambda services: ["Swept."]])
    assert chores.do_chores(services := open_services()) == ["Swept."]
    assert [(signal.kind, signal.subject) for signal in list_signals(services)] == [("chore", "Water plants")]
