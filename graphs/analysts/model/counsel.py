"""What every step shares: asking the model, saying when it failed, and refusing what it made up."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from domain.protocols import Journal, Library
from domain.run import Json
from domain.text import digest
from prompts.prompt import Prompt, R
from tools.model import LanguageModel, ModelError
from tools.model.tokens import clip, size
from tools.verify import invented

# Shares of a prompt's room, and a ceiling that keeps a large window from becoming a large bill.
_GUIDANCE_SHARE, _NOTE_SHARE, _CEILING = 1 / 4, 1 / 3, 4000


@dataclass(frozen=True)
class Counsel:
    model: LanguageModel
    library: Library
    journal: Journal
    guidance: str

    def ask(self, prompt: Prompt[R], data: Json) -> R | None:
        """`None`, with a warning, when the step must do without the model."""
        try:
            return self.insist(prompt, data)
        except ModelError as error:
            self.fall_back(prompt, str(error))
            return None

    def insist(self, prompt: Prompt[R], data: Json) -> R:
        return self.model.ask(prompt, _without_blanks(data), self._guidance_for(prompt))

    def fall_back(self, prompt: Prompt[Any], why: str) -> None:
        self.journal.warn(f"The {prompt.name} step went without the language model: {why}.")

    def room(self, prompt: Prompt[Any], data: Json) -> int:
        """Tokens that are left beside this data."""
        return self.model.room(prompt, self._guidance_for(prompt)) - size(data)

    def cost(self, prompt: Prompt[Any], data: Json) -> int:
        return self.model.overhead(prompt, self._guidance_for(prompt)) + size(data)

    def note(self, prompt: Prompt[Any], text: str) -> str:
        """As much of the user's note as this prompt can take."""
        return self._within("the note", text, min(int(self.room(prompt, {}) * _NOTE_SHARE), _CEILING))

    def refuse(self, text: str, reason: str) -> None:
        self.journal.save("rejected", digest(text, length=12), {"text": text, "reason": reason})
        self.journal.emit("rejected", f"Rejected: {reason}", text=text, reason=reason)

    def grounded(self, texts: Iterable[str], allowed: str) -> list[str]:
        """Those with no address that `allowed` lacks, and no number or name that the sources lack too."""
        kept = []
        for text in dict.fromkeys(filter(None, texts)):
            if unknown := [word for word in invented(text, allowed) if "/" in word or not self.library.mentions(word)]:
                self.refuse(text, f"neither the note nor a source has {', '.join(unknown)}")
            else:
                kept.append(text)
        return kept

    def _guidance_for(self, prompt: Prompt[Any]) -> str:
        if not prompt.guided:
            return ""
        tokens = min(int(self.model.room(prompt) * _GUIDANCE_SHARE), _CEILING)
        return self._within("your guidance", self.guidance, tokens)

    def _within(self, what: str, text: str, tokens: int) -> str:
        if (start := clip(text, tokens)) != text:
            cure = "Shorten it" if tokens == _CEILING else "Shorten it, or raise SOURCEBOOK_MODEL_WINDOW"
            self.journal.warn(f"The language model saw only the start of {what}. {cure}.")
        return start


def _without_blanks(data: Json) -> Json:
    return {name: value for name, value in data.items() if value not in ("", [])}
