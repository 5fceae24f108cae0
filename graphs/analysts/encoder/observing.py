"""What a note says about itself: subjects, intent, and what its writer takes for granted."""

import re

from domain.analyst import Brief
from domain.note import Intent, Note, Observation
from domain.text import STOP_WORDS, terms, words
from graphs.analysts.encoder.clauses import Clause, clauses, gist, single_question
from graphs.analysts.encoder.phrases import content, distinct, key_phrases, names

_INTENTS: dict[Intent, str] = {
    "primer": r"\bprimer\b|\bcrash course\b|\bteach me\b|\bbeginner'?s guide\b|\bintroduction to\b|入门",
    "comparison": r"\b(?:vs|versus|compar(?:e|ing|ison)|stack up|differences? between)\b|对比|比较|区别",
    "procedural": r"\b(?:steps|checklist|how to|set up|procedure|walk me through"
    r"|how (?:do|can|should) (?:i|we) (?:do|set|install|make|build|move))\b|步骤|流程|教程",
    "evaluative": r"\b(?:worth|(?:good|solid|safe|fast) enough|good idea|should (?:i|we)|downsides?|pros and cons"
    r"|feasib\w+|evaluate|assess)\b|^could \S+ replace|评估|是否值得|可行性",
}
_SIDE = r"[\w.+#=/-]+"
_VERSUS = re.compile(r"\s+(?:vs\.?|versus)\s+", re.IGNORECASE)
_EITHER = re.compile(r",? or |, ")
_PERSONAL = re.compile(r"(?i)\b(?:i|we|our|my|me|us|someone|right now|last (?:night|week|time)|yesterday)\b")
_HEDGED = re.compile(
    r"(?i)\b(?:maybe|perhaps|probably|presumably|i (?:think|thought|assume|guess|believe)|assuming|seems?)\b"
)
_WISH = re.compile(r"(?i)\b(?:wants?|would|should|plan is|thinking|says|takes \d)\b|^needs?\b")
_FINITE = re.compile(
    r"(?i)\b(?:is|are|was|were|has|have|cannot|can't|does|do|doesn't|don't|will|won't|always|never|every|whenever"
    r"|automatically)\b|[a-z]{3}(?:ed|[^su]s) (?:the|an?|at|in|by|\d)"
)
_CONSEQUENCE = re.compile(r",? so (?!that\b)")
_BELIEF = re.compile(r"(?i)^(?:i|we) (?:know|heard|read|think|thought|believe) (?:that )?")
_MAX_SUBJECTS = 6

_INTERVIEW = {
    "goal": "What will you decide or do with the answer?",
    "background": "How well do you know the subject already?",
    "constraints": "Are there constraints, such as a budget, a place, a period or a version?",
}
_ALREADY_TOLD = {
    "goal": r"\b(?:so that|in order to|want to|need to|decide|deciding|choose|choosing|goal)\b",
    "background": r"\b(?:beginner|new to|expert|experienced?|familiar|never (?:used|done)|as an? )",
    "constraints": r"\b(?:budget|deadline|at most|no more than|must|only|version|without)\b|[$€£]\d",
}


def observe(note: Note, title: str) -> Observation:
    said = clauses(note)
    statements = [] if single_question(note) else [clause for clause in said if not clause.asks]
    subjects = _subjects(note, title)
    return Observation(
        subjects=subjects,
        intent=_intent(note),
        assertions=[text for clause in statements if (text := _assertion(clause))],
        assumptions=[clause.tidy for clause in statements if _HEDGED.search(clause.text) and not _assertion(clause)],
        ambiguities=[name for name in subjects if _is_unexplained(name, note)],
    )


def alternatives(text: str) -> list[str]:
    """The things that a clause weighs against each other: `a vs b`, or `a, b or c`."""
    pieces = re.split(r": | - |[?()]|\.(?: |$)", text)
    for piece in sorted(pieces, key=lambda piece: not _VERSUS.search(piece)):
        sides = _VERSUS.split(piece)
        if len(sides) == 1 and (between := re.search(r"(?i)(?:between|compare) (.+) (?:and|with|to) (.+)", piece)):
            sides = [*between[1].split(", "), between[2]]
        elif len(sides) == 1 and " or " in piece:
            sides = _EITHER.split(piece)
        found = [_side(side, is_first=place == 0) for place, side in enumerate(sides)]
        if 2 <= len(found) <= 4 and all(found) and len(set(found)) == len(found):
            return found
    return []


def _side(text: str, is_first: bool) -> str:
    """The words next to the `vs` or `or`."""
    tokens = re.findall(_SIDE, text.split(", ")[-1 if is_first else 0])
    run: list[str] = []
    for token in reversed(tokens) if is_first else tokens:
        if token.casefold() not in STOP_WORDS:
            run.append(token.rstrip("."))
        elif run:
            break
    return " ".join(reversed(run) if is_first else run) if len(run) <= 3 else ""


def _intent(note: Note) -> Intent:
    text, opening = " ".join(clause.text for clause in clauses(note)), clauses(note)[0]
    if opening.asks and len(words(opening.text)) <= 14 and not single_question(note) and alternatives(opening.text):
        return "comparison"
    return next((name for name, cue in _INTENTS.items() if re.search(cue, text, re.IGNORECASE)), "exploratory")


def _subjects(note: Note, title: str) -> list[str]:
    text = gist(note)
    if single_question(note):
        return (distinct(names(text)) or distinct(key_phrases(text)))[:_MAX_SUBJECTS]
    sides = alternatives(text) if _intent(note) == "comparison" else []
    # Away from the title, a short run of capitals is more often a unit or shorthand than a subject.
    named = [name for name in names(text) if len(name.split()) <= 5 and (len(name) > 3 or name in title)]
    phrases = [phrase for place, phrase in enumerate(key_phrases(title)) if not place or len(words(phrase)) > 1]
    phrases = [phrase for phrase in phrases if f"{phrase} of " not in title or " " in phrase] or key_phrases(title)
    return distinct([*sides, *(name for name in named if name in title), *phrases, *named])[:_MAX_SUBJECTS]


def _assertion(clause: Clause) -> str:
    """A statement about the world, which a source could contradict; not one about the writer's own affairs."""
    claim = _CONSEQUENCE.split(_BELIEF.sub("", re.sub(r" \(.*?\)", "", clause.text)))[0]
    if _PERSONAL.search(claim) or _HEDGED.search(claim) or _WISH.search(claim):
        return ""
    return clause.text if len(content(claim)) >= 3 and len(words(claim)) >= 5 and _FINITE.search(claim) else ""


def _is_unexplained(name: str, note: Note) -> bool:
    """A short acronym that the note never spells out, in a note too brief to make it plain."""
    initials = "".join(word[0] for word in words(note.prose.replace(name, " ")))
    is_acronym = bool(re.fullmatch(r"[A-Z]{2,4}", name))
    return is_acronym and name.casefold() not in initials and len(terms(note.prose)) < 12


def interview(brief: Brief) -> list[str]:
    """Each thing is asked once, whatever the answer, and only if the user has not said it."""
    told = " ".join([brief.note.prose, *(turn.answer for turn in brief.interview)])
    asked = {question for turn in brief.interview for question in turn.questions}
    unknown = [_INTERVIEW[topic] for topic, cue in _ALREADY_TOLD.items() if not re.search(cue, told, re.IGNORECASE)]
    meanings = [f"What do you mean by “{name}”?" for name in brief.observation.ambiguities]
    origins = [f"Where did you learn that “{text.rstrip('.')}”?" for text in brief.observation.assertions[:1]]
    return [question for question in (*meanings, *unknown[:1], *origins, *unknown[1:]) if question not in asked][:2]
