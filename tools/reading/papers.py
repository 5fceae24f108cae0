"""What a PDF or a web page states of itself as a paper."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from lxml import etree

from domain.paper import Name, Paper, PaperKind, find_dois
from domain.source import is_bibliography
from domain.text import squeeze
from tools.reading.content import keep_letters
from tools.reading.elements import Element
from tools.reading.names import parse_names

_ARXIV_STAMP = re.compile(
    r"arXiv:((?:[a-z-]+(?:\.[A-Z]{2})?/)?(\d\d)\d\d\.?\d{3,5})v\d+\s+(?:\[[\w.-]+\]\s+)?\d\d? \w{3} \d{4}"
)
_COPYRIGHT = re.compile(r"(?i)(?:©|copyright)\W{0,3}(?:c\W{1,2})?((?:19|20)\d\d)\b(?!\s?[-–])")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d")
_MARKS = re.compile(r"\^[\w,]+|[\d⁰¹²³⁴-⁹*∗†‡§¶]+(?:,[\d⁰¹²³⁴-⁹*∗†‡§¶]+)*")  # they point to affiliations
_BETWEEN_NAMES = re.compile(r"\s*(?:,\s*and |,|;| and | & )\s*")
_INSTITUTION = re.compile(
    r"(?i)\b(?:universit|institut|department|school|college|cent(?:er|re)|lab|research|scienc|engineering|inc\b)"
)
_BYLINE_LINES = 5


def describe_pdf(data: bytes, stated: Mapping[str, str], lines: Sequence[str], title: str) -> Paper | None:
    """Return the record in a PDF's metadata and the `lines` of its first page, or None if it does not pass for a paper.

    The date on which the file was made is not the paper's, and its `Author` may be whoever typed it.
    """
    page, packet = " ".join(lines), _read_xmp(data)
    embedded = {name: values[0] for name, values in packet.items()}
    is_front = re.search(r"(?i)\babstract\b|©|copyright", page) and not any(map(is_bibliography, lines))
    printed = find_dois(page) if is_front else []
    dois = find_dois(" ".join([embedded.get("doi", ""), stated.get("doi", ""), stated.get("Subject", "")]))
    doi = next(iter(dois or (printed if len(printed) == 1 else [])), "")
    stamp, venue = _ARXIV_STAMP.search(page), embedded.get("publicationName", "")
    if not (doi or stamp or venue or re.search(r"(?im)^abstract\b", "\n".join(lines))):
        return None
    year = _parse_year(embedded.get("coverDate") or embedded.get("publicationDate") or embedded.get("coverDisplayDate"))
    if stamp and not year:  # the stamp's own date is that of this version
        year = int(stamp[2]) + (1900 if int(stamp[2]) > 90 else 2000)
    if not year and len(years := set(_COPYRIGHT.findall(page))) == 1:
        year = int(years.pop())
    paper = Paper(
        kind="article-journal"
        if venue and embedded.get("aggregationType", "journal").lower() == "journal"
        else "article",
        authors=_read_byline(lines, title) or _confirm_authors(packet.get("creator"), stated.get("Author", ""), page),
        year=year,
        venue=venue,
        volume=embedded.get("volume", ""),
        issue=embedded.get("number", ""),
        pages=embedded.get("pageRange", ""),
        doi=doi,
        arxiv=stamp[1] if stamp else "",
    )
    return None if paper == Paper() else paper


def _read_xmp(data: bytes) -> dict[str, list[str]]:
    """Return the Dublin Core and PRISM fields of the file's XMP metadata. Its pictures may have packets too."""
    fields: dict[str, list[str]] = {}
    end = 0
    while (start := data.find(b"<rdf:RDF", end)) >= 0 and (end := data.find(b"</rdf:RDF>", start)) >= 0:
        if b"prismstandard.org" not in (packet := data[start:end] + b"</rdf:RDF>"):
            continue
        root = etree.fromstring(packet, etree.XMLParser(resolve_entities=False, recover=True, remove_comments=True))
        for about in () if root is None else root:
            stated = {key: [value] for key, value in about.attrib.items()}
            stated |= {str(field.tag): list(field.itertext()) for field in about}
            for key, texts in stated.items():
                if ("prismstandard" in key or "purl.org/dc" in key) and (
                    values := list(filter(None, map(squeeze, texts)))
                ):
                    fields[key.rpartition("}")[2]] = values
    return fields


def _parse_year(text: str | None) -> int | None:
    return int(found[0]) if (found := _YEAR.search(text or "")) else None


def _confirm_authors(listed: list[str] | None, author: str, page: str) -> tuple[Name, ...]:
    """Return the authors that the metadata names, if the page shows them all.

    A publisher's list is whole, but one name in `author` may be the first of many.
    """
    names = [name for each in listed or [author] for name in re.split(r";| and ", each) if name.strip()]
    if all(" " in part.strip() for name in names for part in name.split(",") if part.strip()):
        names = [part for name in names for part in name.split(",")]
    authors, letters = parse_names(names), keep_letters(page)
    is_shown = all(name.given and keep_letters(name.family) in letters for name in authors)
    return authors if is_shown and (listed or len(authors) > 1) else ()


def _read_byline(lines: Sequence[str], title: str) -> tuple[Name, ...]:
    """Return the names under the title, if the list is surely whole.

    It is if it ends with "and", or if each name has a mark that points to the affiliations which follow it.
    """
    wanted = keep_letters(title)
    ends = [index for index, text in enumerate(accumulate(map(keep_letters, lines)), 1) if text.endswith(wanted)]
    below = lines[ends[0] : ends[0] + _BYLINE_LINES] if wanted and ends else []
    for text, following in zip(
        accumulate(below, lambda above, line: f"{above} {line}"), [*below[1:], ""], strict=False
    ):
        byline = squeeze(_MARKS.sub(" ", text))
        names = list(filter(None, _BETWEEN_NAMES.split(byline)))
        if len(names) < 2 or not all(map(_is_name, names)):
            continue
        is_marked = (
            len(_MARKS.findall(text)) >= len(names) and _MARKS.match(following) and _INSTITUTION.search(following)
        )
        if is_marked or byline.endswith((f"and {names[-1]}", f"& {names[-1]}")):
            return parse_names(names)
    return ()


def _is_name(text: str) -> bool:
    """Return whether the text is a given name and a family name, with at most initials or particles between."""
    words = text.split()
    is_plain = re.fullmatch(r"(?:[^\W\d_]|[ .'’-])+", text) and not _INSTITUTION.search(text)
    full = [word for word in words if word[0].isupper() and not word.endswith(".")]
    is_shaped = 2 <= len(words) <= 5 and words[0][0].isupper() and full[-1:] == words[-1:] and len(full) <= 3
    return bool(is_plain and is_shaped and all(word[0].isupper() or len(word) <= 3 for word in words))


def describe_page(root: Element) -> Paper | None:
    """Return the record in a web page's `citation_` tags, which publishers write for scholarly search engines."""
    tags: dict[str, list[str]] = {}
    for meta in root.iter("meta"):
        if (name := meta.get("name", "").lower()).startswith("citation_") and meta.get("content"):
            tags.setdefault(name.removeprefix("citation_"), []).append(squeeze(meta.get("content")))
    if "title" not in tags or "author" not in tags:
        return None
    first = {name: values[0] for name, values in tags.items()}
    kind: PaperKind = "article-journal" if "journal_title" in first else "article"
    return Paper(
        kind="paper-conference" if "conference_title" in first else kind,
        title=first["title"],
        authors=parse_names(tags["author"]),
        year=_parse_year(first.get("publication_date") or first.get("date")),
        venue=first.get("conference_title") or first.get("journal_title", ""),
        volume=first.get("volume", ""),
        issue=first.get("issue", ""),
        pages="-".join(first[name] for name in ("firstpage", "lastpage") if name in first),
        publisher=first.get("publisher", ""),
        doi="".join(find_dois(first.get("doi", ""))[:1]),
        arxiv=first.get("arxiv_id", ""),
    )
