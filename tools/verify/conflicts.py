"""Whether two sentences conflict, or one states the other. Cheap gates come before any model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from domain.errors import tolerate_missing_encoder
from domain.protocols import Encoders, Judge
from domain.settings.encoders import EncoderSettings
from tools.verify.analysis import Sentence, analyse_sentences, closeness, find_shared_words
from tools.verify.beliefs import find_rebuttal
from tools.verify.distortions import find_distortion
from tools.verify.figures import describe_differing_figure, find_differing_figures, has_same_figures
from tools.verify.subjects import has_same_subject
from tools.verify.unsupported import find_unsupported

CLOSE, RESTATED = 1 / 3, 0.6  # shares of a sentence's words that another has
LIKELY, STATED = 0.5, 0.9  # probabilities of contradiction and of entailment
MAX_PAIRS = 60  # that the entailer reads in one search, the closest first
MAX_RULINGS = 4  # that a judge is asked for in one search, since each costs a call
CONTRADICTION = "the statements contradict each other"


class Clash(NamedTuple):
    old: Sentence
    new: Sentence
    reason: str
    sure: bool = True  # without a judge's word


class ConflictDetector:
    """Finds statements that conflict.

    Without the entailer, it finds only those that differ in a figure or a negation.
    """

    def __init__(self, encoders: Encoders, settings: EncoderSettings, judge: Judge | None = None) -> None:
        self._encoders = encoders
        self._threshold = settings.contradiction_threshold
        self.judge = judge

    def compare(self, a: str, b: str) -> str | None:
        """Return the reason why two texts conflict, taken as coming from two sources, or None if they do not."""
        found = self.find(analyse_sentences(b, source="b"), analyse_sentences(a, source="a"))
        return found[0].reason if found else None

    def find(self, new: Sequence[Sentence], old: Sequence[Sentence]) -> list[Clash]:
        """Return the conflicts of each new sentence with the old ones, and with the new ones before it."""
        pairs = sorted(_pair_comparable(new, old), key=lambda pair: -closeness(*pair))[:MAX_PAIRS]
        return self._confirm_clashes([clash for pair in pairs if (clash := self._find_clash(*pair))])

    def against(self, assertions: Sequence[str], found: Sequence[Sentence]) -> list[Clash]:
        """Return a clash for each of a note's assertions that one of the `found` sentences contradicts."""
        return self._confirm_clashes(
            [clash for text in assertions if (clash := self._find_rebuttal(Sentence(text), found))]
        )

    def states(self, source: Sentence, said: Sentence) -> bool:
        """Return whether the source says all that `said` does. To contain its words is not enough: it may deny them."""
        if source.text == said.text:
            return not said.leans_on_label or source.label == said.label or has_same_subject(source, said)
        if len(said.words & source.words) < RESTATED * len(said.words) or not has_same_subject(source, said):
            return False
        if find_unsupported(said.text, f"{source.label}\n{source.text}") or find_distortion(said.text, source.text):
            return False
        with tolerate_missing_encoder():
            return bool(self._encoders.entail([(source.in_context, said.text)])[0, 0] >= STATED)
        return False

    def _find_rebuttal(self, belief: Sentence, found: Sequence[Sentence]) -> Clash | None:
        pairs = sorted(
            ((belief, each) for each in found if _are_comparable(belief, each)), key=lambda p: -closeness(*p)
        )
        if clash := next((c for pair in pairs[:MAX_RULINGS] if (c := self._find_clash(*pair)) and c.sure), None):
            return clash
        with tolerate_missing_encoder():
            hit = find_rebuttal(belief.text, found, self._encoders, self._threshold)
            return Clash(belief, found[hit[0]], hit[1]) if hit else None
        return None

    def _find_clash(self, old: Sentence, new: Sentence) -> Clash | None:
        figure = describe_differing_figure(old, new)
        alike = old.words == new.words
        if (
            alike
            and old.negated == new.negated
            and (find_differing_figures(old, new) or (old.numbers and has_same_figures(old, new)))
        ):
            return Clash(old, new, figure) if figure else None
        short, long = sorted((old.text, new.text), key=len)
        with tolerate_missing_encoder():
            if (forward := self._encoders.entail([(long, short)])[0, 2]) < LIKELY:
                return None
            backward = self._encoders.entail([(short, long)])[0, 2]
            # A contradiction holds both ways, though one sentence may be too thin a premise to show it plainly.
            sure = backward >= LIKELY and max(forward, backward) >= self._threshold
            return Clash(old, new, figure or CONTRADICTION, bool(sure))
        return Clash(old, new, "one denies what the other says") if alike and old.negated != new.negated else None

    def _confirm_clashes(self, found: Sequence[Clash]) -> list[Clash]:
        """Return the clashes that the judge confirms, and the sure ones that it gives no ruling on."""
        kept = []
        for rank, clash in enumerate(sorted(found, key=lambda clash: not clash.sure)):
            ruling = None
            if self.judge and rank < MAX_RULINGS:
                ruling = self.judge.contradicts(clash.old.labelled, clash.new.labelled)
            if clash.sure if ruling is None else ruling:
                kept.append(clash)
        return kept


def _pair_comparable(new: Sequence[Sentence], old: Sequence[Sentence]) -> Iterator[tuple[Sentence, Sentence]]:
    for number, later in enumerate(new):
        for earlier in (*old, *new[:number]):
            # Within one document, what looks like a conflict is nearly always a contrast.
            if earlier.source != later.source and _are_comparable(earlier, later):
                yield earlier, later


def _are_comparable(a: Sentence, b: Sentence) -> bool:
    if a.text == b.text or closeness(a, b) < CLOSE or not (a.is_prose and b.is_prose):
        return False
    if a.words != b.words and not (a.is_whole and b.is_whole):
        return False
    if len(find_shared_words(a, b)) < 2 and a.words != b.words and not (a.introduces and b.introduces):
        return False
    # Where several figures differ, as with two years and their two totals, both can be true.
    return has_same_subject(a, b) and len(find_differing_figures(a, b)) <= 1
