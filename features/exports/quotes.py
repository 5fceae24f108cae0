"""Cuts a written statement's quote down to the sentences or lines that bear on it, for strangers to read."""

from domain.claim import Claim, Evidence
from domain.text import sentences, stems
from tools.reading.masking import mask_text
from vault.pages.footnotes import working_of


def narrow_quote(claim: Claim, evidence: Evidence) -> Evidence:
    """Return the evidence without the neighbours of the supporting words, which earlier releases quoted too.

    The piece with most of the statement's words stays. Another stays only if it adds two more of them, or a figure.
    """
    evidence = evidence.model_copy(update={"quote": mask_text(evidence.quote)})  # earlier releases masked nothing
    if not claim.wording:
        return evidence
    pieces = [piece for line in evidence.quote.splitlines() for piece in _split_line(line, evidence) if piece.strip()]
    wanted, kept = stems(f"{claim.context} {claim.wording} {working_of(claim)}"), list[int]()
    while len(pieces) > 1:
        gains = [wanted & stems(piece) for piece in pieces]
        telling = [n for n, gain in enumerate(gains) if len(gain) > 1 or _has_figure(gain) or (gain and not kept)]
        if not telling:
            break
        kept.append(best := max(telling, key=lambda n: (len(gains[n]), _has_figure(gains[n]))))
        wanted -= gains[best]
    if len(pieces) in (1, len(kept)):
        return evidence
    space = "\n" if evidence.shapes == ["code"] else " "
    parts = [pieces[n] if n - 1 in kept or n == min(kept) else f"…{space}{pieces[n]}" for n in sorted(kept)]
    return evidence.model_copy(update={"quote": space.join(parts) or "…", "offset": 0})


def _split_line(line: str, evidence: Evidence) -> list[str]:
    return [line] if evidence.shapes in (["code"], ["row"]) else sentences(line)


def _has_figure(words: frozenset[str]) -> bool:
    return any(char.isdigit() for word in words for char in word)
