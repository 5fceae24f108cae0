"""Every prompt by name, and the user's own instructions for any of them."""

from pathlib import Path

from domain.decoding import decode
from domain.errors import InputError, UnreadableError
from prompts.inquiry import HYPOTHESES
from prompts.judging import CONTRADICTS, REVIEW, SUPPORTS
from prompts.planning import INTERVIEW, PLAN, REVISE
from prompts.proposals import PATCH, THEORY

PROMPTS = {
    prompt.name: prompt
    for prompt in (INTERVIEW, PLAN, REVISE, HYPOTHESES, PATCH, THEORY, REVIEW, SUPPORTS, CONTRADICTS)
}
BRIEF = "research"  # the method in a researcher's brief, which asks for no structured reply


def read_overrides(folder: Path | None) -> dict[str, str]:
    """Return the user's own instructions, by prompt name. They are plain text, not templates."""
    if folder is None:
        return {}
    try:
        paths = sorted(folder.expanduser().iterdir())
    except OSError as error:
        raise InputError(f"Cannot open {folder}: {error.strerror}. Correct SOURCEBOOK_PROMPT_FOLDER.") from None
    files = (path for path in paths if path.suffix.lower() in (".md", ".txt") and not path.name.startswith("."))
    return {path.stem.lower(): _instructions(path) for path in files if path.stem.lower() != "readme"}


def _instructions(path: Path) -> str:
    if path.stem.lower() not in (*PROMPTS, BRIEF):
        names = ", ".join([*PROMPTS, BRIEF])
        raise InputError(f"{path} overrides no prompt. Remove it, or name it after one of: {names}.")
    try:
        text = decode(path.read_bytes()).strip()
    except OSError as error:
        raise InputError(f"Cannot read the prompt {path}: {error.strerror}. Mend or remove it.") from None
    except UnreadableError as error:
        raise InputError(f"Cannot read the prompt {path}: {error}. Mend or remove it.") from None
    if not text:
        raise InputError(f"The prompt {path} is empty. Write its instructions, or remove it to use the built-in ones.")
    return text
