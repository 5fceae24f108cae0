"""Holding the verdicts of a finished check against today's files, and against the user's word on their quotes."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from domain.claim import Claim, Evidence
from domain.factcheck import VERDICT_NAMES, Finding
from service.watching.check import is_local
from service.watching.files import CitedFile, FileCheck, stamp_file
from vault.rulings import Rulings

if TYPE_CHECKING:
    from service.services import Services

_CACHE = "checked_file"
_LONG_AGO = datetime.fromtimestamp(0, UTC)  # a check keeps no capture, and a file's own date proves nothing


def revisit_findings(services: "Services", findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings with today's falls. A verdict that has lost its ground becomes `uncertain`."""
    origins = {item.origin for each in findings for item in each.evidence if is_local(item.origin)}
    files, rulings = {origin: _open_file(services, origin) for origin in origins}, Rulings(services.vault)

    def revisit(finding: Finding) -> Finding:
        claim = Claim(id="", evidence=list(map(rulings.apply, finding.evidence)), wording=finding.text)
        for item in claim.evidence:
            loss = files[item.origin].find_loss(item, _LONG_AGO) if item.origin in files else None
            if loss and (fall := loss.fall_for(claim, item)):
                item.falls.append(fall)
        has_fallen = _count_fallen(claim.evidence) > _count_fallen(finding.evidence)
        finding = finding.model_copy(update={"evidence": claim.evidence})
        if claim.is_outdated if finding.verdict == "supported" else has_fallen:
            finding.reason = f"Outdated. It was judged “{VERDICT_NAMES[finding.verdict]}”. {finding.reason}".strip()
            finding.verdict, finding.outdated = "uncertain", True
        return finding

    revisited = list(map(revisit, findings))
    for origin, file in files.items():
        services.cache.put(_CACHE, origin, file.known.model_dump(mode="json"))
    return revisited


def _open_file(services: "Services", origin: str) -> CitedFile:
    known = FileCheck.model_validate(services.cache.get(_CACHE, origin) or {})
    return CitedFile(origin, stamp_file(origin, services.settings), known, services.vault.root, services.settings)


def _count_fallen(evidence: list[Evidence]) -> int:
    return sum(bool(each.falls) for each in evidence)
