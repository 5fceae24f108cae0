"""A written page while its folder changes: files are edited, cut short, unplugged, moved, superseded and added."""

import os
import re
import shutil

import pytest

from domain.errors import InputError, NotFoundError
from domain.run import Request
from features import searching
from features.exports.page import export_page
from features.upkeep.chores import do_chores
from features.upkeep.documents import mark_document, move_documents
from features.upkeep.reviews import review
from features.upkeep.signals import list_signals
from service.runs.advance import advance
from service.watching import files
from tests.support.documents import claim, document
from tests.support.service import NOTE
from tests.support.upkeep import DENSE, HEAT, MOSS, rewrite, write_page
from tests.support.vaults import edit, git, publication, text_of, without_footnotes, written
from tools.reading.files import hash_file, read_file
from vault.audit import audit


@pytest.fixture
def services(open_services, library):
    write_page(services := open_services(sources=[str(library)]), library)
    return services


def signals(services):
    return {signal.kind: signal.message for signal in list_signals(services)}


def outdated(services):
    do_chores(services)
    lines = without_footnotes(text_of(services.vault, "Firing")).splitlines()
    return [each for each in (HEAT, DENSE, MOSS) if any(each in line and "*(outdated)*" in line for line in lines)]


def body(services):
    return text_of(services.vault, "Firing").partition("\n---\n")[2]


def test_a_changed_figure_is_marked_withheld_from_answers_and_exported_with_its_mark(services, library):
    assert searching.ask(services, NOTE).known
    before, old = body(services), rewrite(library, "1,100 and 1,300", "1,180 and 1,280")
    reply = searching.ask(services, NOTE)
    assert (reply.known, reply.outdated) == (False, [services.vault.page("Firing").path])
    assert "outdated statement" in services.lookups.reader(None).recall(NOTE).as_text()
    assert outdated(services) == [HEAT] and audit(services.vault) == []
    assert "1,180 and 1,280" in services.vault.page("Firing").claims()[0].evidence[0].falls[0].now
    assert signals(services) == {
        "outdated": "1 statement is outdated. Stoneware.md: the document no longer has these words."
    }
    for form, public in (("markdown", True), ("html", False), ("bibtex", False)):
        exported = export_page(services.vault, "Firing", form, public).data.decode()
        assert "Outdated, as the document" in exported and "1,180" not in exported
        assert form == "bibtex" or re.search(r"Celsius.*\boutdated\b", exported)
    (library / "Stoneware.md").write_text(old)
    assert signals(services) == {} and body(services) == before
    assert services.vault.undo("Firing").summary == "Undo: Create Firing"


@pytest.mark.parametrize(("kept", "marked"), [(120, [DENSE]), (0, [HEAT, DENSE])])
def test_a_file_cut_short_is_noticed_by_other_research_and_marks_nothing_for_good(services, library, kept, marked):
    before, whole = body(services), (file := library / "Stoneware.md").read_text()
    file.write_text(whole[:kept])
    advance(services, services.runs.start(Request(note="How does moss take up water?", sources=[str(library)])).id)
    assert without_footnotes(body(services)).count("*(outdated)*") == len(marked) and outdated(services) == marked
    file.write_text(whole)
    assert outdated(services) == [] and body(services) == before


def test_unchanged_bytes_are_never_read_again_whatever_a_new_release_would_make_of_them(services, library, monkeypatch):
    assert signals(services) == {}
    monkeypatch.setattr(files, "read_file", lambda *_: pytest.fail("it was read"))
    monkeypatch.setattr("tools.reading.files.READER_VERSION", -1)
    (library / "Moss.md").touch()
    assert signals(services) == {}
    for cache in services.settings.state.glob("catalogue-*"):
        cache.unlink()
    assert signals(services) == {}
    monkeypatch.setattr(files, "hash_file", lambda *_: pytest.fail("it was opened"))
    assert signals(services) == {}


def test_a_capture_with_no_checksum_stands_until_its_file_is_written_again(services, library):
    for capture in (services.vault.root / "raw/sources").iterdir():
        capture.write_text(re.sub(r"checksum: .*\n", "", capture.read_text()))
    rewrite(library, "is dense", "is hard")  # stands for what a later reader makes of the same bytes
    os.utime(library / "Stoneware.md", (0, 0))
    assert outdated(services) == []
    rewrite(library, "is hard", "is porous")
    assert outdated(services) == [DENSE]


def test_an_unplugged_folder_signals_and_changes_no_page_until_the_user_says_where_it_is(services, library):
    head = git(services.vault.root, "rev-parse", "HEAD")
    other = library.rename(library.with_name("other"))
    rewrite(other, "is dense", "is porous")
    assert f"{library / 'Stoneware.md'} is missing" in signals(services)["missing"]
    with pytest.raises(InputError, match=r"is missing.*sources move"):
        review(services, "Firing", "update")
    assert git(services.vault.root, "rev-parse", "HEAD") == head
    with pytest.raises(InputError, match="not the new place"):
        move_documents(services, str(library), str(other / "typo"))
    assert list(move_documents(services, str(library), str(other)).outdated.values()) == [1]
    assert list(signals(services)) == ["outdated"] and outdated(services) == [DENSE]


def test_a_renamed_file_is_followed_and_a_deleted_one_can_be_retracted(services, library):
    assert signals(services) == {}
    (library / "Stoneware.md").rename(library / "Pots.md")
    (library / "Moss.md").unlink()
    assert signals(services)["missing"].startswith(f"{library / 'Moss.md'} is missing. The page is left")
    mark_document(services, "Moss.md", "retracted")
    assert list(signals(services)) == ["outdated"] and outdated(services) == [MOSS]
    edit(services.vault, "Firing", MOSS, "My own view is that moss is green.")
    assert signals(services) == {}


def test_a_superseded_document_outdates_its_statements_and_says_so_to_the_researcher(services, library):
    before = body(services)
    for wrong, error in ((("Stone.md", "retracted"), NotFoundError), (("Moss", "superseded", "Moss.md"), InputError)):
        with pytest.raises(error):
            mark_document(services, *wrong)
    assert list(mark_document(services, "Stoneware.md", "superseded", "Kilns.md").outdated.values()) == [2]
    assert outdated(services) == [HEAT, DENSE] and "the document is superseded by Kilns.md" in body(services)
    reader = services.lookups.reader(None)
    for reply in (reader.documents("superseded"), reader.search(["stoneware"]), reader.read("Stoneware.md")):
        assert "STATUS: superseded by Kilns.md" in reply.as_text()
    run = services.runs.start(Request(note=NOTE, sources=[str(library)], auto_approve=True, answer_only=True))
    advance(services, run.id)
    assert not any("1,100" in claim.statement for claim in services.runs.get(run.id).claims)
    mark_document(services, "Stoneware.md", "current")
    assert body(services) == before and git(services.vault.root, "status", "--porcelain") == ""


def test_a_status_that_a_file_comes_to_declare_is_shown_in_the_footnote(services, library):
    rewrite(library, "# Stoneware", "---\nstatus: deprecated\n---\n# Stoneware")
    assert outdated(services) == [] and "deprecated)" in body(services)


def test_a_new_document_signals_only_if_it_bears_on_the_page(services, library):
    assert signals(services) == {}
    (library / "Tides.md").write_text("The tide turns twice a day, and the water is highest at full moon.")
    (library / "later").mkdir()
    (library / "later/Tests.md").write_text("Our trials show that stoneware is best fired at 1,250 degrees Celsius.")
    assert signals(services) == {"new_document": "A new document bears on it: later/Tests.md."}
    advance(services, run := review(services, "Firing", "update").run.id)
    assert "\n- later/Tests.md" in services.runs.get(run).pause.details["brief"]
    review(services, "Firing", "still_valid")
    assert list(signals(services)) == ["waiting"]


def test_an_update_of_a_page_that_cites_only_an_experiment_offers_to_rerun_it(open_services):
    measured = claim(source := document("Timing", "The sort took 3 seconds.", origin="experiment:1"))
    measured.evidence[0].kind = "Internal measurement"
    (services := open_services()).vault.publish(publication("Sorting", source, claims=[measured]))
    with pytest.raises(InputError, match=r"only experiments.*rerun"):
        review(services, "Sorting", "update")
    assert signals(services) == {}


def test_words_of_a_file_that_nobody_named_here_stay_out_of_the_vault(services, open_services, library, tmp_path):
    shutil.copytree(services.vault.root, tmp_path / "clone")
    rewrite(library, "is dense", "is secret")
    elsewhere = open_services(vault=tmp_path / "clone", state=tmp_path / "other state")
    assert outdated(elsewhere) == [DENSE] and "secret" not in elsewhere.vault.page("Firing").model_dump_json()


def test_a_quote_that_was_cut_inside_a_name_stands_while_its_sentence_does(services, library):
    (file := library / "Hashing.md").write_text(
        "# Hashing\n\nIn ASP.NET Core the best hash is in Microsoft.Keys today."
    )
    source = read_file(file, services.settings).model_copy(update={"checksum": hash_file(file, services.settings)})
    cut = written(source, 1, "NET Core the best hash is in Microsoft.", "Microsoft has the best hash.")
    services.vault.publish(publication("Hashes", source, claims=[cut], researcher="agent"))
    for text, is_outdated in ((file.read_text() + "\n\nSalt it too.", False), ("# Hashing\n\nSalt it too.", True)):
        file.write_text(text)
        do_chores(services)
        assert services.vault.page("Hashes").claims()[0].is_outdated == is_outdated
