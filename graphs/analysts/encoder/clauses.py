"""A note taken apart: its questions, its statements, and the errands that it mentions in passing."""

import re
from dataclasses import dataclass

from domain.note import Note
from domain.text import CJK, sentences, squeeze, terms, words

_WH = r"(?:what|whats|why|how|where|when|which|who|whom|whose)"
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have)"
_SUBJECT = r"(?:i|we|you|it|they|there|this|that|these|those|the|a|an|my|our|any\w*|people)"
_ASKING = rf"(?:{_WH}\b|{_AUXILIARY} {_SUBJECT}\b)"
_OPENS_QUESTION = re.compile(rf"(?!when (?:i|we|you|it|the)\b)(?:{_ASKING}|(?:is|are|does|can|should) )", re.IGNORECASE)
_REQUEST = re.compile(
    r"(?:please |can you |could you |help me |i(?: would|'d) like (?:you to |to know |an? )|i need (?:help|assistance) "
    r"|(?:i |we )?(?:also )?(?:want|need) to (?:know|understand|find out) |no idea (?=wh|how)|(?:i )?wonder(?:ing)? )*"
    r"(?:(?:research|investigate|analy[sz]e|summari[sz]e|discuss|explain|describe|explore|examine|identify|provide|cover"
    r"|find out|look into|tell me|write (?:a|an) \w+(?: paper| report)? (?:to|on|about)|conduct an? \w+|prepare an? \w+"
    r"|gather|collect|compile)(?:,| and| on| about| into)? (?!(?:is|are|was|has|shows|says)\b))*"
    r"|",
    re.IGNORECASE,
)
_CHINESE_REQUEST = re.compile(
    r"^(?:请你?|麻烦|[为帮给]我|我想(?:知道|了解)?|调研|总结|收集|整理|分析|研究一下|一下|并且?|以及|另外|同时|此外|，)+"
)
_CHINESE_QUESTION = re.compile("什么|哪|如何|怎[么样]|是否|能否|为何|多少|吗|还是")
_NEW_QUESTION = re.compile(
    rf"(?:, (?:and |or |but |plus |also )?(?!(?:wh(?:ich|o|om|ose|ere|en)) (?!one\b|do\b|does\b|should\b|can\b|could\b))"
    rf"| and (?=(?:how|what|why)\b))(?={_ASKING})|(?<=\bwhy), |; |；",
    re.IGNORECASE,
)
_PART = re.compile(r", (?:and |or |but |plus )?|: | [-–—+] |[()，、：（）]| (?:and|but) (?=\w+ \w+ \w+)")
_OPENER = re.compile(
    r"^(?:(?:and|but|so|also|plus|ok|okay|hmm+|btw|anyway|additionally|furthermore|finally|specifically|then|oh)\b[,:]? "
    r"|(?:idea|question|q|note|thought|problem|goal|context): )+",
    re.IGNORECASE,
)
_ERRAND = re.compile(
    r"^(?:unrelated|off.?topic|todo|to do|reminder:|note to self|p\.?s\b|remind me|remember to|don'?t forget|thanks|thank you"
    r"|look into (?:it|this|that)\b|(?:also:? )?(?:ask|ping|buy|book|renew|phone|pick up)\b(?! (?:is|are|was|of|or|vs)\b)"
    r"|(?:acting|act) as\b|顺便|别忘|谢谢)",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(
    r"(?<![A-Z]\w\w )\b(?:I|i)\b(?=[ '’][a-z])|\b(?:we|our|my|us)\b|(?:^|[.?!] )(?:We|Our|My) [a-z]"
)
_QUOTED = re.compile(r"[\"“][^\"“”]*[\"”]")
_BRACKETED = re.compile(r"\s*(?<!\w)\(([^()]+)\)")
_BULLET = re.compile(r"^\s*(?:[-*+•>]|\d{1,2}[.)]|#{1,6})\s+(?:\[[ xX]\]\s+)?")
_LOOSE_LINK = re.compile(
    r"(?:^|(?<=[.?!\]])|(?<=[.?!\]] ))\s*(?:[Ss]ee (?:also )?|[Rr]elated: )?(?:(?:#\S+ )*\[\[[^\]]*\]\][ ,.]*)+(?=$|#)",
    re.M,
)
_MARKUP = re.compile(r"\*\*|`+|==|%%.*?%%|\[([^\[\]]*)\]\([^()]*\)|\b(?:lol|lmao|tbh|imo|pls|fwiw)\b")
_WRAPPED = 60  # a shorter line ended because its writer ended it
_MAX_CLAUSES = 60


@dataclass(frozen=True)
class Clause:
    text: str  # in the note's words
    asks: bool = False
    is_errand: bool = False

    @property
    def is_request(self) -> bool:
        return without_request(self.text) != self.text

    @property
    def tidy(self) -> str:
        """Fit for a plan or a heading."""
        text = without_request(self.text).rstrip(" .,:;!?？。！，：")
        is_question = self.asks and (not self.is_request or _is_question(text))
        mark = "？" if re.search(f"[{CJK}]$", text) else "?"
        return capitalised(re.sub(r"\bi\b(?!\.)", "I", text)) + (mark if is_question else "")


def capitalised(text: str) -> str:
    """With a capital first letter, unless the first word is an identifier or has its own capitals."""
    first = text.split(" ", 1)[0].rstrip(",:?")
    return (
        text[:1].upper() + text[1:]
        if re.fullmatch(r"[^\W\d_]+(?:['’-][^\W\d_]+)*", first) and first.islower()
        else text
    )


def without_request(text: str) -> str:
    """What is wanted, without the words that ask for it."""
    opening = _REQUEST.match(text)
    return _CHINESE_REQUEST.sub("", text[opening.end() if opening else 0 :]) or text


def clauses(note: Note) -> list[Clause]:
    found = [clause for line in _lines(note) for sentence in _sentences(line) for clause in _split(sentence)]
    found = list({clause.text.casefold(): clause for clause in found}.values())
    if all(clause.is_errand for clause in found):
        return [Clause(clause.text, clause.asks) for clause in found] or [Clause(_wordless(note))]
    if len(found) > _MAX_CLAUSES:  # a very long note: its opening and its questions say what it wants
        wanted = set([*found[:10], *(clause for clause in found if clause.asks), *found][:_MAX_CLAUSES])
        return [clause for clause in found if clause in wanted]
    return found


def gist(note: Note) -> str:
    """The note on one line, without markup or errands."""
    kept = (clause for clause in clauses(note) if not clause.is_errand)
    return " ".join(clause.text.rstrip(".?!,:") + ("?" if clause.asks else ".") for clause in kept)


def parts(text: str) -> list[str]:
    """The things that one clause lists or joins."""
    return [part.strip(" .?") for part in _PART.split(text) if terms(part)]


def single_question(note: Note) -> str | None:
    """The note, if it is one impersonal question with a definite answer, rather than a situation to look into."""
    lines = _lines(note)
    text = squeeze(" ".join(lines))
    bare = _QUOTED.sub("X", text)
    if len(lines) != 1 or len(words(text)) > 80 or _FIRST_PERSON.search(bare) or re.search(r"\?.* \w+ \w+ \w+", bare):
        return None
    last = sentences(bare)[-1]
    if len(sentences(bare)) > 3 or re.search(r"(?i)\bhow to\b|\bshould\b|\bvs\b|^(?:compare|explain|research)", last):
        return None
    if len(re.findall(rf"(?i)(?:^|, | and ){_WH} {_AUXILIARY}\b", last)) > 1 and re.search(
        r"(?i) and (?:how|wh[ay])", last
    ):
        return None
    has_names = len(re.findall(r"(?<= )[A-Z][a-z]", bare)) > 1
    asks = re.search(rf"(?i)\b{_WH}\b|^{_AUXILIARY}\b", last) or (text.endswith("?") and has_names)
    return text if asks else None


def _wordless(note: Note) -> str:
    """What stands for a note that is only links, tags or symbols."""
    return note.title or " ".join([*note.links, *note.tags]) or squeeze(note.body)[:200]


def _lines(note: Note) -> list[str]:
    body = re.sub(r"(?ms)^```.*?^```", "", note.body)
    body = re.sub(r"\[\[(?:[^\[\]|]*\|)([^\[\]]*)\]\]", r"[[\1]]", _LOOSE_LINK.sub("", body))
    prose = note.model_copy(update={"body": _MARKUP.sub(r"\1", body)}).prose
    lines: list[str] = []
    previous = ""
    for raw in prose.splitlines():
        line = squeeze(_BULLET.sub("", raw))
        if line and len(previous) > _WRAPPED and previous[-1] not in ".?!:。？" and not _BULLET.match(raw):
            lines[-1] += f" {line}"
        elif line:
            lines.append(line)
        previous = line
    return lines


def _sentences(line: str) -> list[str]:
    found: list[str] = []
    for sentence in sentences(re.sub(r"([.?!]) (?=\()", r"\1  ", line)):
        is_cut = found and (found[-1].endswith(("...", "…", "etc.")) or found[-1].count("(") > found[-1].count(")"))
        if is_cut and (sentence[0].islower() or found[-1].count("(") > found[-1].count(")")):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def _split(sentence: str) -> list[Clause]:
    sentence = squeeze(sentence).replace(" )", ")")
    if whole := _BRACKETED.fullmatch(sentence.rstrip(".")):
        sentence = whole[1]
    errands = [Clause(aside, is_errand=True) for aside in _BRACKETED.findall(sentence) if _ERRAND.match(aside)]
    sentence = _BRACKETED.sub(lambda aside: "" if _ERRAND.match(aside[1]) else aside[0], sentence)
    pieces = [_OPENER.sub("", piece).strip() for piece in _NEW_QUESTION.split(sentence)]
    if len(pieces) > 1 and _is_question(pieces[-1]) and re.search(rf"(?i)(?:^|: ){_AUXILIARY}\b|: {_WH}", pieces[0]):
        pieces[0] += "?"
    found = [Clause(piece, _is_question(piece), bool(_ERRAND.match(piece)) and "?" not in piece) for piece in pieces]
    return [clause for clause in found if words(clause.text)] + errands


def _is_question(text: str) -> bool:
    asked = without_request(text)
    return text.endswith(("?", "？")) or bool(_OPENS_QUESTION.match(asked) or _CHINESE_QUESTION.search(asked))
