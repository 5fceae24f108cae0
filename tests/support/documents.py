"""Small documents and claims, built in one line."""

from domain.claim import Claim, Evidence
from domain.source import Document, Passage


def document(title, *paragraphs, origin=None, published=None):
    passages = tuple(Passage(number=number, text=text) for number, text in enumerate(paragraphs, 1))
    return Document(origin=origin or f"/library/{title}.md", title=title, passages=passages, published=published)


def claim(source, number=1, quote=None, question="q1", supports="", relevance=0.9):
    evidence = Evidence.of(source, number, quote or source.passage(number).text)
    return Claim.quoting(evidence, question, supports, relevance)
