"""What a note is about, as noun phrases: they name the page and tag it, and assert nothing."""

import re
from collections.abc import Sequence

import numpy as np

from domain.note import Note
from domain.source import Hit
from domain.tags import normalize_tags
from domain.text import CJK, sentences, stem, stems, words
from graphs.tasks.note.concerns import flatten_note, is_asking, split_concerns
from graphs.tasks.note.keywords import Run, drop_similar_phrases, list_content_words, split_word_runs
from tools.retrieval import Scorer, best_first
from tools.retrieval.excerpts import preview
from tools.retrieval.names import names
from tools.retrieval.scorer import Floats

_ARTICLES = frozenset("a an the my our your their".split())  # noqa: SIM905
_BEFORE_A_NOUN = _ARTICLES | set("of for on in with from about vs between".split())  # noqa: SIM905
_VERB = re.compile(r"(?i)\b(?:is|are|was|were|do|does|don't|doesn't|can|cannot|will)\b")
_PHRASE_WORDS, _TITLE_CHARACTERS = 3, 90
_COMPARED = 40
_ALSO_A_SUBJECT = 0.4  # of the best phrase's similarity to the note
_FITTING_TAG = 0.55  # similarity to a subject
_MAX_SUBJECTS, _MAX_TAGS = 3, 4


def find_subjects(note: Note, found: Sequence[Hit], scorer: Scorer) -> list[str]:
    """Return the note's main noun phrases, best first. `found` holds the passages that match the note best."""
    phrases = _find_noun_phrases("\n".join(split_concerns(note)), found)[:_COMPARED]
    fit = _rate_phrases(phrases, flatten_note(note), found, scorer)
    return drop_similar_phrases(phrases[at] for at in best_first(fit) if fit[at] >= _ALSO_A_SUBJECT * fit.max())[
        :_MAX_SUBJECTS
    ]


def _rate_phrases(phrases: Sequence[str], note: str, found: Sequence[Hit], scorer: Scorer) -> Floats:
    """Return how close each phrase is to the note and, with equal weight, to its best passages."""
    cosines = scorer.similarity([note, *map(preview, found[:5])], phrases)
    return np.asarray(cosines[0] + cosines[1:].sum(axis=0) / 5)


def _find_noun_phrases(text: str, found: Sequence[Hit]) -> list[str]:
    """Return the text's phrases that it or the passages use as nouns: in a name or heading, or after "the"."""

    def key(phrase: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(stem, words(" ".join(phrase))))

    own = split_word_runs(text)
    headings = ". ".join({name for hit in found for name in (hit.title, *hit.passage.headings)})
    used = [*own, *split_word_runs("\n".join(hit.passage.text for hit in found))]
    nouns = {key(run.words) for run in [*split_word_runs(headings), *filter(_is_noun, used)]} | {
        key([n]) for n in names(text)
    }
    sizes = range(_PHRASE_WORDS, 0, -1)
    parts = (run.words[start : start + size] for run in own for size in sizes for start in range(len(run.words)))
    attested = [" ".join(part) for part in parts if key(part) in nouns or re.fullmatch(f"[{CJK}]{{2,12}}", part[0])]
    longest = [phrase for phrase in attested if not any(stems(phrase) < stems(other) for other in attested)]
    # Failing that, a run may be a whole belief, such as "vaccines cause autism", whose ends are its nouns.
    return list(
        dict.fromkeys(
            longest or [word[:_TITLE_CHARACTERS] for run in own for word in run.words[:: max(1, len(run.words) - 1)]]
        )
    )


def _is_noun(run: Run) -> bool:
    is_short = len(run.words) <= 2 and run.after not in _ARTICLES and not run.words[-1].endswith("ed")
    return bool(_VERB.match(run.after)) or run.after == "vs" or (run.before in _BEFORE_A_NOUN and is_short)


def choose_title(note: Note, named: Sequence[str], found: Sequence[Hit], scorer: Scorer) -> str:
    """Return the note's own title, or its question that is closest to all of it, or else its opening words.

    Those may state a false belief, so they stand in quotation marks, unless the note has one plain subject.
    """
    if own := note.title or "".join(re.findall(r"\A# +(.{1,120})\n", note.body)):
        return own[:300]
    text, subject = flatten_note(note), stems(" ".join(named[:1]))
    said = [each for concern in split_concerns(note) for each in sentences(concern)][:_COMPARED]
    options = [_shorten_title(each) for each in said if is_asking(each)]
    options = [each for each in options if subject & stems(each) or len(said) == 1]
    if not options and len(said) == len(named) == 1 and (" " in named[0] or subject == stems(text)):
        options = list(named)
    if not options:
        return f"On “{_shorten_title(*said)}”"
    best = options[best_first(_rate_phrases(options, text, found, scorer))[0]]
    return best[:1].upper() + best[1:] if re.match(r"[^\W\d_A-Z]+(?![\w.])", best) else best


def _shorten_title(*said: str) -> str:
    """Join sentences and cut them to a title's length: after a sentence or a clause, if one ends there."""
    text = " ".join([*(f"{each};" if each[-1].isalnum() else each for each in said[:-1]), *said[-1:]])
    text = re.sub(r"(?i)^(?:(?:and|but|so|also),? )+(?=\S)", "", text)
    if len(text) <= _TITLE_CHARACTERS:
        return text.rstrip(".") or text
    start = text[:_TITLE_CHARACTERS]
    if clauses := re.match(r"(.{20,}?[?!]|.{20,}(?=\. )|.{20,}(?=[,;:] | [-–—(]))", start):
        return clauses[1]
    return start.rsplit(" ", 1)[0] + "…"


def choose_tags(note: Note, named: Sequence[str], known: Sequence[str], scorer: Scorer) -> list[str]:
    """Return the note's own tags, then those of the vault that fit its subjects, then the subjects themselves."""
    spoken = [tag.replace("-", " ").replace("/", " ") for tag in known[:200]]
    fit = scorer.similarity(named, spoken).max(axis=0, initial=0)
    reused = [known[index] for index in best_first(fit)[:2] if fit[index] >= _FITTING_TAG]
    fresh = [name for name in named[:2] if list_content_words(name) and len(name.split()) <= _PHRASE_WORDS]
    return normalize_tags([*note.tags, *reused, *fresh], known)[: max(_MAX_TAGS, len(note.tags))]
