"""What a note says about itself: its kind, what its writer takes for granted, and what is left to ask."""

import re

from domain.note import Intent, Note, Observation
from domain.task import Background
from domain.text import sentences, terms, words
from graphs.tasks.note.concerns import PERSONAL, find_definite_question, flatten_note, is_asking, split_concerns
from graphs.tasks.note.keywords import drop_similar_phrases, list_content_words
from tools.retrieval.names import names

# The kind sets the days until a page's review and a writer's outline. It plays no part in choosing passages.
_INTENTS: dict[Intent, str] = {
    "primer": r"\b(?:primer|teach me|introduction to)\b|入门",
    "comparison": r"\b(?:vs|versus|compar(?:e|ing|ison)|differences? between)\b|对比|比较|区别",
    "procedural": r"\b(?:steps|checklist|how to|set up|procedure)\b|步骤|流程|教程",
    "evaluative": r"\b(?:worth|enough|should (?:i|we)|downsides?|pros and cons)\b|评估|是否值得",
}
_HEDGED = re.compile(r"(?i)\b(?:maybe|perhaps|probably|presumably|i (?:think|assume|guess|believe)|seems?)\b")
_WISH = re.compile(r"(?i)\b(?:wants?|would|should|plan|thinking|says|needs?)\b")
_FINITE = re.compile(
    r"(?i)\b(?:is|are|was|were|has|have|cannot|can't|does|do|doesn't|don't|will|won't|always|never|every)\b"
)
_INTERVIEW = (
    "What will you decide or do with the answer?",
    "How well do you know the subject already?",
    "Are there constraints, such as a budget, a place, a period or a version?",
)


def observe_note(note: Note) -> Observation:
    text = flatten_note(note)
    statements = (
        []
        if find_definite_question(note)
        else [said for text in split_concerns(note) for said in sentences(text) if not is_asking(said)]
    )
    named = drop_similar_phrases(names(text))[:6]
    return Observation(
        subjects=named,
        intent=next((name for name, cue in _INTENTS.items() if re.search(cue, text, re.IGNORECASE)), "exploratory"),
        assertions=list(filter(_is_assertion, statements)),
        assumptions=list(filter(_HEDGED.search, statements)),
        ambiguities=[name for name in named if re.fullmatch(r"[A-Z]{2,4}", name) and len(terms(text)) < 12],
    )


def _is_assertion(text: str) -> bool:
    """Whether it is a whole sentence about the world, which a source could contradict, and not about the writer."""
    is_sentence = (
        text[0].isupper() and text.endswith(".") and len(words(text)) >= 5 and len(list_content_words(text)) >= 3
    )
    return (
        is_sentence and bool(_FINITE.search(text)) and not any(cue.search(text) for cue in (PERSONAL, _HEDGED, _WISH))
    )


def list_interview_questions(background: Background) -> list[str]:
    """Return up to two questions for the note's writer that have not been asked yet."""
    asked = {question for turn in background.interview for question in turn.questions}
    meanings = [f"What do you mean by “{name}”?" for name in background.observation.ambiguities]
    origins = [f"Where did you learn that “{text.rstrip('.')}”?" for text in background.observation.assertions[:1]]
    return [text for text in (*meanings, _INTERVIEW[0], *origins, *_INTERVIEW[1:]) if text not in asked][:2]
