"""Which footnotes a statement gets, and what their definitions say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from domain.claim import Claim, Evidence
from domain.page import Conflict, Draft
from domain.source import unnumbered
from domain.text import STOP_WORDS, squeeze
from vault.merging.labels import CALCULATED, passage_label, sum_label
from vault.obsidian.markup import escape, escape_line
from vault.pages.captures import path_of
from vault.pages.wording import code_span, safe_url
from vault.storage.names import stem

_CONFIDENCE = {"plausible": "one source", "corroborated": "independent sources"}  # in a reader's words


@dataclass
class Footnote:
    """The claims and evidence behind one footnote label. A sum has no evidence."""

    claims: list[Claim] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    places: list[str] = field(default_factory=list)  # "summary", "§2"


def footnote_label(evidence: Evidence) -> str:
    return passage_label(evidence.source, evidence.passage)


def working_of(claim: Claim) -> str:
    return "; ".join(dict.fromkeys(calculation.working for calculation in claim.calculations))


def cited_by(claim: Claim) -> dict[str, list[Evidence]]:
    """Return the claim's footnotes by label: one for each source, named after its first passage.

    Its sums get one more, unless the sentence writes the working out, or is one of a table's many cells.
    """
    first: dict[str, Evidence] = {}
    found: dict[str, list[Evidence]] = {}
    for evidence in claim.citations:
        found.setdefault(footnote_label(first.setdefault(evidence.source, evidence)), []).append(evidence)
    needs_working = not (claim.context or any(sign in claim.statement for sign in "=≈"))
    if claim.calculations and (needs_working or claim.is_outdated):
        found[sum_label(working_of(claim))] = []
    return found


def render_references(labels: Iterable[str]) -> str:
    return "".join(f"[^{label}]" for label in labels)


def gather_footnotes(draft: Draft, disputes: Sequence[Conflict] = ()) -> dict[str, Footnote]:
    """Return the page's footnotes by label, in the order in which a reader meets them."""
    sections = [("summary", draft.summary), *((f"§{n}", each.blocks) for n, each in enumerate(draft.sections, 1))]
    placed = [(place, claim) for place, blocks in sections for block in blocks for claim in block.all_claims()]
    placed += [(f"§{len(sections)}", side.claim) for each in disputes for side in (each.old, each.new) if side.claim]
    found: dict[str, Footnote] = {}
    for place, claim in placed:
        for label, evidence in cited_by(claim).items():
            footnote = found.setdefault(label, Footnote())
            footnote.claims.append(claim)
            footnote.evidence += evidence
            footnote.places.append(place)
    return found


def define_footnote(label: str, footnote: Footnote, stands_alone: bool = False, repeats_quotes: bool = False) -> str:
    """Return a footnote's definition line.

    With `stands_alone` it is for use outside the vault, and links to no capture.
    """
    if not footnote.evidence:
        working = inline("; ".join(dict.fromkeys(map(working_of, footnote.claims))))
        is_outdated = any(claim.is_outdated for claim in footnote.claims)
        return f"[^{label}]: {CALCULATED}{working}" + (" · Outdated, as one of its figures is" if is_outdated else "")
    parts = []
    for source in dict.fromkeys(each.source for each in footnote.evidence):  # two may chance to share a short label
        evidence = [each for each in footnote.evidence if each.source == source]
        printed = evidence if repeats_quotes else _select_unprinted(evidence, footnote.claims)
        for reason in dict.fromkeys(["", *map(explain_fall, evidence)]):  # the quotes that stand come first
            quotes = _join_quotes([each for each in printed if explain_fall(each) == reason])
            parts.append((inline(reason) or _name_source(evidence, stands_alone)) + (f": {quotes}" if quotes else ""))
        if not stands_alone:
            parts.append(f"[[{stem(path_of(evidence[0]))}#^p{evidence[0].passage}|passage]]")
    if not stands_alone:
        parts.append(", ".join(dict.fromkeys(footnote.places)))
        parts.append(", ".join(dict.fromkeys(_CONFIDENCE.get(c.confidence, c.confidence) for c in footnote.claims)))
    return f"[^{label}]: {' · '.join(parts)}"


def explain_fall(evidence: Evidence) -> str:
    """Return why the quote has fallen, as plain text, or "" if it stands."""
    return f"Outdated, as {' and '.join(fall.reason for fall in evidence.falls)}" if evidence.falls else ""


def inline(text: str) -> str:
    return escape(squeeze(text))


def render_quotation(evidence: Evidence, words: str = "") -> str:
    """Return the quote, or only these `words` of it, in quotation marks. An ellipsis shows a dropped opening word."""
    is_cut = not words and evidence.offset and evidence.quote.partition(" ")[0] in STOP_WORDS
    header = f" (columns: {inline(', '.join(evidence.columns))})" if evidence.columns else ""
    return f'"{"…" if is_cut else ""}{inline(words or evidence.quote)}"{header}'


def web_address(evidence: Evidence) -> str:
    return safe_url(evidence.origin)


def file_of(evidence: Evidence) -> str:
    """Return the name of the evidence's local file, or "" for a web page. It never reveals this machine's folders."""
    return "" if web_address(evidence) else evidence.name or PureWindowsPath(evidence.origin).name


def _name_source(evidence: list[Evidence], spells_address: bool) -> str:
    first = evidence[0]
    name, address, file = squeeze(unnumbered(first.title)) or "Source", web_address(first), file_of(first)
    if cited_as := next(filter(None, (each.author_year for each in reversed(evidence))), ""):
        name = next((each.paper.title for each in evidence if each.paper and each.paper.title), name)
    title = escape_line(cited_as or name)
    if address and not spells_address:
        title = "[{}]({})".format(title if "\\[" in title else title.replace("[", "\\[").replace("]", "\\]"), address)
    places = dict.fromkeys(each.location or squeeze(unnumbered(each.heading)) for each in evidence)
    where = [inline(place) for place in places if place not in ("", name)]
    details = [first.kind, "" if _is_named_after(file, name) else file, str(first.published or ""), first.status]
    details = [name if cited_as else "", *details, *dict.fromkeys(each.caveat for each in evidence)]
    shown = f"{', '.join([title, *where])} ({inline(', '.join(filter(None, details)))})"
    return f"{shown} <{address}>" if address and spells_address else shown


def _is_named_after(file: str, title: str) -> bool:
    return file.rpartition(".")[0].replace("_", " ").replace("-", " ").casefold() == title.replace("-", " ").casefold()


def _select_unprinted(evidence: list[Evidence], claims: list[Claim]) -> list[Evidence]:
    """Return the evidence whose words the page does not print already."""
    # A writer's verbatim sentence has no quotation marks, so its quote is given all the same.
    quoted = {claim.statement for claim in claims if not claim.wording}
    code = [claim for claim in claims if claim.kind == "code" and not claim.is_paraphrase]
    return [each for each in evidence if each.quote not in quoted and all(each not in c.evidence for c in code)]


def _join_quotes(evidence: list[Evidence]) -> str:
    """Return the quotes in the source's order, with an ellipsis for each gap and a table's header once."""
    quotes, header = [], list[str]()
    for each in _merge_touching(evidence):
        if each.shapes == ["code"]:
            quotes.append(" ↵ ".join(code_span(line.strip()) for line in each.quote.splitlines() if line.strip()))
        else:
            words = each.quote if set(each.shapes) == {"text"} else each.quote.replace("\n\n", " / ")
            quotes.append(
                render_quotation(each.model_copy(update={"columns": []}) if each.columns == header else each, words)
            )
        header = each.columns
    return " … ".join(quotes).replace('" … "', " … ")


def _merge_touching(evidence: list[Evidence]) -> list[Evidence]:
    """Make one quote of those that overlap or follow each other in a passage."""
    merged: list[Evidence] = []
    for each in sorted(evidence, key=lambda each: (each.passage, each.offset, -len(each.quote))):
        last = merged[-1] if merged else None
        if last and squeeze(each.quote) in squeeze(last.quote):
            continue
        if last and last.passage == each.passage and (overlap := last.offset + len(last.quote) - each.offset) >= -1:
            more = each.quote[overlap:] if overlap >= 0 else f" {each.quote}"
            merged[-1] = last.model_copy(update={"quote": last.quote + more})
        else:
            merged.append(each)
    return merged
