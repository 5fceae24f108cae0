"""A page's sources for a reference manager. Only what was recorded is given: no author is guessed."""

import json
import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from domain.claim import Evidence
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
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def write_bibtex(cited: Iterable[Evidence]) -> str:
    return "\n".join(map(_format_entry, _list_sources(cited)))


def write_csl_json(cited: Iterable[Evidence]) -> str:
    return json.dumps(list(map(_build_csl_item, _list_sources(cited))), indent=2, ensure_ascii=False) + "\n"


def _list_sources(cited: Iterable[Evidence]) -> list[Evidence]:
    """Return one piece of evidence for each source: a fallen one if there is any, so that the entry can say so."""
    sources: dict[str, Evidence] = {}
    for evidence in cited:
        if evidence.kind != "Note" and (evidence.falls or evidence.source not in sources):
            sources[evidence.source] = evidence
    return list(sources.values())


def _make_key(source: Evidence) -> str:
    """Return the source's citation key. It is the same in every export, so that several files can be joined."""
    plain = unicodedata.normalize("NFKD", source.title).encode("ascii", "ignore").decode()
    return f"{next(iter(terms(plain)), 'source')[:20]}-{source.source}"


def _find_doi(source: Evidence) -> str:
    found = _DOI.match(source.origin)
    return unquote(found[1]) if found else ""


def _describe_standing(source: Evidence) -> str:
    return squeeze("; ".join(filter(None, [source.status, explain_fall(source)])))


def _format_entry(source: Evidence) -> str:
    day = source.published
    fields = {
        "title": "{" + squeeze(source.title).translate(_LATEX) + "}",  # inner braces keep its capitals
        "year": str(day.year) if day else "",
        "doi": re.sub(r"[{}\\\s]", "", _find_doi(source)),
        "url": web_address(source),
        "howpublished": f"Local file {squeeze(name).translate(_LATEX)}" if (name := file_of(source)) else "",
        "note": _describe_standing(source).translate(_LATEX),
    }
    lines = [f"  {field} = {{{value}}},\n" for field, value in fields.items() if value]
    lines += [f"  month = {_MONTHS[day.month - 1]},\n"] if day else []
    return f"@misc{{{_make_key(source)},\n{''.join(lines)}}}\n"


def _build_csl_item(source: Evidence) -> dict[str, object]:
    day, address = source.published, web_address(source)
    item = {
        "id": _make_key(source),
        "type": _CSL_TYPES.get(source.kind, "webpage" if address else "document"),
        "title": squeeze(source.title),
        "issued": day and {"date-parts": [[day.year, day.month, day.day]]},
        "DOI": _find_doi(source),
        "URL": address,
        "archive_location": file_of(source),
        "note": _describe_standing(source),
    }
    return {field: value for field, value in item.items() if value}
