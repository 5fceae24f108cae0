"""The reading tools on the command line: their hints, and references from outside a run."""

import json
import re
import shlex

import pytest

from tests.support.service import NOTE


@pytest.fixture
def start(sourcebook, library):
    def start():
        out = sourcebook("research", NOTE, "--source", library, "--researcher", "agent", "--yes")[1]
        return re.search(r"answer (\w+) submit", out)[1], out

    return start


@pytest.fixture
def cite(sourcebook, tmp_path):
    """Write a draft that quotes the first passage with the words, which is found with no run."""

    def cite(words, folder):
        out = sourcebook("sources", "search", words, "--exact", "--source", folder, "--json")[1]
        passage = json.loads(out)["passages"][0]
        (draft := tmp_path / "draft.md").write_text(f"{passage['text']}[^{passage['ref']}]")
        return draft

    return cite


def test_hints_work_as_printed(sourcebook, tmp_path):
    (folder := tmp_path / "the potter's notes").mkdir()
    (folder / "log.md").write_text("\n\n".join(f"Firing {n} used --slow. " + "It went well. " * 40 for n in range(30)))
    for command in (["read", "log.md"], ["search", "--exact", "--", "--slow"]):
        out = sourcebook("sources", command[0], "--source", folder, *command[1:])[1]
        assert "Firing 29 " not in out
        status, out, _ = sourcebook(*shlex.split(re.search(r"(?m)^More: sourcebook (.*)", out)[1]))
        assert status == 0 and "Firing 29 " in out and "Firing 0 " not in out


def test_a_reference_from_before_the_run_is_accepted(sourcebook, library, start, cite):
    draft = cite("Stoneware is fired", library)
    assert sourcebook("draft", "check", start()[0], draft)[0] == 0


def test_a_reference_to_a_changed_document_is_refused(sourcebook, library, start, cite):
    (library / "Slip.md").write_text("Slip is sieved twice.")
    draft = cite("Slip is sieved", library)
    (library / "Slip.md").write_text("Slip is sieved twice.\n\nThat no longer holds.")
    status, out, _ = sourcebook("draft", "check", start()[0], draft)
    assert status == 1 and "Slip.md, which has changed" in out


def test_a_reference_to_another_folder_is_refused(sourcebook, tmp_path, start, cite):
    (other := tmp_path / "other").mkdir()
    (other / "Slip.md").write_text("Slip is sieved twice.")
    draft = cite("Slip is sieved", other)
    status, out, _ = sourcebook("draft", "check", start()[0], draft)
    assert status == 1 and "outside the sources" in out and "Slip.md" not in out


def test_skipped_files_are_told_once_when_research_begins(sourcebook, library, start, tmp_path):
    (library / "hollow.md").touch()
    run, out = start()
    assert "hollow.md" in out
    assert "hollow.md" not in sourcebook("sources", "search", "stoneware", "--run", run)[1]
    (draft := tmp_path / "draft.md").write_text("Stoneware melts.[^abcdef-1]")
    status, out, _ = sourcebook("draft", "submit", run, draft)
    assert status == 3 and "hollow.md" not in out
    (library / "later.md").touch()
    told = [sourcebook("sources", "search", "stoneware", "--run", run)[1] for _ in range(2)]
    assert ["later.md" in out for out in told] == [True, False]
