"""The user's credibility table: meta/credibility.yaml in the vault."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from domain.decoding import decode
from domain.errors import InputError, UnreadableError
from quality.credibility import get_host

RATINGS = "meta/credibility.yaml"
_TABLE = TypeAdapter(dict[str, Annotated[float, Field(ge=0, le=4)]])


def _normalize_place(name: str) -> str:
    """Return a folder, file or domain in the form in which `quality.credibility.rate` looks it up."""
    if (path := Path(name).expanduser()).is_absolute():
        return path.resolve().as_posix()
    return get_host(name if "://" in name else f"https://{name.lstrip('*.')}")


def load_ratings(vault: Path) -> dict[str, float]:
    if not (path := vault / RATINGS).is_file():
        return {}
    try:
        table = _TABLE.validate_python(YAML(typ="safe", pure=True).load(decode(path.read_bytes())) or {})
    except (UnreadableError, YAMLError, ValidationError):
        raise InputError(f"{path} cannot be read. Each line must be like `example.org: 3.5`, from 0 to 4.") from None
    return {_normalize_place(name): rating for name, rating in table.items()}
