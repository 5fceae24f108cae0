"""A page's content changes only by a JSON Patch, which its revision keeps."""

import json
from typing import Any

import jsonpatch

Content = dict[str, Any]
Patch = list[dict[str, Any]]  # RFC 6902


def make_patch(old: Content, new: Content) -> Patch:
    """Return a JSON Patch from `old` to `new`. It is tested first, since jsonpatch can misplace a moved item."""
    patch: Patch = json.loads(json.dumps(jsonpatch.make_patch(old, new).patch))
    try:
        if apply_patch(old, patch) == new:
            return patch
    except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException, TypeError):
        pass
    return [{"op": "add", "path": f"/{name}", "value": value} for name, value in new.items() if value != old.get(name)]


def apply_patch(content: Content, patch: Patch) -> Content:
    result: Content = jsonpatch.apply_patch(content, json.loads(json.dumps(patch)))  # it alters a patch's values
    return result
