"""A large folder answers from what has been read."""

import threading
import time

import pytest

from domain.errors import NotFoundError
from domain.settings import Settings
from tests.support.files import pdf, pdf_lines, pdf_picture
from tests.support.memory import MemoryCache, MemoryJournal
from tools.index import folders, readers
from tools.index.passages import Entry
from tools.library import open_library


def test_texts_are_read_first_and_scans_last(tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "CORES", 1)
    files = {"a.pdf": pdf(pdf_picture()), "b.pdf": pdf(pdf_lines("The kiln is fired for a week.")), "z.md": b"Hot."}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    entries = readers.read_entries([str(tmp_path / name) for name in files], lambda path: Entry(path, "", None))
    assert [entry.origin for entry in entries if entry] == [str(tmp_path / name) for name in ("z.md", "b.pdf", "a.pdf")]


def test_a_search_answers_from_what_is_read_and_never_from_an_old_version(tmp_path, monkeypatch):
    def open_folder(patience):
        settings = Settings(state=tmp_path / "state")
        return open_library([str(folder)], settings, MemoryCache(), MemoryJournal(), lambda _: False, patience=patience)

    def search(library):
        return sorted(hit.passage.text for hit in library.search("kiln", 5))

    (folder := tmp_path / "work").mkdir()
    (folder / "slow.md").write_text("The old kiln.")
    assert search(open_folder(None)) == ["The old kiln."]
    for name, text in {"slow.md": "The rebuilt kiln.", "a.md": "A quick kiln.", "zero.md": " "}.items():
        (folder / name).write_text(text)

    released, read_file = threading.Event(), folders.read_file

    def read_slowly(path, *more):
        assert path.name == "a.md" or released.wait(60)
        return read_file(path, *more)

    monkeypatch.setattr(folders, "read_file", read_slowly)
    monkeypatch.setattr(folders, "_COMMIT_SECONDS", 0)
    library = open_folder(0)
    assert (search(library), library.count_unread()) == (["A quick kiln."], 2)
    with pytest.raises(NotFoundError, match="was skipped: it is empty"):
        library.find("zero.md")
    released.set()
    deadline = time.monotonic() + 60
    while search(library) and library.count_unread() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert search(library) == ["A quick kiln.", "The rebuilt kiln."]
