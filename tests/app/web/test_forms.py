"""In Chromium: nothing typed is lost, no verdict is recorded unless it was chosen, and signing out ends the session."""

import pytest
from playwright.sync_api import expect

from domain.run import Request
from features.inquiries import arcs
from service.inquiries import items
from service.runs.advance import advance
from service.store.journal import StoredJournal
from tests.support.documents import document
from tests.support.pauses import latest, paused, send, stored_answer
from tests.support.vaults import publication

pytestmark = pytest.mark.browser


def test_signing_out_ends_the_session(page, serve):
    site = serve(token="open-sesame-0123456789")
    site.vault.publish(publication("Kilns", document("Book", "A kiln is a secret oven.")))
    page.goto(f"{site.url}/wiki/Kilns")
    page.get_by_label("Token").fill("open-sesame-0123456789")
    send(page, "Sign in")
    expect(page.locator("main")).to_contain_text("secret oven")
    page.goto(site.url)
    page.get_by_label("Your note").fill("A private thought")
    cookies, other = page.context.cookies(), page.context.new_page()
    other.goto(site.url)
    other.get_by_label("Your note").fill("Another private thought")
    other.goto(f"{site.url}/wiki/Kilns")
    send(page, "Sign out")
    expect(other.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert page.evaluate("sessionStorage.length") == other.evaluate("sessionStorage.length") == 0
    for _ in range(2):
        page.go_back()
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    page.context.add_cookies(cookies)
    page.goto(f"{site.url}/wiki/Kilns")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_a_plans_edits_outlive_refusals_and_reloads(page, site):
    (skills := site.vault.root / "researcher/skills").mkdir(parents=True)
    (skills / "fleeting.md").write_text("---\nwhen: [never]\n---\nBe brief.")
    page.goto(address := f"{site.url}/runs/{paused(site)}")
    page.get_by_label("Title").fill("Mine")
    page.get_by_label("Moss, a guide.md").uncheck()
    page.get_by_label("A document to add to q2").fill("Stoneware.md")
    page.get_by_role("button", name="Add a question").click()
    page.keyboard.type("How?")
    page.get_by_label("Questions that the new one waits for").fill("7")
    page.get_by_label("Move q2 up").click()
    page.locator("select[name=skill]").select_option("fleeting")
    page.goto(address)
    (skills / "fleeting.md").unlink()
    send(page, "Save changes")
    expect(page.get_by_role("alert")).to_contain_text("There is no skill called fleeting")
    page.locator("select[name=skill]").select_option("")
    send(page, "Save changes")
    expect(page.get_by_role("alert")).to_contain_text("comes after “7”, which is not a question")
    page.get_by_label("Questions that the new one waits for").fill("1")
    send(page, "Save changes")
    plan = stored_answer(site)["plan"]
    assert plan["title"] == "Mine"
    assert [(each["id"], each["depends_on"], each["documents"]) for each in plan["questions"]] == [
        ("q2", ["q1"], ["Stoneware.md"]),
        ("q1", [], ["Kilns.md"]),
        ("q3", ["q1"], []),
    ]


def test_an_empty_plan_and_a_huge_note_are_refused_in_plain_words(page, site):
    page.goto(f"{site.url}/runs/{paused(site)}")
    for name in ("q1", "q2"):
        page.get_by_label(f"Remove {name}").click()
    send(page, "Save changes")
    expect(page.get_by_role("alert")).to_contain_text("it has no question. Keep or add at least one")
    page.goto(site.url)
    page.get_by_label("Your note").evaluate("note => { note.hidden = true; note.value = 'Kilns. '.repeat(430_000) }")
    page.get_by_role("button", name="Propose a plan").click()
    expect(page.get_by_role("alert")).to_contain_text("The note is over 100 kB")
    assert page.evaluate("document.forms['note-form'].note.value.length") == 3_010_000
    for size in (1_500_000, 3_000_000):  # without JavaScript, past the form parser's limit and past ours
        assert "too much to send at once" in site.post("/runs", files={"note": (None, "k" * size)}).text


def test_answering_one_card_keeps_the_text_of_the_others(page, site):
    older = paused(site, "interview")
    paused(site, "interview")
    page.goto(f"{site.url}/inbox")
    answers = page.get_by_placeholder("Your answer")
    answers.nth(0).fill("For a class.")
    answers.nth(1).fill("Half a thought")
    send(page, "Answer")
    expect(answers).to_have_count(1)
    expect(answers).to_have_value("Half a thought")
    assert stored_answer(site)["feedback"] == "For a class."
    site.services.runs.cancel(older)
    expect(page.get_by_text("the run moved on: Half a thought")).to_be_visible()


def test_a_retry_keeps_the_runs_choices_and_an_accepted_note_is_forgotten(page, site, library):
    site.services.runs.offered.append("searxng")
    request = Request(
        note="Who wrote Emma?", sources=[str(library)], depth="quick", researcher="encoders", auto_approve=True
    )
    advance(site.services, (run := site.services.runs.start(request)).id)
    page.goto(f"{site.url}/runs/{run.id}")
    expect(page.locator("#coverage .badge")).to_have_text("Open")
    page.get_by_role("link", name="Reword the note").click()
    page.get_by_label("Your note").fill("Who wrote Persuasion?")
    retry = page.url
    send(page, "Propose a plan")
    again = site.services.store.row(latest(site).id).request
    assert Request(**again) == request.model_copy(update={"note": "Who wrote Persuasion?"})
    page.goto(retry)
    expect(page.get_by_label("Your note")).to_have_value("Who wrote Emma?")


def test_a_topic_for_a_run_that_has_ended_is_refused_and_kept(page, site):
    run = site.services.runs.start(Request(note="Kilns?"))
    page.route("**/static/live.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.goto(f"{site.url}/runs/{run.id}")
    page.get_by_label("A topic to add").fill("glazes")
    StoredJournal(site.services.store, run.id).show(stopped="you said that it was enough", gaps=["Kilns?"])
    site.services.store.update(run.id, status="done", outcome="no_evidence")
    send(page, "Add the topic")
    expect(page.locator("#now")).to_contain_text("because you said that it was enough")
    expect(page.locator("#now li")).to_have_text(["Kilns?"])
    page.get_by_role("link", name="Start a new run from these words").click()
    expect(page.get_by_label("Your note")).to_have_value("glazes")


def test_enter_gives_no_verdict_and_a_second_tab_promotes_nothing(page, site):
    wording = arcs.parse_wording(statement="Kilns are hot.", scope="All", falsified_if=["A kiln is cold."])
    item = arcs.add(site.services, "hypothesis", wording)
    site.vault.publish(publication("Kilns", document("Book", "A kiln is an oven.")))
    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    for address, labels in (("/upkeep/pages/Kilns", ["Next review", "Why"]), (f"/inquiries/items/{item.id}", ["Why"])):
        page.goto(site.url + address)
        for label in labels:
            page.get_by_label(label).fill("tomorrow")
            page.keyboard.press("Enter")
            page.keyboard.press("Control+Enter")
    (other := page.context.new_page()).goto(page.url)
    send(other, "Promote")
    send(page, "Promote")
    expect(page.get_by_role("alert")).to_contain_text("is now a candidate law")
    expect(page.get_by_label("Why")).to_have_value("tomorrow")
    assert len(posts) == 1 and items.find(site.vault, item.id).type == "candidate_law"
