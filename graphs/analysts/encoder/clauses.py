"""A note taken apart: its questions and its statements, without the errands that it mentions in passing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from domain.note import Note
from domain.text import sentences, squeeze, terms, words
from graphs.analysts.encoder import phrasing
from graphs.analysts.encoder.phrasing import ASKING, AUXILIARY, WH

_RELATIVE = r"wh(?:ich|o|om|ose|ere|en) (?!(?:one|do|does|should|can|could)\b)"
_NEW_QUESTION = re.compile(
    rf"(?i)(?:, (?:and |or |but |plus |also )?(?!{_RELATIVE})"
    r"|(?<!how)(?<!why) and (?=(?:how|what|why|(?:can|do) (?:i|we))\b))"
    rf"(?={ASKING})|(?<=\bwhy), |; |；"
)
_PART = re.compile(r", (?:and |or |but |plus )?|: | [-–—+] |[()，、：（）]| (?:and|but) (?=\w+ \w+ \w+)")
_PERSONAL = re.compile(
    r"\b[Ii]\b(?=[ '’][a-z])(?! (?:of|and|in|was|is)\b)"
    r"|\b(?:we|our|my|us)\b|(?:^|[.?!] )(?:We|Our|My) [a-z]"
)
_OPEN_ENDED = re.compile(
    r"(?i)\b(?:how to|should|vs|versus|pros and cons|best way|worth|trade-?offs?)\b|(?:,| and) (?:how|why|what) "
    rf"(?:{AUXILIARY}|to)\b"
)
_CONSIDERING = re.compile(
    r"(?i)\b(?:thinking(?: of| about)?|considering|looking at) (?:an?|the|some) ((?:[\w-]+ ){0,2}?[\w-]+)"
    r"(?: instead| again| now)?(?:[,.]|$)"
)
_QUOTED = re.compile(r"[\"“][^\"“”]*[\"”]")
_BRACKETED = re.compile(r"\s*(?<!\w)\(([^()]+)\)")
_BULLET = re.compile(r"^\s*(?:[-*+•>]|\d{1,2}[.)]|#{1,6})\s+(?:\[[ xX]\]\s+)?")
_LOOSE_LINKS = re.compile(
    r"(?m)(?:^|(?<=[.?!]) )(?:[Ss]ee (?:also )?|[Rr]elated: )?(?:#\S+ )*(?:\[\[[^\[\]\n]*\]\][ ,.]*)+(?=$|#)"
)
_MARKUP = re.compile(r"\*\*|`+|==|%%.*?%%|!\[\[[^\[\]]*\]\]|\[([^\[\]]*)\]\([^()]*\)|\b(?:lol|lmao|tbh|imo|pls|fwiw)\b")
_SENTENCE_OPENER = r"the|we|you|it|this|also|need|want|please"
_WRAPPED = 60  # characters; a shorter line ended because its writer ended it
_MAX_CLAUSES = 24
_MAX_CLAUSE = 600  # characters


@dataclass(frozen=True)
class Clause:
    text: str  # in the note's words
    tidy: str  # fit for a plan or a heading

    @property
    def asks(self) -> bool:
        return phrasing.is_question(self.text) or phrasing.is_request(self.text)


def clauses(note: Note) -> list[Clause]:
    """Never empty."""
    return list(_clauses(note.body)) or [Clause(text := _wordless(note), text)]


def gist(note: Note) -> str:
    """The note on one line, without markup or errands."""
    return joined([clause.tidy for clause in clauses(note)])


def joined(texts: Sequence[str]) -> str:
    return " ".join(text if text.endswith(("?", "？")) else f"{text}." for text in texts)


def parts(text: str) -> list[str]:
    """The things that one clause lists or joins."""
    return [part.strip(" .?") for part in _PART.split(text) if terms(part)]


def considered(text: str) -> str:
    """The thing that a clause says its writer is thinking of getting or using."""
    return found[1] if (found := _CONSIDERING.search(text)) else ""


def single_question(note: Note) -> str | None:
    """The note, if it is one impersonal question with a definite answer rather than a situation to look into."""
    lines = _lines(note.body)
    if len(lines) != 1 or len(words(text := lines[0])) > 80 or phrasing.is_request(text):
        return None
    bare = _QUOTED.sub("X", text)
    if _PERSONAL.search(bare) or _OPEN_ENDED.search(bare) or re.search(r"[?？].*\w+\W+\w+\W+\w+", bare):
        return None
    has_names = len(re.findall(r"(?<= )[A-Z][a-z]", bare)) > 1
    said = sentences(bare)
    trails_off = text.endswith("?") and (has_names or re.search(r"^[A-Z].* (?:is|was|are|were) ", bare))
    asks = re.search(rf"(?i)\b{WH}\b|^{AUXILIARY}\b", said[-1]) or trails_off
    return text if asks and len(said) <= 3 else None


def _wordless(note: Note) -> str:
    """What stands for a note that is only links, tags or symbols."""
    return squeeze(note.title or " ".join([*note.links, *note.tags]) or note.body)[:200]


@lru_cache(maxsize=32)
def _clauses(body: str) -> tuple[Clause, ...]:
    said = [piece for line in _lines(body) for sentence in _sentences(line) for piece in _split(sentence)]
    said = list(dict.fromkeys([text for text in said if not phrasing.is_errand(text)] or said))
    found = [
        Clause(text, _with_antecedent(phrasing.tidied(text), before))
        for before, text in zip(["", *said], said, strict=False)
    ]
    # Of a very long note, the opening and the questions say what it wants.
    wanted = list(dict.fromkeys([*found[:4], *(clause for clause in found if clause.asks), *found]))[:_MAX_CLAUSES]
    return tuple(clause for clause in found if clause in wanted)


def _with_antecedent(text: str, before: str) -> str:
    """After "thinking of a heat pump", "do they work?" is about heat pumps."""
    if not (thing := considered(before)):
        return text
    plural = thing if thing.endswith("s") else f"{thing}s"
    meant = {"it": f"the {thing}", "they": plural}
    return re.sub(rf"^((?i:{AUXILIARY})) (it|they)\b", lambda found: f"{found[1]} {meant[found[2]]}", text)


@lru_cache(maxsize=32)
def _lines(body: str) -> tuple[str, ...]:
    body = _LOOSE_LINKS.sub(" ", re.sub(r"(?ms)^```.*?^```", "", body))
    body = re.sub(r"\[\[[^\[\]|]*\|([^\[\]]*)\]\]", r"\1", _MARKUP.sub(r"\1", body))
    lines: list[str] = []
    previous = ""
    for raw in Note(text=body, body=body).prose.splitlines():
        line = squeeze(_BULLET.sub("", raw))
        if line and len(previous) > _WRAPPED and previous[-1] not in ".?!:。？" and not _starts_anew(raw):
            lines[-1] += f" {line}"
        elif line:
            lines.append(line)
        previous = line
    return tuple(lines)


def _starts_anew(raw: str) -> bool:
    return bool(_BULLET.match(raw) or re.match(rf"(?=[A-Z][a-z])(?i:{WH}|{AUXILIARY}|{_SENTENCE_OPENER})\b", raw))


def _sentences(line: str) -> list[str]:
    found: list[str] = []
    for sentence in sentences(line):
        last = found[-1] if found else ""
        in_brackets = last.count("(") > last.count(")") and ")" in sentence
        if in_brackets or (last.endswith(("...", "…", "etc.")) and sentence[0].islower()):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def _split(sentence: str) -> list[str]:
    if whole := _BRACKETED.fullmatch(sentence.rstrip(".")):
        sentence = whole[1]
    sentence = _BRACKETED.sub(lambda aside: "" if phrasing.is_errand(aside[1]) else aside[0], sentence)
    pieces = [
        phrasing.without_opener(piece)[:_MAX_CLAUSE] for piece in _NEW_QUESTION.split(sentence.replace(" )", ")"))
    ]
    if len(pieces) > 1 and re.search(rf"(?i)(?:^|: )(?:{AUXILIARY}|{WH})\b", pieces[0]) and sentence.endswith("?"):
        pieces[0] += "?"
    return [piece for piece in pieces if words(piece)]
