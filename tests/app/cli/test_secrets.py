"""What may be read, as a user meets it."""

import json
import os
import re
import sqlite3

from app.mcp.tools import Tools
from tests.support.service import NOTE

KEY = "sk-proj-Zx81kQp0Lm3Vb7Nc2Rt5Yw9Ae4Ud6Hs1Jf0G"
EXPORT = "name,url,username,password,note\nStoneware kiln,https://kiln.example,exported-ann,Zebra-41-lamp,\n"


def stored_bytes(tmp_path):
    files = [path for name in ("vault", "state") for path in (tmp_path / name).rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files)


def test_secrets_in_a_folder_and_a_note_are_stored_nowhere(sourcebook, library, tmp_path):
    (library / "Chrome Passwords.csv").write_text(EXPORT)
    (library / "renamed.csv").write_text(EXPORT)
    (library / "kiln.txt").write_text(
        f"Stoneware is fired by a controller with the key {KEY}. Its password is Otter77x."
    )
    (outside := tmp_path / "outside").mkdir()
    (outside / "diary.md").write_text("Stoneware is fired in my outsider diary.")
    (library / "diary.md").symlink_to(outside / "diary.md")
    (library / "drawer").symlink_to(outside)
    (library / ".hidden").write_text("Stoneware is fired in my outsider file.")
    (library / "inner.md").symlink_to(library / ".hidden")
    os.mkfifo(library / "pipe.md")

    status, out, _ = sourcebook("research", f"{NOTE}\n\nMy password is Heron#52q", "-s", library, "--yes", "--json")

    warnings = "\n".join(json.loads(out)["warnings"])
    assert status == 0
    for name in ("Chrome Passwords.csv", "renamed.csv", "diary.md", "drawer", "inner.md", "pipe.md", "kiln.txt"):
        assert name in warnings
    stored = stored_bytes(tmp_path) + out.encode()
    assert b"by a controller with the key [redacted]" in stored
    for secret in (KEY, "Otter77x", "Heron#52q", "Zebra-41-lamp", "exported-ann", "outsider"):
        assert secret.encode() not in stored


def test_a_researcher_cannot_ask_for_a_file_that_was_left_out(sourcebook, library, tmp_path):
    (tmp_path / "diary.md").write_text("My outsider diary.")
    (library / "diary.md").symlink_to(tmp_path / "diary.md")
    (library / "logins.tsv").write_text(EXPORT.replace(",", "\t"))
    out = sourcebook("research", NOTE, "--source", library, "--researcher", "agent", "--yes")[1]
    run = re.search(r"answer (\w+) submit", out)[1]
    for name, reason in (("diary.md", "leads out"), ("logins.tsv", "passwords or keys")):
        status, out, error = sourcebook("sources", "read", name, "--run", run)
        assert status and reason in out + error


def test_a_note_in_the_vault_reaches_an_assistant_masked(sourcebook, library, tmp_path, open_services):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/Kiln.md").write_text("My kiln.\n\n| Device | Password |\n|---|---|\n| Controller | tulip |")
    out = sourcebook("research", f"{NOTE} See [[Kiln]].", "--source", library, "--researcher", "agent", "--yes")[1]
    for shown in (out, Tools(open_services()).read_page("Kiln.md").markdown):
        assert "Controller | [redacted]" in shown and "tulip" not in shown


def test_a_fetched_page_is_masked(sourcebook, web, tmp_path):
    web.add_page("Stoneware controller", f"Stoneware is fired by a controller whose key is {KEY}, at any temperature.")
    assert sourcebook("research", NOTE, "--source", "searxng", "--yes")[0] == 0
    assert b"whose key is [redacted]" in stored_bytes(tmp_path) and KEY.encode() not in stored_bytes(tmp_path)


def test_the_index_of_an_earlier_release_is_deleted(sourcebook, library, tmp_path):
    (old := tmp_path / "state/index/passages-1.sqlite").parent.mkdir(parents=True)
    with sqlite3.connect(old) as db:
        db.execute("create table passages as select ? as passage", (KEY,))
    db.close()
    assert sourcebook("research", NOTE, "--source", library, "--yes")[0] == 0
    assert KEY.encode() not in stored_bytes(tmp_path)
