"""What code can tell about a cited sentence: that its figures, addresses and names are where it says they are.

No model can overrule these rules. Each must be right more often than not on a capable writer's drafts.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from domain.text import squeeze, words
from tools.draft.citing import Cited, join_documents, join_passages
from tools.draft.rows import wrong_cell
from tools.draft.statements import Statement
from tools.verify.names import is_remote, unknown_addresses, unknown_proper_names
from tools.verify.quantities import normalise, quantities
from tools.verify.restating import restate_figures
from tools.verify.units import find_unit_name, measure_unit
from tools.verify.unsupported import missing_figures

OPTION = re.compile(r"(?<![\w<>-])--[A-Za-z][\w-]*|(?<!\S)-[A-Za-z]+(?![\w-])")
_IDENTIFIER = re.compile(r"\.?[A-Za-z_][\w.-]*\w")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\.\.\.|…")
_COMMAND = re.compile(r"[\w$./-]+(?: [^\s()~*]+)+")  # unlike a formula or a call, which prose spells freely
_PATH = re.compile(r"[^\s()<>]+[/\\][^\s()<>]+")
_BARE_UNIT = re.compile(r"\b(?:in|as) ([a-z]{4,}s)\b")  # as in "it is counted in seconds"
_STEP = re.compile(r"(?i)^\d\d?[.)] |\bsteps? \d\d?(?:(?:, | to | and | or |[–-])\d\d?)*\b")  # of the page itself
_NUMBERED_NAME = re.compile(r"\b([A-Z][A-Za-z]+[ -]v?)\d+(?:\.\d+)*(?![\w%]|[.,]\d)")  # such as "TLS 1.3"
_ALIKE = 0.8


@dataclass(frozen=True)
class Case:
    """A statement, with everything that it may draw on."""

    statement: Statement
    cited: Sequence[Cited]
    note: str = ""
    worked: str = ""  # the figures of checked sums
    code: str = ""  # the draft's code samples, whose variables the sentence may name
    is_common_name: Callable[[str], bool] = lambda name: False

    @cached_property
    def passages(self) -> str:
        """The text of the cited passages, and of the note if the statement cites it."""
        return "\n".join([join_passages(self.cited), self.note if self.statement.marks.note else ""])

    @cached_property
    def documents(self) -> str:
        return f"{join_documents(self.cited)}\n{self.note}"


def objection(case: Case) -> str:
    """Return what is wrong with the statement's attribution, or nothing."""
    prose = case.statement.prose(case.statement.attributed)
    if figures := _missing_figures(prose, case) or _swapped_units(prose, case):
        return _explain_figures(figures, case)
    if terms := [*_missing_addresses(prose, case), *_missing_code(case)]:
        hint = _hint_at_passage(terms, case)
        return f"What it cites lacks {listed(terms)}. Correct that, or also cite a passage that has it{hint}."
    # The passages are tried first, since reading a whole document's words is slow.
    names = unknown_proper_names(prose, case.passages) if case.cited else []
    names = unknown_proper_names(prose, case.documents) if names else []
    if names := [name for name in names if not case.is_common_name(name)]:
        return (
            f"The document that it cites never names {listed(names)}. Correct that, cite a source that does, "
            "or say it after the citation, in your own voice."
        )
    return wrong_cell(case.statement, case.cited)


def listed(terms: Sequence[str]) -> str:
    return ", ".join(f"“{term}”" for term in dict.fromkeys(terms))


def without_page_references(text: str) -> str:
    return _STEP.sub(";", text)


def _missing_figures(prose: str, case: Case) -> list[str]:
    evidence = f"{case.passages}\n{case.worked}"
    if not missing_figures(prose := without_page_references(prose), evidence):
        return []

    def unless_a_name(found: re.Match[str]) -> str:
        """Blank out a name such as "TLS 1.3" if the document has it, and the passages give it no other number."""
        is_name = contains_token(join_documents(case.cited), found[0]) and not re.search(
            rf"{found[1]}\d", case.passages
        )
        return ";" if is_name else found[0]

    prose = _NUMBERED_NAME.sub(unless_a_name, prose)
    return missing_figures(restate_figures(prose, " ".join(each.text for each in case.cited)), evidence)


def _swapped_units(prose: str, case: Case) -> list[str]:
    """Return units that stand with no number, where the passages spell out only another unit of that kind."""
    if not (named := [word for word in _BARE_UNIT.findall(prose) if find_unit_name(word)]):
        return []
    known = {find_unit_name(word) for word in re.findall(r"[A-Za-z]{2,}", case.passages)} - {""}
    rivals = {
        measure_unit(find_unit_name(word)).dimension
        for word in _BARE_UNIT.findall(case.passages)
        if find_unit_name(word)
    }
    return [
        word
        for word in named
        if find_unit_name(word) not in known and measure_unit(find_unit_name(word)).dimension in rivals
    ]


def _explain_figures(figures: list[str], case: Case) -> str:
    if not case.cited:
        return f"The note does not have {listed(figures)}. Correct that, cite its source, or show the sum with [^=…]."
    kinds = {number.kind for figure in figures for number in quantities(normalise(figure)) if number.dimension}
    text = normalise(" ; ".join(each.text for each in case.cited))
    rivals = [number.text for number in quantities(text) if number.kind in kinds]
    theirs = f", but {listed(rivals[:4])}" if rivals else ""
    if not missing_figures(" ; ".join(figures), case.note):
        return (
            f"What it cites does not have {listed(figures)}{theirs}; only the note does. "
            "Give the source's figure, or add [^note] if you mean the user's."
        )
    return (
        f"What it cites does not have {listed(figures)}{theirs}. Correct that, show the sum with [^=…], "
        f"or also cite a passage that has it{_hint_at_passage(figures, case)}."
    )


def _hint_at_passage(terms: list[str], case: Case) -> str:
    """Return a hint that names the nearest passage with the first of these terms."""
    for each in case.cited:
        for passage in sorted(each.document.passages, key=lambda passage: abs(passage.number - each.passage.number)):
            if passage != each.passage and contains_token(passage.text, terms[0]):
                return f" (such as {each.beside(passage).ref})"
    return ""


def _missing_addresses(prose: str, case: Case) -> list[str]:
    """Return the addresses that the passages lack. A path may come from the note, and a file name from the document."""
    missing = []
    for address in unknown_addresses(prose, case.passages):
        wider = "" if is_remote(address) else case.note if "/" in address else case.documents
        is_a_source = is_remote(address) and any(each.document.origin == address for each in case.cited)
        if not is_a_source and unknown_addresses(address, wider):
            missing.append(address)
    return missing


def _missing_code(case: Case) -> list[str]:
    """Return the options, numbers, addresses and names in inline code that the cited sources lack."""
    missing, known = [], f"{case.passages}\n{case.note}"
    for code in _inline_code(case.statement) if case.cited else []:
        if contains_token(squeeze(known), code):
            continue
        missing += [option for option in OPTION.findall(code) if not _has_option(option, code, case)]
        missing += _missing_addresses(code, case) if " " not in code else []
        missing += [code] if _PATH.fullmatch(code) and not contains_token(case.documents, code) else []
        if not OPTION.search(code):  # a command with other values is marked as adapted instead
            missing += missing_figures(code, f"{known}\n{case.worked}")
        if _IDENTIFIER.fullmatch(word := code.removesuffix("()").strip("'\"/-")) and _is_mistaken(word, case):
            missing.append(code)
    return missing


def _has_option(option: str, code: str, case: Case) -> bool:
    """Whether the sources have this option: in the passages if it stands alone, else anywhere in the documents."""
    is_subject = len(OPTION.findall(code)) == 1
    return contains_token(f"{case.passages}\n{case.note}" if is_subject else case.documents, option)


def _is_mistaken(word: str, case: Case) -> bool:
    """Whether the document lacks the word, or the passages speak of a look-alike, such as SEMMNI beside SEMMNS."""
    if _has_word(f"{case.passages}\n{case.code}", word):
        return False
    others = [other for other in _IDENTIFIER.findall(case.passages) if not _has_word(case.statement.reading, other)]
    twins = get_close_matches(word, [other for other in others if len(other) == len(word)], 1, _ALIKE)
    twins += [other for other in others if _is_sibling(word, other)]
    return bool(twins) or not _has_word(case.documents, word)


def _is_sibling(name: str, other: str) -> bool:
    """Whether two names of several parts differ in only one, as `pg_wal` and `pg_xact` or `a.txt` and `a.csv` do."""
    ours, theirs = re.split(r"[._]", name), re.split(r"[._]", other)
    return len(ours) == len(theirs) > 1 and sum(a != b for a, b in zip(ours, theirs, strict=True)) == 1


def _inline_code(statement: Statement) -> list[str]:
    return [code for start, end in statement.literals if (code := squeeze(statement.attributed[start:end]))]


def adapts_command(case: Case) -> bool:
    """Whether inline code has a command that no source has in that form. Options and placeholders may differ."""
    for code in _inline_code(case.statement) if case.cited else []:
        parts = words(OPTION.sub(" ", _PLACEHOLDER.sub(" ", code)))
        if not _COMMAND.fullmatch(code) or " ".join(parts) in " ".join(words(OPTION.sub(" ", case.passages))):
            continue
        known = words(OPTION.sub(" ", case.documents))
        is_setting = "=" in code and set(parts) <= set(known)  # a manual names the setting and its values apart
        if not is_setting and " ".join(parts) not in " ".join(known):
            return True
    return False


def contains_token(text: str, literal: str) -> bool:
    """Whether the text has the literal as a whole word: `--force` is not in `--force-with-lease`.

    Case matters only to one-letter options.
    """
    flags = re.NOFLAG if re.search(r"(?<![\w-])-\w\b", literal) else re.IGNORECASE
    return bool(re.search(rf"(?<![\w-]){re.escape(literal)}(?![\w-])", text, flags))


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", text))
