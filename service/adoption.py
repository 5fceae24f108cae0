"""Copies settings to the user's own file, from their shell or from a `.env`, and says that a `.env` is not read."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from domain.errors import InputError
from domain.settings import Settings
from domain.text import digest
from service.config import validate
from service.consent import as_json
from service.settings_files import UnknownSettingError, read_env_file, read_variables, variable
from service.user_files import read_text

DOTENV = Path(".env")


def describe_ignored_dotenv(settings: Settings) -> str:
    """Return a notice if the working folder has a `.env` whose settings are not in force, and otherwise nothing."""
    if not os.path.isfile(DOTENV):  # noqa: PTH113 (Path's raises in a closed folder)
        return ""
    try:
        values = read_values(DOTENV)
    except UnknownSettingError as error:
        return (
            f"{DOTENV.absolute()} is not read. {error} "
            "If you wrote that file, then run `sourcebook settings adopt` to make its settings your own."
        )
    except InputError:  # it is another program's, or it never worked
        return ""
    if not (ignored := [variable(name) for name, value in values.items() if value != getattr(settings, name)]):
        return ""
    return (
        f"{DOTENV.absolute()} sets {', '.join(ignored)}, but a .env in the working folder is not read. "
        "If you wrote it, run `sourcebook settings adopt` to make those settings your own."
    )


def is_first_notice(settings: Settings) -> bool:
    """Return whether this folder's `.env` has not been mentioned yet, and remember that it now has."""
    assert settings.state
    marker = settings.state / "notices" / f"dotenv-{digest(str(DOTENV.absolute()), length=16)}"
    if marker.exists():
        return False
    with suppress(OSError):  # it is then said again
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    return True


def read_values(file: Path) -> dict[str, object]:
    """Return the file's settings, validated and with absolute paths."""
    given = read_env_file(file)
    settings = validate(given)
    return {name: getattr(settings, name) for name in given if name != "settings_file"}


def find_unsaved_values(file: Path) -> dict[str, object]:
    """Return the settings in this process's variables that the file lacks, or has with another value."""
    given = read_variables(os.environ)
    settings, saved = validate(given), read_values(file) if file.exists() else {}
    return {name: value for name, value in settings if name in given and value != saved.get(name)}


def write_values(values: dict[str, object], target: Path) -> None:
    """Write the settings into a file that only its owner can read. The file's other lines stay."""
    from dotenv import set_key

    try:
        text = read_text(target, "the settings file") if target.exists() else ""
        target.parent.mkdir(parents=True, exist_ok=True)
        (fresh := target.with_name(f"{target.name}.new")).touch(0o600)
        fresh.write_text(text, encoding="utf-8")
        for name, value in values.items():
            set_key(fresh, variable(name), _format_value(value))
        fresh.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}. Make its folder writable.") from None


def _format_value(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return as_json(value) if isinstance(value, list | dict | bool) else str(value)
