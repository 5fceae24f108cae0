"""Language models: structured replies, conversations with tools, judges, and finding one. SDKs load on first use."""

from tools.model.detect import detect
from tools.model.failures import ModelError, NoToolsError, TooLongError
from tools.model.language_model import LanguageModel, open_model

__all__ = ["LanguageModel", "ModelError", "NoToolsError", "TooLongError", "detect", "open_model"]
