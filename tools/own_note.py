"""The note that a run researches. It may lie in a source folder, and is never a source of its own run."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from domain.decoding import decode
from domain.errors import InputError, UnreadableError
from domain.note import MAX_NOTE_BYTES, Note
from domain.privacy import is_note_name
from domain.records import Table
from domain.text import squeeze
from tools.reading.masking import mask_note


@dataclass(frozen=True)
class OwnNote:
    body: str = ""
    file: str = ""  # unknown if the note was pasted, uploaded or handed over by an assistant

    def is_in(self, path: Path) -> bool:
        """Return whether this is the note's file, or another that holds just the note."""
        if str(path) == self.file:
            return True
        if self.body and is_note_name(path.name):
            with suppress(OSError, InputError, UnreadableError):
                if path.is_file() and path.stat().st_size <= MAX_NOTE_BYTES:
                    return squeeze(Note.parse(mask_note(decode(path.read_bytes()))).body) == squeeze(self.body)
        return False


OWN_NOTE = Table("library.note", OwnNote)["own"]
