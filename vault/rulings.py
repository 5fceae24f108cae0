"""The user's word against a quote: a conflict that it has lost, or a mark on its document."""

from domain.claim import Claim, Evidence
from vault.pages.settling import make_fall_finder
from vault.statuses import Statuses
from vault.store import Vault


class Rulings:
    """For quotes that stand on no page, and so get no falls from the vault's own changes."""

    def __init__(self, vault: Vault) -> None:
        self._finders = (make_fall_finder(vault.conflicts()), Statuses(vault.root).find_fall)

    def apply(self, evidence: Evidence) -> Evidence:
        """Return the evidence with just the falls that the user's word gives it today."""
        falls = (find(Claim.quoting(evidence), evidence) for find in self._finders)
        # The words that won may be private.
        return evidence.model_copy(update={"falls": [fall.model_copy(update={"now": ""}) for fall in falls if fall]})
