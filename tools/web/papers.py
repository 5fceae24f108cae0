"""Choosing between a paper's abstract and what the address of its full text answered."""

from domain.source import Document
from domain.text import stems

_SHARED_WORDS = 0.25  # of the title and abstract; a paper repeats nearly all of them


def choose_paper_text(abstract: Document, fetched: Document) -> Document:
    """Return the fetched full text if it is a PDF of this paper, and otherwise the abstract.

    The address was given as a PDF's, so a web page there is a paywall, even one that shows the abstract.
    """
    summary, text = (" ".join(passage.text for passage in each.passages) for each in (abstract, fetched))
    subject = stems(f"{abstract.title} {summary}")
    is_pdf = any(passage.page for passage in fetched.passages)
    if not is_pdf or len(text) <= len(summary) or len(subject & stems(text[:20_000])) < _SHARED_WORDS * len(subject):
        return abstract
    return Document(
        origin=fetched.origin,
        title=abstract.title,
        passages=fetched.passages,
        published=abstract.published,
        paper=abstract.paper.fill_from(fetched.paper) if abstract.paper else fetched.paper,
    )
