import os
import shutil

import pytest

from domain.errors import InputError, NotFoundError
from domain.settings import Settings
from tests.support.memory import MemoryCache, MemoryJournal
from tests.support.web import LoopbackWeb
from tools import library as library_module
from tools.index import folders
from tools.library import open_library
from tools.lookup.references import References


class Shelf:
    def __init__(self, home):
        self.home, self.folder, self.cache = home, home / "library", MemoryCache()
        self.add("kilns.md", "# Kilns\n\nA kiln fires clay.")

    def add(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def open(self, sources=None, journal=None, state="state", is_ours=lambda path: False, **settings):
        self.journal = journal or MemoryJournal()
        chosen = Settings(state=self.home / state, **settings)
        return open_library(sources or [str(self.folder)], chosen, self.cache, self.journal, is_ours)


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path)


def found(library, query):
    return [hit.passage.text for hit in library.search(query, 50)]


def test_a_later_run_reads_only_what_changed(shelf, monkeypatch):
    shelf.add("moss.md", "Moss likes shade.")
    gone = shelf.add("ferns.md", "Ferns like shade.")
    before = shelf.open().fingerprint()
    read, real = [], folders.read_file
    monkeypatch.setattr(folders, "read_file", lambda path, settings, _: read.append(path.name) or real(path, settings))
    assert shelf.open().fingerprint() == before
    shelf.add("moss.md", "Moss loves shade.")
    gone.unlink()
    library = shelf.open()
    assert found(library, "shade") == ["Moss loves shade."]
    assert read == ["moss.md"]
    assert library.fingerprint() != before


def test_a_run_sees_only_its_own_sources(shelf):
    other = shelf.add("../other/moss.md", "Moss grows on a kiln.").resolve()
    assert found(shelf.open([str(other)]), "kiln") == ["Moss grows on a kiln."]
    library = shelf.open()
    assert found(library, "kiln") == ["A kiln fires clay."]
    assert library.read([str(other), str(shelf.folder / "../other/moss.md")]) == []


def test_hidden_files_loops_pipes_copies_and_our_own_pages_add_nothing(shelf):
    shelf.add(".trash/old.md", "An old kiln.")
    shelf.add("../beside.md", "A kiln outside the folder.")
    shelf.add("deep/copy.md", "# Kilns\n\nA kiln fires clay.")
    ours = shelf.add("wiki/page.md", "Our page on the kiln.")
    (shelf.folder / "deep/loop").symlink_to(shelf.folder)
    (shelf.folder / "deep/up").symlink_to(shelf.home)
    os.mkfifo(shelf.folder / "pipe.md")
    assert found(shelf.open(is_ours=lambda path: path == ours), "kiln") == ["A kiln fires clay."]


def test_each_skipped_file_has_a_reason_on_every_run(shelf):
    empty = shelf.add("empty.md", "")
    (shelf.folder / "broken.md").symlink_to(shelf.home / "nowhere")
    for _ in range(2):
        assert shelf.open().size() == 1
        assert f"Skipped {empty}: it is empty." in shelf.journal.warnings
        assert any("broken.md: No such file" in warning for warning in shelf.journal.warnings)


def test_very_many_skipped_files_are_counted_by_reason(shelf):
    for number in range(40):
        shelf.add(f"empty-{number}.md", "")
    shelf.add("zip.pdf", "not a PDF")
    shelf.open().size()
    assert len(shelf.journal.warnings) == 2
    assert "Skipped 40 files" in shelf.journal.warnings[0] and "it is empty" in shelf.journal.warnings[0]
    assert "zip.pdf" in shelf.journal.warnings[1]


def test_a_vanished_folder_is_a_clear_error(shelf):
    shelf.open().size()
    shutil.rmtree(shelf.folder)
    with pytest.raises(InputError, match="library is gone"):
        shelf.open().search("kiln", 5)


def test_of_two_files_with_the_same_text_the_one_asked_for_is_named_and_cited(shelf):
    twin = str(shelf.add("ovens.md", "# Kilns\n\nA kiln fires clay."))
    library, journal = shelf.open(), shelf.journal
    first = library.find("kilns.md")
    reference = References(library, journal).to(first.id, first.origin, 1)
    assert library.find("ovens.md").origin == twin
    assert [hit.origin for hit in library.search("kiln", 5)] == [twin]
    later = shelf.open(journal=journal)
    assert References(later, journal).resolve(reference)[0].origin == twin
    assert later.find("kilns.md").origin == first.origin != twin


def test_a_shown_document_outlives_its_file_and_the_index(shelf):
    library, journal = shelf.open(), shelf.journal
    source = library.search("kiln", 1)[0].source
    shelf.add("kilns.md", "# Kilns\n\nA kiln dries hops.")
    assert found(shelf.open(journal=MemoryJournal("other")), "kiln") == ["A kiln dries hops."]
    assert library.document(source).passage(1).text == "A kiln fires clay."
    elsewhere = shelf.open(journal=journal, state="another machine")
    assert elsewhere.document(source).passage(1).text == "A kiln fires clay."
    with pytest.raises(NotFoundError):
        elsewhere.document("0123456789")


def test_pages_belong_to_the_run_that_read_them_and_follow_it(shelf):
    with LoopbackWeb() as web:
        address = web.add_page("Moss", "Moss grows slowly in the shade of old stone walls.")
        library, journal = shelf.open(["searxng"], **web.settings), shelf.journal
        assert library.gather(["moss"]).read == [address]
        assert found(shelf.open(["searxng"], MemoryJournal("other"), **web.settings), "moss") == []
        web.requests.clear()
        shelf.cache.entries.clear()
        resumed = shelf.open(["searxng"], journal, "another machine", **web.settings)
        assert [hit.origin for hit in resumed.search("moss", 5)] == [address]
        assert not web.requests


def test_an_address_is_a_source_without_any_search(shelf):
    with LoopbackWeb() as web:
        address = web.add_page("Moss", "Moss grows slowly in the shade of old stone walls.")
        library = shelf.open([address], **web.settings)
        assert not library.online
        assert library.mentions("stone walls") == 1
        assert not web.requests["/search"]


def test_a_cited_file_is_read_again_only_when_it_has_changed(shelf):
    library = shelf.open()
    (hit,) = library.search("kiln", 1)
    held = library.document(hit.source)
    assert library.read([hit.origin])[0] is held
    shelf.add("kilns.md", "# Kilns\n\nA kiln fires pots.")
    assert library.read([hit.origin])[0].passages[0].text == "A kiln fires pots."


GLAZE = "A {} glaze melts at a low heat and runs down the wall of the pot."


@pytest.mark.parametrize("name", ["guide/glaze.txt", "_sources/guide/glaze.rst.txt"])
def test_a_page_stands_for_its_own_source_text_while_it_is_there(shelf, name):
    text = shelf.add(name, GLAZE.format("``lead``"))
    page = shelf.add("guide/glaze.html", f"<html><body><p>{GLAZE.format('<code>lead</code>')}</p></body></html>")
    assert found(shelf.open(), "glaze") == [GLAZE.format("lead")]
    assert shelf.journal.warnings == [f"Skipped {text}: an HTML page of the same name says the same."]
    page.unlink()
    assert found(shelf.open(), "glaze") == [GLAZE.format("``lead``")]


def test_a_text_that_differs_from_the_page_or_is_newer_is_read(shelf):
    page = shelf.add("glaze.html", f"<html><body><p>{GLAZE.format('lead')}</p></body></html>")
    shelf.add("glaze.txt", "Dip the pot in the glaze for three seconds.")
    assert len(found(shelf.open(), "glaze")) == 2
    shelf.add("glaze.txt", GLAZE.format("soda"))
    os.utime(page, (0, 0))
    assert len(found(shelf.open(), "glaze")) == 2


def test_a_reading_that_an_earlier_release_kept_unmasked_is_not_served(shelf, monkeypatch):
    path = shelf.add("router.md", "The router's password is Otter77x.")
    record = library_module._File
    with monkeypatch.context() as earlier:
        earlier.setattr("tools.reading.files.mask_document", lambda document: document)
        earlier.setattr(library_module, "_File", lambda key, origin, is_masked: record(key, origin))
        source = shelf.open().read([str(path)])[0].id
    with pytest.raises(NotFoundError, match="before keys and passwords were masked"):
        shelf.open(journal=shelf.journal).document(source)
