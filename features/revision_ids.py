"""Lets the vault's history accept the short run ids that users see."""

import re

from vault.store import Vault


def expand_run_id(vault: Vault, ref: str) -> str:
    """Return the full id of the one published run that begins with `ref`; otherwise `ref`, which may name a page."""
    if not re.fullmatch(r"[0-9a-f]{8}[0-9a-f-]*", ref):
        return ref
    runs = {revision.run for revision in vault.history() if revision.run and revision.run.startswith(ref)}
    return runs.pop() if len(runs) == 1 else ref
