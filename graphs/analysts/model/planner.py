"""From note to plan. The model proposes; code keeps only what the note or the sources bear out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from domain.analyst import Analyst, Brief
from domain.claim import Claim
from domain.errors import InputError
from domain.note import Note, Observation
from domain.plan import Plan, Question
from domain.run import Json
from domain.text import sentences, squeeze, terms, words
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.encoder.quotes import label
from graphs.analysts.model.counsel import Counsel
from graphs.analysts.model.memory import alternate, gists, in_turns
from graphs.analysts.model.offers import gives_orders
from graphs.analysts.model.questions import ADDRESS, free_ids, makes_claim, numbered, short_queries
from prompts.planning import ECHO, EXPAND, INTERVIEW, OBSERVE, REPLAN, REVISE, SYNTHESIZE, Observed, SubQuestion
from prompts.prompt import Prompt, as_message
from tools.model import ModelError
from tools.model.tokens import clip, fitting

MOST_QUESTIONS = 5
_GLIMPSE_TOKENS, _KNOWN_TOKENS, _TAG_TOKENS = 600, 400, 200
_ON_SUBJECT, _ABOUT_THE_NOTE = 0.2, 0.35  # cosines: for each sub-question, and for the best of them


@dataclass(frozen=True)
class Planner:
    counsel: Counsel
    fallback: Analyst
    meaning: Meaning

    def observe(self, note: Note) -> Observation:
        if not (seen := self._observed(note)):
            return self.fallback.observe(note)
        return Observation(
            subjects=_as_written(seen.subjects, note) or self.fallback.observe(note).subjects,
            intent=seen.intent,
            assertions=[text for text in _as_written(seen.assertions, note) if _is_assertion(text, note)],
            assumptions=self.counsel.grounded(seen.assumptions[:3], note.text),
            ambiguities=self.counsel.grounded(seen.ambiguities[:3], note.text),
        )

    def interview(self, brief: Brief) -> list[str]:
        if not (reply := self.counsel.ask(INTERVIEW, self._about(brief, INTERVIEW))):
            return self.fallback.interview(brief)
        asked = {question for turn in brief.interview for question in turn.questions}
        return [text for text in reply.questions if text and text not in asked and not ADDRESS.search(text)][:2]

    def survey(self, brief: Brief) -> list[str]:
        """The observation's reply holds the queries, and comes from the cache."""
        seen = self._observed(brief.note)
        queries = short_queries(seen.queries[:4]) if seen else []
        near = self._nearness(queries, brief)
        kept = [query for query, cosine in zip(queries, near, strict=True) if cosine >= _ON_SUBJECT]
        return kept or self.fallback.survey(brief)

    def expand(self, brief: Brief) -> list[Question]:
        data = self._about(brief, EXPAND) | {"limit": MOST_QUESTIONS, "glimpses": []}
        data["glimpses"] = self._glimpses(brief, min(_GLIMPSE_TOKENS, self.counsel.room(EXPAND, data)))
        if not (reply := self.counsel.ask(EXPAND, data)):
            return self.fallback.expand(brief)
        sound = self._sound(reply.questions, _said(brief))
        near = self._nearness([question.text for question in sound], brief)
        if max(near, default=0) < _ABOUT_THE_NOTE:
            self.counsel.fall_back(EXPAND, "its sub-questions did not bear on the note")
            return self.fallback.expand(brief)
        kept = [q for q, cosine in zip(sound, near, strict=True) if cosine >= _ON_SUBJECT or q.depends_on]
        return numbered(kept[:MOST_QUESTIONS])

    def echo(self, brief: Brief, candidates: list[Question]) -> list[Question]:
        if len(candidates) < 2:
            return candidates or self.fallback.echo(brief, candidates)
        by_id = {question.id: question for question in candidates}
        data = {"note": self.counsel.note(ECHO, _said(brief)), "candidates": {q.id: q.text for q in candidates}}
        reply = self.counsel.ask(ECHO, data)
        kept = [by_id[name] for name in dict.fromkeys(reply.keep if reply else []) if name in by_id]
        if not kept:
            if reply:
                self.counsel.fall_back(ECHO, "it kept none of the sub-questions")
            return self.fallback.echo(brief, candidates)
        for question in kept:  # grows as it goes, so that a prerequisite's own prerequisites come too
            kept += [by_id[name] for name in question.depends_on if name in by_id and by_id[name] not in kept]
        return kept

    def synthesize(self, brief: Brief, questions: list[Question]) -> Plan:
        plain = self.fallback.synthesize(brief, questions)
        data = {
            "note": self.counsel.note(SYNTHESIZE, _said(brief)),
            "questions": [question.text for question in questions],
            "known_tags": fitting([*plain.tags, *brief.known_tags], _TAG_TOKENS, str),
        }
        if not (reply := self.counsel.ask(SYNTHESIZE, data)):
            return plain
        allowed = f"{brief.note.text}\n{as_message(data)}"
        is_usable = not (brief.note.title or makes_claim(reply.title))
        title = self._fitting_text(reply.title[:120], brief, allowed) if is_usable else None
        tags = self._tags(reply.tags[:5], allowed)
        changes = {
            "title": title or plain.title,
            "direction": self._fitting_text(reply.direction, brief, allowed) or plain.direction,
            "tags": list(dict.fromkeys([*brief.note.tags, *tags])) if tags else plain.tags,
            "criteria": self.counsel.grounded(reply.criteria[:4], allowed) or plain.criteria,
        }
        return plain.model_copy(update=changes)

    def revise(self, plan: Plan, feedback: str) -> Plan:
        shown = plan.model_dump(include={"title", "direction", "intent", "subjects", "tags", "questions", "criteria"})
        cure = "Say it another way, or edit the plan itself."
        try:
            reply = self.counsel.insist(REVISE, {"plan": shown, "feedback": feedback})
        except ModelError as error:
            raise InputError(f"The language model could not change the plan: {error}. {cure}") from None
        allowed = f"{as_message(shown)}\n{feedback}"
        questions = numbered(self._sound(reply.questions, allowed), keep={q.id for q in plan.questions})
        changes = {
            "title": next(iter(self.counsel.grounded([reply.title], allowed)), plan.title),
            "direction": next(iter(self.counsel.grounded([reply.direction], allowed)), plan.direction),
            "intent": reply.intent,
            "subjects": self.counsel.grounded(reply.subjects, allowed),
            "tags": self._tags(reply.tags, allowed),
            "criteria": self.counsel.grounded(reply.criteria, allowed),
            "questions": [question.model_dump() for question in questions],
        }
        if not questions or (revised := plan.edited(changes)) == plan:
            raise InputError(f"The language model made no usable change to the plan. {cure}")
        return revised

    def replan(self, note: Note, plan: Plan, findings: list[Claim], gaps: list[str]) -> list[Question]:
        """With nothing found, the model's own questions may be at fault, so the note's get their turn first."""
        brief = Brief(note=note, observation=Observation(subjects=plan.subjects, intent=plan.intent))
        own = [] if findings else self.fallback.echo(brief, self.fallback.expand(brief))[:3]
        asked = [question.text for question in plan.questions]
        data: Json = {"note": self.counsel.note(REPLAN, note.body), "gaps": gaps, "asked": asked, "known": []}
        data["known"] = gists(in_turns(findings), min(_KNOWN_TOKENS, self.counsel.room(REPLAN, data)))
        if not (reply := self.counsel.ask(REPLAN, data)):
            proposed = [question.text for question in self.fallback.replan(note, plan, findings, gaps)]
        else:
            whole = [question for question in reply.questions[:3] if len(words(question.text)) > 2]  # not a keyword
            sound = self._sound(whole, f"{note.text}\n{' '.join(asked)}")
            near = self.meaning.similarity([q.text for q in sound], [note.prose, *gaps]).max(axis=1, initial=0)
            proposed = [question.text for question, cosine in zip(sound, near, strict=True) if cosine >= _ON_SUBJECT]
        fresh = [text for text in dict.fromkeys([*(q.text for q in own), *proposed]) if text not in asked]
        names = free_ids({question.id for question in plan.questions})
        return [Question(id=next(names), text=text) for text in fresh]

    def _observed(self, note: Note) -> Observed | None:
        return self.counsel.ask(OBSERVE, {"title": note.title[:300], "note": self.counsel.note(OBSERVE, note.body)})

    def _about(self, brief: Brief, prompt: Prompt[Any]) -> Json:
        observed = brief.observation.model_dump(exclude={"subjects"})
        turns = [{"asked": turn.questions, "answer": turn.answer} for turn in brief.interview]
        return {"note": self.counsel.note(prompt, brief.note.body), **observed, "interview": turns}

    def _glimpses(self, brief: Brief, tokens: int) -> list[str]:
        hits = alternate((self.counsel.library.search(query, 4) for query in self.survey(brief)), label)
        glimpses = (
            f"{label(hit)}: {clip(hit.passage.text, 45)}…" for hit in hits if not gives_orders(hit.passage.text)
        )
        return fitting(glimpses, tokens, str)

    def _sound(self, proposed: list[SubQuestion], allowed: str) -> list[SubQuestion]:
        texts = self.counsel.grounded((q.text for q in proposed if terms(q.text) and len(q.text) <= 2000), allowed)
        return [next(question for question in proposed if question.text == text) for text in texts]

    def _tags(self, tags: list[str], allowed: str) -> list[str]:
        return [tag for tag in tags if self.counsel.grounded([tag], allowed)]

    def _fitting_text(self, text: str, brief: Brief, allowed: str) -> str | None:
        fits = self.counsel.grounded([text], allowed) and self._nearness([text], brief)[0] >= _ON_SUBJECT
        return text if fits else None

    def _nearness(self, texts: Sequence[str], brief: Brief) -> list[float]:
        """To the note or any one sentence of it, since a long note is near to nothing as a whole."""
        parts = [_said(brief), *sentences(_said(brief))[:40]]
        return [float(cosine) for cosine in self.meaning.similarity(texts, parts).max(axis=1, initial=0)]


def _said(brief: Brief) -> str:
    return "\n".join(filter(None, [brief.note.title, brief.note.body, *(turn.answer for turn in brief.interview)]))


def _as_written(texts: Sequence[str], note: Note) -> list[str]:
    """In the note's own spelling. Anything else would put words in the user's mouth."""
    body = squeeze(f"{note.title} {note.body}")
    found = (re.search(re.escape(text.rstrip(".")), body, re.IGNORECASE) for text in texts if terms(text))
    return list(dict.fromkeys(match[0] for match in found if match))


def _is_assertion(text: str, note: Note) -> bool:
    return len(terms(text)) > 1 and not text.endswith("?") and f"{text}?" not in squeeze(note.body)
