"""The words of the cited passages that support a statement. Code cuts them, so a footnote cannot misquote."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from domain.claim import Evidence
from domain.text import STOP_WORDS, sentence_spans, stem, stems, words
from tools.draft.citing import Cited
from tools.draft.coverage import Similarity
from tools.draft.statements import Statement
from tools.verify.unsupported import missing_figures

_PARAGRAPH = 200  # words
_AS_NEAR = 0.1  # in cosine
_WORTH_A_SENTENCE = 3  # words or pairs of words that a further piece must add, for each one quoted from its passage


class _Piece(NamedTuple):
    """A sentence, a line of code or a table row. Nothing smaller is quoted, so a clause keeps its conditions."""

    cited: Cited
    number: int  # within its passage
    start: int
    end: int

    @property
    def is_prose(self) -> bool:
        return self.cited.passage.kind != "code"

    @property
    def text(self) -> str:
        return self.cited.text if self.cited.passage.kind == "row" else self.cited.passage.text[self.start : self.end]


def choose_quotes(statement: str, cited: Sequence[Cited], similarity: Similarity | None = None) -> list[Evidence]:
    """Return the few pieces that together hold the statement's words and figures, the most telling passage first.

    With `similarity`, they start from the sentences nearest in meaning, which a free paraphrase may share no word with.
    """
    pieces = [piece for each in cited for piece in _pieces(each)]
    if not pieces:
        return []
    nearest = _find_nearest(statement, pieces, similarity) if similarity else []
    chosen = _cover_words(_features(statement), pieces, nearest)
    chosen += [piece for piece in pieces if piece not in chosen and _is_given_item(statement, piece)]
    lacking = set(missing_figures(statement, " ; ".join(piece.text for piece in chosen)))
    for piece in sorted(pieces, key=lambda piece: -len(stems(statement) & stems(piece.text))) if lacking else []:
        if lacking and (rest := lacking & set(missing_figures(statement, piece.text))) != lacking:
            chosen.append(piece)
            lacking = rest
    return list(_join_neighbours(chosen))


def choose_premises(statement: Statement, cited: Sequence[Cited]) -> list[Evidence]:
    """Return what the writer's own sentence rests on. Advice follows from a whole paragraph, not from its wording.

    Of code and of very long passages, only the pieces that bear on it are kept.
    """
    whole = [each for each in cited if each.passage.kind != "code" and len(each.passage.text.split()) <= _PARAGRAPH]
    rest = [each for each in cited if all(each is not other for other in whole)]
    return [*(each.evidence(each.passage.text) for each in whole), *choose_quotes(statement.text, rest)]


def _pieces(cited: Cited) -> Iterator[_Piece]:
    text = cited.passage.text
    if cited.passage.kind == "code":
        spans = [line.span() for line in re.finditer(r"\S(?:.*\S)?", text)]
    else:
        spans = [(0, len(text))] if cited.passage.kind == "row" else sentence_spans(text)
    for number, (start, end) in enumerate(spans):
        # A sentence that follows one in brackets is cut before the closing bracket.
        yield _Piece(cited, number, start + 2 if text.startswith(") ", start) else start, end)


@lru_cache(maxsize=4096)
def _features(text: str) -> frozenset[str]:
    """Return its words and its pairs of neighbouring words, so that a shared phrase outweighs scattered words."""
    found = [stem(word) for word in words(text) if word not in STOP_WORDS]
    return frozenset([*found, *map(" ".join, pairwise(found))])


def _find_nearest(statement: str, pieces: list[_Piece], similarity: Similarity) -> list[_Piece]:
    """Return the sentence nearest in meaning, and the next if it is about as near; or none if words are enough."""
    wanted, prose = _features(statement), [piece for piece in pieces if piece.is_prose]
    if len(prose) < 2 or any(2 * len(wanted & _features(piece.text)) > len(wanted) for piece in pieces):
        return []
    cosines = similarity([statement], [piece.text for piece in prose])[0]
    return [prose[at] for at in (-cosines).argsort()[:2] if cosines[at] >= cosines.max() - _AS_NEAR]


def _cover_words(wanted: frozenset[str], pieces: list[_Piece], start: list[_Piece]) -> list[_Piece]:
    chosen = list(start)
    wanted = wanted.difference(*(_features(piece.text) for piece in start))

    def gain(piece: _Piece) -> int:
        quoted = [other.number for other in chosen if other.cited is piece.cited]
        is_next = piece.is_prose and any(abs(number - piece.number) == 1 for number in quoted)
        count = len(wanted & _features(piece.text))
        needed = _WORTH_A_SENTENCE * len(quoted) - (1 if is_next else 0)
        return count if count >= needed else 0

    while gain(best := max(pieces, key=gain)) or not chosen:
        chosen.append(best)
        wanted -= _features(best.text)
    return chosen


def _is_given_item(statement: str, piece: _Piece) -> bool:
    """Whether the piece is a list item or row whose figures and most of whose words the statement has.

    Items in parallel share their words, so one may add no word to the others and still be the only evidence for itself.
    """
    if piece.cited.passage.kind not in ("item", "row"):
        return False
    own = stems(piece.text)
    return 2 * len(own & stems(statement)) > len(own) and not missing_figures(piece.text, statement)


def _join_neighbours(chosen: list[_Piece]) -> Iterator[Evidence]:
    for cited in {id(piece.cited): piece.cited for piece in chosen}.values():
        runs: list[list[_Piece]] = []
        for piece in sorted((piece for piece in chosen if piece.cited is cited), key=lambda piece: piece.number):
            if runs and piece.number <= runs[-1][-1].number + 1:
                runs[-1].append(piece)
            else:
                runs.append([piece])
        runs.sort(key=lambda run: chosen[0].number not in [piece.number for piece in run])
        yield from (cited.evidence(cited.passage.text[run[0].start : run[-1].end]) for run in runs)
