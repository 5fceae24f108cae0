"""An inquiry's candidate laws with their evidence, and which of them are related."""

from pydantic import BaseModel

from domain.assessment import HEADINGS, describe_sides, sort_claims
from domain.errors import NotFoundError, tolerate_missing_encoder
from domain.text import squeeze
from features.inquiries.assessing import find_current_page
from features.proposals.records import Law
from service.inquiries.items import Item, read_inventory
from service.services import Services
from vault.privacy import is_private

_RELATED = 0.4  # the similarity of two texts on one subject


class Laws(BaseModel):
    inquiry: str
    laws: list[Law]
    related: list[list[str]] = []  # groups of ids
    warnings: list[str] = []


def list_candidate_laws(services: Services, inquiry: str) -> Laws:
    """Return an inquiry's active candidate laws with their evidence, except private ones, since a model reads them."""
    listed = read_inventory(services.vault)
    if not (arc := next((arc for arc in listed.inquiries if arc.name.casefold() == squeeze(inquiry).casefold()), None)):
        raise NotFoundError(f"There is no inquiry {inquiry[:80]}. `sourcebook inquiries` lists them.")
    laws = [_build_law(services, item) for item in arc.candidate_laws]
    shared = [law for law in laws if not any(is_private(services.vault, ref) for ref in (law.path, law.page) if ref)]
    warnings = [f"Private laws are left out: {len(laws) - len(shared)}."] if shared != laws else []
    return Laws(inquiry=arc.name, laws=shared, warnings=listed.problems + warnings)


def _build_law(services: Services, item: Item) -> Law:
    law = Law.model_validate(dict(item) | {"standing": "It has not been assessed."})
    try:
        page = services.vault.page(item.page)
    except NotFoundError:
        return law.model_copy(update={"standing": "No page has evidence on it."}) if item.assessed else law
    sides = sort_claims(page)
    law.page = page.path
    law.quotes = {HEADINGS[side]: claims[0].evidence[0] for side, claims in sides.items() if claims}
    law.standing = f"Evidence: {describe_sides(sides)}."
    if not find_current_page(services, item):
        law.standing += " That was before its wording or criteria changed."
    if item.challenged:
        law.standing += " It is challenged."
    return law


def group_related_laws(services: Services, inquiry: str) -> Laws:
    """Return an inquiry's candidate laws, grouped by the similarity of their statements, with no language model."""
    from tools.lookup import open_encoders
    from tools.retrieval import Scorer

    found, encoders = list_candidate_laws(services, inquiry), open_encoders(services.settings)
    statements = [law.statement for law in found.laws]
    similarity = Scorer(encoders, embeds=False).similarity(statements, statements)
    with tolerate_missing_encoder(found.warnings.append, "laws are related by their words alone"):
        similarity = Scorer(encoders).similarity(statements, statements)
    groups = _group_linked((similarity >= _RELATED).tolist())
    found.related = [[found.laws[number].id for number in group] for group in groups if len(group) > 1]
    return found


def _group_linked(links: list[list[bool]]) -> list[list[int]]:
    """Return the connected components of a graph that is given as its adjacency matrix."""
    groups: list[set[int]] = []
    for number, row in enumerate(links):
        joined = [group for group in groups if any(row[other] for other in group)]
        groups = [group for group in groups if group not in joined] + [{number}.union(*joined)]
    return sorted(map(sorted, groups))
