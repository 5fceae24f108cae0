"""What the groups of settings share."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _split(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


CommaList = Annotated[list[str], BeforeValidator(_split)]


class Group(BaseModel):
    """A field's docstring is its entry in the settings reference. A `SecretStr` is never read from the vault."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)
