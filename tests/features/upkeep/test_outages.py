"""Feeds and notification channels that hang, trickle or break off. None stops another, and each can recover."""

import threading
from datetime import timedelta

import pytest

from features.upkeep.chores import build_report, do_chores, notify
from features.upkeep.items import list_feed_items
from features.upkeep.notifications import Message, post
from tests.support.upkeep import Webhook, rss
from tests.support.web import Reply
from tools import notify as sending

pytestmark = pytest.mark.usefixtures("clock")
FIRING = "Firing stoneware", "How hot to fire stoneware pottery."


@pytest.fixture
def faults():
    """Routes for a `LoopbackWeb`, by name. They give up only when the test has ended."""
    over = threading.Event()

    def hang(seen):
        over.wait()
        return Reply()

    def trickle():
        while not over.wait(0.05):
            yield b" "

    def hang_up(seen):
        raise ConnectionResetError

    yield {"hangs": hang, "trickles": lambda seen: Reply(trickle()), "hangs-up": hang_up}
    over.set()


def test_feeds(web, faults, open_services, publish, clock, monkeypatch):
    whole = rss((*FIRING, f"{web.url}/log#one"), ("Stoneware firing, again", FIRING[1], f"{web.url}/log#two"))
    cut = Reply(iter([whole.body[:-40].encode()]), headers={"Content-Length": len(whole.body)})
    broken = {f"/{name}": route for name, route in (faults | {"breaks-off": cut}).items()}
    web.routes |= broken | {"/sound": whole}
    monkeypatch.setenv("SOURCEBOOK_FEEDS", ",".join(web.url + path for path in (*broken, "/sound")))
    publish(services := open_services(web_timeout_seconds=1), due=None)
    do_chores(services)
    assert sorted(item.link[-4:] for item in list_feed_items(services)) == ["#one", "#two"]
    problems = build_report(services, []).problems
    assert {problem.partition(": ")[0] for problem in problems} == {web.url + path for path in broken}

    web.routes |= dict.fromkeys(broken, whole)
    clock.shift(timedelta(hours=1))
    do_chores(services)
    assert build_report(services, []).problems == [] and len(list_feed_items(services)) == 2


def test_notification_channels(web, faults, open_services, clock, monkeypatch):
    monkeypatch.setattr(sending, "_SECONDS", 1)
    hooks, sound = [Webhook(web, f"/{name}") for name in faults], Webhook(web)
    working, threads = dict(web.routes), set(threading.enumerate())
    web.routes |= {f"/{name}": route for name, route in faults.items()}
    services = open_services(notify_urls=" ".join(hook.url for hook in (*hooks, sound)))
    post(services, "news", Message("The kiln is cold", "Light it."))
    notify(services)
    problems = build_report(services, []).problems
    assert sound.alerts == ["The kiln is cold"] and len(problems) == len(hooks)
    assert sum("did not answer in time" in problem for problem in problems) == 2
    assert all(each.daemon for each in set(threading.enumerate()) - threads), "it would keep `upkeep` from ending"

    web.routes |= working
    clock.shift(timedelta(minutes=1))
    notify(services)
    assert all(hook.alerts == sound.alerts == ["The kiln is cold"] for hook in hooks)
    assert build_report(services, []).problems == []
