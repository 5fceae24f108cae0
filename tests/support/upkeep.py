"""A receiver of notifications and a feed for a `LoopbackWeb`, and one pass of upkeep."""

import json
from html import escape
from pathlib import Path

from features.upkeep.chores import do_chores, notify
from service.runs.advance import advance
from service.store.runs import ACTIVE
from service.store.tables import runs
from tests.support.vaults import publication, written
from tests.support.web import Reply
from tools.reading.files import hash_file, read_file


class Webhook:
    """Accepts what Apprise sends to `url`, while `status` is 200."""

    def __init__(self, web, path="/hook/s3cr3t-t0ken"):
        self.url, self.status, self.received, self.tries = f"json://127.0.0.1:{web.port}{path}", 200, [], 0
        web.routes[path] = self._take

    def _take(self, seen):
        self.tries += 1
        if self.status == 200:
            self.received.append(json.loads(seen.body))
        return Reply(status=self.status)

    @property
    def titles(self):
        return [message["title"] for message in self.received]

    @property
    def alerts(self):
        return [title for title in self.titles if not title.startswith("Digest")]


def rss(*items):
    """Each item is a title, a description in HTML, and a link."""
    entries = "".join(
        f"<item><title>{escape(title)}</title><description>{escape(text)}</description><link>{escape(link)}</link></item>"
        for title, text, link in items
    )
    return Reply(f'<rss version="2.0"><channel>{entries}</channel></rss>', headers={"Content-Type": "text/xml"})


def keep_up(services):
    """One pass, with the runs that it queued carried on."""
    done = do_chores(services)
    for run_id in services.store.ids(runs.c.status.in_(ACTIVE)):
        advance(services, run_id)
    return done + notify(services)


HEAT = "Fire stoneware at a temperature between 1,100 and 1,300 degrees Celsius."
DENSE, MOSS = "Once fired, stoneware is dense and holds water.", "Moss drinks through its leaves."


def write_page(services, library):
    """Publishes the written page "Firing", on two of the library's files, as a run would."""
    pots, moss = (
        read_file(file, services.settings).model_copy(update={"checksum": hash_file(file, services.settings)})
        for file in (library / "Stoneware.md", library / "Moss.md")
    )
    places = ((pots, 1, HEAT), (pots, 2, DENSE), (moss, 1, MOSS))
    claims = [written(source, number, source.passage(number).text, text) for source, number, text in places]
    for each in claims:
        each.evidence[0].name = Path(each.evidence[0].origin).name
    ready = publication("Firing", pots, moss, claims=claims, researcher="agent")
    ready.plan.sources = [str(library)]
    return services.vault.publish(ready)


def rewrite(library, old, new):
    """Edits the library's file on stoneware, and returns the text that it had."""
    text = (file := library / "Stoneware.md").read_text()
    assert old in text
    file.write_text(text.replace(old, new))
    return text
