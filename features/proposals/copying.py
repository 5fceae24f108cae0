"""Finding the words of a skill patch that come from its run's sources, since a source may try to plant instructions."""

import re
import unicodedata
from collections import defaultdict

from domain.errors import InputError
from domain.text import CJK, STOP_WORDS, sentences
from features.proposals.records import Copied
from service.runs.view import Run
from service.services import Services
from service.store.journal import StoredJournal

_TOKEN = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_IN_A_ROW = 3  # words; fewer are shared by any two texts on a subject
_HITS = 30


def gather_source_texts(services: Services, run: Run, added: str) -> tuple[dict[str, str], list[str]]:
    """Return the text of a run's sources by name, and the names of those that are gone.

    Nothing is fetched. The text is all that the researcher was shown or cited, and the passages that are nearest to the
    `added` words.
    """
    from tools.library import open_library  # imported late, so that listing proposals stays quick
    from tools.lookup import References

    journal, missing = StoredJournal(services.store, run.id), []
    sources = [source for source in (run.plan.sources if run.plan else []) or run.sources if "://" not in source]
    library = open_library(sources, services.settings, services.cache, journal, services.vault.is_ours)
    documents = References(library, journal).given()
    texts: dict[str, list[str]] = defaultdict(list)
    for evidence in (each for claim in run.claims for each in claim.evidence if each.kind != "Note"):
        documents[evidence.source] = evidence.origin
        texts[evidence.origin].append(evidence.quote)
    for source, origin in documents.items():
        try:
            document = library.document(source, origin)
        except InputError:
            missing.append(library.name_of(origin))
        else:
            headings = dict.fromkeys(heading for passage in document.passages for heading in passage.headings)
            texts[origin] += [document.title, *headings, *(passage.text for passage in document.passages)]
    try:
        for hit in (hit for sentence in sentences(added) for hit in library.search(sentence, _HITS)):
            texts[hit.origin].append(hit.passage.text)
    except InputError:
        missing.append("a folder or file of the run")
    return {library.name_of(origin): "\n".join(parts) for origin, parts in texts.items()}, missing


def find_copied(before: str, after: str, sources: dict[str, str]) -> list[Copied]:
    """Return the stretches of changed text that a source has word for word, ignoring case and punctuation."""
    low = _count_common_prefix(before, after)
    high = len(after) - _count_common_prefix(before[low:][::-1], after[low:][::-1])
    folded = {name: _fold_text(text) for name, text in sources.items()}
    found: list[Copied] = []
    for start, end in sorted(span for span in _find_phrases(after) if span[0] < high and span[1] > low):
        phrase, last = _fold_text(after[start:end]), found[-1] if found else None
        if not (names := [name for name, text in folded.items() if phrase in text]):
            continue
        reached = last.start + len(last.text) if last else 0
        if last and start < reached and last.source in names:
            last.text = after[last.start : max(end, reached)]
        elif end > reached:
            found.append(Copied(text=after[max(start, reached) : end], source=names[0], start=max(start, reached)))
    return found


def _count_common_prefix(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _find_phrases(text: str) -> list[tuple[int, int]]:
    """Return the spans to look for in sources: addresses, and runs of three words, or four if they are stop words."""
    from tools.verify.names import split_addresses

    tokens = list(_TOKEN.finditer(text))
    spans = [found.span() for address in split_addresses(text)[0] for found in re.finditer(re.escape(address), text)]
    for length in (_IN_A_ROW, _IN_A_ROW + 1):
        for row in zip(*(tokens[skip:] for skip in range(length)), strict=False):
            if length > _IN_A_ROW or sum(token[0].lower() in STOP_WORDS for token in row) <= 1:
                spans.append((row[0].start(), row[-1].end()))
    return spans


def _fold_text(text: str) -> str:
    return f" {' '.join(_TOKEN.findall(unicodedata.normalize('NFKC', drop_invisible(text)).casefold()))} "


def drop_invisible(text: str) -> str:
    """Return the text without invisible characters, which could hide an instruction or disguise a word."""
    return "".join(char if char.isprintable() or char == "\n" else " " * char.isspace() for char in text)
