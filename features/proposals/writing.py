"""Validates a proposal's fields and asks the model for them, with errors that say what to do."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from domain.errors import InputError, OutageError
from domain.run import Json
from prompts.prompt import Prompt, R
from tools.model import LanguageModel, ModelError

Written = TypeVar("Written", bound=BaseModel)


def validate_fields(kind: type[Written], **fields: object) -> Written:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The proposal's `{problem['loc'][0]}` is not valid: {problem['msg']}.") from None


def ask(model: LanguageModel, prompt: Prompt[R], data: Json, guidance: str = "") -> R:
    try:
        return model.ask(prompt, data, guidance)
    except ModelError as error:
        raise OutageError(f"The model proposed nothing: {error}. Try another model, or give the text.") from None
