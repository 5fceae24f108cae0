"""A note taken apart into its concerns: its questions, list items and other sentences, in the user's words."""

import re
from collections.abc import Sequence

from domain.note import Note
from domain.plan import Plan
from domain.protocols import Library
from domain.text import STOP_WORDS, sentences, squeeze, stems, words
from graphs.tasks.note.keywords import list_content_words
from tools.retrieval import Scorer
from tools.retrieval.excerpts import preview

_WH = r"(?:what|whats|why|how|where|when|which|who|whom|whose)\b"
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have)\b"
_INDIRECT = r"\b(?:not sure|unsure|no idea|wonder(?:ing)?)\b"
_ASKS = re.compile(rf"(?i)^(?:(?:and|but|so|also) )?(?:why\b|how\b|(?:{_WH}|{_AUXILIARY})[^.!]*$)|[?？؟]|{_INDIRECT}")
_OPEN_ENDED = re.compile(r"(?i)\b(?:how to|should|vs|versus|best way|worth)\b")
PERSONAL = re.compile(
    r"\b[Ii]\b(?=[ '’][a-z])(?! (?:of|and|in|was|is)\b)|\b(?:we|our|my|us)\b|(?:^|[.?!] )(?:We|Our|My) [a-z]"
)
_BULLET = re.compile(r"^\s*(?:[-*+•>]|\d{1,2}[.)]|#{1,6})\s+(?:\[[ xX]\]\s+)?")
_LOOSE_LINKS = re.compile(r"(?m)(?:^|(?<=[.?!]) )(?:[Ss]ee (?:also )?)?(?:#\S+ )*(?:\[\[[^\[\]\n]*\]\][ ,.]*)+(?=$|#)")
_MARKUP = re.compile(r"(?m)^```(?s:.*?)^```|\*\*|`+|%%.*?%%|!\[\[[^\[\]]*\]\]|\[([^\[\]]*)\]\([^()]*\)")
_WRAPPED = 60  # characters; a shorter line may have ended because its writer ended it
_UNRELATED, _SPOKEN_TO = 0.12, 0.3  # similarities
_SEARCHABLE = 0.2  # stricter, since a remark that is searched for leaves the machine
_LONGEST, _MOST = 2000, 30  # characters of a question in a plan, and questions


def is_asking(text: str) -> bool:
    """Whether the text asks something, with or without a question mark."""
    return bool(_ASKS.search(text))


def split_concerns(note: Note) -> list[str]:
    """Return the note's concerns: each question with the statements that lead up to it, and each other sentence."""
    if question := find_definite_question(note):
        return [question]
    found: list[str] = []
    for line in _split_lines(note):
        own: list[str] = []
        has_question = any(map(is_asking, said := sentences(line)))
        for at, sentence in enumerate(said):
            is_background = has_question and not (is_asking(said[at - 1]) and any(map(is_asking, said[at:])))
            if own and (
                is_background or not (list_content_words(sentence) and list_content_words(own[-1]))
            ):  # "Why?" names nothing
                own[-1] += f" {sentence}"
            else:
                own.append(sentence)
        found += own
    wordless = squeeze(note.title or " ".join([*note.links, *note.tags]) or note.body)
    return merge_to_limit(list(dict.fromkeys(text[:_LONGEST] for text in found or [wordless])), _MOST)


def strip_background(concern: str) -> str:
    """Return only the concern's questions, or all of it if they name no subject by themselves."""
    asked = " ".join(filter(is_asking, sentences(concern)))
    return asked if list_content_words(asked) else concern


def flatten_note(note: Note) -> str:
    """Return the note on one line, without its markup."""
    return " ".join(split_concerns(note))


def drop_asides(texts: Sequence[str], library: Library, scorer: Scorer) -> list[str]:
    """Return the texts without those that ask nothing and have nothing to do with the others or with the sources."""

    def is_aside(text: str) -> bool:
        if (
            is_asking(text)
            or scorer.similarity([text], [other for other in texts if other != text]).max() >= _UNRELATED
        ):
            return False
        return bool(scorer.similarity([text], list(map(preview, library.search(text, 5)))).max(initial=0) < _SPOKEN_TO)

    return [texts[0], *(text for text in texts[1:] if len(texts) < 3 or not scorer.embeds or not is_aside(text))]


def find_aside_words(note: Note, scorer: Scorer, plan: Plan | None = None) -> frozenset[str]:
    """Return the stems that only the note's remarks have: sentences that ask nothing, and are off its subject.

    A word that the user has written into the plan's questions is not among them.
    """
    said = [] if find_definite_question(note) else [each for line in _split_lines(note) for each in sentences(line)]
    subject = [note.title, *said[:1], *filter(is_asking, said)]
    has_question = any(map(is_asking, said))
    remarks = [s for s in said if s not in subject and (PERSONAL.search(s) or (has_question and s[-1] in ".!"))]
    if not remarks:
        return frozenset()
    closeness = scorer.similarity(remarks, list(filter(None, subject))).max(axis=1)
    asides = [text for text, cosine in zip(remarks, closeness, strict=True) if cosine < _SEARCHABLE]
    planned = [each for question in plan.questions for each in sentences(question.text)] if plan else []
    rest = [text for text in (*said, *planned) if not any(aside in text for aside in asides)]
    return stems(" ".join(asides)) - stems(" ".join([note.title, *rest]))


def merge_to_limit(texts: Sequence[str], limit: int) -> list[str]:
    """Return at most `limit` texts, by joining the shortest neighbours, so that none is lost."""
    size = max(1, len(texts) // (2 * limit))
    found = [" ".join(texts[start : start + size])[:_LONGEST] for start in range(0, len(texts), size)]
    while len(found) > limit:
        at = min(range(len(found) - 1), key=lambda at: len(found[at]) + len(found[at + 1]))
        found[at : at + 2] = [f"{found[at]} {found[at + 1]}"[:_LONGEST]]
    return found


def find_definite_question(note: Note) -> str | None:
    """Return the note's text if it is one impersonal question with a definite answer, and otherwise None."""
    lines = _split_lines(note)
    if len(lines) != 1 or len(words(lines[0])) > 80:
        return None
    bare = re.sub(r"[\"“][^\"“”]*[\"”]", "X", lines[0])
    *background, last = sentences(bare)
    if PERSONAL.search(bare) or _OPEN_ENDED.search(bare) or len(background) > 2 or any(map(is_asking, background)):
        return None
    if background and not last.endswith("?"):
        return None
    is_quiz = re.search(r"^[A-Z].* (?:is|was|are|were|[A-Z][a-z]+) .*\?$", bare)  # "Ludlow is on the river called?"
    return lines[0] if is_quiz or re.search(rf"(?i)\b{_WH}|^{_AUXILIARY}", last) else None


def _split_lines(note: Note) -> list[str]:
    """Return the note's lines without markup, with those joined that were wrapped in mid-sentence."""
    body = re.sub(r"\[\[[^\[\]|]*\|([^\[\]]*)\]\]", r"\1", _MARKUP.sub(r"\1", _LOOSE_LINKS.sub(" ", note.body)))
    lines: list[str] = []
    previous = ""
    for raw in Note(text=body, body=body).prose.splitlines():
        line = squeeze(_BULLET.sub("", raw))
        if line and previous and not _BULLET.match(raw) and _runs_on(previous, line):
            lines[-1] += f" {line}"
        elif line:
            lines.append(line)
        previous = "" if raw.startswith("#") else line
    return lines


def _runs_on(previous: str, line: str) -> bool:
    """Whether the line break falls inside a sentence."""
    if previous[-1] in ".?!:。？！":
        return False
    if previous[-1] == "," or previous.split()[-1] in STOP_WORDS:
        return True
    return line[0].islower() and (
        previous[0].isupper() or len(previous) > _WRAPPED or is_asking(line) != is_asking(previous)
    )
