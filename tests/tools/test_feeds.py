import pytest

from domain.errors import UnreadableError
from domain.settings import Settings
from tests.support.web import LoopbackWeb, Reply
from tools.feeds import Feed, Item, poll_feed

ATOM = """<?xml version="1.0" encoding="iso-8859-1"?><feed xmlns="http://www.w3.org/2005/Atom">
<entry><title>Café: a &lt; b</title><link href="/one#top"/><content type="html">
&lt;p&gt;Held 10&lt;sup&gt;6&lt;/sup&gt;&lt;/p&gt;&lt;p&gt;beads&lt;/p&gt;
&lt;script&gt;x()&lt;/script&gt;</content></entry>
<entry><title>Two</title><link href="javascript:x()"/></entry><entry></entry></feed>"""


def test_atom_becomes_plain_text_with_web_links_only():
    with LoopbackWeb() as web:
        web.routes["/feed"] = Reply(ATOM.encode("latin-1"), headers={"Content-Type": "application/atom+xml"})
        items = poll_feed(f"{web.url}/feed", Settings(**web.settings), {}).items
    assert items == [Item("Café: a < b", "Held 10^6 beads", f"{web.url}/one#top"), Item("Two", "", "")]


def test_a_feed_that_has_not_changed_is_not_sent_again():
    stamps = {"ETag": '"v1"', "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}

    def feed(seen):
        unchanged = [seen.headers.get("if-none-match"), seen.headers.get("if-modified-since")] == [*stamps.values()]
        return Reply(status=304) if unchanged else Reply(ATOM.encode("latin-1"), headers=stamps)

    with LoopbackWeb() as web:
        web.routes["/feed"] = feed
        first = poll_feed(f"{web.url}/feed", Settings(**web.settings), {})
        assert len(first.items) == 2
        assert poll_feed(f"{web.url}/feed", Settings(**web.settings), first.conditions) == Feed([], first.conditions)


def test_a_feed_is_under_the_guards_of_any_page():
    with LoopbackWeb() as web:
        with pytest.raises(UnreadableError, match="private address"):
            poll_feed(f"{web.url}/feed", Settings(), {})
        assert not web.requests


def test_a_body_that_names_a_file_is_not_opened(tmp_path):
    (tmp_path / "feed.xml").write_text(ATOM, "latin-1")
    with LoopbackWeb() as web, pytest.raises(UnreadableError, match="not an RSS or Atom feed"):
        web.routes["/feed"] = Reply(str(tmp_path / "feed.xml"))
        poll_feed(f"{web.url}/feed", Settings(**web.settings), {})
