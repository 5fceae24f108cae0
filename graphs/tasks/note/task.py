"""Plans a note and chooses a reading list for it, with keyword search and two small encoders."""

import threading
from collections.abc import Sequence

from domain.claim import Claim
from domain.errors import InputError
from domain.note import Note, Observation
from domain.page import Draft
from domain.plan import Depth, Estimate, Plan, Question
from domain.protocols import Encoders, Journal, Library
from domain.settings import Settings
from domain.task import Background, Extraction, Focus, Step
from graphs.tasks.note import observing, pages, queries, selection, subjects
from graphs.tasks.note.concerns import (
    drop_asides,
    find_aside_words,
    find_definite_question,
    is_asking,
    merge_to_limit,
    split_concerns,
    strip_background,
)
from graphs.tasks.note.documents import DocumentEdits, offer_documents
from graphs.tasks.note.keywords import list_content_words
from graphs.tasks.note.selection import Selection
from graphs.tasks.questions import make_questions
from tools.retrieval import Scorer
from tools.retrieval.hops import Hops

_HOP_ROUNDS = 2
_FURTHER_RESULTS = 10  # read when a short question turns out to have several answers, or none yet
_NAMING = 30  # passages that help to name the subject
_LENGTH = {"quick": 0.6, "standard": 1.0, "exhaustive": 1.6}


class NoteTask:
    """The `Planner` and `Searcher` for an ordinary note."""

    def __init__(self, library: Library, encoders: Encoders, settings: Settings, journal: Journal) -> None:
        self._library, self._encoders, self._settings, self._journal = library, encoders, settings, journal
        self._scorers: dict[str, Scorer] = {}
        self._hops: dict[tuple[str, int], Hops] = {}
        self._selections: dict[tuple[object, ...], Selection] = {}
        self._selecting = threading.Lock()  # parallel branches share one selection

    def observe(self, note: Note) -> Observation:
        return observing.observe_note(note)

    def interview(self, background: Background) -> list[str]:
        return observing.list_interview_questions(background)

    def survey(self, background: Background) -> list[str]:
        note, scorer = background.note, self._get_scorer(background.note)
        subject = note.title or ", ".join(subjects.find_subjects(note, [], scorer)[:2])
        return queries.drop_words(queries.make_survey_queries(background, subject), find_aside_words(note, scorer))

    def expand(self, background: Background) -> list[Question]:
        return make_questions(split_concerns(background.note))

    def echo(self, background: Background, candidates: list[Question]) -> list[Question]:
        kept = drop_asides([question.text for question in candidates], self._library, self._get_scorer(background.note))
        return make_questions(merge_to_limit(kept, self._settings.max_questions))

    def synthesize(self, background: Background, questions: list[Question]) -> Plan:
        note, scorer = background.note, self._get_scorer(background.note)
        chosen = self._select(note, questions, self._count_page_words(note, "standard"), DocumentEdits())
        found = chosen.ranked[:_NAMING] if chosen.picks else []
        named = subjects.find_subjects(note, found, scorer)
        origins = {q.text: [pick.evidence.origin for pick in chosen.picks if pick.concern == q.text] for q in questions}
        aim = f"Find what the sources say about {', '.join(named) or 'the note'}."
        return Plan(
            title=subjects.choose_title(note, named, [] if find_definite_question(note) else found, scorer),
            direction=" ".join(
                [aim, *(turn.answer for turn in background.interview if list_content_words(turn.answer))]
            ),
            tags=subjects.choose_tags(note, named, background.known_tags, scorer),
            questions=offer_documents(questions, origins, self._library, self._journal),
            **background.observation.model_dump() | {"subjects": named},
        )

    def estimate(self, plan: Plan) -> Estimate:
        return Estimate(searches=2 * len(plan.questions) if self._library.online else 0)

    def revise(self, plan: Plan, feedback: str) -> Plan:
        raise InputError("Changes in words need a language model. Edit the plan instead, and send it with --plan FILE.")

    def choose_step(self, focus: Focus) -> Step:
        if not self._library.online:
            return Step()
        asides = find_aside_words(focus.note, self._get_scorer(focus.note), focus.plan)
        wanted = queries.drop_words(queries.make_round_queries(focus), asides)
        if find_definite_question(focus.note) and focus.round <= _HOP_ROUNDS:
            wanted = [
                queries.shorten_question(focus.question.text),
                *queries.make_follow_up_queries(self._get_hops(focus.note, focus.question)),
            ]
        if fresh := queries.drop_tried(wanted, focus.tried) or wanted[: focus.round == 1]:
            return Step(queries=fresh, ahead=queries.drop_words(queries.make_later_queries(focus), asides))
        return Step(tool="stop")

    def extract(self, focus: Focus, step: Step) -> Extraction:
        note, question, library = focus.note, focus.question, self._library
        is_hopping = library.online and focus.round < _HOP_ROUNDS and find_definite_question(note)
        if is_hopping and self._get_hops(note, question).has_no_one_answer():
            library.read(library.gather([queries.shorten_question(question.text)]).addresses[:_FURTHER_RESULTS])
        # Over folders, a later round is one that the reviewer asked for: the same search, with more room.
        chosen = self._select_for_plan(note, focus.plan, question, 1 if library.online else focus.round)
        taken = {claim.id for claim in focus.findings if claim.question != question.id}
        supports = pages.make_heading(strip_background(question.text))
        own = (pick for pick in chosen.picks if pick.concern == question.text)
        claims = [Claim.quoting(pick.evidence, question.id, supports, pick.relevance) for pick in own]
        claims = [claim for claim in claims if claim.id not in taken]
        if is_hopping and queries.drop_tried(
            queries.make_follow_up_queries(self._get_hops(note, question)), step.queries
        ):
            return Extraction(claims=claims[:2])  # until those queries are read, only the bridges are sure
        is_worth_another_search = library.online and not claims and (is_asking(question.text) or not chosen.picks)
        return Extraction(claims=claims, answered=not is_worth_another_search)

    def write(self, note: Note, plan: Plan, findings: list[Claim]) -> Draft:
        chosen = self._select_for_plan(note, plan, plan.questions[0])
        if not findings:
            return pages.report_nothing_found(plan, chosen.ranked, self._library)
        is_definite = bool(find_definite_question(note))
        return pages.arrange_reading_list(
            plan, findings, chosen.unread, self._library, self._get_scorer(note), is_definite
        )

    def _get_scorer(self, note: Note) -> Scorer:
        if note.text not in self._scorers:
            self._scorers[note.text] = Scorer.for_note(note.prose, self._encoders, self._settings, self._journal)
        return self._scorers[note.text]

    def _get_hops(self, note: Note, question: Question) -> Hops:
        if (key := (question.text, self._library.size())) not in self._hops:
            self._hops[key] = Hops(question.text, self._library, self._get_scorer(note))
        return self._hops[key]

    def _count_page_words(self, note: Note, depth: Depth) -> int:
        words = self._settings.answer_words if find_definite_question(note) else self._settings.page_words
        return round(words * _LENGTH[depth])

    def _select_for_plan(self, note: Note, plan: Plan, question: Question, room: int = 1) -> Selection:
        """Return the passages for a question. The approved questions are searched together, and a later topic alone."""
        edits = DocumentEdits.compare_with_offer(plan, self._library, self._journal)
        approved = [other for other in plan.questions if not other.added]
        budget = room * self._count_page_words(note, plan.depth)
        if question not in approved:
            approved = [question]
        elif find_definite_question(note):
            approved, budget = [question], budget // len(approved)
        unprompted = self._select(note, approved, budget, DocumentEdits(edits.struck))
        return self._select(
            note, approved, budget, edits.drop_known({pick.evidence.origin for pick in unprompted.picks})
        )

    def _select(self, note: Note, questions: Sequence[Question], budget: int, edits: DocumentEdits) -> Selection:
        library, scorer, texts = self._library, self._get_scorer(note), [question.text for question in questions]
        with self._selecting:
            if (key := (library.size(), budget, *texts, edits.key)) not in self._selections:
                if find_definite_question(note) and len(questions) == 1:
                    chosen = selection.select_answers(
                        self._get_hops(note, questions[0]), library, scorer, budget, edits
                    )
                else:
                    chosen = selection.select_passages(texts, library, scorer, budget, edits)
                self._selections[key] = chosen
            return self._selections[key]
