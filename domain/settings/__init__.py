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
