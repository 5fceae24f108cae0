from pydantic import Field

from domain.settings.base import Group


class RetrievalSettings(Group):
    """Retrieval"""

    page_words: int = Field(default=900, ge=100, le=10_000)
    """Without a language model, about the most words that a standard run quotes for an idea note."""
    answer_words: int = Field(default=420, ge=50, le=10_000)
    """The same, for a note that is one question with a definite answer."""
    max_questions: int = Field(default=7, ge=1, le=30)
    """Most sub-questions in a plan that is made without a language model."""
