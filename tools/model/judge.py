"""A language model as a second opinion for the verifier."""

from collections.abc import Sequence

from domain.claim import Judgement
from domain.protocols import Cache, Journal
from domain.records import Table
from domain.run import Json
from domain.settings import Settings
from domain.text import digest
from prompts.judging import CONTRADICTS, SUPPORTS
from prompts.prompt import Prompt, R
from tools.model.endpoint import Endpoint
from tools.model.failures import ModelError
from tools.model.language_model import LanguageModel
from tools.model.tokens import batch_by_tokens, size

RULING_TOKENS = 50
MOST_RULINGS = 20
MOST_COMPARISONS = 10  # in a run: possible conflicts grow with the square of its statements, and each costs a call
_COMPARED = Table("compared", dict[str, bool])  # only its keys count


class ModelJudge:
    def __init__(self, model: LanguageModel, journal: Journal | None) -> None:
        self._model, self._journal, self._endpoint = model, journal, model.endpoints["strong"]

    def supports(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement | None]:
        room = self._model.room(SUPPORTS) - size({"cases": []})
        most = min(MOST_RULINGS, self._model.fit_endpoint("strong").reply_tokens // RULING_TOKENS)
        groups = batch_by_tokens(pairs, room, lambda pair: _make_case(MOST_RULINGS, pair), most)
        return [judgement for group in groups for judgement in self._rule_on(group)]

    def contradicts(self, a: str, b: str) -> bool | None:
        reply = self._ask(CONTRADICTS, {"a": a, "b": b}) if self._may_compare(digest(a, b, length=12)) else None
        return reply.contradict if reply else None

    def _may_compare(self, pair: str) -> bool:
        """Return whether the run's limit on comparisons allows this pair, and record it for a resumed run."""
        if not self._journal or pair in (compared := self._journal.load_all(_COMPARED)):
            return True
        if len(compared) >= MOST_COMPARISONS:
            self._journal.warn(f"The judge saw {MOST_COMPARISONS} possible conflicts; the encoders decided the rest.")
            return False
        self._journal.save(_COMPARED[pair], {})
        return True

    def _rule_on(self, pairs: list[tuple[str, str]]) -> list[Judgement | None]:
        reply = self._ask(SUPPORTS, {"cases": [_make_case(number, pair) for number, pair in enumerate(pairs, 1)]})
        rulings = reply.rulings if reply else []
        found = {ruling.id: Judgement(verdict=ruling.verdict, reason=ruling.problem) for ruling in rulings}
        return [found.get(number) for number in range(1, len(pairs) + 1)]

    def _ask(self, prompt: Prompt[R], data: Json) -> R | None:
        try:
            return self._model.ask(prompt, data)
        except ModelError as error:
            if self._journal:
                self._journal.warn(f"Some checks went without the judge {self._endpoint.label}: {error}.")
            return None


def _make_case(number: int, pair: tuple[str, str]) -> Json:
    return {"id": number, "statement": pair[0], "quote": pair[1]}


def judge_models(settings: Settings, cache: Cache, journal: Journal | None) -> list[LanguageModel]:
    """Return the models that the `judges` setting names, or else the main model, or else none."""
    setting = "SOURCEBOOK_JUDGES" if settings.judges else "SOURCEBOOK_MODEL"
    endpoints = [Endpoint.of(name, setting, settings) for name in settings.judges or [settings.model or ""] if name]
    return [LanguageModel(each, each, settings, cache, journal) for each in endpoints]
