"""In Chromium: every screen is accessible in both themes, and fits a phone."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from app.web.rendering import templates
from app.web.styles import STATIC
from tests.support.documents import document
from tests.support.pauses import send
from tests.support.screens import furnish
from tests.support.vaults import publication, written

pytestmark = pytest.mark.browser
TOKEN = "open-sesame-0123456789"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 640}
ALSO_IN_THE_INBOX = ("pause interview", "pause escalation", "pause conflict", "pause experiment")
# The phone's pass takes only the rules whose result depends on colours or on the layout.
LOOKS = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}
AUDIT = """async options => {
    for (const folded of document.querySelectorAll("details")) folded.open = true;
    const { violations } = await axe.run({ ...options, preload: false, resultTypes: ["violations"] });
    const grave = violations.filter((each) => ["serious", "critical"].includes(each.impact));
    const faults = grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 160)}`));
    return document.documentElement.scrollWidth > innerWidth ? [...faults, "It scrolls sideways."] : faults;
}"""


def test_every_screen_passes_axe_in_both_themes_and_fits_a_phone(page, serve, library, monkeypatch):
    def audit(name):
        page.evaluate(axe)
        passes.reverse()  # so that a screen starts as the last one ended, and is laid out once less
        for theme, size, options in passes:
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size(size)
            faults.extend(f"{name}, {theme}: {fault}" for fault in page.evaluate(AUDIT, options))

    if not (script := os.environ.get("TEST_AXE_SCRIPT")):
        pytest.skip("axe-core is not installed: source .ci/axe.sh")
    axe, faults, rendered = f"() => {{ {Path(script).read_text(encoding='utf-8')}\n}}", [], set()
    passes = [("light", DESKTOP, {}), ("dark", PHONE, LOOKS)]
    load = templates.get_template
    monkeypatch.setattr(templates, "get_template", lambda name, *more: rendered.add(name) or load(name, *more))
    site = serve(token=TOKEN)
    screens = {name: address for name, address in furnish(site, library).items() if name not in ALSO_IN_THE_INBOX}

    page.goto(site.url)
    audit("sign in")
    page.keyboard.type(TOKEN)
    send(page, "Sign in")
    for name, address in screens.items():
        assert page.goto(site.url + address).ok != (name in ("missing", "unwritten")), name
        audit(name)
    page.goto(f"{site.url}/inquiries")
    page.get_by_label("Topic").fill("stoneware")
    send(page, "Propose")
    audit("proposed items")

    assert not faults, "\n".join(faults)
    files = STATIC.with_name("templates").iterdir()
    whole_pages = {file.name for file in files if '{% extends "base.html" %}' in file.read_text(encoding="utf-8")}
    assert whole_pages and not whole_pages - rendered, "Add the new screen to tests/support/screens.py."


def test_on_a_phone_the_quote_comes_first_however_much_is_said_about_it(page, site):
    filler = [f"Filler number {number} says nothing about kilns." for number in range(20)]
    source = document("The long and complete handbook of kilns " * 3, *filler, "Cones bend in the heat.", *filler[:9])
    claims = [written(source, 21, "Cones bend in the heat.", "Heat bends cones.")]
    ready = publication("Kilns", source, claims=claims, researcher="agent")
    claims[0].evidence[0].status = "This edition is a draft, which its makers have since replaced. " * 8
    site.vault.publish(ready)
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}/wiki/Kilns")
    page.locator("a.cite").first.press("Enter")
    for _ in ("opened by its mark", "opened by its address"):
        expect(page.locator(".capture mark")).to_be_in_viewport(ratio=1)
        parts = (".statement.selected", ".exhibit", ".capture mark", ".standings")
        sentence, panel, quote, remarks = (page.locator(part).bounding_box() for part in parts)
        assert 0 <= sentence["y"] <= panel["y"] - sentence["height"] and quote["y"] < remarks["y"] < PHONE["height"]
        address = page.url
        page.goto(site.url)
        page.goto(address)
