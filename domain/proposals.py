"""What a researcher writes when it proposes a patch to a skill, or a theory."""

from typing import Annotated

from pydantic import BaseModel, Field

from domain.plan import Line

_MOST = 600  # characters taken out, and put in
_Sentence = Annotated[Line, Field(min_length=1, max_length=500)]


class Edit(BaseModel, extra="forbid"):
    reason: _Sentence = Field(description="What in the run showed the need.")
    old: str = Field(default="", max_length=_MOST, description="Text that the skill's file has once. Empty to append.")
    new: str = Field(default="", max_length=_MOST, description="What takes its place.")


class Theory(BaseModel, extra="forbid"):
    """All that a researcher writes of a sketch. Code adds the links and the evidence."""

    laws: list[str] = Field(description="The ids of two or more candidate laws.")
    statement: _Sentence
    explanation: Line = Field(min_length=1, max_length=2000, description="How each law follows from it.")
    scope: _Sentence
    falsified_if: list[_Sentence] = Field(min_length=1, max_length=10, description="Findings that would refute it.")
