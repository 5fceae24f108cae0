"""A cited PDF's own page: in the evidence panel, and for a researcher who asks to see it."""

import asyncio
from io import BytesIO

import numpy as np
import pytest
from mcp import Client
from PIL import Image

from domain.errors import InputError
from domain.run import Answer, Request
from service.runs.advance import advance
from service.watching.check import try_check_sources
from tests.support.files import pdf, pdf_line, pdf_lines
from tests.support.mcp import create_server

QUOTED, SEEN = (
    "The wood kiln reached its top heat after fourteen hours.",
    "The chart shows a wood kiln at 1,280 degrees.",
)
FIRST = pdf_lines("Potters stack the shelves the evening before.") + pdf_line(QUOTED, 400) + pdf_line(31, 40)
SECOND = pdf_lines("The chart of the heat is below.") + pdf_line(32, 40)
SECRET = pdf_lines("The password is Tr0ub4dor-77x for the kiln's controller.")


def publish(services, library):
    """Write a page as an assistant would, with one quote and one fact from a page's image."""
    run = services.runs.start(
        Request(note="How hot does a wood kiln get?", sources=[str(library)], researcher="agent", auto_approve=True)
    )
    advance(services, run.id)
    reader = services.lookups.reader(run.id)
    quoted = next(each for each in reader.read("Kiln.pdf").passages if each.text == QUOTED)
    reader.view("Kiln.pdf", "32")
    (seen,) = reader.record_view("Kiln.pdf", "p. 32", SEEN).passages
    answer = Answer(action="submit", draft=f"{QUOTED}[^{quoted.ref}] {SEEN}[^{seen.ref}]", final=True)
    while (run := services.runs.get(run.id)).pause:
        services.runs.answer(run.id, answer if run.pause.kind == "research" else Answer(action="approve"))
        advance(services, run.id)
    return services.vault.page(run.page)


def list_panels(visitor, page):
    addresses = visitor.read(f"/wiki/{page.id}").xpath("//a[@class='cite']/@href")
    return [visitor.read(address).find_class("exhibit")[0] for address in addresses]


def find_highlight(reply):
    """Return the highlighted rows of a picture, as shares of its height."""
    pixels = np.asarray(Image.open(BytesIO(reply.content))).astype(int)
    return (pixels[..., 0] - pixels[..., 2] > 100).any(axis=1).nonzero()[0] / len(pixels)


def test_the_panel_shows_the_cited_page_while_the_file_is_the_one_that_was_read(visitor, library):
    (file := library / "Kiln.pdf").write_bytes(pdf(FIRST, SECOND))
    page = publish(visitor.services, library)
    assert not try_check_sources(visitor.services.runs)
    quoted, seen = list_panels(visitor, page)
    [whole], [link] = quoted.xpath(".//a[.='Whole page']/@href"), quoted.xpath(".//a[contains(., 'PDF at')]/@href")
    rows = find_highlight(visitor.get(whole))
    assert 0.47 < rows.min() < rows.max() < 0.51  # the quote's line is at 400 of 792 points
    assert len(find_highlight(visitor.get(quoted.xpath(".//img/@src")[0]))) == len(rows)
    assert link.endswith("#page=1") and visitor.get(link).content == file.read_bytes()
    assert "p. 31" in quoted.text_content() and "Outdated" not in seen.text_content()
    assert "p. 32, read from an image" in (visitor.vault.root / page.path).read_text(encoding="utf-8")
    assert "not the source’s own" in seen.text_content()
    assert not len(find_highlight(visitor.get(seen.xpath(".//img/@src")[0])))
    assert visitor.get(whole.replace("cite=", "cite=0")).status_code == 404

    file.write_bytes(pdf(FIRST, SECOND, pdf_lines("A page was added.")))
    changed = list_panels(visitor, page)[0]
    assert "has changed since" in changed.text_content() and not changed.xpath(".//img")
    assert (visitor.get(whole).status_code, visitor.get(link).status_code) == (404, 404)


def test_a_file_with_a_secret_is_not_sent_whole(visitor, library):
    (library / "Kiln.pdf").write_bytes(pdf(FIRST, SECOND, SECRET))
    quoted, seen = list_panels(visitor, publish(visitor.services, library))
    assert "Open the PDF" not in quoted.text_content()
    for panel in (quoted, seen):
        [whole] = panel.xpath(".//a[.='Whole page']/@href")
        assert (visitor.get(whole).status_code, visitor.get(whole.replace("/page?", "/file?")).status_code) == (
            200,
            404,
        )


def test_no_picture_gives_away_what_masking_hid(visitor, library):
    head = pdf_line("Tr0ub4dor-77x", 770)  # in a running head, where no label tells that it is a password
    (library / "Kiln.pdf").write_bytes(pdf(FIRST, SECRET, *(head + pdf_line(f"{w} dries.", 500) for w in "ABC")))
    reader = visitor.services.lookups.reader(None)
    assert reader.view("Kiln.pdf", "1").startswith(b"\x89PNG")
    for number in ("2", "4"):
        with pytest.raises(InputError, match="key or password"):
            reader.view("Kiln.pdf", number)
    with pytest.raises(InputError, match="Look at page 2 first"):
        reader.record_view("Kiln.pdf", "2", SEEN)


def test_an_assistant_sees_a_page_over_rest_and_mcp(visitor, library):
    (library / "Kiln.pdf").write_bytes(pdf(FIRST, SECOND))
    page = {"source": "Kiln.pdf", "page": "32"}
    assert visitor.get("/v1/sources/view", params=page).headers["content-type"] == "image/png"
    (passage,) = visitor.post("/v1/sources/view", json=page | {"seen": SEEN}).json()["passages"]
    assert (passage["text"], passage["place"]) == (SEEN, "p. 32, read from an image")
    for wrong, cause in (({"page": "90"}, "has 2 pages"), ({"source": "Moss.md", "page": "1"}, "not a PDF")):
        assert cause in visitor.get("/v1/sources/view", params=page | wrong).text

    async def look():
        async with Client(create_server(visitor.services)) as client:
            return [await client.call_tool("view_page", page | more) for more in ({}, {"seen": SEEN})]

    picture, recorded = asyncio.run(look())
    assert picture.content[0].mime_type == "image/png" and passage["ref"] in recorded.content[0].text
