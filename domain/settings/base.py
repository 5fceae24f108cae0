"""What the groups of settings share."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def split_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


CommaList = Annotated[list[str], BeforeValidator(split_commas)]


class Group(BaseModel):
    """A group of settings. A field's docstring is its entry in the reference; a secret is never read from the vault."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)
