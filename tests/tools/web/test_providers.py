"""Each real client against a loopback server that answers in its service's documented form."""

import json
import logging
from datetime import date

import pytest

from domain.errors import OutageError
from domain.settings import Settings
from tests.support.files import pdf, pdf_lines
from tests.support.memory import MemoryCache
from tests.support.web import LoopbackWeb, Reply
from tools.lookup import Lookup

PATHS = {
    "tavily": "/tavily/search",
    "duckduckgo": "/duckduckgo/html/",
    "searxng": "/search",
    "wikipedia": "/wikipedia/w/api.php",
    "arxiv": "/arxiv/api/query",
    "openalex": "/openalex/works",
}
KEYS = {"tavily_api_key": "secret-one", "openalex_api_key": "secret-two"}


def atom(entry):
    return Reply(f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><entry>{entry}</entry></feed>')


def test_tavily_is_asked_with_the_key_and_its_summary_is_never_quoted(site, open_web):
    hit = {"url": site.add_page("Kilns", "Hot."), "title": "Kilns", "content": "A summary.", "raw_content": None}
    site.routes[PATHS["tavily"]] = Reply({"query": "kiln", "results": [hit], "response_time": 0.1})
    (document,) = open_web("tavily", blocked_domains="bad.test", **KEYS).gather(["kiln"])[1]
    assert [passage.text for passage in document.passages] == ["Hot."]
    assert site.seen[0].headers["authorization"] == "Bearer secret-one"
    assert json.loads(site.seen[0].body) == {"query": "kiln", "max_results": 10, "exclude_domains": ["bad.test"]}


@pytest.mark.parametrize(("provider", "setting"), [("tavily", "TAVILY_API_KEY"), ("searxng", "SOURCEBOOK_SEARXNG_URL")])
def test_a_provider_that_is_not_set_up_is_sent_nothing(site, open_web, provider, setting):
    with pytest.raises(OutageError, match=setting):
        open_web(provider, searxng_url=None).gather(["kiln"])
    assert not site.requests


def test_duckduckgo_tells_a_block_from_an_empty_page(site, open_web, journal, waits):
    url = site.add_page("Kilns", "Hot.")
    hit = '<div class="links_main result__body"><h2><a href="{0}">Kilns</a></h2><a href="{0}">Snippet</a></div>'
    found = Reply(f"<html><body>{hit.format('https://duckduckgo.com/y.js?ad=1')}{hit.format(url)}</body></html>")
    empty, challenge = Reply('<div class="no-results">None</div>'), Reply('<form id="challenge-form"></form>')
    site.routes[PATHS["duckduckgo"]] = [Reply(status=202), Reply(status=202), found, empty, challenge]
    web = open_web("duckduckgo")
    assert web.gather(["!w kiln"])[0] == [url]
    assert b"q=w+kiln" in site.seen[0].body
    assert web.gather(["nothing"]) == ([], [])
    with pytest.raises(OutageError, match="blocked"):
        web.gather(["glaze"])
    assert "duckduckgo: search is blocked" in journal.warnings[0]


def test_wikipedia_is_searched_and_read_through_its_api(site, open_web):
    def api(seen):
        if "page" in seen.query:
            text = """<div class="hatnote">Not a klin.</div><table class="infobox"><tr><th>Fuel</th><td><ul>
            <li><a href="/wiki/Wood">Wood</a></li><li><a href="/wiki/Gas">Gas</a></li></ul></td></tr></table>
            <p>A kiln is an oven.<sup class="reference"><a href="#cite">[1]</a></sup></p>
            <div class="mw-heading"><h2 id="Types">Types</h2></div><p>Many.</p>
            <div class="mw-heading"><h2 id="References">References</h2></div><ul><li>A book</li></ul>"""
            return Reply({"parse": {"title": seen.query["page"].replace("_", " "), "text": text}})
        hits = [{"ns": 0, "title": "Kiln? (oven)"}] if " OR " in seen.query["srsearch"] else []
        return Reply({"batchcomplete": True, "query": {"search": hits}})

    site.routes[PATHS["wikipedia"]] = api
    (document,) = open_web("wikipedia", web_contact="me@example.org").gather(["How hot is a kiln?"])[1]
    assert (document.title, document.origin) == ("Kiln? (oven)", f"{site.url}/wikipedia/wiki/Kiln%3F_(oven)")
    assert [(one.headings, one.text) for one in document.passages] == [
        ((), "Fuel | Wood; Gas"),
        ((), "A kiln is an oven."),
        (("Types",), "Many."),
    ]
    assert all("me@example.org" in seen.headers["user-agent"] for seen in site.seen)


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (Reply(pdf(pdf_lines("We fire a long kiln for a week."))), "We fire a long kiln for a week."),
        (Reply(status=404), "We fire a kiln."),
        (Reply("<p>Our systems have detected unusual traffic from your network.</p>"), "We fire a kiln."),
        (Reply("<h1>Long kilns</h1><p>We fire a kiln.</p><p>Buy this article for 39 euros.</p>"), "We fire a kiln."),
        (Reply(pdf(pdf_lines("Your institution has no subscription."))), "We fire a kiln."),
    ],
    ids=["paper", "missing", "bot wall", "paywall", "wall as a PDF"],
)
def test_an_arxiv_paper_is_read_in_full_or_else_by_its_abstract(site, open_web, reply, text):
    site.routes["/pdf/1"] = site.routes["/abs/1"] = reply
    site.routes[PATHS["arxiv"]] = atom(
        f"""<id>{site.url}/abs/1</id><published>2021-01-02T03:04:05Z</published><title>Long\n  kilns</title>
        <summary> We fire\na kiln. </summary><link href="{site.url}/abs/1" rel="alternate" type="text/html"/>
        <author><name>Jo van Lind</name></author>
        <link title="pdf" href="{site.url}/pdf/1" rel="related" type="application/pdf"/>"""
    )
    (document,) = open_web("arxiv").gather(['the "long" kilns)'])[1]
    assert (document.title, document.published, document.passage(1).text) == ("Long kilns", date(2021, 1, 2), text)
    assert (document.paper.author_year, document.paper.arxiv) == ("van Lind 2021", "1")
    assert site.seen[0].query["search_query"] == "all:long OR all:kilns"
    assert open_web("arxiv").read([f"{site.url}/abs/1", f"{site.url}/pdf/1"]) == [document]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("C++ vs C#", "C++ C#"),
        ("What is vitamin A for?", "vitamin A"),
        ("vitamin a", "vitamin a"),
        ("US IT spending", "US IT spending"),
        ("Should I use .NET or Node.js?", "use .NET Node.js"),
        ("A history of World War I.", "history World War I"),
        ("When did The Who split?", "The Who split"),
        ("to be or not to be", "to be or not"),
        ('intitle:kiln -clay NOT "hot*"', "intitle kiln clay hot"),
        ("Müller's 苔藓 हिन्दी", "Müller 苔藓 हिन्दी"),
    ],
)
def test_keyword_services_are_asked_for_the_subject(site, open_web, query, wanted):
    site.routes[PATHS["wikipedia"]] = Reply({"query": {"search": []}})
    site.routes[PATHS["arxiv"]] = atom("")
    open_web("wikipedia", "arxiv").gather([query])
    asked = {name: value for seen in reversed(site.seen) for name, value in seen.query.items()}
    assert asked["srsearch"] == wanted
    assert [term.removeprefix("all:").strip('"') for term in asked["search_query"].split(" OR ")] == wanted.split()


def test_an_arxiv_error_is_not_a_paper(site, open_web):
    site.routes[PATHS["arxiv"]] = atom("<id>http://arxiv.org/api/errors#bad</id><title>Error</title>")
    with pytest.raises(OutageError, match="error"):
        open_web("arxiv").gather(["kiln"])


def test_an_openalex_abstract_is_put_back_in_order(site, open_web):
    index = {"The": [0], "kiln": [1, 4], "heats": [2], "the": [3], "shed.": [5]}
    work = {"doi": "https://doi.test/1", "title": "Kilns", "abstract_inverted_index": index, "best_oa_location": None}
    work |= {"authorships": [{"raw_author_name": "Okafor, Ada"}], "publication_date": "2021-03-04"}
    work |= {"primary_location": {"source": {"type": "journal", "display_name": "Clay Letters"}}}
    site.routes[PATHS["openalex"]] = Reply({"meta": {"count": 2}, "results": [work, {"id": None}]})
    (document,) = open_web("openalex", **KEYS).gather(["Kiln NOT hot?"])[1]
    assert (document.paper.author_year, document.paper.venue) == ("Okafor 2021", "Clay Letters")
    assert (document.origin, document.passage(1).text) == ("https://doi.test/1", "The kiln heats the kiln shed.")
    assert (site.seen[0].query["search"], site.seen[0].query["api_key"]) == ("kiln not hot", "secret-two")


@pytest.mark.parametrize("reply", [Reply(status=401), Reply(status=503), Reply("<p>Sign in</p>"), Reply([]), Reply({})])
@pytest.mark.parametrize("provider", PATHS)
def test_a_failure_names_the_provider_and_never_a_key(site, open_web, journal, caplog, provider, reply):
    caplog.set_level(logging.DEBUG)
    site.routes[PATHS[provider]] = reply
    with pytest.raises(OutageError, match=provider) as outage:
        open_web(provider, **KEYS).gather(["kiln"])
    assert "secret" not in f"{outage.value}{journal.events}{caplog.text}"


@pytest.mark.parametrize("provider", PATHS)
def test_a_provider_that_hangs_up_is_an_outage(open_web, provider):
    def hang_up(_):
        raise ConnectionResetError

    with LoopbackWeb() as rude:
        rude.routes = dict.fromkeys((path.removeprefix(f"/{provider}") for path in PATHS.values()), hang_up)
        with pytest.raises(OutageError, match=provider):
            open_web(provider, **{f"{provider}_url": rude.url}, **KEYS).gather(["kiln"])
        assert rude.requests.total() >= 3


@pytest.mark.parametrize("papers", [False, True])
def test_a_researcher_on_the_web_reaches_papers_by_asking_for_them(site, journal, waits, tmp_path, papers):
    work = {"doi": "https://doi.test/1", "title": "Kilns", "abstract_inverted_index": {"Kilns": [0], "glow.": [1]}}
    site.routes[PATHS["openalex"]] = Reply({"results": [work]})
    site.routes[PATHS["duckduckgo"]] = Reply('<div class="no-results"></div>')
    site.routes[PATHS["wikipedia"]] = Reply({"query": {"search": []}})
    urls = {f"{name}_url": f"{site.url}/{name}" for name in PATHS if name != "searxng"}
    settings = Settings(**site.settings | urls, vault=tmp_path / "vault", state=tmp_path / "state")
    found = Lookup(["web"], settings, MemoryCache(), journal, False).search(["kilns glow"], exact=True, papers=papers)
    assert [passage.text for passage in found.passages] == (["Kilns glow."] if papers else [])
