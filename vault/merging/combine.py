"""The three-way merge of records. It merges the work of two clones, and undoes a revision that later ones follow."""

import json
from collections import Counter
from functools import partial
from typing import Any

from domain.claim import Claim, Evidence
from vault.merging.order import merge_order, number_repeats
from vault.pages.ledger import Ledger, flat_map_claims, map_claims
from vault.pages.sentences import identities, remove_sentences
from vault.pages.update import add_draft, remove_repeats, with_block_ids

_NAMES = (("id",), ("source", "passage", "quote"), ("heading", "parent"), ("label",))  # what tells items apart


def merge_ledgers(base: Ledger, ours: Ledger, theirs: Ledger) -> Ledger:
    """Return the three-way merge of two ledgers.

    Sentences that either side added appear once; removed ones are gone.
    """
    page = Ledger.model_validate(_nest(merge_json(*map(_flatten, (base, ours, theirs)))))
    if base.content() in (ours.content(), theirs.content()):
        return page
    page = _merge_evidence(page, base, ours, theirs)
    before, *sides = (identities(each.claims()) for each in (base, ours, theirs))
    gone = before - (sides[0] & sides[1])
    cited = {claim.id for claim in base.claims() if claim.evidence}  # its evidence may have gone on both sides
    page = with_block_ids(map_claims(page, lambda claim: claim if claim.evidence or claim.id not in cited else None))
    page = _remove_copies(page, Counter(c.id for c in ours.claims()) | Counter(c.id for c in theirs.claims()))
    repeated = _find_repeated(ours) | _find_repeated(theirs)
    page = remove_repeats(flat_map_claims(page, lambda claim: remove_sentences(claim, gone)), repeated=repeated)
    for side in (ours, theirs):  # a side may have cut a quote that the other side changed
        if not (sides[0] | sides[1]) <= (settled := gone | identities(page.claims())):
            page = add_draft(page, flat_map_claims(side, partial(remove_sentences, gone=settled)))
    return with_block_ids(page)


def _flatten(page: Ledger) -> dict[str, Any]:
    """Return the ledger as JSON in which blocks are known by id and cells by column, wherever a side has moved them."""
    dump: dict[str, Any] = page.model_dump(mode="json") | {"blocks": {}}
    for blocks in _list_block_lists(dump):
        for number, block in enumerate(blocks):
            for row in block["rows"]:
                row["cells"] = dict(zip(number_repeats(block["columns"]), row["cells"], strict=False))
            block["columns"] = dict(zip(number_repeats(block["columns"]), block["columns"], strict=True))
            blocks[number] = block["id"] or json.dumps(block)
            dump["blocks"][blocks[number]] = block
    return dump


def _nest(dump: dict[str, Any]) -> dict[str, Any]:
    """Undo `_flatten`. A block that the two sides moved to different places takes the first."""
    unplaced = dump.pop("blocks")
    for block in unplaced.values():
        for row in block["rows"]:
            row["cells"] = [row["cells"].get(column, []) for column in block["columns"]]
        block["columns"] = list(block["columns"].values())
    for blocks in _list_block_lists(dump):
        blocks[:] = [unplaced.pop(name) for name in blocks if name in unplaced]
    return dump


def _list_block_lists(dump: dict[str, Any]) -> list[list[Any]]:
    return [dump["summary"], *(section["blocks"] for section in dump["sections"])]


def _merge_evidence(page: Ledger, *versions: Ledger) -> Ledger:
    """Return the page with both sides' changes to each claim's evidence, also where one of them has moved the claim."""
    old, mine, other = ({claim.id: claim.evidence for claim in each.claims()} for each in versions)

    def merge(claim: Claim) -> Claim:
        if claim.id not in old.keys() & mine.keys() & other.keys() or mine[claim.id] == other[claim.id]:
            return claim
        dumps = ([each.model_dump(mode="json") for each in side[claim.id]] for side in (old, mine, other))
        return claim.model_copy(update={"evidence": list(map(Evidence.model_validate, merge_json(*dumps)))})

    return map_claims(page, merge)


def _remove_copies(page: Ledger, most: Counter[str]) -> Ledger:
    """Return the page with no claim more often than a side has it, as when both have put it in different places."""

    def admit(claim: Claim) -> Claim | None:
        most[claim.id] -= 1
        return claim if most[claim.id] >= 0 else None

    return map_claims(page, admit)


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
    for item in items:
        name = _name_item(item)
        while name in named and isinstance(item, dict):  # a paragraph may say "Yes." twice
            name += "+"
        named[name] = item
    return named


def _name_item(item: Any) -> str:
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
    if "cells" in item:
        return item | {"cells": {column: [] for column in item["cells"]}}
    return item | {"blocks": []} if "blocks" in item else item
