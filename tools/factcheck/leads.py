"""The passages nearest to a statement of the user's document, and the pages that it cites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from domain.factcheck import Citation, Paragraph, Sentence, UserDocument, Verdict, take_fingerprint
from domain.source import Document
from tools.draft.citing import Cited
from tools.lookup import Lookup
from tools.lookup.searching import MAX_QUERY, Searcher
from tools.verify import analysis
from vault.rulings import Rulings

_EACH_PAGE, _ANYWHERE = 3, 5  # passages


@dataclass(frozen=True)
class Leads:
    lookup: Lookup
    document: UserDocument
    pages: Mapping[str, Citation]  # what came of each address
    _fingerprints: dict[str, str] = field(default_factory=dict)  # by the source's id

    @cached_property
    def _paragraphs(self) -> dict[int, Paragraph]:
        return {each.number: paragraph for paragraph in self.document.paragraphs for each in paragraph.sentences}

    @cached_property
    def rulings(self) -> Rulings:
        return Rulings(self.lookup.vault)

    def get_paragraph(self, sentence: Sentence) -> Paragraph:
        return self._paragraphs[sentence.number]

    def find_antecedent(self, sentence: Sentence) -> str:
        """Return the sentence of its paragraph, or else the heading, that an opening "it" or "this" points back to."""
        if not analysis.Sentence(sentence.claim).points_back:
            return ""
        paragraph = self.get_paragraph(sentence)
        earlier = [each.claim for each in paragraph.sentences if 0 < each.number < sentence.number]
        standalone = (each for each in reversed(earlier) if not analysis.Sentence(each).points_back)
        return next(standalone, "".join(paragraph.headings[-1:]))

    def is_copy(self, source: Document) -> bool:
        """Whether a source is the checked document itself, under whatever name. It then proves nothing."""
        if source.id not in self._fingerprints:
            self._fingerprints[source.id] = take_fingerprint(source)
        if is_same := self._fingerprints[source.id] == self.document.fingerprint:
            name = self.lookup.library.name_of(source.origin)
            self.lookup.journal.warn(f"{name} is a copy of the checked document, and so is no source for it.")
        return is_same

    def list_cited(self, sentence: Sentence) -> list[str]:
        """Return the ids of the pages that the sentence cites and that were read."""
        return list(dict.fromkeys(filter(None, (self.pages[address].source for address in sentence.addresses))))

    def find(self, sentence: Sentence) -> list[Cited]:
        """Return the nearest passages: first those of each page that it cites, and then those of any source."""
        query = f"{sentence.claim} {self.find_antecedent(sentence)}".replace('"', "").strip("“” ")[:MAX_QUERY]
        found = [each for source in self.list_cited(sentence) for each in self._search(query, _EACH_PAGE, [source])]
        found += self._search(query, _ANYWHERE, [])
        return [
            each
            for each in {each.ref: each for each in found}.values()
            if not (each.gives_orders or self.is_copy(each.document))
        ]

    def _search(self, query: str, limit: int, within: Sequence[str]) -> list[Cited]:
        library, references, warnings = self.lookup.library, self.lookup.references, list[str]()
        hits, _ = Searcher(library, lambda: self.lookup.encoders, "", within, warnings).run(query, False, limit, 0)
        for warning in warnings:
            self.lookup.journal.warn(warning)
        return [
            Cited(
                library.document(hit.source, hit.origin),
                hit.passage,
                references.to(hit.source, hit.origin, hit.passage.number),
            )
            for hit in hits
        ]

    def rate_citations(self, sentence: Sentence, verdicts: Mapping[str, Verdict]) -> list[Citation]:
        """Return the sentence's citations. A page that was read gets its verdict, by its id, or else `not_found`."""
        return [
            page.model_copy(update={"status": verdicts.get(page.source, "not_found")}) if page.source else page
            for page in map(self.pages.__getitem__, sentence.addresses)
        ]
