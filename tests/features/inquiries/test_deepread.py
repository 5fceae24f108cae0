import pytest

from domain.errors import InputError
from domain.run import Request
from domain.source import Document, Passage
from features.inquiries.reading import deepread
from features.upkeep.reviews import review
from graphs.tasks.reading.outline import list_unquotable_sections, outline_document
from tests.support.files import pdf, pdf_line, pdf_lines
from tests.support.service import NOTE
from vault.audit import audit

SECTIONS = {
    "1 Clay": "Stoneware clay is dug from river beds and aged for a winter before use.",
    "2 Firing": "Stoneware is fired in a kiln at a temperature of 900 degrees Celsius.",
    "3 Glazes": "Ash glazes run when they melt, so potters leave the foot of a pot bare.",
    "References": "Leach wrote a book about stoneware pots and published it in London.",
}


def book(folder):
    pages = [pdf_line(heading, 740, size=16) + pdf_lines(text) for heading, text in SECTIONS.items()]
    pages[0] = pdf_line("A book of pots", 770, size=24) + pages[0]
    (path := folder / "Pots.pdf").write_bytes(pdf(*pages, title="A book of pots"))
    return path


def test_notes_follow_the_document_and_nothing_else(open_services, library, tmp_path, finish):
    services = open_services()
    assert finish(services, services.runs.start(Request(note=NOTE, sources=[str(library)], auto_approve=True))).page
    path, hint = book(tmp_path), "At what temperature is stoneware fired?"
    run = finish(services, deepread(services, str(path), hint, auto_approve=True))
    assert run.outcome == "created", run
    assert {(item.origin, item.page) for claim in run.claims for item in claim.evidence} == {
        (str(path), page) for page in (1, 2, 3)
    }
    text = (services.vault.root / run.page).read_text()
    assert f'> - **p. 2:** "{SECTIONS["2 Firing"]}"' in text and "type: reading" in text and "Leach" not in text
    assert text.index("## 1 Clay") < text.index("## 3 Glazes") and audit(services.vault) == []
    assert finish(services, deepread(services, path.as_uri(), hint, auto_approve=True)).outcome == "unchanged"
    assert finish(services, review(services, run.page, "update").run).outcome == "unchanged"


def test_a_client_chooses_among_the_servers_documents(client, library, tmp_path, finish):
    inside, outside = book(library), book(tmp_path)
    for path in (inside, outside):
        assert client.post("/v1/readings", json={"document": str(path)}).status_code == 404
    first = client.get("/v1/documents").json()["documents"][0]
    assert first["name"] == "library/Pots.pdf" and first["id"] in client.get("/inquiries/reading").text
    queued = client.post("/inquiries/reading", data={"document": first["id"]})
    run = finish(client.services, client.services.runs.get(queued.url.path.rpartition("/")[2]))
    assert [question.text for question in run.plan.questions] == list(SECTIONS)[:3] and run.sources == [str(inside)]


@pytest.mark.parametrize(("name", "cause"), [("", "not one document"), ("empty.pdf", "empty"), ("no.pdf", "not exist")])
def test_what_cannot_be_read_starts_no_run(open_services, tmp_path, name, cause):
    (tmp_path / "empty.pdf").touch()
    with pytest.raises(InputError, match=cause):
        deepread(services := open_services(), str(tmp_path / name))
    assert services.runs.recent().runs == []


def paper(*passages):
    numbered = (Passage(number=n, text=text, **fields) for n, (text, fields) in enumerate(passages, 1))
    return Document(origin="/paper.pdf", title="Paper", passages=tuple(numbered))


def test_only_whole_prose_is_quotable():
    prose = ["Die Kugel ist eine kompakte Fläche ohne Rand.", "Wood ash makes a glaze that is green and glossy."]
    debris = [
        "Qm j=1 fj (x) is the constant that makes the sum equal one.",
        "Table 3: Results for each glaze on the two kinds of clay.",
        "and so the kiln was left to cool for the rest of the week.",
        "The second glaze was tested on porcelain as well as on",
        "Die Matrix heißt erste Fundamentalform der Fläche bzgl.",
        "Proof. Every cover of the interval has a finite part that covers it.",
        "Each of the pieces is shorter than the one before it.",
    ]
    document = paper(
        (prose[0], {"headings": ("A",)}),
        ("Ash is green and glossy on the white clay.", {"headings": ("B",), "kind": "row"}),
        *((text, {"headings": ("B",)}) for text in [prose[1], *debris]),
        ("x = y + 1 " * 50, {"headings": ("C",)}),
    )
    parts = outline_document(document)
    assert [quote.text for part in parts for quote in part.quotes] == prose and list_unquotable_sections(
        document, parts
    ) == ["C"]


def test_a_document_without_headings_is_read_by_pages():
    text = "The kiln was fired again, and the pots came out well. " * 30
    assert [part.heading for part in outline_document(paper(*((text, {"page": page}) for page in range(1, 7))))] == [
        "Pages 1–3",
        "Pages 4–6",
    ]


def test_notes_define_their_abbreviations_and_give_a_result(open_services, tmp_path, finish):
    methods = "Slow cooling (SC). The kiln stays shut for two days. Quick cooling (QC). The lid comes off at dawn."
    results = [
        "We found that SC outperforms QC on stoneware pots with ash glazes.",
        "Stoneware pots with ash glazes crack most near the rim with QC, and least with SC.",
        "We observe that thick stoneware pots with ash glazes need longer with SC than QC.",
        "Losses fell to 4% of each load over the winter months.",
    ]
    (path := tmp_path / "Cooling.md").write_text(
        f"# Cooling\n\n## Methods\n\n{methods}\n\n## Results\n\n{' '.join(results)}"
    )
    services = open_services()
    text = (services.vault.root / finish(services, deepread(services, str(path), auto_approve=True)).page).read_text()
    assert text.index("Slow cooling (SC). The kiln stays shut") < text.index("## Results")
    assert "Quick cooling (QC)" in text and "4% of each load" in text


def test_a_hint_gets_the_result_that_follows_the_words_that_it_matches(open_services, tmp_path, finish):
    study = "We ran a user study with twelve potters, who each fired the same six pots in both kilns."
    result = "Table 2 has the counts: nine of them preferred the smaller one, and none lost a piece."
    (path := tmp_path / "Kilns.md").write_text(
        f"# Kilns\n\n## Clay\n\n{SECTIONS['1 Clay']}\n\n## Evaluation\n\n{study}\n\n{result}"
    )
    services = open_services()
    for hint, wanted in (("What did the user study find?", result), ("Who pays?", "Search found no passage on: Who")):
        run = finish(services, deepread(services, str(path), hint, auto_approve=True))
        assert wanted in (services.vault.root / run.page).read_text()
