"""Every setting, in groups. The field `foo_bar` is `SOURCEBOOK_FOO_BAR`, or `foo_bar` in sourcebook.yaml."""

from domain.settings.chat import ChatSettings
from domain.settings.encoders import EncoderSettings
from domain.settings.experiments import ExperimentSettings
from domain.settings.method import MethodSettings
from domain.settings.model import ModelSettings
from domain.settings.retrieval import RetrievalSettings
from domain.settings.search import SearchSettings
from domain.settings.service import ServiceSettings
from domain.settings.sources import SourceSettings
from domain.settings.upkeep import UpkeepSettings
from domain.settings.vault import VaultSettings


class Settings(
    ChatSettings,
    MethodSettings,
    ExperimentSettings,
    RetrievalSettings,
    SearchSettings,
    EncoderSettings,
    ModelSettings,
    SourceSettings,
    ServiceSettings,
    UpkeepSettings,
    VaultSettings,
):
    """Validated values. Where they come from is decided in `service.config`."""


# The settings that a user would set, as the reference shows them. It lists the others as advanced.
EVERYDAY = {
    "Your vault and sources": [
        *("vault", "git_dir", "share_repository", "state", "settings_file"),
        *("sources", "feeds", "review_every_page"),
    ],
    "A language model": [
        *("model", "model_url", "model_window", "model_prices", "max_cost"),
        *("openai_api_key", "anthropic_api_key", "gemini_api_key"),
    ],
    "The web": ["web_contact", "searxng_url", "tavily_api_key", "allow_hosts"],
    "Experiments": ["experiment_seconds", "experiment_memory_mb"],
    "Group chat": ["discord_token", "telegram_token", "chat_owners", "chat_channels", "chat_posts"],
    "Serving": ["token", "public_url", "notify_urls", "database_url"],
}
