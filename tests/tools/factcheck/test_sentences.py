"""Which sentences of a document are checked, and which addresses each of them cites."""

import zipfile
from io import BytesIO

import pytest

from domain.errors import InputError
from domain.settings import Settings
from tests.support.files import docx, pdf, pdf_lines
from tools.factcheck.sentences import read_user_document

A, B = "https://a.example/kilns", "https://b.example/moss"
KILN, MOSS = "A kiln is fired for 9 hours.", "Moss has no roots."


def cited(data, name="report.md"):
    document = read_user_document(data if isinstance(data, bytes) else data.encode(), name, Settings())
    return [(each.claim, each.addresses) for each in document.statements()]


@pytest.mark.parametrize(
    "text",
    [
        f"A [kiln]({A}) is fired for 9 hours. Moss has [no roots]({B}#top).",
        f"A kiln is fired for 9 hours ([a.example]({A})). Moss has no roots. [Moss Weekly]({B})",
        f"A kiln is fired for 9 hours ({A}). Moss has no roots. {B}",
        f"{KILN}[^k] {MOSS}[^2]\n\n[^k]: Kilns, {A}\n[^2]: Moss, {B}",
        f"{KILN}[^1] {MOSS}[^2]\n\n[^1]: {A}\n[^2]: {B}",
        f"A kiln is fired for 9 hours [1]. Moss has no roots [2].\n\n[1]: {A}\n[2]: {B}",
        f"{KILN}[1] {MOSS}[2]\n\nSources:\n\n1. All about kilns. {A}\n2. [All about moss]({B})",
        f"{KILN}¹ {MOSS}²\n\n## References\n\n[1] All about kilns. {A}\n[2] All about moss. {B}",
        "A kiln is fired for 9 hours (Ek et al., 2020). Moss has no roots (Ek and Li, 2021, p. 4).\n\n"
        f"## Bibliography\n\nEk, A. (2020). Kilns. {A}\n\nEk, A. and Li, B. (2021). Moss. {B}",
    ],
)
def test_each_sentence_gets_its_own_citation_and_loses_the_mark(text):
    assert cited(text) == [(KILN, [A]), (MOSS, [B])]


def test_the_links_of_word_html_and_pdf_files_are_placed_too():
    def run(inner):
        return f"<w:r>{inner}</w:r>"

    def edge(kind):
        return run(f'<w:fldChar w:fldCharType="{kind}"/>')

    link = f'<w:hyperlink xmlns:r="urn:r" r:id="r1">{run("<w:t>9 hours</w:t>")}</w:hyperlink>'
    field = f"{edge('begin')}{run(f'<w:instrText>HYPERLINK &quot;{B}&quot;</w:instrText>')}{edge('separate')}"
    body = f"{run('<w:t>A kiln is fired for </w:t>')}{link}{run('<w:t>. </w:t>')}{field}{run('<w:t>Moss</w:t>')}"
    word = BytesIO(docx(f"<w:p>{body}{edge('end')}{run('<w:t> has no roots.</w:t>')}</w:p>"))
    with zipfile.ZipFile(word, "a") as archive:
        relation = f'<Relationship Id="r1" Type="hyperlink" Target="{A}" TargetMode="External"/>'
        archive.writestr("word/_rels/document.xml.rels", f"<Relationships>{relation}</Relationships>")
    page = f"<p>A <a href='{A}'>kiln</a> is fired for 9 hours. <a href='{B}'>Moss</a> has no roots.</p>"
    boxes = (
        f"<< /Subtype /Link /Rect [71 {y - 2} 99 {y + 10}] /A << /S /URI /URI ({url}) >> >>"
        for y, url in ((700, A), (687, B))
    )
    printed = pdf(pdf_lines(KILN, MOSS), page_entries=f"/Annots [{' '.join(boxes)}]")
    for data, name in ((word.getvalue(), "a.docx"), (page, "a.html"), (printed, "a.pdf")):
        assert cited(data, name) == [(KILN, [A]), (MOSS, [B])], name


def test_prose_that_only_resembles_a_reference_is_still_checked():
    text = (
        f"[Update] {MOSS}\n\nReferences\n\nEk, A. (2020). Kilns.\n\n{KILN}\n\n## Notes\n\n- Moss has [no roots]({B})."
    )
    assert cited(text) == [(f"[Update] {MOSS}", []), (KILN, []), (MOSS, [B])]


def test_headings_questions_and_code_state_nothing_and_a_row_has_its_columns():
    text = (
        "# Kilns\n\nWhat we found so far\n\nIs it hot enough? The floor has 12 m².\n\n```\nfire the kiln now\n```\n\n"
    )
    assert cited(text + "| Clay | Heat |\n|-|-|\n| Stoneware | 1,200 °C |") == [
        ("The floor has 12 m².", []),
        ("Clay: Stoneware; Heat: 1,200 °C", []),
    ]


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"PK\x03\x04 torn", "memo.docx", "memo.docx cannot be checked: "),
        (b" ", "memo.md", "it is empty"),
        (b"Is it so?", "memo.md", "no statement to check"),
        (b"Moss has no roots. " * 8000, "memo.txt", "32,000 words, and the limit is 30,000"),
    ],
    ids=["damaged", "empty", "questions", "long"],
)
def test_what_cannot_be_checked_is_refused_with_its_cause(data, name, cause):
    with pytest.raises(InputError, match=cause):
        cited(data, name)
