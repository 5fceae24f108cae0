"""The three-way merge of records. It merges the work of two clones, and undoes a revision that later ones follow."""

import json
from collections import Counter
from typing import Any

from vault.merging.order import merge_order
from vault.pages.ledger import Ledger, flat_map_claims, map_claims
from vault.pages.sentences import identities, remove_sentences
from vault.pages.update import add_draft, remove_repeats, with_block_ids

_NAMES = (("id",), ("source", "passage", "quote"), ("heading", "parent"), ("label",))  # what tells items apart
_CONTAINERS = ("blocks", "claims", "rows", "cells")


def merge_ledgers(base: Ledger, ours: Ledger, theirs: Ledger) -> Ledger:
    """Return the three-way merge of two ledgers.

    Sentences that either side added appear once; removed ones are gone.
    """
    dumps = [page.model_dump(mode="json") for page in (base, ours, theirs)]
    page = Ledger.model_validate(merge_json(*dumps))
    if base.content() in (ours.content(), theirs.content()):
        return page
    before, *sides = (identities(each.claims()) for each in (base, ours, theirs))
    gone = before - (sides[0] & sides[1])
    cited = {claim.id for claim in base.claims() if claim.evidence}  # its evidence may have gone on both sides
    page = with_block_ids(map_claims(page, lambda claim: claim if claim.evidence or claim.id not in cited else None))
    repeated = _find_repeated(ours) | _find_repeated(theirs)
    page = remove_repeats(flat_map_claims(page, lambda claim: remove_sentences(claim, gone)), repeated=repeated)
    for side in (ours, theirs):  # a side may have cut a quote that the other side changed
        if (sides[0] | sides[1]) - gone - identities(page.claims()):
            page = add_draft(page, side, editable=(), barred=gone)
    return with_block_ids(page)


def _find_repeated(page: Ledger) -> set[str]:
    """Return the sentences that the page's writer says more than once."""
    counts = Counter(name for claim in page.claims() if claim.wording for name in identities([claim]))
    return {name for name, count in counts.items() if count > 1}


def merge_json(base: Any, ours: Any, theirs: Any) -> Any:
    """Return the three-way merge of JSON values. Where both sides changed one number or text, ours wins."""
    if ours == base:
        return theirs
    if theirs in (base, ours):
        return ours
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return _merge_fields(base or {}, ours, theirs)
    if isinstance(ours, list) and isinstance(theirs, list):
        return _merge_items(*map(_index_by_name, (base or [], ours, theirs)))
    return ours


def _merge_fields(base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    fields = {key: merge_json(base.get(key), ours[key], theirs[key]) for key in ours if key in theirs}
    alone = {key: value for key, value in (ours | theirs).items() if key not in fields}
    fields |= {key: value for key, value in alone.items() if key not in base or value != base[key]}
    return {key: fields[key] for key in merge_order(list(base), list(theirs), list(ours)) if key in fields}


def _index_by_name(items: list[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for number, item in enumerate(items):
        name = _name_item(item, number)
        while name in named and isinstance(item, dict):  # a paragraph may say "Yes." twice
            name += "+"
        named[name] = item
    return named


def _name_item(item: Any, number: int) -> str:
    if isinstance(item, list):  # a table's cell
        return str(number)
    fields = next((names for names in _NAMES if isinstance(item, dict) and item.keys() >= set(names)), None)
    return json.dumps([item[name] for name in fields] if fields else item)


def _merge_items(base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]) -> list[Any]:
    items = []
    for name in merge_order(list(base), list(theirs), list(ours)):
        if name not in base:
            items.append(
                merge_json(None, ours[name], theirs[name]) if name in ours and name in theirs else (ours | theirs)[name]
            )
        elif name in ours and name in theirs:
            items.append(merge_json(base[name], ours[name], theirs[name]))
        elif (empty := _empty_item(base[name])) != base[name]:  # what the other side put into it stays
            items.append(merge_json(base[name], ours.get(name, empty), theirs.get(name, empty)))
    return items


def _empty_item(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    return item | {name: [[] for _ in item[name]] if name == "cells" else [] for name in _CONTAINERS if name in item}
