"""What `doctor` says about language models. It sends no prompt, and no key."""

from domain.errors import SourcebookError
from domain.settings import Settings
from domain.settings.model import PROVIDERS
from prompts.catalogue import read_overrides
from tools.model import ollama
from tools.model.endpoint import Endpoint
from tools.model.failures import require_usable


def detect(settings: Settings) -> list[str]:
    """Return lines for `doctor` on each configured model's state or, if none is set, on those that could be used."""
    named = [(settings.model, "SOURCEBOOK_MODEL"), (settings.light_model, "SOURCEBOOK_LIGHT_MODEL")]
    named += [(judge, "SOURCEBOOK_JUDGES") for judge in settings.judges]
    lines = [_describe_state(Endpoint.of(name, setting, settings), settings) for name, setting in named if name]
    try:
        if overrides := read_overrides(settings.prompt_folder):
            lines.append(f"Your own prompts: {', '.join(overrides)}.")
    except SourcebookError as error:
        lines.append(str(error))
    if settings.model:
        return lines
    return ["SOURCEBOOK_MODEL is not set, so the encoders plan and write.", *lines, *_suggest_models(settings)]


def _describe_state(endpoint: Endpoint, settings: Settings) -> str:
    try:
        require_usable(endpoint)
    except SourcebookError as error:
        return str(error).replace(", then resume", "")
    if endpoint.provider != "ollama":
        return f"{endpoint.label} is set, at {endpoint.host}, with a window of {endpoint.window:,}. It was not called."
    if (models := ollama.list_models(endpoint)) is None:
        return f"Ollama does not answer at {endpoint.host}. Run `ollama serve`, or correct SOURCEBOOK_MODEL_URL."
    if not any(ollama.is_same_model(endpoint.name, name) for name in models):
        return f"Ollama lacks {endpoint.name}. Run `ollama pull {endpoint.name}`, or correct {endpoint.setting}."
    window = ollama.fit_window(endpoint, settings).window
    return f"{endpoint.label} is ready at {endpoint.host}, with a window of {window:,}."


def _suggest_models(settings: Settings) -> list[str]:
    models = ollama.list_models(Endpoint.of("ollama/any", "SOURCEBOOK_MODEL", settings))
    lines = [f"Ollama is running. To use it, set SOURCEBOOK_MODEL=ollama/{name}" for name in (models or [])[:3]]
    if models == []:
        lines.append("Ollama is running with no chat model. Run `ollama pull NAME`; set SOURCEBOOK_MODEL=ollama/NAME")
    for provider in PROVIDERS:
        if settings.key_of(provider):
            lines.append(f"{provider.upper()}_API_KEY is set. To use it, set SOURCEBOOK_MODEL={provider}/NAME")
    return lines
