import pytest

from domain.settings import Settings
from tools.reading import read_bytes


def read(name, text):
    return read_bytes(text.encode(), f"/notes/{name}", None, Settings())


@pytest.mark.parametrize(
    ("name", "opening", "status"),
    [
        ("a.md", "---\nstatus: Draft\n---\n", "Draft"),
        ("a.md", "---\nstatus: published\noutdated: true\n---\n", "outdated"),
        ("a.md", "---\nstatus:\noutdated: false\n---\n", ""),
        ("a.md", "---\nsuperseded_by:\n  - '[[New kilns]]'\n---\n", "superseded by New kilns"),
        ("a.md", "# Kilns\n\n* **Status:** rejected\n* Date: 2020-01-02\n\n", "rejected"),
        ("a.rst", "PEP: 333\nAuthor: A,\n  B\nStatus: Final\nSuperseded-By: 3333\n\n", "superseded by 3333"),
        ("a.txt", "Status: Superseded\nSuperseded-By: 12\n\n", "superseded by 12"),
        ("a.txt", "The server answers with\nStatus: 404\n\n", ""),
    ],
)
def test_a_document_declares_its_status(name, opening, status):
    assert read(name, f"{opening}Clay dries slowly.").status == status


def test_front_matter_leaves_the_id_alone():
    assert read("a.md", "---\noutdated: true\n---\nClay dries.").id == read("a.md", "Clay dries.").id
