"""The tools' arguments: described in few words, and accepted in the forms that models really send."""

import json

from domain.run import Json


def shorten_schema(schema: Json, definitions: Json | None = None) -> Json:
    """Return the schema without what tells a model nothing: titles, references, null as a choice, empty defaults.

    An assistant reads every schema in every conversation. Arguments are still validated against the full types.
    """
    definitions = definitions or schema.get("$defs", {})
    short = {key: value for key, value in schema.items() if key not in ("title", "$defs", "$ref", "anyOf")}
    if not short.get("default"):
        short.pop("default", None)
    if "$ref" in schema:
        named = definitions[schema["$ref"].rpartition("/")[2]]
        short = {key: value for key, value in named.items() if key not in ("title", "description")} | short
    choices = [shorten_schema(each, definitions) for each in schema.get("anyOf", []) if each != {"type": "null"}]
    if choices:
        short = (choices[0] if len(choices) == 1 else {"anyOf": choices}) | short
    if "items" in short:
        short["items"] = shorten_schema(short["items"], definitions)
    if "properties" in short:
        short["properties"] = {name: shorten_schema(each, definitions) for name, each in short["properties"].items()}
    return short


def mend_arguments(arguments: Json, schema: Json) -> Json:
    """Return the arguments with each null left out, and with a list wherever one is due and a bare text was given."""
    mended = {}
    for name, value in arguments.items():
        expected = schema.get("properties", {}).get(name, {})
        if expected.get("type") == "array" and isinstance(value, str):
            value = _read_list(value)
        elif "properties" in expected and isinstance(value, dict):
            value = mend_arguments(value, expected)
        if value is not None:
            mended[name] = value
    return mended


def _read_list(text: str) -> list[object] | None:
    """Return the list that the text spells in JSON, as some clients send it, or else a list of that one text."""
    try:
        value = json.loads(text.strip() or "null")
    except ValueError:
        return [text]
    return value if isinstance(value, list | None) else [text]
