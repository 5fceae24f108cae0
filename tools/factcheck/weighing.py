"""Search alone gives a verdict only when it is sure, and otherwise shows the nearest passage."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from domain.claim import Evidence
from domain.errors import tolerate_missing_encoder
from domain.factcheck import Finding, Sentence, Verdict
from domain.text import is_english, sentences, stems, terms
from tools.draft import Checker
from tools.draft.citing import Cited
from tools.draft.quotes import choose_quotes
from tools.draft.rules import Case
from tools.draft.statements import Marks, Statement
from tools.factcheck.leads import Leads
from tools.verify import ConflictDetector, analysis
from tools.verify.figures import find_differing_figures
from tools.verify.names import unknown_proper_names
from tools.verify.unsupported import missing_figures

# The entailer's probabilities. `python -m benchmarks.factcheck` measures how often a verdict is then right.
_SURE_OF_SUPPORT, _SURE_OF_CONTRADICTION = 0.993, 0.97
_LEAST_WORDS = 3  # besides its figure; with fewer, a statement may well be about a namesake
_SHARED = 0.75  # of a statement's words, that the deciding quote must have; the entailer is often sure of less
_RELATED = 0.4  # the cosine below which even the nearest quote is about something else
_UNCITED_SOURCES = 2  # that are weighed besides the pages that a statement cites
_QUERY_WORDS = 10
_OPINION = re.compile(
    r"\b(?:I|[Ww]e)(?:['’]d| (?:\w+ly |do not |don['’]t )?(?:think|believe|feel|hope|recommend|suggest|propose"
    r"|prefer|like|love|doubt|suspect|would|should|ought))\b"
    r"|\b[Ii]n (?:my|our) (?:view|opinion)|^(?:Let['’]s|Let us|Please|Thank)"
)
_REASONS: dict[Verdict, str] = {
    "not_found": "Search found no passage on this.",
    "uncertain": "Search alone cannot tell. This is the nearest passage.",
}


class _Weight(NamedTuple):
    """What one source says to a statement."""

    verdict: Verdict
    evidence: list[Evidence]
    reason: str = ""


@dataclass(frozen=True)
class Weigher:
    leads: Leads
    checker: Checker
    detector: ConflictDetector

    def weigh(self, sentence: Sentence) -> Finding | None:
        """Return the finding on a statement, or None if it is plainly its writer's opinion."""
        if _OPINION.search(sentence.claim) and not (sentence.addresses or any(map(str.isdigit, sentence.claim))):
            return None
        if not (cited := self.leads.list_cited(sentence)):
            self.checker.lookup.library.gather([" ".join(terms(sentence.claim)[:_QUERY_WORDS])])
        sources: dict[str, list[Cited]] = {}
        for lead in self.leads.find(sentence):
            sources.setdefault(lead.document.id, []).append(lead)
        weights: dict[str, _Weight] = {}
        for source in list(sources)[: len(cited) + _UNCITED_SOURCES]:
            needs_support = source in cited or all(each.verdict != "supported" for each in weights.values())
            weights[source] = self._heed_user(self._weigh_source(sentence, sources[source], needs_support))
        verdict, evidence, reason = _combine(list(weights.values()))
        return Finding(
            number=sentence.number,
            text=sentence.text,
            verdict=verdict,
            reason=reason or _REASONS.get(verdict, ""),
            evidence=evidence,
            citations=self.leads.rate_citations(sentence, {source: each.verdict for source, each in weights.items()}),
            by="encoders",
        )

    def _heed_user(self, weight: _Weight) -> _Weight:
        """Return the weight, which decides nothing if the user has ruled out one of its quotes."""
        evidence = list(map(self.leads.rulings.apply, weight.evidence))
        is_ruled_out = any(each.falls for each in evidence)
        return _Weight("uncertain", evidence, "You have ruled out the nearest passage.") if is_ruled_out else weight

    def _weigh_source(self, sentence: Sentence, passages: list[Cited], needs_support: bool) -> _Weight:
        claim, similarity = sentence.claim, self.checker.similarity
        nearest = choose_quotes(claim, passages, similarity)[:1]
        if not nearest or similarity([claim], [nearest[0].quote, *(each.text for each in passages)]).max() < _RELATED:
            return _Weight("not_found", [])
        case = Case(Statement(claim, Marks(refs=[each.ref for each in passages])), passages)
        # The entailer takes any "it" for any other, so the source must at least name what the document meant.
        if not is_english(claim) or unknown_proper_names(self.leads.find_antecedent(sentence), case.documents):
            return _Weight("uncertain", nearest)
        if not _shares_words(claim, [each.text for each in passages]):  # which spares the entailer most statements
            return _Weight("uncertain", nearest)
        quotes = self._find_support(case) if needs_support else []
        weight = _Weight("supported", quotes) if quotes else self._find_contradiction(claim, passages)
        is_sure = weight and _shares_words(claim, [each.quote for each in weight.evidence])
        return weight if weight and is_sure else _Weight("uncertain", nearest)

    def _find_support(self, case: Case) -> list[Evidence]:
        claim, verifier = case.statement.text, self.checker.verifier
        for each in case.cited:  # the same row, or the same sentence
            if claim == each.text or claim in sentences(each.passage.text):
                return [each.evidence(each.passage.text if claim == each.text else claim)]
        if (judgement := verifier.verify(case)).verdict != "supported":
            return []
        used = [each for each in case.cited if any(quote in each.text for quote in judgement.quotes)]
        quotes = choose_quotes(claim, used or case.cited, self.checker.similarity)
        # The quotes that the user will see must say it by themselves, or under their title and heading.
        shown = " ".join(each.quote for each in quotes)
        premises = (shown, f"{quotes[0].label}: {shown}")
        is_sure = any(verifier.encoders.entail([(each, claim)])[0, 0] >= _SURE_OF_SUPPORT for each in premises)
        return quotes if is_sure else []

    def _find_contradiction(self, claim: str, passages: Sequence[Cited]) -> _Weight | None:
        said = {
            analysis.Sentence(text, each.document.title, "".join(each.passage.headings[-1:]), each.document.id): each
            for each in passages
            if each.passage.kind in ("text", "item")
            for text in sentences(each.passage.text)
        }
        ours = analysis.Sentence(claim)
        for theirs in sorted(said, key=lambda each: -len(each.words & ours.words))[:1]:
            if figure := self._find_true_figure(ours, theirs):
                return _Weight("contradicted", [said[theirs].evidence(theirs.verbatim)], f"The source says {figure}.")
        # A figure that a sentence merely lacks is no contradiction, though the entailer often thinks so.
        rivals = [each for each in said if _shares_words(claim, [each.text]) and not missing_figures(claim, each.text)]
        with tolerate_missing_encoder():
            for theirs in (clash.old for clash in self.detector.find([ours], rivals) if clash.new is ours):
                if self.checker.verifier.encoders.entail([(theirs.in_context, claim)])[0, 2] >= _SURE_OF_CONTRADICTION:
                    return _Weight(
                        "contradicted", [said[theirs].evidence(theirs.verbatim)], "The source says otherwise."
                    )
        return None

    def _find_true_figure(self, ours: analysis.Sentence, theirs: analysis.Sentence) -> str:
        """Return the source's figure, if the statement is false as it stands and surely true with that one."""
        if len(ours.words) < _LEAST_WORDS or len(differing := find_differing_figures(ours, theirs)) != 1:
            return ""
        [(wrong, right)] = differing
        pairs = [(theirs.in_context, ours.text), (theirs.in_context, ours.text.replace(wrong, right, 1))]
        with tolerate_missing_encoder():
            as_written, mended = self.checker.verifier.encoders.entail(pairs)
            return right if min(as_written[2], mended[0]) >= _SURE_OF_CONTRADICTION else ""
        return ""


def _shares_words(claim: str, texts: list[str]) -> bool:
    return len(stems(claim) & stems(" ".join(texts))) >= _SHARED * len(stems(claim))


def _combine(weights: list[_Weight]) -> _Weight:
    """Return the verdict of all the sources together."""
    first = {each.verdict: each for each in reversed(weights)}
    if "supported" in first and "contradicted" in first:
        return _Weight(
            "uncertain", first["supported"].evidence + first["contradicted"].evidence, "The sources disagree."
        )
    if "supported" in first:
        return _Weight("supported", [item for each in weights if each.verdict == "supported" for item in each.evidence])
    return first.get("contradicted") or first.get("uncertain") or _Weight("not_found", [])
