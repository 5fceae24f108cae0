"""Each format is read back by a library other than the one that wrote it."""

import json
import re
from io import BytesIO
from zipfile import ZipFile

import bibtexparser
import pypdfium2
import pytest
from fastapi.testclient import TestClient
from lxml import etree
from typer.testing import CliRunner

from app.cli import cli
from app.server.application import create_app
from domain.errors import InputError
from features.exports.formats import FORMATS
from features.exports.page import available_formats, export_page
from features.exports.site import publish_site
from tests.support.documents import document
from tests.support.vaults import dossier, edit, open_vault, publication

WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def word_part(data, name):
    return etree.fromstring(ZipFile(BytesIO(data)).read(f"word/{name}.xml"))


def sheets(data):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]


def text_of(vault, form, page="Flashing", **options):
    data = export_page(vault, page, form, **options).data
    if form == "docx":
        return "".join(text for name in ("document", "footnotes") for text in word_part(data, name).itertext())
    return " ".join(" ".join(sheets(data)).split()) if form == "pdf" else data.decode()


def test_word_has_real_footnotes_lists_tables_and_code(written_vault):
    data = export_page(written_vault, "Flashing", "docx").data
    body, notes = word_part(data, "document"), word_part(data, "footnotes")
    marks = body.xpath("//w:footnoteReference/@w:id", namespaces=WORD)
    assert marks == notes.xpath("w:footnote[not(@w:type)]/@w:id", namespaces=WORD) == list("12345")
    assert "Controller manual, p. 4, p. 9 (Local, manuals/controller.pdf): " in "".join(notes[2].itertext())
    repeats = [field.split()[1] for field in body.xpath("//w:instrText/text()", namespaces=WORD)]
    assert repeats and set(repeats) <= set(body.xpath("//w:bookmarkStart/@w:name", namespaces=WORD))
    code = body.xpath("//w:p[w:pPr/w:pStyle/@w:val='Code'][last()]/w:r/*", namespaces=WORD)
    assert (
        "".join(part.text or "\n" for part in code) == "kilnflash --port /dev/ttyUSB0  --keep-profiles\n\n  echo done"
    )
    assert [len(body.xpath(path, namespaces=WORD)) for path in ("//w:numPr", "//w:tc")] == [5, 6]
    assert body.xpath("string((//w:tc)[last()])", namespaces=WORD).startswith("10\xa0[")  # no power of ten
    assert b"https://doi.org/10.1000/ash_1" in ZipFile(BytesIO(data)).read("word/_rels/footnotes.xml.rels")


def test_links_between_a_dossiers_pages_lead_to_their_chapters(tmp_path):
    (vault := open_vault(tmp_path)).publish(dossier())
    edit(vault, "Kilns - Part 1", "> [!summary]", "## Part 2\n\nSee [[Kilns - Part 2|vents]].\n\n> [!summary]")
    body = word_part(export_page(vault, "Kilns", "docx").data, "document")
    links = []
    for link in body.xpath("//w:hyperlink[@w:anchor]", namespaces=WORD):
        name = link.xpath("string(@w:anchor)", namespaces=WORD)
        [heading] = body.xpath("//w:p[w:bookmarkStart/@w:name=$name]", namespaces=WORD, name=name)
        assert heading.xpath("w:pPr/w:pStyle/@w:val", namespaces=WORD) == ["Heading1"]
        links.append(("".join(link.itertext()), "".join(heading.itertext())))
    assert links == [("Part 1", "Part 1"), ("Part 2", "Part 2"), ("vents", "Part 2")]
    ids = body.xpath("//w:bookmarkStart/@w:id", namespaces=WORD)
    assert len(ids) == len(set(ids))
    sheet = pypdfium2.PdfDocument(export_page(vault, "Kilns", "pdf").data)[0]
    assert "chapter" not in sheet.get_textpage().get_text_range() + text_of(vault, "markdown", "Kilns")


def test_a_pdf_has_each_footnote_on_the_sheet_that_cites_it(tmp_path):
    sources = [document(f"Source {number}", f"Firing {number} went well. " * 8) for number in range(30)]
    (vault := open_vault(tmp_path)).publish(publication("Firings", *sources))
    pages = sheets(export_page(vault, "Firings", "pdf").data)
    assert len(pages) > 1
    for page in pages:
        assert set(re.findall(r"Firing (\d+) went", page)) >= set(re.findall(r"Source (\d+) \(Local", page)) != set()


def test_without_its_extra_pdf_is_not_offered_and_the_error_names_it(written_vault, monkeypatch):
    monkeypatch.setattr("features.exports.pdf.find_spec", lambda _: None)
    assert "pdf" not in available_formats()
    with pytest.raises(InputError, match=r"pip install .*typst"):
        export_page(written_vault, "Flashing", "pdf")


def test_sources_leave_as_bibtex_and_csl_json(written_vault):
    library = bibtexparser.parse_string(text_of(written_vault, "bibtex"))
    manual, paper = ({field.key: field.value for field in entry.fields} for entry in library.entries)
    assert not library.failed_blocks and manual["howpublished"] == "Local file manuals/controller.pdf"
    assert paper["title"] == r"{Glaze \& 100\% \textbraceleft{}ash\textbraceright{} at Müller's}"
    assert (paper["year"], paper["month"], paper["doi"]) == ("2021", "mar", "10.1000/ash_1")
    items = json.loads(text_of(written_vault, "csl-json"))
    assert [item.pop("id") for item in items] == [entry.key for entry in library.entries]
    assert items[1] == {
        "type": "article",
        "title": "Glaze & 100% {ash} at Müller's",
        "issued": {"date-parts": [[2021, 3, 4]]},
        "DOI": "10.1000/ash_1",
        "URL": "https://doi.org/10.1000/ash_1",
    }


@pytest.mark.parametrize("form", ["html", "markdown", "docx", "pdf"])
def test_a_document_keeps_the_marks_and_places_and_shows_what_was_edited(written_vault, form):
    edit(written_vault, "Flashing", "melts at 1,250", "melts at 900")
    text = text_of(written_vault, form)
    assert all(part in text for part in ("(adapted)", "slide 3, OCR", "Flashing takes 3 minutes over USB"))
    assert not re.search("judgement|confirmed|own note", text)
    assert text.count("(edited)") == 1 and re.search(r"2021-03-04.*: \S+Ash glaze melts at 1,250", text)
    assert not re.search(r"secret-folder|inheritance|\^b-|\[\[", text)


@pytest.mark.parametrize(
    ("old", "new"), [("--keep-profiles\n\n     echo", "--wipe\n\n     echo"), ("| 10[", "| 99["), ("off.[", "on.[")]
)
def test_altered_code_cells_and_paraphrases_are_marked_too(written_vault, old, new):
    assert "(edited" not in text_of(written_vault, "markdown")
    edit(written_vault, "Flashing", old, new)
    assert text_of(written_vault, "markdown").count("(edited") == 1


def test_what_cites_the_note_is_never_public(written_vault, tmp_path):
    report = publish_site(written_vault, tmp_path / "site")
    site = "".join((tmp_path / "site" / name).read_text(encoding="utf-8") for name in report.written)
    for text in (site, text_of(written_vault, "markdown", public=True), text_of(written_vault, "docx", public=True)):
        assert not re.search("2019|ttyMINE|own port|own note|inheritance|secret-folder", text)
        assert all(part in text for part in ("(withheld)", "It takes 3 minutes", "ttyUSB0  --keep", "2021 board"))


@pytest.mark.parametrize("form", ["docx", "pdf"])
def test_text_stays_text_on_paper(tmp_path, form):
    markup = '#read("x") $a$ @b <w:p/> *c* \\'
    (vault := open_vault(tmp_path)).publish(publication("Moss", document("Moss", f"Moss {markup}")))
    edit(vault, "Moss", "> [!summary]", "- [x] Mine \x07[^me]\n-\n\n[^me]: See [^me].\n\n> [!summary]")
    assert markup in text_of(vault, form, "Moss")


@pytest.mark.parametrize(
    ("name", "opening"),
    [("x.docx", b"PK"), ("x.PDF", b"%PDF"), ("x.bib", b"@misc"), ("x.json", b"["), ("x.htm", b"<!"), ("v1.2b", b"<!")],
)
def test_the_outputs_ending_chooses_the_format(written_vault, tmp_path, name, opening):
    CliRunner().invoke(cli, ["export", "Flashing", "-o", name], catch_exceptions=False)
    assert (tmp_path / name).read_bytes().startswith(opening)


def test_an_ending_of_another_format_is_refused(written_vault, tmp_path):
    with pytest.raises(InputError, match=r"no \.doc format.*\.docx"):
        CliRunner().invoke(cli, ["export", "Flashing", "-o", "x.doc"], catch_exceptions=False)
    assert not (tmp_path / "x.doc").exists()


def test_every_format_can_be_downloaded(written_vault, open_services):
    client = TestClient(create_app(open_services()), base_url="http://127.0.0.1")
    for form, kind in ((form, FORMATS[form]) for form in available_formats()):
        reply = client.get("/v1/export", params={"page": "Flashing", "format": form})
        assert reply.headers["content-type"].startswith(kind.media_type)
        assert reply.headers["content-disposition"].endswith(f"Flashing{kind.suffix}")
