"""The files in the vault that shape the researcher: identity, method, memory and skills."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

import prompts
from domain.decoding import clean, decode
from domain.errors import InputError, NotFoundError, UnreadableError
from domain.note import split_frontmatter
from domain.obsidian import remove_comments
from domain.skill import Skill
from vault.obsidian import frontmatter
from vault.storage.disk import read_text
from vault.storage.names import RESEARCHER

DOCUMENTS = ("identity", "method", "memory")
_SHIPPED = Path(prompts.__file__).parent / "skills"
_MAX_BYTES = 200_000
_OBSIDIANS = ("tags", "aliases", "cssclasses", "title", "created", "updated", "modified", "name")
_HTML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


class Profile(BaseModel):
    documents: dict[str, str] = {}
    skills: dict[str, Skill] = {}
    problems: list[str] = []  # one line for each file that is left out

    def guidance(self, skill: Skill | None) -> str:
        """Return the skill's and the documents' text for a prompt. Memory is last, as a small window cuts the end."""
        parts = {"skill": skill.guidance if skill else ""} | self.documents
        return "\n\n".join(f"# {name.capitalize()}\n{text}" for name, text in parts.items() if text)


def load_profile(vault: Path) -> Profile:
    """Read the researcher's documents and skills. A skill in the vault replaces the shipped one of its name."""
    # Ours are UTF-8, and detecting that would load 25 MB of models.
    shipped = {path.stem: path.read_text("utf-8") for path in sorted(_SHIPPED.glob("*.md"))}
    found = Profile(skills={name: parse_skill(name, text) for name, text in shipped.items()})
    files = _list_files(vault)
    for name in DOCUMENTS:
        if path := files.get(f"{RESEARCHER}/{name}.md"):
            with _report_problems(path.relative_to(vault), found.problems):
                found.documents[name] = _strip_comments(split_frontmatter(_normalize_spaces(_read(path)))[1])
    for place, path in files.items():
        if re.fullmatch(rf"{RESEARCHER}/skills/(?!readme\.md)[^./~][^/]*\.md", place):
            with _report_problems(path.relative_to(vault), found.problems):
                skill = parse_skill(path.stem.lower(), _read(path), path.relative_to(vault).as_posix())
                found.skills[skill.name] = skill
    return found


class SkillFile(NamedTuple):
    name: str
    path: str  # in the vault; of a shipped skill, where the user's copy would go
    text: str
    shipped: bool


def read_skill_file(vault: Path, name: str) -> SkillFile:
    """Return a skill's file exactly as it is written, so that it can be edited and written back."""
    found, name = load_profile(vault), name.lower()
    place, skill = f"{RESEARCHER}/skills/{name}.md", found.skills.get(name)
    if not (skill and skill.path) and place in _list_files(vault):
        raise InputError(f"Your skill {name} is left out. Mend it first: `sourcebook skills` names the fault.")
    if not skill:
        raise NotFoundError(f"There is no skill {name[:80]}. Choose among {', '.join(found.skills)}.")
    path = vault / skill.path if skill.path else _SHIPPED / f"{name}.md"
    if clean(text := read_text(path) or "") != _read(path):
        raise InputError(f"{skill.path} is in an encoding that writing would garble. Save it as UTF-8.")
    return SkillFile(name, skill.path or place, text, shipped=not skill.path)


def _list_files(vault: Path) -> dict[str, Path]:
    """Return the paths in the vault's researcher folder, by their relative path in lower case."""
    return {path.relative_to(vault).as_posix().lower(): path for path in sorted(vault.glob("[Rr]esearcher/**/*"))}


@contextmanager
def _report_problems(path: Path, problems: list[str]) -> Iterator[None]:
    """Catch a failure to read the file, and add a line about it to `problems`."""
    try:
        yield
    except (OSError, UnreadableError) as error:
        shown = path.as_posix().encode(errors="replace").decode()
        problems.append(f"{shown} is left out: {getattr(error, 'strerror', error)}. Mend or remove it.")


def _read(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise UnreadableError(f"it is not a file of at most {_MAX_BYTES // 1000} kB")
    return decode(path.read_bytes())


def _normalize_spaces(text: str) -> str:
    return text.lstrip().replace("\xa0", " ").expandtabs(2)


def parse_skill(name: str, text: str, place: str | None = None) -> Skill:
    """Parse a skill's frontmatter and body. Raises `UnreadableError` that names the fault."""
    yaml, body = frontmatter.split(_normalize_spaces(text))
    if not (properties := frontmatter.load(yaml)):
        raise UnreadableError("it must start with valid YAML between two `---` lines, such as `when: [field guide]`")
    given = {str(key).lower(): value for key, value in properties.items() if value is not None}
    fields = {key: value for key, value in given.items() if key not in _OBSIDIANS}
    own = {"name": name, "guidance": _strip_comments(body), "path": place}
    try:
        return Skill.model_validate(fields | own)
    except ValidationError as error:
        raise UnreadableError(describe_invalid_property(error)) from None


def describe_invalid_property(error: ValidationError) -> str:
    """Return a clause that describes the first fault in a file's properties."""
    problem = error.errors()[0]
    causes = {"missing": "is missing", "extra_forbidden": "is not known"}
    cause = causes.get(problem["type"]) or f"is not valid ({problem['msg'].removeprefix('Value error, ')})"
    return f"its property `{problem['loc'][0]}` {cause}"


def _strip_comments(markdown: str) -> str:
    return _HTML_COMMENT.sub("", remove_comments(markdown)).strip()
