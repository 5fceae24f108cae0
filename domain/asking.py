"""A conversation with the wiki, which lets a follow-up know its subject."""

from pydantic import BaseModel


class Turn(BaseModel):
    """One question, and what answered it."""

    question: str
    answer: str = ""  # a writer's, as plain text
    run: str = ""  # the id of the run that gave the answer, the subject and the documents
    subject: str = ""  # the title of the document or page that answered best
    pages: list[str] = []  # paths in the vault
    documents: list[str] = []  # names among the sources
