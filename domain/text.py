"""Text basics: digests, words, search terms and sentences."""

import hashlib
import re
import unicodedata
from functools import lru_cache

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could did do
    does doing each for from had has have having he her here him his how i if in into is it its just me more most my
    no nor not of on once only or other our out over own same she should so some such than that the their them then
    there these they this those through to too under until up us very was we were what when where which while who
    whom whose why will with would you your""".split()  # noqa: SIM905
)

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
# Python's \w leaves out combining marks, which would cut Hindi or Thai words apart.
_MARKS = "".join(chr(code) for code in range(0x300, 0x1B80) if unicodedata.category(chr(code)).startswith("M"))
_WORD = re.compile(rf"[{CJK}]+|(?:(?![{CJK}])[\w{_MARKS}])+")
_ASCII_WORD = re.compile(r"\w+", re.ASCII)
_CJK_RUN = re.compile(rf"[{CJK}]{{2,}}")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ied|ing|ion|ed|es|ly|(?<![su])s|e|y|(?<=([bdglmnpt]))\1)$")
_SENTENCE_END = re.compile(r"""[.!?…]+["'”’)\]]*\s+(?=["'“‘(\[]?\w)|[。！？।؟]+["”’」）]*\s*""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(\"“.-])(?:[A-Z]|e\.g|i\.e|cf|vs|approx|incl|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|Inc|Ltd|Co|Corp|Bros|Nos?|Figs?"
    r"|Eq|Vol|pp?|al|ca?|v|Gen|Col|Lt|Sgt|Capt|Rev|Sen|Gov|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)$"
)


def digest(*parts: str, length: int = 64) -> str:
    """A stable SHA-256 of the parts, in hexadecimal."""
    return hashlib.sha256("\x1f".join(parts).encode("utf-8", "replace")).hexdigest()[:length]


def squeeze(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(text.split())


def words(text: str) -> list[str]:
    """Case-folded words. Chinese, Japanese and Korean runs become overlapping pairs of characters."""
    if text.isascii():  # several times faster, and the same
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    for word in _WORD.findall(text.casefold()):
        found += [word[i : i + 2] for i in range(len(word) - 1)] if _CJK_RUN.match(word) else [word]
    return found


def terms(text: str) -> list[str]:
    """The distinct words that carry meaning, in order."""
    return list(dict.fromkeys(word for word in words(text) if word not in STOP_WORDS))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """A rough English root, so that `indexes`, `indexed` and `index` compare equal. Never shown to a reader."""
    return _ENDING.sub("", _ENDING.sub("", word))


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, terms(text)))


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Start and end offsets of each sentence, so that any run of them is an unbroken stretch of the text."""
    spans, start = [], len(text) - len(text.lstrip())
    for end in _SENTENCE_END.finditer(text):
        if text[end.start()] == "." and _ABBREVIATION.search(text[max(0, end.start() - 8) : end.start()]):
            continue
        if text[end.start() - 1 : end.start() + 3] == " ...":  # words left out, as in CREATE TABLE ... AS
            continue
        spans.append((start, end.start() + len(end.group().rstrip())))
        start = end.end()
    if text[start:].strip():
        spans.append((start, len(text.rstrip())))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
