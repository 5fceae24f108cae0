"""Text basics: digests, words, search terms, sentences and language."""

import hashlib
import re
import unicodedata
from functools import lru_cache

from sentencex import get_sentence_boundaries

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
# The splitter takes the C of "900 C. Cooling" for an initial.
_AFTER_A_UNIT = re.compile(r"(?:(?<=\d [A-Z]\.)|(?<=[\d°][A-Z]\.))\s+(?=[A-Z][a-z])")
# It also cuts at a sign with no space after it, as in ".NET", "System.Text.Json" and "page?Id=3".
_WITHIN_A_NAME = re.compile(r"(?<=[.?!])[A-Za-z]")
_LAST_LATIN_LETTER = "\u024f"
# Common function words of European languages that are not English words too.
_FOREIGN = frozenset(
    """aber auch das der ein eine einen für ich ist mit nicht oder sich sind und warum welche wie wir zu
    avec ce cette dans des du est et je le les nous ou pas pour qu quel quelle qui sont une
    como cómo cuál del el es las los para pero por qué que se una che di gli il perché sono não uma são
    een het hoe niet voor zijn och att är inte hur jak jest nie się czy""".split()  # noqa: SIM905
)


def digest(*parts: str, length: int = 64) -> str:
    """Return a stable SHA-256 of the parts, in hexadecimal."""
    return hashlib.sha256("\x1f".join(parts).encode("utf-8", "replace")).hexdigest()[:length]


def squeeze(text: str) -> str:
    """Return the text on one line, with single spaces."""
    return " ".join(text.split())


def words(text: str) -> list[str]:
    """Return the text's case-folded words. Chinese, Japanese and Korean become overlapping pairs of characters."""
    if text.isascii():  # several times faster, and the same
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    for word in _WORD.findall(text.casefold()):
        found += [word[i : i + 2] for i in range(len(word) - 1)] if _CJK_RUN.match(word) else [word]
    return found


def figures(text: str) -> set[str]:
    """Return the numbers that the text writes in digits, without their thousands separators."""
    return set(re.findall(r"\d+(?:[.,]\d+)*", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)))


def terms(text: str) -> list[str]:
    """Return the distinct words that carry meaning, in order."""
    return list(dict.fromkeys(word for word in words(text) if word not in STOP_WORDS))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return a word's English root, so that `indexes`, `indexed` and `index` compare equal."""
    import snowballstemmer  # imported late: it loads thirty languages

    return str(snowballstemmer.stemmer("english").stemWord(word))  # threads cannot share a stemmer


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, terms(text)))


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end offset of each sentence in the text."""
    spans: list[tuple[int, int]] = []
    for found in get_sentence_boundaries("en", text.encode("utf-8", "replace").decode()):  # no lone surrogates
        start, end = found["start_index"], found["end_index"]
        for sentence in filter(None, map(str.strip, _AFTER_A_UNIT.split(text[start:end]))):
            start = text.index(sentence, start)
            opening = spans.pop()[0] if spans and _WITHIN_A_NAME.match(text, start) else start
            spans.append((opening, start := start + len(sentence)))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def is_english(text: str) -> bool:
    """Return whether the text is English enough for the default encoders. Names such as Las Vegas do not count."""
    letters = [letter for letter in text if letter.isalpha()]
    if 4 * sum(letter > _LAST_LATIN_LETTER for letter in letters) > len(letters):
        return False
    found = words(re.sub(r"\b[A-Z]\w*(?: [A-Z]\w*)+", "", text))
    foreign = sum(word in _FOREIGN for word in found)
    return foreign < 2 or foreign <= sum(word in STOP_WORDS for word in found)


def abridge(text: str, characters: int) -> str:
    """Return the text on one line. If it is longer than this, it is cut and marked so."""
    text = squeeze(text)
    return text if len(text) <= characters else f"{text[:characters]} […]"
