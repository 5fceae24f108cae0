"""What a conflict is about: one sentence of a source on each side, however a page quotes or words it."""

from collections.abc import Iterable

from domain.claim import Claim
from domain.page import Conflict, Side
from domain.similarity import jaccard
from domain.text import digest, stems, words
from vault.pages.sentences import identities, narrow_claim, sentences_in


def identify_quotes(claims: Iterable[Claim]) -> set[str]:
    """Return the identities of the sources' sentences that the claims rest on."""
    return identities(Claim.quoting(each) for claim in claims for each in claim.evidence if each.kind != "Note")


def find_disputed_quotes(conflict: Conflict) -> tuple[Claim | None, Claim | None]:
    """Return the old and the new side's disputed sentence, each as a quote. A note's assertion gives None."""
    old, new = conflict.old, conflict.new
    return _find_quote(old, new, conflict.reason), _find_quote(new, old, conflict.reason)


def identify_dispute(conflict: Conflict) -> set[str]:
    return identities(filter(None, find_disputed_quotes(conflict)))


def is_same_dispute(one: Conflict, other: Conflict) -> bool:
    """Return whether two conflicts are about the same quotes, in either order and in any wording."""
    return one.id == other.id or _identify_sides(one) == _identify_sides(other)


def make_conflict(old: Side, new: Side, reason: str) -> Conflict:
    """Return a conflict that is named after its quotes, and whose sides show them."""
    quotes = _find_quote(old, new, reason), _find_quote(new, old, reason)
    conflict = Conflict(id="", old=_narrow_side(old, quotes[0]), new=_narrow_side(new, quotes[1]), reason=reason)
    return conflict.model_copy(update={"id": "x-" + digest(*sorted(_identify_sides(conflict)), length=10)})


def _narrow_side(side: Side, quote: Claim | None) -> Side:
    """Return a writer's sentence with the disputed quote as its only evidence, or the quote if no sentence is named."""
    if quote and not side.sentence:
        return Side(text=quote.text, sentence=quote.statement, claim=quote, page=side.page)
    if quote and side.claim and side.claim.wording:
        claim = side.claim.model_copy(update={"evidence": quote.evidence, "calculations": []})
        return side.model_copy(update={"claim": claim})
    return side


def _identify_sides(conflict: Conflict) -> set[str]:
    asserted = {" ".join(words(side.text)) for side in (conflict.old, conflict.new) if not side.claim}
    return asserted | identify_dispute(conflict)


def _find_quote(side: Side, other: Side, reason: str) -> Claim | None:
    """Return the quoted sentence that the side names, or else the one that bears most on what is disputed."""
    if (claim := side.claim) is None:
        return None
    if claim.wording:
        cited = (
            Claim.quoting(each, claim.question, claim.supports, claim.relevance)
            for each in claim.citations or claim.evidence
        )
        quotes = [narrow_claim(each, sentence, sentence) for each in cited for sentence in sentences_in(each)]
    else:
        quotes = [narrow_claim(claim, sentence, sentence) for sentence in sentences_in(claim)]
    own = stems(side.sentence or claim.wording or "")
    rival = other.sentence or (other.claim.statement if other.claim else other.text)
    # Both sides name their subject, which the title usually gives. The rest is what they disagree about.
    disputed = stems(f"{rival} {reason}") - stems(claim.evidence[0].title)

    def rank(quote: Claim) -> tuple[bool, int, float]:
        said = stems(quote.statement)
        shared = said & disputed & own if own else said & disputed
        return quote.statement == side.sentence, len(shared), jaccard(said, own or disputed)

    return max(quotes, key=rank, default=None)
