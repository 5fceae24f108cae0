"""A language model plans a note in one call, and code keeps only what the note or the sources bear out."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

from domain.errors import InputError
from domain.plan import Estimate, Plan, Question
from domain.protocols import Encoders, Journal, Library
from domain.records import Table
from domain.run import Json
from domain.settings import Settings
from domain.task import Background
from domain.text import sentences, squeeze, stems, terms
from graphs.tasks.note.task import NoteTask
from graphs.tasks.questions import ADDRESS, makes_claim, number_questions
from prompts.planning import INTERVIEW, PLAN, REVISE, DossierRevision, Planned, SubQuestion
from prompts.prompt import Prompt, R, as_message
from tools.model import LanguageModel, ModelError
from tools.model.tokens import clip, fitting
from tools.verify import invented

Q = TypeVar("Q", SubQuestion, Question)
_REPLY = Table("planning", Planned)["reply"]
_OFF_THE_NOTE = "The plan was made without the language model: its questions did not bear on the note."
_TAG_TOKENS = 200
# For the estimate: turns, prompt tokens that a turn adds, and reply tokens, at depth standard.
_TURNS, _TURN_TOKENS, _REPLY_TOKENS = 8, 3000, 6000
_SCALE = {"quick": 0.6, "standard": 1, "exhaustive": 2}


class ModelPlanner(NoteTask):
    """Plans with a model, and as `NoteTask` does when that fails. `guidance` is the user's own text for the planner."""

    def __init__(
        self,
        model: LanguageModel,
        guidance: str,
        library: Library,
        encoders: Encoders,
        settings: Settings,
        journal: Journal,
    ) -> None:
        super().__init__(library, encoders, settings, journal)
        self._model, self._guidance = model, guidance

    def interview(self, background: Background) -> list[str]:
        if not (reply := self._ask(INTERVIEW, self._describe_note(background, INTERVIEW))):
            return super().interview(background)
        asked = {question for turn in background.interview for question in turn.questions}
        return [text for text in reply.questions if text and text not in asked and not ADDRESS.search(text)][:2]

    def survey(self, background: Background) -> list[str]:
        return []

    def expand(self, background: Background) -> list[Question]:
        """Make the one planning call, keep its reply for `echo` and `synthesize`, and return its questions."""
        known_tags = fitting(background.known_tags, _TAG_TOKENS, str)
        if not (reply := self._ask(PLAN, self._describe_note(background, PLAN) | {"known_tags": known_tags})):
            return super().expand(background)
        self._journal.save(_REPLY, reply)
        return number_questions([each for each in reply.questions[:8] if _is_question(each.text)])

    def echo(self, background: Background, candidates: list[Question]) -> list[Question]:
        """Drop questions that invent a name or figure, and add the user's questions and beliefs that none covers."""
        if not (reply := self._load_reply(background)):
            if self._journal.load(_REPLY):
                self._journal.warn(_OFF_THE_NOTE)
            return super().echo(background, super().expand(background))
        kept = self._keep_grounded_questions(candidates, _join_user_words(background))
        planned = stems(" ".join(question.text for question in kept))
        asked = [text for text in sentences(background.note.prose) if text.endswith("?")]
        untested = [text for text in reply.assertions if 4 * len(planned & stems(text)) < len(stems(text))]
        missed = [text for text in asked if planned.isdisjoint(stems(text))]
        missed += [f"Is it true that “{text}”?" for text in untested]
        return number_questions(
            [*kept, *(SubQuestion(id="", text=text, depends_on=[]) for text in missed if terms(text))]
        )

    def synthesize(self, background: Background, questions: list[Question]) -> Plan:
        """Return the plan with the title, direction and tags from the planning call, where they invent nothing."""
        plain = super().synthesize(background, questions)
        if not (reply := self._load_reply(background)):
            return plain
        said = _join_user_words(background)
        titles = (
            [] if background.note.title or makes_claim(reply.title) else self._keep_grounded([reply.title[:120]], said)
        )
        changes = {
            "title": next(iter(titles), plain.title),
            "direction": next(iter(self._keep_grounded([reply.direction], said)), plain.direction),
            "intent": reply.intent,
            "subjects": _find_in_note(reply.subjects, said) or plain.subjects,
            "tags": list(
                dict.fromkeys([*background.note.tags, *(self._keep_grounded(reply.tags[:5], said) or plain.tags)])
            ),
            "assertions": reply.assertions,
            "assumptions": self._keep_grounded(reply.assumptions[:3], said),
            "ambiguities": self._keep_grounded(reply.ambiguities[:3], said),
        }
        return plain.model_copy(update=changes)

    def estimate(self, plan: Plan) -> Estimate:
        """Return the plan's rough cost, with no discount for cached prompts."""
        turns, judges = round(_TURNS * _SCALE[plan.depth]) + len(plan.pages), len(self._settings.judges) or 1
        sent = _TURN_TOKENS * (turns * (turns + 1) // 2 + 4 * judges)
        endpoint = self._model.endpoints["strong"]
        cost = round(endpoint.cost(sent, _REPLY_TOKENS), 4) if endpoint.price else None
        searches = super().estimate(plan).searches
        return Estimate(searches=searches, model_calls=turns + 2 * judges + 1, tokens=sent + _REPLY_TOKENS, cost=cost)

    def revise(self, plan: Plan, feedback: str) -> Plan:
        shown = plan.model_dump(include={"title", "direction", "intent", "subjects", "tags", "questions", "criteria"})
        prompt = replace(REVISE, reply=DossierRevision) if plan.pages else REVISE
        cure = "Say it another way, or edit the plan itself."
        try:
            reply = self._model.ask(prompt, {"plan": shown, "feedback": feedback}, self._clip_guidance(REVISE))
        except ModelError as error:
            raise InputError(f"The language model could not change the plan: {error}. {cure}") from None
        allowed = f"{as_message(shown)}\n{feedback}"
        questions = number_questions(
            self._keep_grounded_questions(reply.questions, allowed), keep={q.id for q in plan.questions}
        )
        changes = {
            "title": next(iter(self._keep_grounded([reply.title], allowed)), plan.title),
            "direction": next(iter(self._keep_grounded([reply.direction], allowed)), plan.direction),
            "intent": reply.intent,
            "subjects": self._keep_grounded(reply.subjects, allowed),
            "tags": self._keep_grounded(reply.tags, allowed),
            "criteria": self._keep_grounded(reply.criteria, allowed),
            "questions": [question.model_dump(exclude={"documents"}) for question in questions],
        }
        if not questions or (revised := plan.edited(changes)) == plan:
            raise InputError(f"The language model made no usable change to the plan. {cure}")
        return revised

    def _load_reply(self, background: Background) -> Planned | None:
        """Return the planning call's reply with only the note's own beliefs, or None if it missed the subject."""
        if not (reply := self._journal.load(_REPLY)):
            return None
        said = _join_user_words(background)
        questions = self._keep_grounded_questions(reply.questions[:8], said)
        if 2 * sum(not stems(question.text).isdisjoint(stems(said)) for question in questions) <= len(questions):
            return None
        quoted = (text for text in _find_in_note(reply.assertions, said) if len(terms(text)) > 1)
        beliefs = [text for text in quoted if not text.endswith("?") and f"{text}?" not in said]
        return reply.model_copy(update={"assertions": beliefs})

    def _ask(self, prompt: Prompt[R], data: Json) -> R | None:
        try:
            return self._model.ask(prompt, data, self._clip_guidance(prompt))
        except ModelError as error:
            self._journal.warn(f"The {prompt.name} was made without the language model: {error}.")
            return None

    def _describe_note(self, background: Background, prompt: Prompt[Any]) -> Json:
        note = self._clip_text(
            "the note",
            "\n".join(filter(None, [background.note.title, background.note.body])),
            self._model.room(prompt) // 2,
        )
        return {
            "note": note,
            "interview": [{"asked": turn.questions, "answer": turn.answer} for turn in background.interview],
        }

    def _clip_guidance(self, prompt: Prompt[Any]) -> str:
        return self._clip_text("your guidance", self._guidance, self._model.room(prompt) // 4)

    def _clip_text(self, what: str, text: str, tokens: int) -> str:
        """Return as much of the text as fits the tokens, and warn if that is not all."""
        if (start := clip(text, tokens)) != text:
            self._journal.warn(
                f"The language model saw only the start of {what}. Shorten it, or raise SOURCEBOOK_MODEL_WINDOW."
            )
        return start

    def _keep_grounded_questions(self, proposed: list[Q], allowed: str) -> list[Q]:
        texts = self._keep_grounded((q.text for q in proposed if _is_question(q.text)), allowed)
        return [next(question for question in proposed if question.text == text) for text in texts]

    def _keep_grounded(self, texts: Iterable[str], allowed: str) -> list[str]:
        """Return the texts that invent nothing: no address beyond `allowed`, and no figure or name beyond a source."""
        return [
            text
            for text in dict.fromkeys(filter(None, texts))
            if all("/" not in word and self._library.mentions(word) for word in invented(text, allowed))
        ]


def _is_question(text: str) -> bool:
    return bool(terms(text)) and len(text) <= 2000


def _join_user_words(background: Background) -> str:
    return squeeze(
        " ".join([background.note.title, background.note.body, *(turn.answer for turn in background.interview)])
    )


def _find_in_note(texts: list[str], said: str) -> list[str]:
    """Return those texts that occur in what the user said, in the user's own spelling."""
    found = (re.search(re.escape(text.rstrip(".")), said, re.IGNORECASE) for text in texts if terms(text))
    return list(dict.fromkeys(match[0] for match in found if match))
