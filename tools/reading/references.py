"""BibTeX and CSL JSON files, as reference managers export them."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

from domain.decoding import clean
from domain.paper import Name, Paper, PaperKind, find_dois
from domain.text import squeeze
from tools.reading.names import limit_names, parse_names

_KINDS: dict[str, PaperKind] = {
    "article": "article-journal",
    "book": "book",
    **dict.fromkeys(("inproceedings", "conference"), "paper-conference"),
    **dict.fromkeys(("incollection", "inbook"), "chapter"),
    **dict.fromkeys(("thesis", "phdthesis", "mastersthesis"), "thesis"),
    **dict.fromkeys(("report", "techreport"), "report"),
}
_GENRES = {"phdthesis": "PhD thesis", "mastersthesis": "Master's thesis", "mathesis": "Master's thesis"}
_ARXIV = re.compile(r"(?i)arxiv(?:\.org/abs/|[:.]\s?)([a-z-]+/\d{7}|\d{4}\.\d{4,5})")


class Reference(NamedTuple):
    paper: Paper
    files: tuple[str, ...] = ()  # the paths of its attachments, with forward slashes


def parse_bibtex(text: str) -> tuple[list[Reference], int]:
    """Return the entries of a BibTeX or BibLaTeX file, and how many more could not be parsed."""
    from bibtexparser.entrypoint import parse_string

    library = parse_string(text.replace("\xa0", " "))
    entries = ((each, {field.key.lower(): str(field.value) for field in each.fields}) for each in library.entries)
    return [_read_entry(each.entry_type.lower(), each.key, fields) for each, fields in entries], len(
        library.failed_blocks
    )


def _read_entry(kind: str, key: str, fields: Mapping[str, str]) -> Reference:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    def get(*names: str) -> str:
        return _remove_latex(next((fields[name] for name in names if fields.get(name)), ""))

    def list_people(role: str) -> tuple[Name, ...]:
        names = parse_names(split_multiple_persons_names(fields.get(role, "")))
        return tuple(Name(family=_remove_latex(name.family), given=_remove_latex(name.given)) for name in names)

    year, venue = re.search(r"\d{4}", get("year", "date")), get("journal", "journaltitle", "booktitle")
    eprint = f"{get('archiveprefix', 'eprinttype')}:{get('eprint')}"
    arxiv = _ARXIV.search(" ".join([eprint, fields.get("url", ""), fields.get("doi", "")]))
    paper = Paper(
        kind="article" if kind == "article" and not venue else _KINDS.get(kind, "article"),
        title=get("title"),
        authors=list_people("author"),
        editors=list_people("editor"),
        year=int(year[0]) if year else None,
        venue=venue,
        volume=get("volume"),
        issue=get("number", "issue"),
        pages=get("pages").replace("–", "-"),
        publisher=get("school", "institution", "publisher"),
        genre=_GENRES.get(get("type"), get("type")) or _GENRES.get(kind, ""),
        doi="".join(find_dois(fields.get("doi", "").replace("\\", ""))[:1]),
        arxiv=arxiv[1] if arxiv else "",
        key=key,
    )
    # Zotero writes `Title:path:type`, with `;` between attachments, and Better BibTeX the path alone.
    parts = re.split(r"(?<!\\)[;:]", fields.get("file", ""))
    paths = (re.sub(r"\\([:;_&%$#{}])", r"\1", part).replace("\\\\", "/").replace("\\", "/") for part in parts)
    return Reference(paper, tuple(clean(path.strip()) for path in paths if path.strip().lower().endswith(".pdf")))


def _remove_latex(text: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    if not re.search(r"[\\$~]|--", text):
        return squeeze(text.replace("{", "").replace("}", ""))
    return squeeze(clean(LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", text))))


def parse_csl(text: str) -> list[Reference]:
    """Return the items of a CSL JSON file. Any other JSON has none. Raises `ValueError` if it is not JSON."""
    items = json.loads(text)
    records = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    return [Reference(_read_item(item)) for item in records if {"id", "type", "title"} <= item.keys()]


def _read_item(item: dict[str, Any]) -> Paper:
    def get(name: str) -> str:
        return squeeze(clean(re.sub(r"</?(?:i|b|span)\b[^<>]*>", "", str(item.get(name) or ""))))

    year, arxiv = re.search(r"\b\d{4}\b", get("issued")), _ARXIV.search(f"{get('URL')} {get('DOI')} {get('number')}")
    return Paper(
        kind=item["type"] if item["type"] in get_args(PaperKind) else "article",
        title=get("title"),
        authors=_read_people(item.get("author")),
        editors=_read_people(item.get("editor")),
        year=int(year[0]) if year else None,
        venue=get("container-title"),
        volume=get("volume"),
        issue=get("issue"),
        pages=get("page").replace("–", "-"),
        publisher=get("publisher"),
        genre=get("genre"),
        doi="".join(find_dois(get("DOI"))[:1]),
        arxiv=arxiv[1] if arxiv else "",
        key=get("citation-key"),
    )


def _read_people(people: object) -> tuple[Name, ...]:
    def join(person: dict[str, Any], *parts: str) -> str:
        return squeeze(clean(" ".join(str(person.get(part) or "") for part in parts)))

    listed = [person for person in people if isinstance(person, dict)] if isinstance(people, list) else []
    names = (
        Name(
            family=join(each, "literal", "non-dropping-particle", "family", "suffix"),
            given=join(each, "given", "dropping-particle"),
        )
        for each in listed
    )
    return limit_names([name for name in names if name.family])
