"""Which side of a hypothesis a quote is on. When that is unsure, it is on neither."""

import re
from collections.abc import Sequence

from domain.assessment import Stance, Thesis
from domain.claim import Evidence, Judgement
from domain.protocols import Encoders, Judge
from domain.text import stem, stems, words
from tools.verify.analysis import Sentence
from tools.verify.beliefs import makes_exception
from tools.verify.distortions import find_distortion
from tools.verify.names import fold
from tools.verify.unsupported import find_unsupported

ENTAILED, CONTRADICTED = 0.97, 0.98  # probabilities
FRAMED = 0.9  # enough for a quote that holds the very statement, since it cannot be about something else
_PLAIN = "it is raining"
_WORD = re.compile(r"\w+")
_PRESENT = {"was": "is", "were": "are", "had": "has", "have": "has", "did": "do", "does": "do"}
_COMPARATIVE = re.compile(r"\b(?:(?:more|less) \w+|\w{3,}er|worse)\b")


def stances(thesis: Thesis, quotes: Sequence[Evidence], encoders: Encoders, judge: Judge | None) -> list[Stance]:
    """Return whether each quote is for, against or only related to the thesis.

    The judge decides if there is one. The entailer takes the quotes that it gives no ruling on.
    """
    ruled = _ask_judge(thesis, quotes, judge) if judge and quotes else [None] * len(quotes)
    return [ruling or _ask_entailer(thesis, quote, encoders) for ruling, quote in zip(ruled, quotes, strict=True)]


def _to_stance(supports: bool, opposes: bool) -> Stance:
    return "related" if supports == opposes else "for" if supports else "against"


def _ask_judge(thesis: Thesis, quotes: Sequence[Evidence], judge: Judge) -> list[Stance | None]:
    denial = f"This is false: “{thesis.statement}”"
    if thesis.falsified_if:
        denial = " Or ".join([f"At least one of these holds. {denial}", *(f"“{each}”" for each in thesis.falsified_if)])
    texts = [f"{quote.label}: {quote.quote}" for quote in quotes]
    opinions = judge.supports([(statement, text) for text in texts for statement in (thesis.statement, denial)])

    def stance(pro: Judgement | None, contra: Judgement | None) -> Stance | None:
        return _to_stance(pro.verdict == "supported", contra.verdict == "supported") if pro and contra else None

    return list(map(stance, opinions[::2], opinions[1::2]))


def _ask_entailer(thesis: Thesis, quote: Evidence, encoders: Encoders) -> Stance:
    said, hypothesis = Sentence(quote.quote, quote.title, quote.heading), Sentence(thesis.statement)
    supports, opposes = _check_entailment(said, hypothesis, encoders)
    # The entailer takes almost any other comparison for a denial, so the quote must say the reverse, or say "not".
    if opposes and " than " in hypothesis.text and not (said.negated or hypothesis.negated or _probe(said, hypothesis)):
        opposes = _check_entailment(said, _reverse_comparison(hypothesis), encoders)[0]
    met = any(_check_entailment(said, Sentence(criterion), encoders)[0] for criterion in thesis.falsified_if)
    return _to_stance(supports, opposes or met)


def _reverse_comparison(comparison: Sentence) -> Sentence:
    """Return the comparison with its two things swapped: "A is faster than B" becomes "B is faster than A"."""
    start, _, second = comparison.text.rstrip(".").partition(" than ")
    noun = f" {second.rpartition(' ')[2]} "
    first = start.partition(noun)[0] + noun.rstrip() if noun in start else comparison.opening
    between = start.removeprefix(first)
    first = first if comparison.subject else first[:1].lower() + first[1:]
    return Sentence(f"{second[:1].upper()}{second[1:]}{between} than {first}.")


def _compares_another_aspect(said: Sentence, hypothesis: Sentence) -> bool:
    """Return whether the quote compares another quality than the hypothesis: "answers faster", not "ships faster"."""
    start, than, _ = hypothesis.text.partition(" than ")
    comparative = _COMPARATIVE.findall(start)[-1:] if than else []
    return any(each in said.text for each in comparative) and not stems(start) <= stems(said.labelled)


def _probe(said: Sentence, hypothesis: Sentence) -> str:
    """Return the quote with `_PLAIN` in place of the hypothesis, if it holds those very words, in whichever tense."""
    found = list(_WORD.finditer(said.text))
    held, wanted = (
        [stem(_PRESENT.get(word, word)) for word in map(str.lower, _WORD.findall(each.text))]
        for each in (said, hypothesis)
    )
    for start in range(len(held) if wanted else 0):
        if held[start : start + len(wanted)] == wanted:
            return said.text[: found[start].start()] + _PLAIN + said.text[found[start + len(wanted) - 1].end() :]
    return ""


def _check_entailment(said: Sentence, hypothesis: Sentence, encoders: Encoders) -> tuple[bool, bool]:
    """Return whether the quote implies the hypothesis, and whether it rules it out."""
    if {"whether", "if"} & set(words(said.text)) - set(words(hypothesis.text)):
        return False, False  # it asks or supposes, and asserts neither side
    # The entailer takes a parallel sentence about something else for a denial, and now and then for a paraphrase.
    if not said.speaks_of(hypothesis) or not stems(" ".join(hypothesis.names)) <= stems(fold(said.labelled)):
        return False, False
    if _compares_another_aspect(said, hypothesis):
        return False, False
    entailed, _, contradicted = encoders.entail([(said.in_context, hypothesis.text)])[0]
    supports, opposes = entailed >= ENTAILED, contradicted >= CONTRADICTED
    if probe := _probe(said, hypothesis):
        # Only the words around it are left to judge, so they are read again around a plain sentence.
        asserts, reports, denies = encoders.entail([(probe, f"{_PLAIN.capitalize()}.")])[0]
        supports = (supports and reports < 0.5) or min(entailed, asserts) >= FRAMED
        opposes = opposes or min(contradicted, denies) >= FRAMED
    bent = find_unsupported(hypothesis.text, f"{said.label}\n{said.text}", label=True) or find_distortion(
        hypothesis.text, said.text
    )
    return supports and not bent, opposes or makes_exception(said, hypothesis)
