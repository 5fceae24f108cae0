from datetime import date, timedelta

import pytest

from app.web.charts import build_tag_graph
from app.web.dashboard import build_trend
from app.web.evidence import mark_quotes
from domain.page import Scores
from domain.text import squeeze
from tests.support.documents import claim, document
from tests.support.hostile import HOSTILE, assert_inert
from tests.support.vaults import conflict, dossier, edit, publication, text_of

KILNS = document("Kiln book", "A kiln is an oven. It reaches 1,200 degrees. It is hot.", "Cones bend in the heat.")
OTHER = document("Other book", "A kiln is an oven. It reaches 900 degrees.")
HEAT, COOLER = claim(KILNS, 1, "It reaches 1,200 degrees."), claim(OTHER, 1, "It reaches 900 degrees.")


@pytest.fixture
def kilns(visitor):
    visitor.vault.publish(publication("Kilns", KILNS, claims=[HEAT, claim(KILNS, 2)]))
    return visitor.vault.page("Kilns")


def words(page, path="//main"):
    return squeeze(" ".join(each.text_content() for each in page.xpath(path)))


def first_quote(visitor, page):
    return visitor.read(visitor.read(f"/wiki/{page.id}").find_class("cite")[0].get("href"))


@pytest.mark.parametrize("address", ["/", "/runs", "/inbox", "/wiki", "/history", "/conflicts", "/dashboard"])
def test_empty_views_say_what_to_do_next(visitor, address):
    page = visitor.read(address)
    assert page.xpath("//*[@class='empty']//a") or "Write a note above" in words(page)


def test_a_citation_marks_exactly_its_quote_in_the_capture(visitor, kilns):
    page = first_quote(visitor, kilns)
    assert page.xpath("//aside//mark/text()") == ["It reaches 1,200 degrees."]
    assert words(page, "//*[@class='capture']") == " ".join(passage.text for passage in KILNS.passages)
    assert "edited or replaced" not in words(page)
    whole = visitor.read(page.xpath("//a[.='Whole capture']/@href")[0])
    assert whole.get_element_by_id("block-p2").text == "Cones bend in the heat."


def test_a_quote_is_marked_across_passages_and_spacing():
    source = document("Steps", "Do this:", "Intro. Do  this:", "a < b\n  c", "Then rest.")
    shown = [str(text) for _, text in mark_quotes(source, 2, ["Do this:\n\na < b c"])]
    assert shown == ["Do this:", "Intro. <mark>Do  this:</mark>", "<mark>a &lt; b\n  c</mark>", "Then rest."]


def test_the_page_is_shown_as_the_user_left_it(visitor, kilns):
    edit(visitor.vault, "Kilns", "1,200 degrees", "any heat")
    edit(visitor.vault, "Kilns", "## Findings", "My own remark.\n\n## Findings")
    page = first_quote(visitor, kilns)
    assert "My own remark." in words(page, "//article") and "any heat" in words(page, "//article")
    assert "edited or replaced" in words(page, "//aside")


def test_a_changed_capture_is_reported_and_not_shown(visitor, kilns):
    [capture] = (visitor.vault.root / "raw/sources").iterdir()
    capture.write_text(capture.read_text().replace("Cones", "Forged"))
    panel = words(first_quote(visitor, kilns), "//aside")
    assert "was changed after it was captured" in panel and "Forged" not in panel and HEAT.statement in panel


def test_wikilinks_and_backlinks_follow_a_moved_page(visitor, kilns):
    root = visitor.vault.root
    (root / "mine").mkdir()
    (root / kilns.path).rename(root / "mine/Ovens & 窯.md")
    (root / "mine/Diary.md").write_text("See [[ovens & 窯]].", encoding="utf-8")
    page = visitor.read(visitor.read("/wiki/Diary").find_class("wikilink")[0].get("href"))
    assert page.xpath("//article/@data-page") == [kilns.id]
    assert page.xpath("//a[.='Open in Obsidian']/@href")[0].endswith("%2Fmine%2FOvens%20%26%20%E7%AA%AF.md")
    assert visitor.read(f"/backlinks/{kilns.id}").xpath("//*[@id='backlinks']//a/text()") == ["Diary"]


def test_no_address_leaves_the_vault(visitor, kilns, tmp_path):
    root, secret = visitor.vault.root, tmp_path / "secret.md"
    (root / ".obsidian").mkdir()
    for file in (secret, root / ".obsidian/hidden.md", root / "keys.txt"):
        file.write_text("swordfish")
    for name, target in {
        "link.md": secret,
        "out": tmp_path,
        "keys.md": root / "keys.txt",
        "loop.md": "loop.md",
    }.items():
        (root / name).symlink_to(target)
    refs = [
        "..%2Fsecret.md",
        "%2e%2e/secret",
        "..%5Csecret",
        secret,
        "link",
        "out/secret",
        ".obsidian/hidden",
        "hidden",
    ]
    for ref in [*refs, "keys", "keys.txt", "loop", ".git/config", "a%00b", "x" * 5000, "p-0000000000"]:
        assert "swordfish" not in words(visitor.read(f"/wiki/{ref}", 404))
    assert visitor.get("/static/..%2Frendering.py").status_code == 404


def test_hostile_text_stays_text_in_every_view(visitor):
    source = document(HOSTILE, f"Kilns {HOSTILE}", origin="javascript:window.hit=1")
    dispute = conflict(HOSTILE, claim(source), "later")
    path = visitor.vault.publish(publication(HOSTILE, source, tags=[HOSTILE], conflicts=[dispute])).page
    page = visitor.vault.page(path)
    edit(visitor.vault, page.id, "> [!summary]", f"{HOSTILE}\n\n> [!summary]")
    quote = visitor.read(f"/wiki/{page.id}").find_class("cite")[0].get("href")
    for address in (
        quote,
        "/wiki",
        "/conflicts",
        "/history",
        "/dashboard",
        f"/?note={HOSTILE}",
        f"/wiki?tag={HOSTILE}",
    ):
        [main] = visitor.read(address).xpath("//main")
        assert_inert(main)
        assert "<script>window.hit=1</script>" in main.text_content(), address


def test_a_conflict_is_compared_resolved_and_undone(visitor, kilns):
    later = conflict(HEAT, COOLER, "later")
    visitor.vault.publish(publication("Kilns", OTHER, claims=[COOLER], updates=kilns.path, conflicts=[later]))
    assert "1 possible conflict" in words(visitor.read("/inbox"))
    page = visitor.read("/conflicts")
    assert page.xpath("//mark/text()") == ["1,200", "900"]
    assert "No open conflicts" in words(visitor.press(page, "Keep both, as contested"))
    (link,) = visitor.read(f"/wiki/{kilns.id}").xpath("//a[.='Decide now']/@href")
    assert "Kept the second one" in words(
        visitor.press(visitor.read(link.partition("#")[0]), "Keep the second statement")
    )
    assert "1,200" not in text_of(visitor.vault, "Kilns")
    history = visitor.read(f"/history?page={kilns.id}")
    assert "1,200" in words(history, "//del") and "1,200" not in words(history, "//ins")
    assert "1,200" in words(visitor.press(history, "Undo this change"), "//ins")
    undone = visitor.read(history.xpath("//nav//a[@aria-current='true']/@href")[0])
    assert words(undone, "//del") == words(history, "//del")


def test_the_dashboard_averages_what_was_measured_over_time(visitor, kilns):
    weak = publication("Glazes", OTHER, tags=["pottery", "glaze"])
    visitor.vault.publish(weak.model_copy(update={"scores": Scores(density=0.4)}))
    page = visitor.read("/dashboard?tag=Glaze")
    assert words(page, "//dl//dd") == "0.65 – 0.60 1.00 – – –"
    assert page.xpath("//a[@class='title']/text()") == ["Glazes", "Kilns"]
    assert page.xpath("//svg//a/@aria-label")[0].startswith("glaze, 1 page")
    pages = [entry.id for entry in visitor.vault.catalogue()]
    visitor.vault.undo(weak.run_id)
    assert build_trend(visitor.vault.history()[::-1], pages).series[0].values == pytest.approx([0.9, 0.65, 0.9])
    assert visitor.read("/wiki?tag=Pottery").xpath("//a[@class='title']/text()")[-1] == "Kilns"


def test_the_dashboard_counts_pages_in_use_and_a_dossier_once(visitor, kilns):
    for ready, density in ((dossier("Glazes"), 0.5), (publication("Old ways", OTHER), 0.1)):
        visitor.vault.publish(ready.model_copy(update={"scores": Scores(density=density)}))
    visitor.press(visitor.read("/upkeep/pages/Old ways"), "Outdated")
    page = visitor.read("/dashboard")
    assert page.xpath("//a[@class='title']/text()") == ["Glazes", "Kilns"]
    assert words(page, "//*[@class='overall']/dd") == "0.70"
    assert page.xpath("//*[contains(@class, 'series-0')]//title/text()")[-1].endswith("0.70")


def test_a_page_that_is_due_is_marked_and_counted_until_it_is_reviewed(visitor, kilns):
    def marks():
        shown, listed = visitor.read(f"/wiki/{kilns.id}"), visitor.read("/wiki")
        return "due for review since" in words(shown), "Due for review" in words(listed), words(shown, "//*[@id='due']")

    edit(visitor.vault, "Kilns", "type:", f"next_review: {date.today() + timedelta(days=1)}\ntype:")
    assert marks() == (False, False, "")
    for answer in ("Still valid", "Refuted"):
        edit(visitor.vault, "Kilns", f"review: {visitor.vault.page('Kilns').next_review}", f"review: {date.today()}")
        assert marks() == (True, True, "1 due")
        visitor.press(visitor.read(visitor.read("/wiki/Kilns").xpath("//a[.='Review it']/@href")[0]), answer)
        assert marks() == (False, False, "")


def test_the_tag_graph_centres_on_a_tag_and_keeps_its_neighbours():
    graph = build_tag_graph([["clay", "kiln"], ["Clay", "kiln", "glaze"], ["moss"]], "kiln")
    assert [(node.tag, node.pages) for node in graph.nodes] == [("kiln", 2), ("clay", 2), ("glaze", 1)]
    assert {(a.tag, b.tag): count for a, b, count in graph.edges}["clay", "kiln"] == 2


def test_search_and_ask_lead_to_the_quote(visitor, kilns, encoders):
    page = visitor.read("/search?q=cones")
    assert page.xpath("//a[@class='title']/text()")[0] == "Kilns"
    answer = visitor.press(page, "Ask the wiki", q="What do cones do in the heat?")
    quote = visitor.read(answer.xpath("//*[@class='findings']//a/@href")[0])
    assert quote.xpath("//mark/text()") == ["Cones bend in the heat."]
    assert "does not answer" in words(visitor.press(page, "Ask the wiki", q="Who won the 1966 World Cup?"))
    assert "empty" in words(visitor.press(page, "Ask the wiki", 422, q=" "), "//*[@role='alert']")


def test_every_export_on_offer_downloads(visitor, kilns):
    addresses = visitor.read(f"/wiki/{kilns.id}").xpath("//*[@class='menu']//a/@href")
    assert len({visitor.get(address).raise_for_status().content for address in addresses}) == len(addresses) >= 5


def test_the_settled_list_shows_the_winner(visitor, kilns):
    later = conflict(HEAT, COOLER, "later")
    visitor.vault.publish(publication("Kilns", OTHER, claims=[COOLER], updates=kilns.path, conflicts=[later]))
    settled = visitor.press(visitor.read("/conflicts"), "Keep the first statement")
    assert words(settled, "//summary") == "Kept the first one It reaches 1,200 degrees."


def test_the_user_is_told_when_a_losing_statement_stays_for_their_remark(visitor, kilns):
    edit(visitor.vault, kilns.path, '1,200 degrees."', '1,200 degrees." Mine does too.')
    later = conflict(HEAT, COOLER, "later")
    visitor.vault.publish(publication("Kilns", OTHER, claims=[COOLER], updates=kilns.path, conflicts=[later]))
    settled = visitor.press(visitor.read("/conflicts"), "Keep the second statement")
    assert "Kilns" in words(settled, "//*[@class='notice warn']")
