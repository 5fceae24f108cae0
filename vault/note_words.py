"""Finding the words that a page has only from the user's notes, which its title, headings and tags could leak."""

from collections.abc import Callable
from functools import cached_property
from urllib.parse import unquote_plus

from domain.addresses import URL, find_addresses
from domain.claim import Evidence
from domain.text import stem, stems, words
from vault.changes.publish import Receipt
from vault.pages.captures import path_of
from vault.pages.ledger import Ledger
from vault.storage.disk import read_text
from vault.store import Vault


class NoteWords:
    """The words that a page has from the user's own writing and from no public source.

    `notes` are those of the page's runs. `is_personal` tells which evidence is the user's own writing too.
    """

    def __init__(self, vault: Vault, page: Ledger, notes: list[str], is_personal: Callable[[Evidence], bool]) -> None:
        self._vault, self._page, self._notes = vault, page, notes
        pages = vault.dossier(page, warn=lambda problem: None)
        claims = [claim for part in pages for claim in part.claims() if claim.evidence]
        self._public = [claim for claim in claims if not any(map(is_personal, claim.evidence))]
        self._personal = [each.quote for claim in claims for each in claim.evidence if is_personal(each)]
        self.sourced = [each for claim in self._public for each in claim.evidence]

    def are_in(self, label: str) -> bool:
        """Return whether the label has a word that the user wrote, and that the page's sources do not have."""
        unquoted = (stems(label.replace("_", " ")) & self._written) - self._quoted
        if self._page.researcher == "encoders":  # its labels are the note's sentences, whose words any long text has
            return bool(unquoted)
        return not all(map(self._is_captured, unquoted))

    def cut_addresses(self, text: str) -> str:
        """Return the text without the query parameters that came with the user's own addresses."""

        def cut(address: str) -> str:
            pairs = _split_query(address)
            kept = [pair for pair in pairs if _decode_pair(pair) not in self._parameters]
            return address if kept == pairs else "?".join(filter(None, [address.partition("?")[0], "&".join(kept)]))

        return URL.sub(lambda found: cut(bare := found[0].rstrip(".,;:!?")) + found[0][len(bare) :], text)

    @cached_property
    def _receipts(self) -> list[Receipt]:
        return list(filter(None, map(self._vault.receipt, self._page.runs)))

    @cached_property
    def _parameters(self) -> set[str]:
        given = "\n".join([*self._notes, *(source for each in self._receipts for source in each.plan.sources)])
        return {_decode_pair(pair) for address in find_addresses(given) for pair in _split_query(address)}

    @cached_property
    def _written(self) -> frozenset[str]:
        """The stems of the user's own words: their notes, personal quotes and plan tags, and at times the questions."""
        plans = [each.plan for each in self._receipts]
        texts = [*self._notes, *self._personal, *(tag for plan in plans for tag in plan.tags)]
        if self._page.researcher == "encoders" or not all(self._notes):
            texts += [text for plan in plans for text in (plan.title, *(each.text for each in plan.questions))]
        return stems("\n".join(texts).replace("_", " "))

    @cached_property
    def _quoted(self) -> frozenset[str]:
        texts = [*(claim.statement for claim in self._public), *(f"{each.label} {each.quote}" for each in self.sourced)]
        return stems("\n".join(texts).replace("_", " "))

    @cached_property
    def _captured(self) -> set[str]:
        texts = (read_text(self._vault.root / path) or "" for path in set(map(path_of, self.sourced)))
        return {word for text in texts for word in words(text.replace("_", " "))}

    def _is_captured(self, root: str) -> bool:
        return any(stem(word) == root for word in self._captured if word.startswith(root[:2]))


def _split_query(address: str) -> list[str]:
    return list(filter(None, address.partition("#")[0].partition("?")[2].split("&")))


def _decode_pair(pair: str) -> str:
    return unquote_plus(pair.replace("\\", ""))  # Markdown may have escaped it
