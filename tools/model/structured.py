"""A structured reply from any provider: Pydantic makes the schema, and validates the reply."""

import json
from collections.abc import Callable

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from pydantic import ValidationError

from domain.run import Json
from prompts.prompt import R
from tools.model.failures import BadReplyError, ModelError
from tools.model.replies import find_json

Send = Callable[[list[BaseMessage], Json], AIMessage]  # given the messages and the shape of the reply


def request_structured(send: Send, system: str, message: str, reply: type[R]) -> R:
    """Make one call, and return the reply parsed as `reply`. Raises `BadReplyError` if it is not valid."""
    answer = _extract_json(send([SystemMessage(system), HumanMessage(message)], _describe_shape(reply)))
    try:
        return reply.model_validate_json(answer, strict=True)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or 'reply'}: {each['msg']}" for each in error.errors()[:3])
        raise BadReplyError("; ".join(problems)) from None


def _describe_shape(reply: type[R]) -> Json:
    """Return the reply's schema in OpenAI's strict form, in which no object may have further fields."""
    schema = reply.model_json_schema()
    for part in (schema, *schema.get("$defs", {}).values()):
        part["additionalProperties"] = False
    return {"name": reply.__name__, "schema": schema, "strict": True}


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
