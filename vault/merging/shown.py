"""Which of a ledger's sentences its file still shows. It reads the words, so it holds in any style or formatting."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from domain.claim import Claim
from domain.text import words
from vault.merging.base import units_of
from vault.merging.meaning import normalize_text
from vault.merging.parts import SELF_CONTAINED, Unit, extract_wording, find_sentence, parse_sentence
from vault.pages.footnotes import cited_by, footnote_label
from vault.pages.sentences import identify_grounds, identities, sentences_in, split_claim
from vault.pages.statements import render_inner_marks
from vault.pages.wording import render_wording


class _Passage(NamedTuple):
    """A paragraph, row or piece of code in the file."""

    text: str
    labels: frozenset[str]
    is_row: bool = False

    def is_row_of(self, cell: Claim) -> bool:
        return self.is_row and self.text.partition("\n")[0] in normalize_text(cell.context)


def _list_passages(unit: Unit) -> list[_Passage]:
    if unit.is_table:
        return [_Passage(row.wording, row.labels, is_row=True) for row in unit.parts[1:]]
    below = (_Passage(part.wording, part.labels) for part in unit.parts if part.is_below)
    return [_Passage(extract_wording(unit.line), unit.labels), *below]


def wording_shown(claim: Claim) -> str:
    """Return the claim's words as they are read back from a page."""
    is_marked_up = claim.wording and claim.kind != "code" and claim.spans
    return normalize_text(extract_wording(render_wording(claim)) if is_marked_up else claim.statement)


def find_rewordings(before: Sequence[Claim], after: Sequence[Claim]) -> dict[str, str]:
    """Return the name of each written sentence that has left, with that of a new one that rests on the same quotes."""
    old, new = (
        {_name_sentence(c): list_quotes(c) for c in claims if c.wording and c.kind == "fact"}
        for claims in (before, after)
    )
    fresh = {quotes: name for name, quotes in new.items() if quotes and name not in old}
    return {name: fresh.pop(quotes) for name, quotes in old.items() if name not in new and quotes in fresh}


def _name_sentence(claim: Claim) -> str:
    return parse_sentence(render_wording(claim, render_inner_marks(claim))).name


def list_quotes(claim: Claim) -> frozenset[str]:
    return frozenset(normalize_text(each.quote) for each in claim.evidence)


def find_shown_claims(claims: Iterable[Claim], markdown: str) -> list[Claim]:
    """Return the claims that the Markdown still shows, in its order.

    A partly edited quote keeps its other sentences.
    """
    passages = [each for unit in units_of(markdown) if unit.has_statements for each in _list_passages(unit)]
    claims = list(claims)
    texts = ["", *map(wording_shown, claims), ""]
    counts = Counter(texts)
    found: list[tuple[tuple[int, int], Claim]] = []
    for claim, before, text, after in zip(claims, texts, texts[1:], texts[2:], strict=False):
        if whole := _locate(claim, passages, text, before, after, is_repeated=counts[text] > 1):
            found.append((whole, claim))
        elif not claim.wording:
            found += _find_shown_stretches(claim, passages)
    return [claim for _, claim in sorted(found, key=lambda pair: pair[0])]


def _find_shown_stretches(claim: Claim, passages: Sequence[_Passage]) -> list[tuple[tuple[int, int], Claim]]:
    places = {each.text: _locate(claim, passages, each.text) for each in sentences_in(claim)}
    cut = (stretch for is_shown, stretch in split_claim(claim, lambda each: bool(places[each.text])) if is_shown)
    return [(place, each) for each in cut if (place := _locate(claim, passages, sentences_in(each)[0].text))]


def _locate(
    claim: Claim, passages: Sequence[_Passage], text: str, before: str = "", after: str = "", is_repeated: bool = False
) -> tuple[int, int] | None:
    """Return the passage that has the text, and the place in it. A short text counts only beside its own footnote.

    A cell that repeats another, such as "Yes", counts only in its own row.
    """
    labels = {*cited_by(claim), *map(footnote_label, claim.evidence)}
    is_short = len(words(text)) < SELF_CONTAINED
    for number, passage in enumerate(passages):
        if is_short and claim.citations and passage.labels and passage.labels.isdisjoint(labels):
            continue
        if is_short and is_repeated and claim.context and not passage.is_row_of(claim):
            continue
        if (start := find_sentence(passage.text, text, before, after)) >= 0:
            return number, start
    return None


def update_struck(struck: Iterable[str], claims: list[Claim], markdown: str) -> list[str]:
    """Return the identities of the sentences that the user has deleted, now or earlier, and has not put back.

    A writer's sentence takes its source's along, unless the page still says that in some words. A source's sentence
    that was deleted stays so beside a writer's version of it.
    """
    struck, shown = set(struck), find_shown_claims(claims, markdown)
    put_back = [claim for claim in shown if struck & identities([claim])]
    deleted = identities(claims) | (_collect_grounds(claims) - _collect_grounds(shown))
    return sorted(((struck - _collect_grounds(put_back)) | deleted) - identities(shown))


def _collect_grounds(claims: list[Claim]) -> set[str]:
    return set[str]().union(*map(identify_grounds, claims))


def find_shown_twice(claims: Iterable[Claim], markdown: str) -> set[str]:
    """Return the identities of the sentences, within longer quotes, that the file shows in more than one place."""
    parts = [part for unit in units_of(markdown) if unit.has_statements for part in unit.parts]
    return {
        sentence.identity
        for claim in claims
        for sentence in sentences_in(claim)
        if sentence.text != claim.statement and sum(part.says(sentence.text, frozenset()) for part in parts) > 1
    }
