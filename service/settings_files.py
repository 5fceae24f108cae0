"""Reads settings as they are written: in variables, in a file of `NAME=value` lines, or in the vault's YAML."""

import io
import json
import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_config_path

from domain.errors import InputError
from domain.settings import Settings
from service.user_files import parse_yaml, read_text

PREFIX = "SOURCEBOOK_"
# Kubernetes sets these in every pod once a service's name begins with "sourcebook".
_SERVICE_LINK = re.compile(r"_(SERVICE_(HOST|PORT)|PORT)(_|$)")


class UnknownSettingError(InputError):
    """A name is misspelt, or belongs to a setting that no longer exists."""


class Given(NamedTuple):
    value: object
    place: str  # the setting as the user wrote it, for messages
    folder: Path = Path()  # what a relative path starts from


def config_folder() -> Path:
    return user_config_path("sourcebook", appauthor=False)


def variable(field: str) -> str:
    """Return the name of a setting's environment variable. Providers' keys keep their usual names."""
    return field.upper() if field.endswith("_api_key") else PREFIX + field.upper()


def is_secret(field: str) -> bool:
    return "SecretStr" in str(Settings.model_fields[field].annotation)


def read_variables(variables: Mapping[str, str | None], file: Path | None = None) -> dict[str, Given]:
    names = {name: field for field in Settings.model_fields for name in (PREFIX + field.upper(), variable(field))}
    where, folder = (f" in {file}", file.parent) if file else ("", Path())
    given = {}
    for written, value in variables.items():
        if (name := written.upper()) in names:
            if text := (value or "").strip():
                given[names[name]] = Given(_parse_value(text), written + where, folder)
        elif name.startswith(PREFIX) and not _SERVICE_LINK.search(name):
            raise _build_unknown_error(written + where, name.removeprefix(PREFIX).lower(), as_variable=True)
    return given


def read_env_file(path: Path) -> dict[str, Given]:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    lines = []
    text = re.sub(r"(?m)=[ \t\xa0]*[“‘](.*)[”’][ \t]*$", r"='\1'", read_text(path, "the settings file"))
    for binding in parse_stream(io.StringIO(text)):
        if not binding.error and binding.value is not None:
            lines.append(binding.original.string)
        # Other programs may share this file, so only our own lines must be right.
        elif ours := re.search(rf"(?im)^[^#\n]*?({PREFIX}\w+|\w+_API_KEY)", binding.original.string):
            raise InputError(f"Cannot read {ours.group(1)} in {path}. Write it as NAME=value, and close any quote.")
    return read_variables(dotenv_values(stream=io.StringIO("".join(lines))), path)


def read_vault_file(path: Path) -> dict[str, Given]:
    entries = parse_yaml(read_text(path, "the settings file"), str(path)) if os.path.isfile(path) else None  # noqa: PTH113
    if not isinstance(entries, dict | None):
        raise InputError(f"Cannot read {path}. Write one `name: value` on each line.")
    given = {}
    for written, value in (entries or {}).items():
        field = re.sub(r"[-\s]", "_", str(written).strip().lower()).removeprefix(PREFIX.lower())
        if field not in Settings.model_fields:
            raise _build_unknown_error(f"{written} in {path}", field, as_variable=False)
        if field in ("vault", "settings_file") or is_secret(field):
            raise InputError(f"{written} does not belong in {path}. Set {variable(field)} in the environment.")
        if value not in (None, ""):
            given[field] = Given(value, f"{written} in {path}", path.parent)
    return given


def _parse_value(text: str) -> object:
    """Return the text parsed as JSON if it is a list or an object, and otherwise unchanged."""
    try:
        return json.loads(text) if text[0] in "[{" else text
    except ValueError:
        return text


def _build_unknown_error(place: str, field: str, as_variable: bool) -> UnknownSettingError:
    cure = "Remove it."
    if close := get_close_matches(field, Settings.model_fields, n=1, cutoff=0.7):
        cure = f"Did you mean {variable(close[0]) if as_variable else close[0]}? If not, remove it."
    return UnknownSettingError(f"{place} is not a setting. {cure}")
