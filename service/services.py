"""The services that the command line, servers and bots share. The costly ones are opened on first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from domain.settings import Settings
from service.logs import make_redactor
from service.runs.service import RunService
from service.store.cache import StoredCache
from service.store.connect import open_database
from service.store.runs import RunStore

if TYPE_CHECKING:
    from service.runs.lookups import Lookups
    from tools.draft import Verifier
    from tools.verify import ConflictDetector
    from vault.store import Vault


class Services:
    """The settings, run store, vault and checks. A server passes `offered`: the sources that clients may choose."""

    def __init__(self, settings: Settings, offered: Sequence[str] | None = None) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.store = RunStore(self.database, make_redactor(settings))
        self.cache = StoredCache(self.database)
        self.runs = RunService(settings, self.store, lambda: self.vault, offered)
        self.claimed: dict[str, int] = {}  # the runs that this process is moving, each with its turn

    @property
    def vault(self) -> "Vault":
        from vault.store import Vault

        return Vault(self.settings)

    @cached_property
    def lookups(self) -> "Lookups":
        from service.runs.lookups import Lookups

        return Lookups(self.settings, self.store, self.cache, self.runs)

    @cached_property
    def checks(self) -> "tuple[Verifier, ConflictDetector]":
        from service.wiring import open_checks

        return open_checks(self.settings, self.cache)
