"""Names and addresses in a statement that its evidence does not have."""

import calendar
import re
import unicodedata
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from pathlib import Path

from domain.text import CJK, STOP_WORDS, stem
from tools.verify.dates import split_dates
from tools.verify.quantities import normalise, without_quantities
from tools.verify.units import find_unit_name

_ADDRESS = re.compile(
    r"(?:\b[a-z][a-z0-9+.-]{1,20}://|\b(?:mailto|javascript|data|file|tel):(?=\S)|\bwww\.)[^\s<>\"]+"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w.-])(?:[^\W_][\w-]*\.)+(?-i:[a-z]{2,}|COM|ORG|NET)\b(?:(?!::)[/:?#][^\s<>\"]+)?"
    r"|(?<![\w/.])~?(?:/[\w.-]+){2,}",
    re.IGNORECASE,
)
_TOKEN = re.compile(rf"(?:[A-Z]\.){{2,}}|(?<![^\W{CJK}])[^\W\d{CJK}][^\W{CJK}]*(?:\+\+|#(?!\w))?")
_CLITIC = re.compile(r"(?<=\w)'(?:s|re|ve|ll|d|m)\b|\b\w+n't\b")
_OPENING = re.compile(r"(?:^|[.!?:|›•\n]|\s[-–—])[\s\"'“‘(\[*_#>-]*$")
_OPENER = re.compile(r"(?:^|[.!?:;\n“\"(]|\s[-–—])\s*[A-Z][a-z]+\b")
_CALENDAR = frozenset([*calendar.day_name, *calendar.day_abbr, *calendar.month_name, *calendar.month_abbr])
_REMOTE = re.compile(r"(?i)^[a-z][a-z0-9+.-]*:|@|^www\.|^[\w.-]+\.(?:com|org|net|io|dev|gov|edu)\b|^[\w.-]+\.[a-z]+/")
_LOCAL = re.compile(r"(?i)^(?:\w+://|[^/@]*@)?(?:localhost|127\.0\.0\.1)(?![\w.@-])")
_DERIVED = re.compile(r"(?<=\w{4})(?:ians?|ans?|ese|ish|ic|ns?|ia|[aeiy])$")  # Italy and Italian are one name
_AFFIX = re.compile(r"^(?:un|re|non|pre|sub|over|under|out|multi)(?=.{4})|(?<=.{5})(?:s|ed|ing|able|ly|ness)$")
_COMPOUND = re.compile(r"\b\w+-\w+\b")
_EVERYDAY = ("ID", "OK", "FAQ", "DIY", "ASAP")  # English writes them in capitals, and they name nothing
_ALIASES = {
    ("us", "usa", "united", "states", "american"): r"\bU\.?S\b|\bUSA\b|United States|\bAmerican\b",
    ("uk", "united", "kingdom", "british", "britain"): r"\bU\.?K\b|United Kingdom|\bBrit(?:ish|ain)\b",
}


@cache
def _load_ordinary_words() -> str:
    """Return the words with a space on either side of each. As a set, they would take twenty times the memory."""
    lines = Path(__file__).with_name("ordinary_words.txt").read_text("utf-8").splitlines()
    return " ".join(["", *STOP_WORDS, *(line for line in lines if not line.startswith("#")), ""])


@lru_cache(maxsize=10_000)
def is_ordinary(word: str) -> bool:
    """Return whether English mostly writes the word in lower case."""
    return " " not in word and f" {word.casefold()} " in _load_ordinary_words()


def fold(word: str) -> str:
    """Return the word in lower case and without accents and dots, for comparing names."""
    letters = unicodedata.normalize("NFKD", word.casefold().replace(".", ""))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def split_addresses(text: str) -> tuple[list[str], str]:
    """Return the text's URLs, hosts, mail addresses, paths and file names, and the text without them."""
    return [found.rstrip(".,;:!?)]'”") for found in _ADDRESS.findall(text)], _ADDRESS.sub(" ; ", text)


def is_remote(address: str) -> bool:
    """Return whether the address leads to somebody's server, unlike a path, a file name or localhost."""
    return bool(_REMOTE.search(address)) and not _LOCAL.match(address)


def unknown_addresses(text: str, evidence: str) -> list[str]:
    """Return the text's addresses that the evidence lacks. The text may leave out a scheme, or all after the host."""
    if not (stated := split_addresses(text)[0]):
        return []
    known = {_normalize_address(address) for address in split_addresses(evidence)[0]}
    known |= {part for address in known for part in (address.partition("/")[0], address.rpartition("/")[2])}
    return [address for address in stated if _normalize_address(address) not in known]


def _normalize_address(address: str) -> str:
    host, slash, path = re.sub(r"(?i)^(?:https?://)?(?:www\.)?", "", address).rstrip("/").partition("/")
    return host.casefold() + slash + path


def find_name_runs(text: str, label: bool = False) -> list[list[str]]:
    """Return the runs of neighbouring words that are written as names. In a `label`, a capital alone makes no name."""
    text = _CLITIC.sub(";", text)
    runs: list[list[str]] = []
    end = -2
    for token in _TOKEN.finditer(text):
        word, before = token.group(), text[max(0, token.start() - 6) : token.start()]
        opening = label or bool(_OPENING.search(before if token.start() <= 6 else "x" + before))
        if _is_written_as_name(word, opening):
            if token.start() != end + 1 or text[end] != " ":
                runs.append([])
            runs[-1].append(word)
            end = token.end()
    return runs


def _is_written_as_name(word: str, opening: bool) -> bool:
    if word.removesuffix("s") in _EVERYDAY:
        return False
    if word[1:] != word[1:].lower() or not word.isalpha():  # NASA, iPhone, work_mem, v2, C++
        return True
    if not word[0].isupper() or word == "I":
        return False
    return not _is_english(word.lower()) if opening else len(word) == 1 or word.casefold() not in STOP_WORDS


class Vocabulary:
    """The words of some evidence, for asking whether it has a name."""

    def __init__(self, text: str) -> None:
        tokens = _TOKEN.findall(text) + re.findall(r"(?<=\d)[^\W\d]\w*", text)
        if not text.isascii():  # after a letter of another alphabet, digits are read as a number and leave the name
            tokens += _TOKEN.findall(without_quantities(text))
        self._tokens = set(tokens)
        self._words = [fold(token) for token in tokens]
        self._known = {*self._words, *(part for word in self._words for part in word.split("_"))}
        self._known |= {first + second for first, second in pairwise(self._words)}
        for aliases, pattern in _ALIASES.items():
            self._known.update(aliases if re.search(pattern, text) else ())
        self._known |= {word.removesuffix("s") for word in self._known}
        self._acronyms = {fold(token) for token in tokens if token.isupper() and len(token) > 1}
        self._initials = "".join(
            token[0].casefold() if token[0].isupper() else " "
            for token in tokens
            if token not in ("of", "and", "for", "the")
        )

    # Most names are found as they stand, so these are seldom needed.
    @cached_property
    def _roots(self) -> set[str]:
        return self._known | {_DERIVED.sub("", word) for word in self._known}

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(stem, self._known))

    def has(self, name: str) -> bool:
        word = fold(name)
        if word in self._known or word.removesuffix("s") in self._known:
            return True
        if name.isupper():
            return len(word) > 1 and word in self._initials
        if name.isalpha() and (is_ordinary(name) or name.islower()):
            return stem(word) in self._stems
        return word.endswith(("an", "ese", "ish", "i")) and _DERIVED.sub("", word) in self._roots

    def has_unit(self, symbol: str) -> bool:
        """Return whether the evidence spells out the unit: "megabytes" for MB."""
        unit = find_unit_name(symbol) if not symbol.istitle() else ""
        return bool(unit) and any(find_unit_name(token) == unit for token in self._tokens if token.islower())

    def abbreviates(self, run: list[str]) -> bool:
        """Return whether the evidence has these words as an acronym, or run together."""
        initials = "".join(word[0] for word in run).casefold()
        return initials in self._acronyms or (len(run) > 1 and fold("".join(run)) in self._known)


_vocabulary = lru_cache(maxsize=8)(Vocabulary)  # every label of a page is checked against the same text


def unknown_names(text: str, evidence: str, label: bool = False) -> list[str]:
    """Return the words of the text that are written as names, and that the evidence does not have."""
    if not (runs := find_name_runs(text, label)):  # as in most sentences, which spares reading the evidence
        return []
    known = _vocabulary(evidence)
    joined = _COMPOUND.sub(lambda both: ";" if known.has(both[0].replace("-", "")) else both[0], text)  # B-tree, btree
    unknown = []
    for run in runs if joined == text else find_name_runs(joined, label):
        if not known.abbreviates(run):
            unknown += [word for word in run if not (known.has(word) or _is_unit(word, text) or known.has_unit(word))]
    return list(dict.fromkeys(unknown))


def unknown_proper_names(text: str, evidence: str) -> list[str]:
    """Return the proper names in a writer's prose that the evidence lacks. Opening words and weekdays do not count."""
    prose = without_quantities(split_dates(split_addresses(normalise(text))[1])[1])
    names = unknown_names(_OPENER.sub(lambda found: found[0].lower(), prose), normalise(evidence))
    return [
        name
        for name in names
        if len(name.strip("_")) > 1 and not is_ordinary(name) and name.rstrip("s") not in _CALENDAR
    ]


def unknown_lowercase_names(text: str, evidence: str) -> list[str]:
    """Return the lower-case words that are neither ordinary English nor in the evidence, as in a hasty question."""
    words = (word for word in _TOKEN.findall(_CLITIC.sub(";", normalise(text))) if word.islower() and len(word) > 1)
    known = _vocabulary(normalise(evidence))
    return [word for word in words if not (_is_english(word) or known.has(word) or find_unit_name(word))]


def _is_english(word: str) -> bool:
    """Return whether the word is ordinary English, is derived from such a word, or is its British spelling."""
    american = re.sub(r"is(?=e[sd]?$|ing$|ations?$)", "iz", word)
    american = re.sub(r"(?<=.{5})ies$", "y", re.sub(r"izations?$", "ize", american))
    return any(map(is_ordinary, (word, american, _AFFIX.sub("", american), _AFFIX.sub("", word, count=1))))


def _is_unit(word: str, text: str) -> bool:
    """Return whether the word is a unit that follows a number in the text. Such a word is checked with its number."""
    return bool(find_unit_name(word) and re.search(rf"(?:[\d°;]|degrees)\s*{re.escape(word)}\b", text))
