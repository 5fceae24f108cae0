"""The user's own Obsidian notes, in the pages and over MCP."""

import json

import pytest
from playwright.sync_api import expect

from app.mcp.tools import Tools
from app.web.rendering import tag_url
from domain.errors import NotFoundError
from features.searching import search
from tests.support.documents import document
from tests.support.hostile import HOSTILE
from tests.support.pauses import send
from tests.support.vaults import edit, publication, said, text_of
from vault.storage.names import stem

NOTES = {
    "References/Kyoto.md": '---\ntags: [places/city]\nloc:\n  - "[[Japan]]"\nrating: 7\nno: []\n---\n![[Map.base#All]]',
    "References/Japan.md": "An island country. #places",
    "Notes/Japan.md": "Another note of that name.",
    "Notes/Trip.md": "We saw [the city](../References/Kyoto.md) and [[pottery (concept)]].",
    "Notes/Plans.md": "![[Kyoto]] and [[Nara]]",
    "Private/Diary.md": "A secret about [[Kyoto]]. #places",
    "Notes/Old.draft.md": "A secret draft.",
}


def fill(vault):
    for title in ("Kilns", "Glazes", "Clay"):
        vault.publish(publication(title, document(title, f"{title} matter to potters."), tags=["pottery"]))
    settings = {".obsidian/app.json": json.dumps({"userIgnoreFilters": ["private/", r"/\.draft\.md$/", "/(/", "raw/"]})}
    write_notes(vault, NOTES | settings)


@pytest.mark.browser
def test_tags_properties_links_and_backlinks(page, site):
    fill(site.vault)
    page.goto(f"{site.url}/wiki?tag=places")
    expect(page.locator(".rows a")).to_have_text(["Japan", "Kyoto"])
    page.goto(f"{site.url}/wiki/Trip")
    page.get_by_role("link", name="the city").click()
    expect(page.locator(".properties > *")).to_have_text(["loc", "Japan", "rating", "7"])
    expect(page.locator("#backlinks a")).to_have_text(["Plans", "Trip"])
    expect(page.locator(".prose")).to_have_text("Attachment: Map.base")
    page.get_by_role("link", name="Japan").click()
    expect(page.locator(".prose")).to_contain_text("An island country")
    expect(page.locator("#backlinks a")).to_have_text(["Kyoto"])
    page.goto(f"{site.url}/wiki/Nara")
    expect(page.locator("main li")).to_have_text(["Plans"])
    page.goto(f"{site.url}/wiki/pottery (concept)")
    expect(page.locator(".properties")).to_contain_text("concept")
    expect(page.locator("#backlinks")).to_contain_text("Trip")


@pytest.mark.browser
def test_search_and_history(page, site):
    def look_for(words, button="Search"):
        page.get_by_label("Words to find").fill(words)
        send(page, button)
        return page.locator("main .rows a")

    fill(vault := site.vault)
    (vault.root / "2023-09-12.md").write_text("Repotted the fig.")
    page.goto(f"{site.url}/search")
    for query in ("#places", "tag:places"):
        assert sorted(look_for(query).all_inner_texts()) == ["Japan", "Kyoto"]  # and not the excluded diary
    expect(look_for("zzqxv")).to_have_count(0)
    look_for("What did I do on September 12th, 2023?", "Ask the wiki")
    expect(page.locator(".findings")).to_contain_text("Repotted the fig.")
    assert page.goto(f"{site.url}/wiki/Diary").status == 404

    edit(vault, "Kilns", "\n[^", "\nTyped by hand.\n\n[^")
    vault.publish(publication("Kilns", document("Log", "Firing takes a day."), updates="Kilns"))
    page.goto(f"{site.url}/history")
    page.on("dialog", lambda dialog: dialog.accept())
    for button, lines in ((None, "ins"), ("Undo this change", "del"), ("Redo", "ins")):
        if button:
            send(page, button)
        expect(page.locator(lines, has_text="Firing takes a day.")).to_have_count(1)
        expect(page.locator("ins, del").filter(has_text="Typed by hand.")).to_have_count(0)
    assert "Typed by hand." in text_of(vault, "Kilns") and "Firing takes a day." in said(vault)
    (vault.root / vault.page("Clay").path).rename(vault.root / "Mud.md")
    send(page, "Tidy up")
    assert "[[Mud]]" in text_of(vault, "Kilns")
    send(page, "Tidy up")
    expect(page.get_by_role("status")).to_have_text("Everything is up to date.")


def write_notes(vault, notes):
    for path, text in notes.items():
        (vault.root / path).parent.mkdir(parents=True, exist_ok=True)
        (vault.root / path).write_text(text, encoding="utf-8")


def test_links_and_backlinks_agree_on_which_note_of_a_name_is_meant(visitor):
    links = {
        "Work/Monday.md": {"[[Plan]]": "Work/Plan.md", "[[home/plan|mine]]": "Home/Plan.md"},
        "Home/Tuesday.md": {"[[Plan#Aims]]": "Home/Plan.md"},
        "Home/Garden/Beds.md": {"[up](../Plan.md)": "Home/Plan.md"},
        "Work/2020/Old/Log.md": {"![[Plan]]": "Work/2020/Old/Plan.md"},
        "Other/List.md": {"[[Old/Plan]]": "Work/2020/Old/Plan.md", "[[/Work/Plan]]": "Work/Plan.md"},
        "Other/Loose.md": {"[[Plan]]": "Home/Plan.md"},
    }
    plans = {path: f"I am {path}" for each in links.values() for path in each.values()}
    write_notes(visitor.vault, plans | {path: " ".join(each) for path, each in links.items()})
    write_notes(visitor.vault, {"Other/Broken.md": "[[Shed/Plan]]"})
    for source, targets in links.items():
        followed = [visitor.read(each.get("href")) for each in visitor.read(f"/wiki/{source}").find_class("wikilink")]
        assert [each.find_class("prose")[0].text_content().strip() for each in followed] == [
            plans[path] for path in targets.values()
        ]
    for plan in plans:
        listed = visitor.read(f"/backlinks/{plan}").xpath("//*[@id='backlinks']//a/@href")
        assert set(listed) == {f"/wiki/{source}" for source, targets in links.items() if plan in targets.values()}
    assert visitor.read("/wiki/Shed/Plan", 404).xpath("//main//li/a/text()") == ["Broken"]


def test_the_tag_page_and_search_find_the_same_files(visitor, encoders):
    vault = visitor.vault
    for title, tag in (("Kilns", "craft/pottery"), ("Glazes", "craft/pottery"), ("Moss", "plants")):
        vault.publish(publication(title, document(title, f"{title} matter."), tags=[tag]))
    edit(vault, "Moss", "> [!summary]", "Mine: #craft/garden #🌱\n\n> [!summary]")
    notes = {
        "Seeds.md": "Sown. #🌱, #बीज and #Craft.",
        "Loom.md": "---\ntags: ['#craft/weaving/wool']\n---\nWarp.",
        "None.md": "`#craft` %% #craft %% [[Seeds #craft]] a#craft \\#craft #crafty #1984",
    }
    write_notes(vault, notes)
    concept = "craft pottery (concept)"
    expected = {
        "craft": {"Kilns", "Glazes", "Moss", "Seeds", "Loom", concept},
        "craft/pottery": {"Kilns", "Glazes", concept},
        "craft/weaving": {"Loom"},
        "🌱": {"Moss", "Seeds"},
        "बीज": {"Seeds"},
        "1984": set(),
    }
    for tag, names in expected.items():
        assert set(visitor.read(tag_url(tag)).xpath("//main//li//a[not(@class='tag')]/text()")) == names, tag
        assert {stem(each.page) for each in search(visitor.services, f"tag:#{tag}").results} == names, tag
    assert visitor.read("/wiki/Seeds").xpath("//a[@class='tag']/text()") == ["#🌱", "#बीज", "#Craft"]
    assert "#Craft 5" in visitor.read("/wiki").find_class("cloud")[0].text_content()


def test_properties_are_only_text(visitor):
    visitor.vault.root.mkdir()
    (visitor.vault.root / "Odd.md").write_text(f"---\n{json.dumps({HOSTILE: [HOSTILE, {1: HOSTILE}]})}\n---\n")
    [shown] = visitor.read("/wiki/Odd").find_class("properties")
    assert not shown.xpath(".//script | .//img | .//*[starts-with(@href, 'javascript')]")


def test_excluded_notes_are_not_searched_listed_or_read(visitor):
    fill(visitor.vault)
    tools = Tools(visitor.services)
    assert not [each for each in tools.search("secret").results if "secret" in each.snippet]
    assert "Diary" not in visitor.get("/wiki").text
    for path in ("Private/Diary.md", "Diary", "Old.draft"):
        with pytest.raises(NotFoundError):
            tools.read_page(path)
    assert "matter to potters" in tools.read_page(tools.ask("Do kilns matter?").claims[0].evidence[0].capture).markdown
    (visitor.vault.root / ".obsidian/app.json").write_text("{}")
    assert tools.search("secret about Kyoto").results[0].page == "Private/Diary.md"
