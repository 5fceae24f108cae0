"""Where settings come from: flag, environment, the user's settings file, the vault's sourcebook.yaml, the default.

The layers are joined here, and not by pydantic-settings, because an error must name the file that holds the value.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from platformdirs import user_state_path
from pydantic import SecretStr, ValidationError

from domain.errors import InputError
from domain.settings import Settings
from domain.source import PROVIDERS
from domain.text import digest
from service.consent import as_json, needs_consent, read_decisions
from service.settings_files import Given, config_folder, read_env_file, read_variables, read_vault_file


def load_settings(**flags: object) -> Settings:
    """Return the validated settings from all layers, with every path absolute. A flag of `None` is ignored."""
    given, undecided = _join_layers(flags)
    settings = validate(given)
    # Going on without them would not be safe: a local model's address or a folder would give way to a public service.
    if undecided:
        wishes = "; ".join(f"{name}: {value}" for name, value in undecided.items())
        raise InputError(
            f"{settings.vault / 'sourcebook.yaml'} sets what is read or where it is sent ({wishes}). "
            "Run `sourcebook settings accept` to allow that, or `sourcebook settings decline` to do without."
        )
    name = f"{settings.vault.name}-{digest(str(settings.vault), length=8)}"
    return settings.model_copy(update={"state": settings.state or user_state_path("sourcebook") / name})


def collect_settings(**flags: object) -> dict[str, Given]:
    """Return each given setting's raw value and origin, except values in the vault that wait for consent."""
    return _join_layers(flags)[0]


def find_settings_file(**flags: object) -> Path:
    named = _validate_one("settings_file", _read_process_layer(flags)).settings_file
    return named or config_folder() / "settings.env"


def read_vault_requests(**flags: object) -> tuple[Path, dict[str, str]]:
    """Return the vault, and the values in its file that need consent, whether or not the user has decided."""
    vault, _, requests = _read_vault_layer(_read_user_layers(flags))
    return vault, requests


def absolute(path: Path | str, folder: Path = Path()) -> Path:
    return (folder / os.path.expanduser(os.path.expandvars(path))).resolve()  # noqa: PTH111 (Path's raises on ~nobody)


def _join_layers(flags: dict[str, object]) -> tuple[dict[str, Given], dict[str, str]]:
    """Return the settings that are in force, and the vault's values on which the user has yet to decide."""
    own = _read_user_layers(flags)
    vault, shared, requests = _read_vault_layer(own)
    decided = {name: each for name, each in read_decisions(vault).items() if each.value == requests.get(name)}
    refused = {name for name in requests if name not in decided or not decided[name].accepted}
    allowed = {name: entry for name, entry in shared.items() if name not in refused}
    return allowed | own, {name: value for name, value in requests.items() if name not in decided}


def _read_process_layer(flags: dict[str, object]) -> dict[str, Given]:
    given = {name: Given(value, f"--{name.replace('_', '-')}") for name, value in flags.items() if value is not None}
    return read_variables(os.environ) | given


def _read_user_layers(flags: dict[str, object]) -> dict[str, Given]:
    given, file = _read_process_layer(flags), find_settings_file(**flags)
    if "settings_file" not in given and not os.path.isfile(file):  # noqa: PTH113 (Path's raises in a closed folder)
        return given
    return {name: entry for name, entry in read_env_file(file).items() if name != "settings_file"} | given


def _read_vault_layer(own: dict[str, Given]) -> tuple[Path, dict[str, Given], dict[str, str]]:
    """Return the vault, those of its settings that the user's own do not override, and those that need consent."""
    vault = _validate_one("vault", own).vault
    if vault.exists() and not vault.is_dir():
        raise InputError(f"The vault {vault} is a file. Set SOURCEBOOK_VAULT to a folder.")
    shared = {name: entry for name, entry in read_vault_file(vault / "sourcebook.yaml").items() if name not in own}
    values = dict(validate(shared)) if shared else {}
    return vault, shared, {name: as_json(values[name]) for name in shared if needs_consent(name, values[name], vault)}


def _validate_one(name: str, given: dict[str, Given]) -> Settings:
    return validate({name: given[name]} if name in given else {})


def validate(given: dict[str, Given]) -> Settings:
    try:
        settings = Settings.model_validate({name: entry.value for name, entry in given.items()})
    except ValidationError as error:
        problem = error.errors()[0]  # its input is left out, since it may be a key
        field = str(problem["loc"][0]) if problem["loc"] else ""
        place = given[field].place if field in given else "A setting"
        raise InputError(f"{place} is not valid: {problem['msg'].removeprefix('Value error, ').rstrip('.')}.") from None
    folders = dict.fromkeys(Settings.model_fields, Path()) | {name: entry.folder for name, entry in given.items()}
    anchored: dict[str, Any] = {
        name: absolute(value, folders[name]) for name, value in settings if isinstance(value, Path)
    }
    return settings.model_copy(update=anchored | {"sources": _anchor_sources(settings.sources, folders["sources"])})


def _anchor_sources(sources: Iterable[str], folder: Path) -> list[str]:
    return [name if name.lower() in PROVIDERS or "://" in name else str(absolute(name, folder)) for name in sources]


def list_secrets(settings: Settings) -> list[str]:
    """Return every key and password in the settings, longest first."""
    values = [value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)]
    passwords = [found.group(1) for value in values if (found := re.search(r"://[^:/@]*:(.+)@", value))]
    return sorted(values + passwords, key=len, reverse=True)
