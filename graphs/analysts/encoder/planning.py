"""From a note's clauses to sub-questions and a plan."""

from collections.abc import Iterable, Sequence

import numpy as np

from domain.analyst import Brief
from domain.note import Intent, Note
from domain.plan import Plan, Question
from domain.tags import normalize_tags
from domain.text import stems
from graphs.analysts.encoder.clauses import Clause, clauses, gist, single_question
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.encoder.phrases import is_vague
from graphs.analysts.encoder.titles import headline

_SAME_QUESTION = 0.9
_KNOWN_TAG = 0.45  # similarity from which one of the vault's tags fits a note
_TAGS_COMPARED = 200
_MAX_TAGS = 4
_DIRECTIONS: dict[Intent, str] = {
    "comparison": "Set the options side by side",
    "procedural": "Find what must be in place, the steps, and the decisions on the way",
    "exploratory": "Find what the sources say",
    "evaluative": "Gather the evidence for and against",
    "primer": "Explain the subject from its principles to its practice",
}


def numbered(texts: Iterable[str]) -> list[Question]:
    return [Question(id=f"q{number}", text=text[:2000]) for number, text in enumerate(dict.fromkeys(texts), 1)]


def concerns(note: Note, questions: Sequence[Question] | None = None) -> list[str]:
    """What to look for: the note's clauses, without questions that the plan has dropped and with those it has added."""
    said = [clause for clause in clauses(note) if not clause.is_errand]
    if questions is None:
        return [clause.tidy for clause in said]
    planned = [stems(question.text) for question in questions]
    kept = [c.tidy for c in said if not c.asks or is_vague(c.text) or any(stems(c.tidy) <= own for own in planned)]
    return kept + [question.text for question in questions if not stems(question.text) <= stems(" ".join(kept))]


def candidates(note: Note, met: Sequence[str]) -> list[Question]:
    """The note's opening, its questions, and those of its statements that the sources were found to meet."""
    if question := single_question(note):
        return numbered([Clause(question, asks=True).tidy])
    said = [clause for clause in clauses(note) if not clause.is_errand]
    return numbered([said[0].tidy, *(c.tidy for c in said if not is_vague(c.text) and (c.asks or c.tidy in met))])


def echo(questions: Sequence[Question], meaning: Meaning, limit: int) -> list[Question]:
    texts = [question.text for question in questions]
    repeats = np.tril(meaning.similarity(texts, texts), -1).max(axis=1, initial=0) >= _SAME_QUESTION
    return numbered([text for text, is_repeat in zip(texts, repeats, strict=True) if not is_repeat][:limit])


def tags(brief: Brief, title: str, meaning: Meaning) -> list[str]:
    known = brief.known_tags[:_TAGS_COMPARED]
    fit = meaning.similarity([title], [tag.replace("-", " ").replace("/", " ") for tag in known])[0]
    reused = [known[i] for i in np.argsort(-fit)[:2] if fit[i] >= _KNOWN_TAG]
    fresh = [subject for subject in brief.observation.subjects if len(subject.split()) <= 3]
    return normalize_tags([*brief.note.tags, *reused, *fresh], brief.known_tags)[: max(_MAX_TAGS, len(brief.note.tags))]


def synthesize(brief: Brief, questions: list[Question], meaning: Meaning) -> Plan:
    note, seen = brief.note, brief.observation
    title = (note.title or headline(note))[:300]
    return Plan(
        title=title,
        direction=f"{_DIRECTIONS[seen.intent]}: {gist(note)[:600]}",
        tags=tags(brief, title, meaning),
        questions=questions,
        criteria=[f"A cited answer to: {question.text}" for question in questions],
        **seen.model_dump(),
    )
