from pydantic import Field, SecretStr

from domain.settings.base import Group


class SearchSettings(Group):
    """Searching the vault"""

    chroma_url: SecretStr | None = None
    """Base URL of a Chroma server that ranks the vault's pages. It needs the `chroma` extra."""
    ask_threshold: float = Field(default=1.0, ge=-12, le=12)
    """The reranker's logit from which a statement answers `ask`. Higher says "I do not know" more often."""
