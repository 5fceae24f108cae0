"""An idea note, and what is observed in it."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from domain.addresses import URL, find_addresses, hide_credentials, strip_credentials
from domain.decoding import clean
from domain.errors import InputError
from domain.frontmatter import split_frontmatter as split_frontmatter
from domain.obsidian import TAG, WIKILINK, remove_comments

MAX_NOTE_BYTES = 100_000
Intent = Literal["comparison", "procedural", "exploratory", "evaluative", "primer"]


def listed_tags(value: object) -> list[str]:
    """Return the tags in a `tags` property, which may be a list or one line."""
    if isinstance(value, str):
        value = value.split("," if "," in value else None)
    return [str(tag).strip() for tag in value if tag] if isinstance(value, list) else []


class Note(BaseModel):
    """A parsed idea note. `text` and `body` have no comments or credentials, so a researcher may be shown them."""

    text: str  # with its frontmatter
    body: str
    title: str = ""
    tags: list[str] = []
    links: list[str] = []
    urls: list[str] = []
    written: str = Field(default="", exclude=True, repr=False)  # the whole text, as the user wrote it
    full_urls: list[str] = Field(default=[], exclude=True, repr=False)  # with their credentials, only for fetching

    @classmethod
    def parse(cls, raw: str) -> Self:
        if len(raw.encode("utf-8", "replace")) > MAX_NOTE_BYTES:
            raise InputError("The note is over 100 kB. Shorten it, and name the long text as a source instead.")
        written = clean(raw).strip()
        uncommented = remove_comments(written).strip()
        text, full_urls = hide_credentials(uncommented), find_addresses(split_frontmatter(uncommented)[1])
        properties, body = split_frontmatter(text)
        title = str(properties.get("title") or "").strip()
        if not (body := body.strip() or title):
            raise InputError("The note is empty. Write a question or an idea to research.")
        return cls(
            text=text,
            body=body,
            title=title,
            tags=list(dict.fromkeys(listed_tags(properties.get("tags")) + TAG.findall(body))),
            links=list(dict.fromkeys(target.strip() for target, _, _ in WIKILINK.findall(body) if target)),
            urls=list(dict.fromkeys(map(strip_credentials, full_urls))),
            written=written,
            full_urls=full_urls,
        )

    @property
    def prose(self) -> str:
        """The body without its tags, links and addresses."""
        return URL.sub("", TAG.sub("", WIKILINK.sub(r"\1", self.body))).strip()


class Observation(BaseModel):
    subjects: list[str] = []  # named things, spelled as in the note
    intent: Intent = "exploratory"
    assertions: list[str] = []  # what the user states as fact, in their words
    assumptions: list[str] = []
    ambiguities: list[str] = []


class Exchange(BaseModel):
    """One turn of the interview."""

    questions: list[str]
    answer: str
