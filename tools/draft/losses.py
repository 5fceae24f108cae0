"""What a revision takes away: facts in good standing that it no longer states in any words, and the user's own text."""

import re
from collections.abc import Iterable, Sequence

from domain.claim import Claim
from domain.page import Draft
from domain.text import stems
from tools.draft.coverage import Similarity
from tools.draft.handout import Handout, Piece
from tools.verify.unsupported import missing_figures

_BETWEEN_CLAUSES = re.compile(r"[,;:.] | [–—(]|\s(?=(?:and|but|unless|except|if|when|while|until)\s)")
_DUTY = stems("must should shall need")  # an imperative says as much without them
_MOST_WORDS, _HALF = 0.75, 0.5
# Cosines of the default embedder.
_REWORDS, _REPEATS, _TIE = 0.45, 0.85, 0.05


def find_dropped_facts(handout: Handout, draft: Draft, similarity: Similarity) -> list[Claim]:
    """Return the cited statements that are not outdated, and of which the draft leaves out a figure or a clause.

    Only a statement that rests on the same passage can stand in for one. So a fact that gives way to another
    document's counts as dropped, however alike the two read. A dossier's page that the draft leaves out stays as it is.
    A sentence of the user's own counts too, unless it comes back unchanged.
    """
    revised = {name for name, page in {"": draft.alone(), **{p.title: p for p in draft.pages}}.items() if page.claims()}
    kept, before = {claim.id for claim in draft.claims() if claim.citations}, {each.claim.id for each in handout.pieces}
    dropped, returned = [], {claim.id for claim in draft.claims()}
    for piece in handout.pieces:
        old = piece.claim
        if piece.page not in revised:
            continue
        if old.by_user and old.id not in returned:
            dropped.append(old)
        if old.id in kept or old.is_outdated or not old.citations:
            continue
        passages = _list_passages(piece)
        heirs = [claim for claim in draft.claims() if passages & _list_cited(claim)]
        rivals = [each.claim for each in handout.pieces if each.claim.id != old.id and passages & _list_passages(each)]
        if not _is_restated(old, heirs, [claim for claim in heirs if claim.id not in before], rivals, similarity):
            dropped.append(old)
    return dropped


def _list_cited(claim: Claim) -> set[tuple[str, int]]:
    return {(each.source, each.passage + step) for each in claim.citations for step in range(len(each.shapes))}


def _list_passages(piece: Piece) -> set[tuple[str, int]]:
    return _list_cited(piece.claim) | {(each.source, each.passage) for each in piece.citations}


def _is_restated(
    old: Claim, heirs: Sequence[Claim], new: Sequence[Claim], rivals: Sequence[Claim], similarity: Similarity
) -> bool:
    """Whether the `heirs`, of which some are `new`, say it all. `rivals` are old statements on the same passages."""
    told, quoted = _join_texts(heirs), " ; ".join(each.quote for each in old.citations)
    if not heirs or set(missing_figures(old.statement, told)) - set(missing_figures(old.statement, quoted)):
        return False
    clauses = _split_clauses([old])
    sourced = [clause for clause in clauses if stems(clause) & stems(quoted)] or clauses  # the rest is the writer's
    only_cuts = stems(_join_texts(new)) <= stems(_join_texts([old, *rivals]))
    for clause in sourced:
        words = stems(clause)
        if only_cuts and len((words & stems(quoted)) - stems(told) - _DUTY) > 1:
            return False  # nothing stands in for the source's words
        if _share(words, told) >= _MOST_WORDS or _share(words - stems(_join_texts(rivals)), _join_texts(new)) > _HALF:
            continue
        if similarity([clause], [claim.statement for claim in heirs]).max() >= _REPEATS:
            continue
        # A new clause rewords the old one that it is nearest to.
        olds = [clause, *clauses, *_split_clauses(rivals)]
        if not (
            new and any(row[0] >= max(_REWORDS, row.max() - _TIE) for row in similarity(_split_clauses(new), olds))
        ):
            return False
    return True


def _join_texts(claims: Iterable[Claim]) -> str:
    return " ; ".join(f"{claim.context} {claim.statement}" for claim in claims)


def _split_clauses(claims: Iterable[Claim]) -> list[str]:
    clauses = []
    for claim in claims:
        clauses += [clause for clause in _BETWEEN_CLAUSES.split(claim.statement) if stems(clause)] or [claim.statement]
    return clauses


def _share(words: frozenset[str], text: str) -> float:
    return len(words & stems(text)) / max(len(words), 1)
