"""A page's sources for a reference manager. Only what was recorded is given: no author is guessed."""

import json
import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from domain.claim import Evidence
from domain.paper import OTHERS, Name, Paper, PaperKind
from domain.text import squeeze, terms
from vault.pages.footnotes import explain_fall, file_of, web_address

_DOI = re.compile(r"https?://(?:dx\.)?doi\.org/(10\.[^?#]+)")
_CSL_TYPES = {"Paper": "article", "News": "article-newspaper", "Blog": "post-weblog", "Community": "post"}
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_"}
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}  # BibTeX counts a brace even after a backslash
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
# For each kind of paper: BibTeX's type, and its fields for the venue and the publisher.
_ENTRIES: dict[PaperKind, tuple[str, str, str]] = {
    "article": ("misc", "howpublished", "publisher"),
    "article-journal": ("article", "journal", "publisher"),
    "paper-conference": ("inproceedings", "booktitle", "publisher"),
    "chapter": ("incollection", "booktitle", "publisher"),
    "book": ("book", "series", "publisher"),
    "thesis": ("phdthesis", "series", "school"),
    "report": ("techreport", "series", "institution"),
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def write_bibtex(cited: Iterable[Evidence]) -> str:
    return "\n".join(map(_format_entry, _list_sources(cited)))


def write_csl_json(cited: Iterable[Evidence]) -> str:
    return json.dumps(list(map(_build_csl_item, _list_sources(cited))), indent=2, ensure_ascii=False) + "\n"


def _list_sources(cited: Iterable[Evidence]) -> list[Evidence]:
    """Return one piece of evidence for each source: a fallen one if there is any, so that the entry can say so."""
    sources: dict[str, Evidence] = {}
    papers: dict[str, Paper] = {}
    for evidence in cited:
        if evidence.kind != "Note" and (evidence.falls or evidence.source not in sources):
            sources[evidence.source] = evidence
        if evidence.paper:  # an older quote may date from before the user's bibliography
            papers[evidence.source] = evidence.paper.fill_from(papers.get(evidence.source))
    described = (each.model_copy(update={"paper": papers.get(key)}) for key, each in sources.items())
    return list({_make_key(each): each for each in described}.values())


def _make_key(source: Evidence) -> str:
    """Return the source's citation key. It is the same in every export, so that several files can be joined."""
    paper = source.paper or Paper()
    if re.fullmatch(r"[\w:./+-]+", paper.key):
        return paper.key
    name = f"{paper.authors[0].family.replace(' ', '')}{paper.year}" if paper.author_year else source.title
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return f"{next(iter(terms(plain)), 'source')[:20]}-{source.source}"


def _find_doi(source: Evidence) -> str:
    found = _DOI.match(source.origin)
    return (source.paper and source.paper.doi) or (unquote(found[1]) if found else "")


def _list_date_parts(source: Evidence) -> list[int]:
    """Return the year, month and day of publication, as far as they are known."""
    day, year = source.published, source.paper and source.paper.year
    if day and year in (None, day.year):
        return [day.year, day.month, day.day]
    return [year] if year else []


def _describe_standing(source: Evidence) -> str:
    return squeeze("; ".join(filter(None, [source.status, explain_fall(source)])))


def _format_names(names: Iterable[Name]) -> str:
    def format_part(part: str) -> str:
        text = squeeze(part).translate(_LATEX)
        return f"{{{text}}}" if re.search(r"(?i),|\band\b", text) else text

    def format_name(name: Name) -> str:
        if name.given:
            return f"{format_part(name.family)}, {format_part(name.given)}"
        return name.family if name == OTHERS else f"{{{squeeze(name.family).translate(_LATEX)}}}"

    return " and ".join(map(format_name, names))


def _format_entry(source: Evidence) -> str:
    paper, date = source.paper or Paper(), _list_date_parts(source)
    kind, venue, publisher = _ENTRIES[paper.kind]
    # Styles print "PhD thesis" for that type unless they are told otherwise.
    genre = paper.genre or ("Thesis" if paper.kind == "thesis" else "")
    is_findable = paper.authors or _find_doi(source)
    texts = {
        venue: paper.venue,
        "year": str(date[0]) if date else "",
        "volume": paper.volume,
        "number": paper.issue,
        "pages": re.sub("-+", "--", paper.pages),
        publisher: paper.publisher,
        "type": genre,
        "eprint": paper.arxiv,
        "archiveprefix": "arXiv" if paper.arxiv else "",
        "note": _describe_standing(source),
    }
    if not is_findable and (name := file_of(source)):
        texts["howpublished"] = f"Local file {name}"
    fields = {
        "author": _format_names(paper.authors),
        "editor": _format_names(paper.editors),
        "title": "{" + squeeze(paper.title or source.title).translate(_LATEX) + "}",  # inner braces keep its capitals
        **{field: squeeze(text).translate(_LATEX) for field, text in texts.items()},
        "doi": re.sub(r"[{}\\\s]", "", _find_doi(source)),
        "url": web_address(source),
    }
    lines = [f"  {field} = {{{value}}},\n" for field, value in fields.items() if value]
    lines += [f"  month = {_MONTHS[month - 1]},\n" for month in date[1:2]]
    return f"@{kind}{{{_make_key(source)},\n{''.join(lines)}}}\n"


def _build_csl_item(source: Evidence) -> dict[str, object]:
    paper, date, address = source.paper or Paper(), _list_date_parts(source), web_address(source)
    item = {
        "id": _make_key(source),
        "type": paper.kind if source.paper else _CSL_TYPES.get(source.kind, "webpage" if address else "document"),
        "title": squeeze(paper.title or source.title),
        "author": list(map(_build_csl_name, paper.authors)),
        "editor": list(map(_build_csl_name, paper.editors)),
        "issued": date and {"date-parts": [date]},
        "container-title": paper.venue,
        "volume": paper.volume,
        "issue": paper.issue,
        "page": paper.pages,
        "publisher": paper.publisher,
        "genre": paper.genre,
        "number": paper.arxiv and f"arXiv:{paper.arxiv}",
        "DOI": _find_doi(source),
        "URL": address,
        "archive_location": file_of(source),
        "note": _describe_standing(source),
    }
    return {field: value for field, value in item.items() if value}


def _build_csl_name(name: Name) -> dict[str, str]:
    return name.model_dump() if name.given else {"literal": name.family}
