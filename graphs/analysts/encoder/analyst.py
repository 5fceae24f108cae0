"""Plans, searches and writes with keyword search and two small encoders."""

from collections.abc import Sequence

from domain.analyst import Brief, Extraction, Focus, Step
from domain.claim import Claim
from domain.errors import InputError
from domain.note import Note, Observation
from domain.page import Draft
from domain.plan import Estimate, Plan, Question
from domain.protocols import Encoders, Journal, Library
from domain.settings import Settings
from domain.source import Hit
from graphs.analysts.encoder import hops, observing, planning, shapes
from graphs.analysts.encoder.answers import answers
from graphs.analysts.encoder.clauses import gist, single_question
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.encoder.phrases import keywords
from graphs.analysts.encoder.quotes import Pick
from graphs.analysts.encoder.study import study


class EncoderAnalyst:
    def __init__(self, library: Library, encoders: Encoders, settings: Settings, journal: Journal) -> None:
        self._library, self._settings = library, settings
        self._meaning = Meaning(encoders, journal)
        self._studies: dict[tuple[object, ...], list[Pick]] = {}

    def observe(self, note: Note) -> Observation:
        return observing.observe(note)

    def interview(self, brief: Brief) -> list[str]:
        return observing.interview(brief)

    def survey(self, brief: Brief) -> list[str]:
        return [keywords(gist(brief.note))]

    def expand(self, brief: Brief) -> list[Question]:
        picks = [] if single_question(brief.note) else self._study(planning.concerns(brief.note))
        return planning.candidates(brief.note, [pick.concern for pick in picks])

    def echo(self, brief: Brief, candidates: list[Question]) -> list[Question]:
        return planning.echo(candidates, self._meaning, self._settings.max_questions)

    def synthesize(self, brief: Brief, questions: list[Question]) -> Plan:
        return planning.synthesize(brief, questions, self._meaning)

    def estimate(self, plan: Plan) -> Estimate:
        return Estimate(searches=2 * len(plan.questions) if self._library.online else 0)

    def revise(self, plan: Plan, feedback: str) -> Plan:
        raise InputError("Changes in words need a language model. Edit the plan instead, and send it with --plan FILE.")

    def next_step(self, focus: Focus) -> Step:
        query = keywords(focus.question.text)
        return Step(tool="stop") if query in focus.tried else Step(queries=[query])

    def candidates(self, focus: Focus, step: Step, limit: int) -> list[Hit]:
        leads = hops.leads(focus.question.text, self._library, self._meaning)
        return [lead.hit.model_copy(update={"score": lead.score}) for lead in leads[:limit]]

    def extract(self, focus: Focus, step: Step) -> Extraction:
        question, texts = focus.question, [question.text for question in focus.plan.questions]
        if single_question(focus.note):
            leads = hops.leads(question.text, self._library, self._meaning)
            picks = answers(leads, self._library, self._settings.answer_words)
        else:
            picks = self._study(planning.concerns(focus.note, focus.plan.questions))
            picks = [pick for pick in picks if (pick.concern if pick.concern in texts else texts[0]) == question.text]
        claims = [Claim.quoting(pick.quote.evidence(), question.id, question.text, pick.relevance) for pick in picks]
        return Extraction(claims=claims, answered=bool(claims))

    def replan(self, note: Note, plan: Plan, findings: list[Claim], gaps: list[str]) -> list[Question]:
        return []

    def write(self, note: Note, plan: Plan, findings: list[Claim]) -> Draft:
        return shapes.arrange(plan, list({claim.id: claim for claim in findings}.values()))

    def reword(self, rejected: list[tuple[Claim, str]]) -> list[str | None]:
        return [None] * len(rejected)

    def _study(self, concerns: Sequence[str]) -> list[Pick]:
        asked = (self._library.size(), *concerns)
        if asked not in self._studies:
            self._studies[asked] = study(concerns, self._library, self._meaning, self._settings.page_words)
        return self._studies[asked]
