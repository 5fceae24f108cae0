"""An experiment: the script that a researcher proposes, what the user is asked, and what came of it."""

import io
import re
import tokenize
import unicodedata

from pydantic import BaseModel

from domain.errors import InputError

ORIGIN = "experiment:"  # how the origin of a measurement begins
PLOTS = "raw/plots"  # in the vault
PLOT = re.compile(rf"{PLOTS}/[0-9a-f]{{16}}\.png")
MAX_SCRIPT, MAX_PACKAGES = 20_000, 10
_REQUIREMENT = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_-]{0,80}[A-Za-z0-9])?(?:==[0-9][A-Za-z0-9.]{0,30})?")
_ARCHIVE = re.compile(r"(?i)\.(?:whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst)$")
_BLANK = re.compile("[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")  # letters and marks


class Proposal(BaseModel):
    script: str
    packages: list[str] = []

    def checked(self) -> "Proposal":
        """Return the proposal tidied up.

        Raises `InputError` if it is too long, or could run something the user cannot see.
        """
        script = self.script.replace("\r\n", "\n")
        if not script.strip() or len(script) > MAX_SCRIPT:
            raise InputError(f"Give a Python script of at most {MAX_SCRIPT:,} characters, which the user can read.")
        if re.search("[\0\r\ud800-\udfff]", script) or not _is_utf8(script):
            raise InputError("The script must be UTF-8 text, with no NUL, lone carriage return or other `coding:`.")
        if len(self.packages) > MAX_PACKAGES:
            raise InputError(f"Name at most {MAX_PACKAGES} packages.")
        for name in self.packages:
            if not _REQUIREMENT.fullmatch(name) or _ARCHIVE.search(name):
                raise InputError(f"{name[:80]!r} is no plain package name. Write it as ruamel-yaml or numpy==2.2.1.")
        return Proposal(script=script, packages=list(dict.fromkeys(self.packages)))


def _is_utf8(script: str) -> bool:
    """Return whether Python would read the script as UTF-8. Under `coding: utf-7`, a seeming comment can be code."""
    try:
        return tokenize.detect_encoding(io.BytesIO(script.encode()).readline)[0].startswith("utf-8")
    except SyntaxError:
        return False


class Terms(Proposal):
    """All that the user approves for an experiment: its script, packages, readable files and limits."""

    sources: dict[str, str] = {}  # each folder or file that it can read, by its path in the sandbox
    limits: str = ""


class Finding(BaseModel):
    ref: str
    text: str


class Result(BaseModel):
    exit_status: int
    passages: list[Finding]  # its output by the line, its plots, how it ended, and its environment
    script_ref: str

    def as_text(self) -> str:
        lines = (f"[^{passage.ref}] {passage.text}" for passage in self.passages)
        return "\n".join(["# The experiment's result", *lines, f"The script itself is [^{self.script_ref}]."])


def visible(text: str) -> str:
    """Return the text with each invisible, reordering or space-like character spelt out, as in ⟨U+200B⟩."""

    def spell_out(character: str) -> str:
        is_hidden = unicodedata.category(character)[0] in "CZ" or _BLANK.match(character)
        return f"⟨U+{ord(character):04X}⟩" if is_hidden and character not in " \t\n" else character

    return "".join(map(spell_out, text))
