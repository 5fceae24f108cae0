"""Language models: structured replies, judges, and finding one to use. The SDKs load at the first call."""

from tools.model.detect import detect
from tools.model.failures import ModelError
from tools.model.judge import open_judges
from tools.model.language_model import LanguageModel, open_model

__all__ = ["LanguageModel", "ModelError", "detect", "open_judges", "open_model"]
