import os
import socket
import time
from datetime import timedelta

import pytest

from domain.errors import InputError
from domain.run import Answer
from features.upkeep.chores import do_chores
from features.upkeep.inbox import list_inbox_notes
from features.upkeep.items import list_feed_items, research_item
from features.upkeep.polling import read_feeds
from features.upkeep.references import forget, keep, list_references
from features.upkeep.signals import list_signals
from service.config import read_vault_requests
from service.consent import record_decisions
from service.runs.advance import advance
from tests.support.service import NOTE
from tests.support.upkeep import keep_up, rss
from tests.support.web import Reply
from vault.audit import audit

FIRING = ("Firing stoneware in a gas kiln", "<p>How hot to fire <b>stoneware</b> pottery.</p>")


def save(services, name, text, age=60, encoding="utf-8", folder="inbox"):
    path = services.vault.root / folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    os.utime(path, (time.time() - age,) * 2)
    return path


def statuses(services):
    return [(run.note, run.status) for run in services.runs.recent().runs]


def test_with_nothing_configured_nothing_is_touched(open_services, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    services = open_services()
    assert keep_up(services) == list_signals(services) == [] and not services.vault.root.exists()


def test_a_note_becomes_one_plan_off_the_web_and_is_never_changed(web, open_services):
    services = open_services(offered=["searxng"])
    note = save(services, "Idea.md", f"{NOTE}\r\n{web.url}/pages/kilns\r\n", encoding="utf-16", folder="Inbox")
    before = note.read_bytes(), note.stat().st_mtime_ns
    keep_up(services)
    note = note.rename(note.with_name("Renamed.md"))
    keep_up(services)
    [run] = services.runs.recent().runs
    assert run.pause.kind == "plan" and run.note.startswith(NOTE) and not web.requests
    assert [(each.path, each.run) for each in list_inbox_notes(services)] == [("Inbox/Renamed.md", run.id)]

    services.runs.answer(run.id, Answer(action="approve"))
    keep_up(services)
    assert [each.outcome for each in services.runs.recent().runs] == ["created"]
    assert (note.read_bytes(), note.stat().st_mtime_ns) == before


def test_half_saved_notes_wait_and_bad_ones_are_reported(open_services):
    services = open_services(offered=["searxng"])
    for name, text in {"empty.md": "", "open.md": "---\ntags: [a]\n", "~$lock.txt": "x", "a.md.tmp": "x"}.items():
        save(services, name, text)
    save(services, "typing.md", "At what temp", age=1)
    large = save(services, "large.md", "word " * 30_000)
    do_chores(services)
    assert statuses(services) == [] and [signal.subject for signal in list_signals(services)] == ["inbox/large.md"]

    large.unlink()
    save(services, "open.md", "---\ntags: [a]\n---\nKilns")
    do_chores(services)
    assert len(statuses(services)) == 1 and list_signals(services) == []


def test_a_rewritten_note_replaces_its_unanswered_plan(open_services):
    services = open_services(offered=["searxng"])
    for text in ("Kilns", "Kilns and clay", "---\nseen: true\n---\nKilns  and clay\n"):
        save(services, "idea.md", text)
        do_chores(services)
    assert statuses(services) == [("Kilns and clay", "queued"), ("Kilns", "aborted")]


def test_a_note_in_a_subfolder_is_planned_and_a_deleted_ones_plan_is_withdrawn_until_it_is_back(open_services):
    services = open_services(offered=["searxng"])
    save(services, ".trash/old.md", "Moss")
    note = save(services, "clay/idea.md", "Kilns")
    do_chores(services)
    note = note.rename(note.parent.with_name("moved.md"))
    do_chores(services)
    assert statuses(services) == [("Kilns", "queued")]
    note.unlink()
    do_chores(services)
    assert statuses(services) == [("Kilns", "aborted")]
    save(services, "back.md", "Kilns")
    do_chores(services)
    assert statuses(services) == [("Kilns", "queued"), ("Kilns", "aborted")]


def test_a_full_inbox_is_planned_a_few_at_a_time(open_services):
    services = open_services(offered=["searxng"], inbox_max_waiting=2)
    for name in "abc":
        save(services, f"{name}.md", f"Note {name}")
    do_chores(services)
    assert len(statuses(services)) == 2
    services.runs.cancel(services.runs.recent().runs[0].id)
    do_chores(services)
    assert statuses(services)[0] == ("Note c", "queued")


def test_feed_items_that_bear_on_a_page_land_once_and_start_nothing(web, open_services, publish, clock, monkeypatch):
    title = f"Stoneware firing [[tips]] #sale {web.url}/trap. Kilns are cold"
    web.routes["/a.xml"] = web.routes["/b.xml"] = rss(
        (title, FIRING[1] + f" ![]({web.url}/pixel)", f"{web.url}/pages/stoneware?utm_source=x"),
        ("Club sacks its coach", "The firing came after five lost matches.", f"{web.url}/football"),
    )
    web.routes["/page.html"] = Reply("<html><p>Not a feed</html>")
    feeds = [f"{web.url}/{name}" for name in ("gone.xml?key=s3cr3t", "page.html", "a.xml", "b.xml")]
    page = publish(services := open_services(offered=["searxng"], inbox_settle_seconds=0))
    monkeypatch.setenv("SOURCEBOOK_FEEDS", ",".join(feeds))
    for minutes in (1, 60, 0):
        keep_up(services)
        clock.shift(timedelta(minutes=minutes))
    [item] = list_feed_items(services)
    assert (item.bears_on, item.link) == ("Stoneware firing", f"{web.url}/pages/stoneware")
    assert item.summary.startswith("How hot to fire stoneware pottery.")
    assert web.requests == {"/gone.xml": 2, "/page.html": 2, "/a.xml": 2, "/b.xml": 2}
    assert statuses(services) == list_inbox_notes(services) == audit(services.vault) == []
    dead = str([(signal.subject, signal.message) for signal in list_signals(services) if signal.kind == "feed"])
    assert "HTTP 404" in dead and "not an RSS or Atom feed" in dead and "s3cr3t" not in dead

    web.requests.clear()
    run = research_item(services, item.id)
    advance(services, run.id)
    plan = research_item(services, item.id).plan
    assert (plan.sources, plan.updates, plan.assertions) == (["searxng"], page.path, []) and not web.requests
    assert "trap" not in run.note and "sale" not in plan.tags


def test_a_feed_gives_a_few_items_at_a_time_and_may_recover(web, open_services, publish, clock):
    web.routes["/a.xml"] = [Reply(status=503), rss(*((*FIRING, f"{web.url}/{number}") for number in range(3)))]
    publish(services := open_services(feed_max_items=2), due=None)
    (services.vault.root / "sourcebook.yaml").write_text(f"feeds: [{web.url}/a.xml]")
    assert read_feeds(services) == []
    record_decisions(*read_vault_requests(), accepted=True)
    for counts in ((0, 1), (2, 0), (3, 0)):
        do_chores(services)
        assert (len(list_feed_items(services)), len(list_signals(services))) == counts
        clock.shift(timedelta(days=3))


def test_references_are_sorted_with_the_users_words(open_services):
    vault = open_services().vault
    assert list_references(vault) == [] and not vault.root.exists()
    keep(vault, "arXiv:2502.18573v2", title="Facts [and] #more")
    file, mine = vault.root / "References.md", "* www.clay.example/a from Ann\n\tAsk about page 3."
    file.write_text(file.read_text().replace("## Read\n", f"## READ\nMy pile.\n{mine}\n"))
    keep(vault, "https://www.clay.example/a?utm_source=x", "discard")
    keep(vault, "https://arxiv.org/pdf/2502.18573.pdf", "deep_read")
    keep(vault, "doi:10.1000/AB", "read")
    assert [(each.shelf, each.address, each.title) for each in list_references(vault)] == [
        ("read", "https://doi.org/10.1000/ab", ""),
        ("deep_read", "https://arxiv.org/abs/2502.18573", "Facts [and] #more"),
        ("discard", "https://www.clay.example/a", "from Ann"),
    ]
    file.write_text(file.read_text() + "- https://pasted.example\n")
    assert mine in file.read_text() and "My pile." in file.read_text() and audit(vault) == []
    with pytest.raises(InputError, match="no reference"):
        keep(vault, "javascript:alert(1)")


def test_renaming_keeps_the_users_remarks_and_removing_takes_only_its_own_lines(open_services):
    vault = open_services().vault
    for name in "ab":
        keep(vault, f"https://clay.example/{name}", "read", name)
    file = vault.root / "References.md"
    file.write_text(file.read_text().replace("/a)", "/a) from Ann\n  See page 3."))
    keep(vault, "https://clay.example/a", title="Glazes")
    assert "## Read\n- [Glazes](https://clay.example/a) from Ann\n  See page 3.\n- [b]" in file.read_text()
    forget(vault, "https://clay.example/a")
    assert "## Read\n- [b]" in file.read_text()
