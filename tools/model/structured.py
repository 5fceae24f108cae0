"""A structured reply from any provider: Instructor makes the schema, and parses and validates the reply."""

import json
import logging
from collections.abc import Callable
from typing import Any, cast

import instructor
from instructor.core import InstructorRetryException, ResponseParsingError
from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
from openai.types.chat import ChatCompletion
from pydantic import ValidationError

from domain.run import Json
from prompts.prompt import R
from tools.model.failures import BadReplyError, ModelError
from tools.model.replies import find_json

Send = Callable[[list[BaseMessage], Json], AIMessage]  # given the messages and the shape of the reply


def request_structured(send: Send, system: str, message: str, reply: type[R]) -> R:
    """Make one call, and return the reply parsed as `reply`. Raises `BadReplyError` if it is not valid."""

    def exchange(messages: list[Json], response_format: Json, **_: Any) -> ChatCompletion:
        answer = _extract_json(send(convert_to_messages(messages), response_format["json_schema"]))
        # The client counts tokens. Given no usage, Instructor would look for Anthropic's, and import that whole SDK.
        usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
        return ChatCompletion.construct(
            choices=[{"message": {"content": answer}, "finish_reason": "stop"}], usage=usage
        )

    # It logs each failed attempt as an error, though most are mended by the next.
    logging.getLogger("instructor").setLevel(logging.CRITICAL)
    # JSON_SCHEMA is the only mode that small models manage.
    create = instructor.patch(create=exchange, mode=instructor.Mode.JSON_SCHEMA, provider=instructor.Provider.OPENAI)
    messages = [{"role": "system", "content": system}, {"role": "user", "content": message}]
    try:
        # No `context=`: with it, Instructor would render the sources' text as a Jinja template.
        parsed = create(response_model=reply, messages=messages, max_retries=0)
    except InstructorRetryException as error:  # wraps every failure, and holds the prompt
        raise _translate_error(error.__cause__ or error) from None
    return reply.model_validate(cast(Any, parsed).model_dump())


def _extract_json(reply: AIMessage) -> str:
    facts = reply.response_metadata
    if facts["refusal"]:
        raise ModelError(facts["refusal"])
    if reply.tool_calls and not facts["cut_off"]:
        return json.dumps(reply.tool_calls[0]["args"])
    if whole := find_json(reply.text):  # whatever was cut off came after it, such as endless spaces
        return whole
    if not facts["cut_off"]:
        raise BadReplyError("it held no valid JSON")
    if reply.text or reply.tool_calls:
        raise BadReplyError("it was cut off at the length limit; write much less")
    raise ModelError(  # it would think as long the next time
        "its thinking used up the whole reply; lower SOURCEBOOK_MODEL_EFFORT, "
        "or raise SOURCEBOOK_MODEL_WINDOW and SOURCEBOOK_MODEL_REPLY_TOKENS"
    )


def _translate_error(error: BaseException) -> BaseException:
    if isinstance(error, ValidationError):
        problems = (f"{'.'.join(map(str, each['loc'])) or 'reply'}: {each['msg']}" for each in error.errors()[:3])
        return BadReplyError("; ".join(problems))
    return BadReplyError("it held no valid JSON") if isinstance(error, ResponseParsingError) else error
