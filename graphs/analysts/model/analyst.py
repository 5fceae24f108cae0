"""The `Analyst` protocol, met by a planner, a researcher and a writer that share one model."""

from domain.analyst import Brief, Extraction, Focus, Step
from domain.claim import Claim
from domain.note import Note, Observation
from domain.page import Draft
from domain.plan import Estimate, Plan, Question
from domain.protocols import Encoders, Journal, Library
from domain.settings import Settings
from graphs.analysts.encoder import EncoderAnalyst
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.model import budget
from graphs.analysts.model.counsel import Counsel
from graphs.analysts.model.planner import Planner
from graphs.analysts.model.researcher import Researcher
from graphs.analysts.model.writer import Writer
from tools.model import LanguageModel


class ModelAnalyst:
    def __init__(
        self,
        model: LanguageModel,
        fallback: EncoderAnalyst,
        library: Library,
        encoders: Encoders,
        settings: Settings,
        journal: Journal,
        *,
        guidance: str = "",
    ) -> None:
        """`guidance` is the user's own text for the planning and writing prompts. Judges never see it."""
        counsel, meaning = Counsel(model, library, journal, guidance.strip()), Meaning(encoders, journal)
        self._fallback, self._settings = fallback, settings
        self._planner = Planner(counsel, fallback, meaning)
        self._researcher = Researcher(counsel, fallback, meaning, settings)
        self._writer = Writer(counsel, fallback, settings)

    def observe(self, note: Note) -> Observation:
        return self._planner.observe(note)

    def interview(self, brief: Brief) -> list[str]:
        return self._planner.interview(brief)

    def survey(self, brief: Brief) -> list[str]:
        return self._planner.survey(brief)

    def expand(self, brief: Brief) -> list[Question]:
        return self._planner.expand(brief)

    def echo(self, brief: Brief, candidates: list[Question]) -> list[Question]:
        return self._planner.echo(brief, candidates)

    def synthesize(self, brief: Brief, questions: list[Question]) -> Plan:
        return self._planner.synthesize(brief, questions)

    def estimate(self, plan: Plan) -> Estimate:
        return budget.estimate(plan, self._fallback.estimate(plan).searches, self._settings)

    def revise(self, plan: Plan, feedback: str) -> Plan:
        return self._planner.revise(plan, feedback)

    def next_step(self, focus: Focus) -> Step:
        return self._researcher.next_step(focus)

    def extract(self, focus: Focus, step: Step) -> Extraction:
        return self._researcher.extract(focus, step)

    def replan(self, note: Note, plan: Plan, findings: list[Claim], gaps: list[str]) -> list[Question]:
        return self._planner.replan(note, plan, findings, gaps)

    def write(self, note: Note, plan: Plan, findings: list[Claim]) -> Draft:
        return self._writer.write(note, plan, findings)

    def reword(self, rejected: list[tuple[Claim, str]]) -> list[str | None]:
        return self._writer.reword(rejected)
