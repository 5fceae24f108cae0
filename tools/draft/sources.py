"""Holds a statement against all of a run's sources: what no source has, and what another passage says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import combinations
from math import log
from urllib.parse import unquote

from domain.protocols import Library
from domain.text import is_english, sentences, stem, stems, terms
from tools.draft.citing import Cited, join_documents, join_passages
from tools.draft.coverage import Similarity
from tools.draft.rules import listed, without_page_references
from tools.draft.statements import Statement
from tools.lookup import References
from tools.verify import invented
from tools.verify.dates import split_dates
from tools.verify.names import is_remote, split_addresses, unknown_addresses, unknown_proper_names
from tools.verify.quantities import normalise, quantities
from tools.verify.unsupported import missing_figures

_HITS, _MOST_FIGURES = 20, 40
_PLACEHOLDER = re.compile(r"\bexample\.(?:com|org|net)\b|\.example\b")  # names that are reserved for examples
_WIDELY = 3  # documents; a name that so many have, such as their publisher's, is one that the others take for granted
# Shares of a statement's words, each weighted by how rare it is. They were set on a capable writer's drafts.
_HOLDS = 0.5  # from here on, the cited passages are taken to be the right ones
_LITTLE = 0.2
_BETTER, _FAR_BETTER = 0.3, 0.45  # how much more another passage holds
_MEANS_THE_SAME = 0.55  # a cosine, at which different words are only a free paraphrase


@dataclass(frozen=True)
class Sources:
    library: Library
    references: References
    similarity: Similarity
    cited: Sequence[Cited]  # by the whole draft
    note: str

    @cached_property
    def _documents(self) -> str:
        return f"{join_documents(self.cited)}\n{self.note}"

    @cached_property
    def _cited_text(self) -> str:
        return join_passages(self.cited)

    @cached_property
    def _passages(self) -> str:
        return f"{self._cited_text}\n{self.note}\n{date.today()}"

    def _search(self, query: str) -> str:
        hits = self.library.search(query, _HITS)
        return "\n".join(" ; ".join([hit.origin, hit.passage.text, *hit.passage.links]) for hit in hits)

    def address_objection(self, text: str, links: Sequence[str] = ()) -> str:
        """Return an error if the text or the links have a web or mail address that no source has."""
        unknown = self._unknown_addresses(text, links)
        return f"No source has the address {listed(unknown)}. Leave it out, or copy it exactly." if unknown else ""

    def unsourced_in_code(self, code: str) -> list[str]:
        """Return the addresses in the writer's own code that no source has. They are no links, so they may stand."""
        return [address for address in self._unknown_addresses(code) if not _PLACEHOLDER.search(address)]

    def _unknown_addresses(self, text: str, links: Sequence[str] = ()) -> list[str]:
        addresses = [address for address in split_addresses(text)[0] if is_remote(address)]
        addresses += [link.removeprefix("mailto:") for link in links]
        return [address for address in addresses if not (self._has(address) or self._has(unquote(address)))]

    def _has(self, address: str) -> bool:
        address = address.partition("#")[0]
        if split_addresses(address)[0] != [address]:  # it ends in a bracket, say, and so is compared as it stands
            return address in self._documents
        return not unknown_addresses(address, self._documents) or not unknown_addresses(address, self._search(address))

    def unsourced(self, prose: str, worked: str) -> list[str]:
        """Return the figures and names that no source, note or sum has."""
        figures = missing_figures(without_page_references(prose), f"{self._passages}\n{worked}")
        # "Half an hour" and "top 3" are ways of speaking, and nobody would look them up.
        figures = [figure for figure in figures if len(figure) > 1 and any(map(str.isdigit, figure))]
        figures = [figure for figure in figures if not _is_plan_date(figure) and not self._is_one_step(figure)]
        figures = [figure for figure in figures if missing_figures(figure, self._search(figure))]
        names = unknown_proper_names(prose, self._passages)
        return figures + [name for name in names if not self.library.mentions(name)]

    def _is_one_step(self, figure: str) -> bool:
        """Whether the figure is the sum, difference or product of two in the note, which the user can see at once."""
        numbers = [each.written for each in quantities(normalise(self.note))[:_MOST_FIGURES] if not each.idiom]
        results = {round(value, 6) for a, b in combinations(numbers, 2) for value in (a + b, abs(a - b), a * b)}
        return any(round(each.written, 6) in results for each in quantities(normalise(figure)))

    def repeats_note(self, statement: Statement) -> bool:
        """Whether it has a figure or name that only the note has, or in the writer's own words any such word."""
        text, theirs = " ; ".join([statement.reading, *statement.marks.sums]), self._cited_text
        figures = missing_figures(text, theirs)
        if not set(figures) <= set(missing_figures(text, self.note)) or any(map(self._is_one_step, figures)):
            return True
        own = statement.text if statement.is_code else statement.unattributed
        shared = {*terms(own), *terms(" ".join(unknown_proper_names(text, theirs)))} & set(terms(self.note))
        return any(not self.library.mentions(word) for word in shared)

    def label_objection(self, text: str, trusted: bool) -> str:
        """Return an error if a title, heading or open question has an address that no source has.

        A writer that is not trusted may add no figure or name either.
        """
        unknown = [] if trusted else invented(text, self._documents)
        if unknown := [word for word in unknown if not (word.isidentifier() and self.library.mentions(word))]:
            return f"Neither the note nor the cited documents have {listed(unknown)}. Reword it without."
        return self.address_objection(text)

    def share_held(self, statement: Statement, cited: Sequence[Cited]) -> float | None:
        """Return how much of the statement its passages hold, or None where words cannot tell."""
        weights = self._weights(statement)
        if len(weights) < 3 or is_english(statement.text) != is_english(cited[0].text):
            return None
        return _share(weights, join_passages(cited))

    def reference_objection(self, statement: Statement, cited: Sequence[Cited]) -> str:
        """Return why the statement seems to cite the wrong passage, or nothing."""
        if (held := self.share_held(statement, cited)) is None or held >= _HOLDS:
            return ""
        weights, query = self._weights(statement), statement.attributed
        within = list({each.document.id for each in cited})
        hits = [*self.library.search(query, 5, within), *self.library.search(query, 5)]
        shares = [(_share(weights, " ".join([*hit.passage.headings, hit.passage.text])), hit) for hit in hits]
        share, best = max(shares, key=lambda pair: pair[0], default=(0.0, None))
        if held >= _LITTLE and share < held + _BETTER:
            return ""
        texts = [text for each in cited for text in (f"{each.label}: {each.text}", *sentences(each.text))]
        cosines = self.similarity([statement.reading], texts)
        if share < held + _FAR_BETTER and cosines.max() >= _MEANS_THE_SAME:
            return ""
        if best and share >= held + _BETTER:
            ref = self.references.to(best.source, best.origin, best.passage.number)
            return f"What it cites hardly bears on it; {ref} seems to. Cite the passage that says it."
        return "What it cites hardly bears on it. Cite the passage that says it, or leave it as your own."

    def is_common_name(self, name: str) -> bool:
        return len(self.library.rank_documents(name, _WIDELY)) == _WIDELY

    def _weights(self, statement: Statement) -> dict[str, float]:
        """Return the statement's words, weighted by their rarity in the sources.

        Words that no source has are left out.
        """
        counts = {stem(word): self.library.mentions(word) for word in terms(statement.attributed)}
        users = stems(self.note) if statement.marks.note else frozenset()
        size = self.library.size()
        return {word: log(1 + size / count) for word, count in counts.items() if count and word not in users}


def _is_plan_date(figure: str) -> bool:
    """Whether the figure is a day with no year, as in "do it by 12 January": a proposal, which needs no source."""
    return any(day.day and not day.year for day in split_dates(figure)[0])


def _share(weights: dict[str, float], text: str) -> float:
    return sum(weight for word, weight in weights.items() if word in stems(text)) / sum(weights.values())
