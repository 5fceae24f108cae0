"""Running one query: ranked by meaning, or as an exact phrase."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from domain.decoding import clean
from domain.errors import InputError, tolerate_missing_encoder
from domain.protocols import Encoders, Library
from domain.source import Hit
from domain.text import squeeze
from tools.lookup.phrases import find_phrase, unquote
from tools.lookup.replies import Call, Search

MAX_QUERIES, MAX_QUERY, MAX_RESULTS = 8, 400, 20
_RANKED, _EXACT = 5, 20  # passages for each query, unless a limit is given
_LEAD_IN = 120  # characters
_CANDIDATES, _DEFINING = 200, 2  # passages among which a name's own entry is sought, and how many of it lead
_COUNTED = 15  # documents whose matches are counted by name


def check_queries(queries: Sequence[str], offset: int) -> list[str]:
    wanted = list(dict.fromkeys(filter(None, (squeeze(clean(query)) for query in queries))))
    if not wanted or not all(query.strip('"“” ') for query in wanted):
        raise InputError("The query is empty. Give some words to look for.")
    if len(wanted) > MAX_QUERIES or max(map(len, wanted)) > MAX_QUERY:
        raise InputError(f"Give at most {MAX_QUERIES} queries at once, each of at most {MAX_QUERY} characters.")
    if offset < 0:
        raise InputError("The offset cannot be negative.")
    return wanted


@dataclass(frozen=True)
class Searcher:
    library: Library
    open_encoders: Callable[[], Encoders]  # an exact search never calls it
    within: str  # as the researcher gave it
    sources: Sequence[str]  # the ids that it stands for
    warnings: list[str]

    def run(self, query: str, exact: bool, limit: int | None, offset: int) -> tuple[list[Hit], Search]:
        """Return the passages to show, and what to say of the rest."""
        if limit is not None and not 1 <= limit <= MAX_RESULTS:
            raise InputError(f"The limit must be from 1 to {MAX_RESULTS}.")
        if phrase := query if exact else unquote(query):
            return self._match(query, phrase, limit or _EXACT, offset)
        if offset:
            raise InputError("Only an exact search takes an offset. Raise the limit, or reword the query.")
        hits = self._rank(query, limit or _RANKED)
        is_full = len(hits) >= (limit or _RANKED)
        return hits, Search(
            query=query, summary=f"Those are the best {len(hits)}; others may match." if is_full else ""
        )

    def _match(self, query: str, phrase: str, limit: int, offset: int) -> tuple[list[Hit], Search]:
        found, is_all = find_phrase(self.library, phrase, self.sources)
        shown, search = found[offset : offset + limit], Search(query=query)
        if len(shown) < len(found) or not is_all:
            counts = Counter(self.library.name_of(hit.origin) for hit in found)
            names = [f"{name} ({count})" for name, count in counts.most_common(_COUNTED)]
            if len(counts) > _COUNTED:
                names.append(f"and {len(counts) - _COUNTED} more documents")
            total = len(found) if is_all else f"at least {len(found)}"
            search.summary = f"That is {len(shown)} of {total} matching passages, in: {', '.join(names)}"
        if found[offset + limit :]:
            search.more = Call(
                tool="search",
                arguments={"queries": [phrase], "within": self.within, "exact": True, "offset": offset + limit},
            )
        return shown, search

    def _rank(self, query: str, limit: int) -> list[Hit]:
        hits = [*self._find_definition(query), *self._retrieve(query, limit)]
        whole = {(each.source, each.passage.number): each for hit in hits for each in self._add_next_passage(hit)}
        return list(whole.values())[:limit]

    def _retrieve(self, query: str, limit: int) -> list[Hit]:
        from tools import retrieval
        from tools.retrieval.excerpts import is_navigation

        with tolerate_missing_encoder(self._warn_once, "passages are ranked by their words alone"):
            return retrieval.search(self.library, self.open_encoders(), query, limit, self.sources)
        return [hit for hit in self.library.search(query, 2 * limit, self.sources) if not is_navigation(hit.passage)]

    def _warn_once(self, message: str) -> None:
        self.warnings[:] = [message]

    def _find_definition(self, query: str) -> list[Hit]:
        """Return the best passages under a heading that is a name in the query, such as `max_size (integer)`.

        Ranking favours prose that repeats a name, but the entry that defines it seldom does.
        """
        names = {name.casefold() for name in re.findall(r"\w+", query) if "_" in name}
        hits = self.library.search(query, _CANDIDATES, self.sources) if names else []
        headed = [hit for hit in hits if hit.passage.headings]
        return [hit for hit in headed if re.split(r"\W", hit.passage.headings[-1].casefold())[0] in names][:_DEFINING]

    def _add_next_passage(self, hit: Hit) -> list[Hit]:
        """Return the hit, followed by the next passage if the hit is only a short line that ends in a colon."""
        if not hit.passage.text.endswith(":") or len(hit.passage.text) > _LEAD_IN:
            return [hit]
        later = self.library.document(hit.source, hit.origin).passages[hit.passage.number :]
        sequel = next((passage for passage in later if not passage.is_header), None)
        return [hit, hit.model_copy(update={"passage": sequel})] if sequel else [hit]
