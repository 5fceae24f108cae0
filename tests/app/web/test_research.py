"""In Chromium: an assistant's run, steering, review, and answers from the sources."""

import pytest
from playwright.sync_api import expect

from domain.run import Request
from service.runs.advance import advance
from service.store.journal import StoredJournal
from tests.support.pauses import latest, send
from tests.support.service import NOTE

pytestmark = pytest.mark.browser
DRAFT = """# Firing stoneware
Stoneware is fired at between 1,100 and 1,300 degrees Celsius.[^{heat}] Aim for the middle.[^{heat}][^judgement]

## Steps
1. Start the controller:[^{code}]
   ```sh
   kilnctl fire --program NAME
   ```
"""


def work(site):
    advance(site.services, latest(site).id)


def test_an_assistants_reading_is_followed_and_a_pasted_draft_is_mended_and_published(page, site, library):
    (library / "Manual.md").write_text(
        "# Manual\n\nStart the controller:\n\n```sh\nkilnctl fire --program stoneware\n```"
    )
    page.goto(site.url)
    expect(page.get_by_role("radio", name="The model")).to_have_count(0)
    page.get_by_label("Your note").fill(NOTE)
    page.get_by_role("radio", name="Your assistant").check()
    send(page, "Propose a plan")
    work(site)
    send(page, "Approve")
    work(site)
    expect(page.locator("#controls")).to_contain_text(f"Carry on Sourcebook run {latest(site).id[:8]}")

    tools = f"/v1/runs/{latest(site).id}/sources"
    heat = site.get(f"{tools}/search", params={"q": "stoneware temperature"}).json()["passages"][0]["ref"]
    code = site.get(f"{tools}/read", params={"source": "Manual.md"}).json()["passages"][-1]["ref"]
    expect(page.locator("#reading li").first).to_contain_text("Manual")
    draft = DRAFT.format(heat=heat, code=code)
    page.get_by_text("Paste a draft").click()
    page.get_by_label("The draft, in Markdown").fill(wrong := draft.replace("1,300", "1,900"))
    send(page, "Submit the draft")
    work(site)
    expect(page.locator("#problems")).to_contain_text("1,900")
    expect(page.get_by_label("The draft, in Markdown")).to_have_value(wrong)
    page.get_by_label("The draft, in Markdown").fill(draft)
    page.get_by_label("This is final").check()
    send(page, "Submit the draft")
    work(site)
    expect(page.locator("#coverage .badge")).to_have_text("Answered")

    page.get_by_role("link", name="Read the page").click()
    expect(page.locator(".grade")).to_have_text(["(adapted)"])
    page.locator(".statement", has_text="Aim for the middle").click()
    expect(page.locator(".exhibit .standings")).to_contain_text("Stoneware.md")
    expect(page.locator(".standing").first).to_contain_text("Writer’s own")
    page.locator(".statement", has_text="Start the controller").click()
    expect(page.locator(".exhibit .standings")).to_contain_text("Adapted")
    assert str(library) not in page.content()


def test_enough_before_any_research_says_that_the_user_stopped_it(page, site):
    page.goto(f"{site.url}/runs/{site.services.runs.start(Request(note=NOTE, auto_approve=True)).id}")
    send(page, "Enough, write it up")
    work(site)
    expect(page.locator("#now")).to_contain_text("because you said that it was enough")


def test_an_added_topic_is_researched_and_a_reviewers_remark_is_not_printed(page, serve):
    site = serve(review_every_page=True)
    page.goto(f"{site.url}/runs/{site.services.runs.start(Request(note=NOTE, auto_approve=True)).id}")
    page.get_by_label("A topic to add").fill("How does moss take up water?")
    send(page, "Add the topic")
    work(site)
    expect(page.locator(".draft")).to_contain_text("Moss has no true roots")
    page.get_by_label("What is missing?").fill("Too thin, more detail")
    send(page, "Research further")
    work(site)
    expect(page.locator(".draft")).to_contain_text("1,300")
    expect(page.locator(".draft")).not_to_contain_text("Too thin")


def test_an_answer_from_the_sources_is_kept_as_a_page(page, site):
    page.goto(f"{site.url}/search")
    page.get_by_label("Words to find").fill(NOTE)
    send(page, "Ask the sources too")
    expect(page.locator("#answer")).to_contain_text("Reading the sources")
    work(site)
    expect(page.locator("#answer")).to_contain_text("1,300 degrees")
    assert site.vault.catalogue() == []
    answered = latest(site).id
    StoredJournal(site.services.store, answered).show(follow_ups=["What are cones?"])
    page.reload()
    send(page, "What are cones?")
    assert (latest(site).note, latest(site).status) == ("Stoneware: What are cones?", "queued")
    page.goto(f"{site.url}/runs/{answered}")
    page.get_by_role("link", name="Read the answer").click()
    send(page, "Keep as a page")
    work(site)
    page.get_by_role("link", name="Read the page").click()
    expect(page.locator(".prose")).to_contain_text("1,300 degrees")
