"""A statement that a client sends to be checked."""

from typing import Annotated

from pydantic import AfterValidator, Field

from domain.decoding import clean
from domain.errors import InputError


def _clean_statement(text: str) -> str:
    if not (text := clean(text).strip()):
        raise InputError("A statement is empty. Give the words to check.")
    return text


Statement = Annotated[str, Field(max_length=10_000), AfterValidator(_clean_statement)]
