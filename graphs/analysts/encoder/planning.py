"""From a note's clauses to sub-questions and a plan."""

from collections.abc import Iterable, Sequence

import numpy as np

from domain.analyst import Brief
from domain.note import Intent, Note
from domain.plan import Plan, Question
from domain.source import unnumbered
from domain.tags import normalize_tags
from domain.text import STOP_WORDS, stems
from graphs.analysts.encoder.clauses import clauses, considered, gist, single_question
from graphs.analysts.encoder.meaning import Meaning, ranking
from graphs.analysts.encoder.observing import alternatives
from graphs.analysts.encoder.phrases import content, is_vague, names
from graphs.analysts.encoder.phrasing import tidied
from graphs.analysts.encoder.quotes import Pick

_SAME_QUESTION = 0.9
_ASIDE = 0.08  # similarity to the rest of the note below which a clause is about something else
_FITTING_TAG = 0.55  # similarity to the title
_SECOND_HAND = 0.12  # a source's title must fit better: "Logging Cookbook" is close to "write ahead logging"
_TAGS_COMPARED = 200
_MAX_TAGS = 4
_DIRECTIONS: dict[Intent, str] = {
    "comparison": "Set the options side by side, with their trade-offs",
    "procedural": "Find the prerequisites, steps and decision points",
    "exploratory": "Find what the sources say",
    "evaluative": "Gather the evidence and the caveats",
    "primer": "Explain the principles, evolution, practice and application",
}


def numbered(texts: Iterable[str]) -> list[Question]:
    return [Question(id=f"q{number}", text=text[:2000]) for number, text in enumerate(dict.fromkeys(texts), 1)]


def concerns(note: Note, questions: Sequence[Question] | None = None) -> list[str]:
    """What to look for: the note's clauses, less the questions that the plan dropped, and with those that it added."""
    said = clauses(note)
    if questions is None:
        return [clause.tidy for clause in said]
    planned = [question.text for question in questions]
    whole = stems(f"{note.title} {gist(note)}")
    if not any(stems(text) & whole for text in planned):  # the user has turned the plan to another subject
        return planned
    kept = [clause.tidy for clause in said if not clause.asks or is_vague(clause.text) or clause.tidy in planned]
    return kept + [text for text in planned if not stems(text) <= stems(" ".join([note.title, *kept]))] or planned


def candidates(note: Note, title: str, picks: Sequence[Pick]) -> list[Question]:
    """The note's questions, and those of its statements that the sources plainly meet. The rest is background."""
    if question := single_question(note):
        return numbered([tidied(question.rstrip("?.") + "?")])
    said, met = clauses(note), {pick.meets for pick in picks}
    asked = [clause.tidy for clause in said if clause.asks and not is_vague(clause.text)]
    raised = [c.tidy for c in said[1:] if c.tidy in met and not c.asks and not considered(c.text)]
    vague = [c.tidy[:1].lower() + c.tidy[1:] for c in said if c.asks and is_vague(c.text)]
    # "Why?" and "what are the options?" are about the note's subject, which becomes the first question.
    general = f"{title}: {' '.join(vague[:2])}" if vague else title
    is_asked = any(stems(title) <= stems(text) if vague else stems(title) & stems(text) for text in asked)
    return numbered([*([] if is_asked else [general]), *asked, *raised])


def echo(note: Note, questions: Sequence[Question], picks: Sequence[Pick], meaning: Meaning) -> list[Question]:
    """An aside bears on neither the rest of the note nor any source."""
    texts, said = [question.text for question in questions], [clause.tidy for clause in clauses(note)]
    borne_on = {concern for pick in picks for concern in pick.nearest}

    def is_aside(text: str) -> bool:
        rest = [other for other in said if other != text]
        if not picks or text in borne_on or len(rest) < 2 or not meaning.embeds or len(content(text)) < 3:
            return False
        return bool(meaning.similarity([text], [*rest, " ".join(rest)]).max() < _ASIDE)

    repeats = np.tril(meaning.similarity(texts, texts), -1).max(axis=1, initial=0) >= _SAME_QUESTION
    kept = [text for text, is_repeat in zip(texts, repeats, strict=True) if not is_repeat and not is_aside(text)]
    return numbered(kept or texts[:1] or said[:1])


def synthesize(brief: Brief, title: str, questions: list[Question], picks: Sequence[Pick], meaning: Meaning) -> Plan:
    seen = brief.observation
    told = [turn.answer for turn in brief.interview if content(turn.answer)]
    found = stems(" ".join(f"{pick.quote.document.title} {pick.quote.text}" for pick in picks))
    known = [subject for subject in seen.subjects if stems(subject) <= found]
    planned = stems(" ".join([title, *(question.text for question in questions)]))
    # A name that is in neither the plan nor the sources' answer is a detail of the writer's own.
    subjects = [subject for subject in seen.subjects if not picks or stems(subject) <= found | planned]
    return Plan(
        title=title,
        direction=" ".join([f"{_DIRECTIONS[seen.intent]}. {gist(brief.note)[:600]}", *told]),
        tags=_tags(brief, title, (known or seen.subjects)[:2], picks, meaning),
        questions=questions,
        criteria=[f"A quote that answers: {question.text}" for question in questions],
        **seen.model_dump() | {"subjects": subjects},
    )


def _tags(brief: Brief, title: str, subjects: Sequence[str], picks: Sequence[Pick], meaning: Meaning) -> list[str]:
    """The note's own, the vault's that fit, what the main source calls the matter, and the subjects."""
    titles = [unnumbered(pick.quote.document.title) for pick in picks]
    main = [name for name in titles[:3] if 3 * titles.count(name) > len(titles) > 5 and " " in name][:1]
    named = {*names(gist(brief.note)), *alternatives(title)}
    short = [name for name in (*[title] * (title.count(" ") == 1), *subjects, *main) if _fits_a_tag(name)]
    fresh = [name.replace("/", " ") for name in short if " " in name or name in named]
    fresh = fresh or [name for name in short if not name.endswith("ed")]
    known = brief.known_tags[:_TAGS_COMPARED]
    spoken = [tag.replace("-", " ").replace("/", " ") for tag in known]
    fit = meaning.similarity([title, *(name for name in subjects if " " in name)], spoken).max(axis=0)
    fit = np.maximum(fit, meaning.similarity(main, spoken).max(axis=0, initial=0) - _SECOND_HAND)
    fit += [_FITTING_TAG * (frozenset() < stems(tag) <= stems(title)) for tag in spoken]
    reused = [known[index] for index in ranking(fit)[:2] if fit[index] >= _FITTING_TAG]
    tags = normalize_tags([*brief.note.tags, *reused, *fresh], brief.known_tags)
    return tags[: max(_MAX_TAGS, len(brief.note.tags))]


def _fits_a_tag(name: str) -> bool:
    tokens = name.split()
    is_short = len(tokens) <= 3 and len(name) <= (32 if name.isascii() or len(tokens) > 1 else 12)
    return is_short and not any(token in STOP_WORDS or token.isdigit() for token in tokens)
