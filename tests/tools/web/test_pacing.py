import threading
import time

import pytest

from domain.errors import CancelledError, OutageError
from tests.support.web import Reply
from tools.web import pacing

API = "/wikipedia/w/api.php"


def wikipedia(seen):
    if title := seen.query.get("page"):
        return Reply({"parse": {"title": title, "text": f"<p>All about {title}.</p>"}})
    return Reply({"query": {"search": [{"title": f"{seen.query['srsearch']} {number}"} for number in range(4)]}})


@pytest.fixture
def clock(monkeypatch):
    """Time passes only by waiting, and only for the thread that waits."""
    mine, latest = threading.local(), [0.0]

    def now():
        mine.now = latest[0]
        return mine.now

    def sleep(seconds):
        mine.now += seconds
        latest[0] = max(latest[0], mine.now)

    monkeypatch.setattr(pacing, "monotonic", now)
    monkeypatch.setattr(pacing, "sleep", sleep)
    return lambda: latest[0]


@pytest.mark.parametrize(("contact", "minutes"), [(None, 2), ("me@example.org", 0)])
def test_wikipedias_limit_is_kept_over_searches_and_articles(site, open_web, journal, clock, contact, minutes):
    arrivals, present, crowds = [], [], []

    def counted(seen):
        arrivals.append(clock())
        present.append(seen)
        crowds.append(len(present))
        time.sleep(0.01)
        present.pop()
        return wikipedia(seen)

    site.routes[API] = counted
    documents = open_web("wikipedia", web_contact=contact).gather(["kiln", "clay", "glaze", "cone", "slip"])[1]
    assert (len(documents), len(arrivals)) == (20, 25) and max(crowds) <= 3
    assert contact or (arrivals[10] >= 60 and arrivals[20] >= 120)
    assert clock() // 60 == minutes
    assert any("SOURCEBOOK_WEB_CONTACT" in warning for warning in journal.warnings) == (contact is None)


def test_a_minute_that_another_process_has_used_up_is_waited_out(site, open_web, journal, waits):
    site.routes[API] = [Reply(status=429, headers={"Retry-After": "39"}), wikipedia]
    assert len(open_web("wikipedia").gather(["kiln"])[1]) == 4
    assert sum(waits) == 39 and journal.events[0]["message"] == "Waiting 39 s for the rate limit of wikipedia"


@pytest.mark.parametrize("refused", ["srsearch", "page"])
def test_a_refusal_by_wikipedia_names_the_contact_setting(site, open_web, waits, refused):
    site.routes[API] = lambda seen: Reply(status=429) if refused in seen.query else wikipedia(seen)
    with pytest.raises(OutageError, match="SOURCEBOOK_WEB_CONTACT") as outage:
        open_web("wikipedia").gather(["kiln"])
    assert "WIKIPEDIA_URL" not in str(outage.value)


def test_a_wait_ends_when_the_run_is_cancelled(journal, waits):
    def check_cancelled():
        if len(waits) == 2:
            raise CancelledError

    journal.check_cancelled = check_cancelled
    with pytest.raises(CancelledError):
        pacing.pause(60, "wikipedia", journal)
    assert sum(waits) == 2


def test_duckduckgo_is_asked_once_a_second(site, open_web, clock):
    arrivals = []
    site.routes["/duckduckgo/html/"] = lambda _: arrivals.append(clock()) or Reply('<div class="no-results"></div>')
    open_web("duckduckgo").gather(["kiln", "clay", "glaze"])
    assert arrivals == [0, 1, 2]
