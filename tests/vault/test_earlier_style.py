"""A written page from before footnotes held their quotes, with hand edits, as its release left it."""

import re
import subprocess
from pathlib import Path

import pytest

from features.exports.page import export_page
from tests.support.documents import document
from tests.support.vaults import as_revision, formatted, git, open_vault, publication, said, text_of
from vault.audit import audit


@pytest.fixture
def vault(tmp_path):
    vault = open_vault(tmp_path)
    git(tmp_path, "init", "--initial-branch=main", vault.root)
    stream = Path(__file__).with_name("format-2.export").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=vault.root, input=stream, check=True)
    git(vault.root, "reset", "--hard")
    return vault


@pytest.mark.parametrize("style", [(), ("gfm", 50)])
def test_it_takes_the_new_style_when_next_written_and_keeps_its_edits(vault, style):
    file = vault.root / vault.page("Kilns").path
    file.write_text(formatted(file.read_text(), *style) if style else file.read_text())
    before = said(vault)
    assert len(before) == 8 and audit(vault) == []
    vault.publish(as_revision(vault, publication("Kilns", document("More", "Salt makes a glaze."), updates="Kilns")))
    text = re.sub(r"[\s>]+", " ", text_of(vault, "Kilns"))
    assert sorted(said(vault)) == sorted([*before, "Salt makes a glaze."]) and audit(vault) == []
    assert re.search(r"900 C\.\[\^s\w+-1\] Yours is the small model\. So plan on two days\. Ask Jo\. \^b-", text)
    assert re.search(r"hour\. Then you wait\.\[\^s\w+-1\] Mine needs two nights\.\[\^\w{10}-2\] Do not open", text)
    assert not re.search("judgement|unverified|confirmed|only in part|The source has|One night", text)
    assert text.count("| Claim:") == 1  # of the sentence that the user reworded
    assert "What does it cost?" in text
    assert "The kiln reached 900 C." in text and text.count("Written by") == 1


def test_its_revisions_can_be_undone_and_redone(vault):
    vault.undo("second")
    assert "Ash from wood" not in text_of(vault, "Kilns") and "Ask Jo." in text_of(vault, "Kilns")
    vault.redo("second")
    assert "Ash from wood makes a glaze." in said(vault) and audit(vault) == []


def test_it_is_exported_as_it_stands(vault):
    text = export_page(vault, "Kilns", "markdown").data.decode()
    assert '"Wood ash melts into a glaze."' in text and not re.search(r"Claim:|\[\[|Mine is the small", text)
