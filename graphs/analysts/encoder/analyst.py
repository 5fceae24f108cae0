"""Plans, searches and writes with keyword search and two small encoders."""

import threading
from collections.abc import Sequence
from itertools import chain, zip_longest

from domain.analyst import Brief, Extraction, Focus, Step
from domain.claim import Claim
from domain.errors import InputError
from domain.note import Note, Observation
from domain.page import Draft
from domain.plan import Estimate, Plan, Question
from domain.protocols import Encoders, Journal, Library
from domain.settings import Settings
from domain.source import Hit
from graphs.analysts.encoder import findings as found
from graphs.analysts.encoder import languages, observing, planning, queries, shapes
from graphs.analysts.encoder.answers import answers
from graphs.analysts.encoder.clauses import single_question
from graphs.analysts.encoder.hops import Trail
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.encoder.pool import hit_of, key
from graphs.analysts.encoder.quotes import Pick
from graphs.analysts.encoder.study import study
from graphs.analysts.encoder.titles import title_of

_HOP_ROUNDS = 2
_FURTHER_RESULTS = 10  # read when a short question turns out to have several answers, or none yet
_ADDED_WORDS = 150  # for each sub-question that was added after approval
_QUERIES_FOR_ROUND = 3
_LENGTH = {"quick": 0.6, "standard": 1.0, "exhaustive": 1.6}


class EncoderAnalyst:
    def __init__(self, library: Library, encoders: Encoders, settings: Settings, journal: Journal) -> None:
        self._library, self._settings, self._journal = library, settings, journal
        defaults = Settings.model_fields
        self._english = Meaning(encoders, journal)
        self._foreign = Meaning(
            encoders,
            journal,
            embeds=settings.embedder != defaults["embedder"].default,
            reranks=settings.reranker != defaults["reranker"].default,
        )
        self._studies: dict[tuple[object, ...], list[Pick]] = {}
        self._studying = threading.Lock()  # parallel branches share one study

    def observe(self, note: Note) -> Observation:
        return observing.observe(note, title_of(note, self._meaning(note)))

    def interview(self, brief: Brief) -> list[str]:
        return observing.interview(brief)

    def survey(self, brief: Brief) -> list[str]:
        return queries.survey(brief, title_of(brief.note, self._meaning(brief.note)))

    def expand(self, brief: Brief) -> list[Question]:
        note = brief.note
        return planning.candidates(note, title_of(note, self._meaning(note)), self._first_look(note))

    def echo(self, brief: Brief, candidates: list[Question]) -> list[Question]:
        kept = planning.echo(brief.note, candidates, self._first_look(brief.note), self._meaning(brief.note))
        return kept[: self._settings.max_questions]

    def synthesize(self, brief: Brief, questions: list[Question]) -> Plan:
        note, meaning = brief.note, self._meaning(brief.note)
        return planning.synthesize(brief, title_of(note, meaning), questions, self._first_look(note), meaning)

    def estimate(self, plan: Plan) -> Estimate:
        return Estimate(searches=_QUERIES_FOR_ROUND * len(plan.questions) if self._library.online else 0)

    def revise(self, plan: Plan, feedback: str) -> Plan:
        raise InputError("Changes in words need a language model. Edit the plan instead, and send it with --plan FILE.")

    def next_step(self, focus: Focus) -> Step:
        if focus.round > 1 and not self._library.online:
            return Step(tool="stop", reason="the sources have been searched in full")
        wanted = queries.for_question(focus)
        if single_question(focus.note) and self._library.online and focus.strategy == "direct":
            own = [queries.plainly(focus.question.text)]
            wanted = own + queries.onward(self._trail(focus)) * (focus.round <= _HOP_ROUNDS)
        if fresh := queries.untried(wanted, focus.tried) or wanted[: focus.round == 1]:
            return Step(queries=fresh, ahead=queries.ahead(focus) if self._library.online else [])
        return Step(tool="stop", reason="no query is left to try")

    def candidates(self, focus: Focus, step: Step, limit: int) -> list[Hit]:
        """The passages that bear most on the sub-question, best first, for a language model to read."""
        trail = Trail(focus.question.text, self._library, self._meaning(focus.note), step.queries)
        if single_question(focus.note):
            return [lead.hit for lead in trail.leads[:limit]]
        # A sub-question may make no sense without its note, so the passages chosen for the note take turns.
        picks = sorted(self._for_plan(focus), key=lambda pick: focus.question.text not in pick.nearest)
        chosen = [hit_of(pick.quote.document, pick.quote.document.passage(pick.quote.first.passage)) for pick in picks]
        turns = chain.from_iterable(zip_longest(chosen, (lead.hit for lead in trail.direct)))
        return list({key(hit): hit for hit in turns if hit}.values())[:limit]

    def extract(self, focus: Focus, step: Step) -> Extraction:
        note, plan, question = focus.note, focus.plan, focus.question
        if single_question(note):
            return self._answer(focus, step)
        if found.is_approved(question):
            picks = found.credited_to(question, self._for_plan(focus), plan, focus.findings)
        else:
            picks = self._study(note, [plan.title, question.text], 2 * _ADDED_WORDS)
            picks = [pick for pick in picks if question.text in pick.nearest][:3]
        return Extraction(claims=found.claims(picks, question, plan), answered=bool(picks))

    def replan(self, note: Note, plan: Plan, findings: list[Claim], gaps: list[str]) -> list[Question]:
        return found.second_tries(plan, gaps) if findings and not single_question(note) else []

    def write(self, note: Note, plan: Plan, findings: list[Claim]) -> Draft:
        added = sum(not found.is_approved(question) for question in plan.questions if question.id[0] != "r")
        printed = found.worth_printing(findings, self._budget(note, plan) + _ADDED_WORDS * added)
        return (shapes.arrange_answer if single_question(note) else shapes.arrange)(plan, printed)

    def reword(self, rejected: list[tuple[Claim, str]]) -> list[str | None]:
        return [None] * len(rejected)

    def _answer(self, focus: Focus, step: Step) -> Extraction:
        note, plan, question, library = focus.note, focus.plan, focus.question, self._library
        trail = self._trail(focus)
        if library.online and focus.round == 1 and trail.has_no_one_answer():
            library.read(library.gather([queries.plainly(question.text)]).addresses[:_FURTHER_RESULTS])
            trail = self._trail(focus)
        share = self._budget(note, plan) // len(found.approved(plan))
        picks = answers(trail, library, self._meaning(note), share if found.is_approved(question) else _ADDED_WORDS)
        unasked = library.online and queries.untried(queries.onward(trail), [*focus.tried, *step.queries])
        if unasked and focus.round < _HOP_ROUNDS:  # until those are read, only the bridges are sure
            return Extraction(claims=found.claims(picks[:2], question, plan))
        return Extraction(claims=found.claims(picks, question, plan), answered=bool(picks))

    def _meaning(self, note: Note) -> Meaning:
        if not languages.is_foreign(note.prose[:2000]):
            return self._english
        if self._settings.embedder == Settings.model_fields["embedder"].default:
            self._journal.warn(languages.NOTICE)
        return self._foreign

    def _trail(self, focus: Focus) -> Trail:
        return Trail(focus.question.text, self._library, self._meaning(focus.note))

    def _budget(self, note: Note, plan: Plan) -> int:
        words = self._settings.answer_words if single_question(note) else self._settings.page_words
        return round(words * _LENGTH[plan.depth])

    def _first_look(self, note: Note) -> list[Pick]:
        return [] if single_question(note) else self._study(note, planning.concerns(note), self._settings.page_words)

    def _for_plan(self, focus: Focus) -> list[Pick]:
        concerns = planning.concerns(focus.note, found.approved(focus.plan))
        return self._study(focus.note, concerns, self._budget(focus.note, focus.plan))

    def _study(self, note: Note, concerns: Sequence[str], budget: int) -> list[Pick]:
        with self._studying:
            asked = (self._library.size(), budget, *concerns)
            if asked not in self._studies:
                self._studies[asked] = study(concerns, self._library, self._meaning(note), budget)
            return self._studies[asked]
