"""A paper's authors, year, venue and DOI: from the paper itself, and from the user's bibliography."""

import json

import pytest

from domain.claim import Claim, Evidence
from domain.paper import Name, Paper
from domain.settings import Settings
from domain.source import Document, Passage
from features.exports.bibliography import write_bibtex, write_csl_json
from tools.bibliographies import Bibliographies
from tools.reading import read_bytes
from tools.reading.papers import describe_pdf
from tools.reading.references import parse_bibtex, parse_csl
from vault.pages.captures import parse_capture, render_capture
from vault.pages.footnotes import Footnote, define_footnote

TITLE = "Firing Long Kilns in Winter"
PAIR = (Name(family="Okafor", given="Ada"), Name(family="van Lind", given="Jo"))
XMP = b"""<rdf:RDF xmlns:rdf="r" xmlns:dc="http://purl.org/dc/elements/1.1/"
xmlns:prism="http://prismstandard.org/namespaces/basic/3.0/"><rdf:Description prism:volume="12">
<prism:publicationName>Clay Letters</prism:publicationName><prism:coverDate>2021-03-01</prism:coverDate>
<prism:doi>10.1000/kiln</prism:doi><dc:creator><rdf:Seq><rdf:li>Ada Okafor</rdf:li></rdf:Seq></dc:creator>
</rdf:Description></rdf:RDF>"""


def describe(*lines, data=b"", **stated):
    return describe_pdf(data, stated, ["Firing Long Kilns", "in Winter", *lines], TITLE)


def test_a_preprint_is_known_by_its_stamp_and_its_byline():
    paper = describe("Ada Okafor¹,² and", "Jo van Lind*", "Abstract", "arXiv:2012.01234v3 [cs.CL] 2 Aug 2023")
    assert paper == Paper(authors=PAIR, year=2020, arxiv="2012.01234")
    assert paper.author_year == "Okafor and van Lind 2020"


def test_marks_for_affiliations_show_that_a_list_of_authors_is_whole():
    assert describe("Ada Okafor¹,", "Jo van Lind¹,²,", "¹Clay Institute", "Abstract").authors == PAIR


def test_a_publishers_metadata_gives_the_venue():
    paper = describe("Ada Okafor", data=XMP)
    assert (paper.author_year, paper.venue, paper.volume, paper.doi) == (
        "Okafor 2021",
        "Clay Letters",
        "12",
        "10.1000/kiln",
    )


@pytest.mark.parametrize(
    ("lines", "stated"),
    [
        (["Ada Okafor and Jo van Lind", "Minutes of 2021"], {"Author": "Ada Okafor"}),
        (["Ada Okafor, Jo van Lind", "Abstract"], {"Author": "Office Typist; Ada Okafor", "CreationDate": "D:2024"}),
        (["Computer Science and Applied Physics", "Abstract", "See arXiv:2012.01234."], {}),
        (["Abstract", "References", "Lind. doi:10.1000/other"], {}),
    ],
    ids=["no paper", "typist", "affiliation", "cited DOI"],
)
def test_no_field_is_guessed(lines, stated):
    assert describe(*lines, **stated) is None


def test_a_publishers_page_gives_its_record():
    tags = [("title", TITLE), ("author", "Okafor, Ada"), ("author", "Jo van Lind"), ("publication_date", "2021/03")]
    page = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in tags) + "<p>We fire."
    assert read_bytes(page.encode(), "/a.html", None, Settings()).paper == Paper(title=TITLE, authors=PAIR, year=2021)


BIBTEX = r"""
@article{okafor_firing_2021,
  title = {Firing {Long} {Kilns} in {Winter}}, volume = {12}, pages = {3--9}, doi = {10.1000/a\_b},
  journal = {Clay \& Ash}, author = {M{\"u}ller, Ada and {Potters and Sons} and others}, month = mar, year = {2021},
  file = {Full Text PDF:files/7/Okafor - 2021.pdf:application/pdf;Snapshot:files/8/a.html:text/html},
}
@book{twin1, title = {A Title That Two Books Share}, year = 1990}
@book{twin2, title = {A Title That Two Books Share}, year = 2005}
@book{broken, title = {
"""


def find(folder, name, title="Scan", paper=None):
    warnings = []
    document = Document(origin=str(folder / name), title=title, passages=(Passage(number=1, text="A"),), paper=paper)
    return Bibliographies([folder], Settings(), warnings.append).describe(document).paper, warnings


def test_a_pdf_is_found_in_zoteros_export_by_its_file_doi_or_title(tmp_path):
    (tmp_path / "Library.bib").write_text(BIBTEX)
    paper, (warning,) = find(tmp_path, "files/7/Okafor - 2021.pdf")
    assert [name.family for name in paper.authors] == ["Müller", "Potters and Sons", "others"]
    assert (paper.author_year, paper.venue, paper.pages) == ("Müller et al. 2021", "Clay & Ash", "3-9")
    assert "1 of its entries" in warning
    assert (
        find(tmp_path, "a.pdf", TITLE.upper())[0] == paper == find(tmp_path, "a.pdf", paper=Paper(doi="10.1000/A_B"))[0]
    )
    assert find(tmp_path, "a.pdf", "A Title That Two Books Share")[0] is None
    assert find(tmp_path, "a.pdf", TITLE, Paper(doi="10.1000/erratum"))[0].authors == ()


def test_a_pdf_is_found_in_a_csl_file(tmp_path):
    authors = [{"family": "Okafor", "given": "Ada"}, {"family": "Lind", "given": "Jo", "non-dropping-particle": "van"}]
    item = {"id": "x", "type": "thesis", "title": TITLE, "author": authors, "issued": {"date-parts": [["2021", 3]]}}
    (tmp_path / "Library.json").write_text(json.dumps([item]))
    (tmp_path / "other.json").write_text('{"title": ')
    assert find(tmp_path, "a.pdf", TITLE) == (Paper(kind="thesis", title=TITLE, authors=PAIR, year=2021), [])


def test_a_paper_is_captured_cited_and_exported_with_its_record(tmp_path):
    (tmp_path / "Library.bib").write_text(BIBTEX)
    passage = Passage(number=1, text="Add 5 �g.", page=4)
    document = Document(origin=str(tmp_path / "a.pdf"), title=TITLE, passages=(passage,))
    document = Bibliographies([tmp_path], Settings(), print).describe(document)
    assert parse_capture(render_capture(document), "a.md").paper == document.paper
    evidence = Evidence.of(document, 1, passage.text)
    footnote = define_footnote("a", Footnote([Claim(id="c", evidence=[evidence])], [evidence]))
    assert footnote.startswith(f"[^a]: Müller et al. 2021, p. 4 ({TITLE}, ") and "could not be read" in footnote
    (exported,), failures = parse_bibtex(write_bibtex([evidence]))
    assert (exported.paper, failures) == (document.paper, 0)
    assert parse_csl(write_csl_json([evidence]))[0].paper == document.paper.model_copy(update={"key": ""})
