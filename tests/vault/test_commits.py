"""Sharing a repository with its owner, with other processes, and with bad luck."""

import errno
import itertools
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from domain.errors import VaultError
from tests.support.documents import document
from tests.support.vaults import git, open_vault, publication, text_of
from vault.audit import audit
from vault.storage import git as git_module
from vault.storage import transaction

# Publishes the run on standard input, and kills itself before its nth change to a file or call of git.
PUBLISHER = """
import os, signal, sys
from pathlib import Path
from domain.publication import Publication
from tests.support.vaults import open_vault

def publish(left):
    def count(event, _):
        nonlocal left
        if event in ("os.rename", "os.link", "os.remove", "subprocess.Popen") and (left := left - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(count)
    open_vault(Path(folder)).publish(run)

for line in sys.stdin:  # forking spares each run the imports
    left, folder, text = line.split("\\t")
    run = Publication.model_validate_json(text)
    if not (child := os.fork()):
        publish(int(left))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


def start_publisher():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000_000, 50_000_000))

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", PUBLISHER], cwd=Path(__file__).parents[2], preexec_fn=limit, **pipes)


def send(publisher, folder, run, kill_at=0):
    print(kill_at, folder, run.model_dump_json(), sep="\t", file=publisher.stdin, flush=True)


def assert_sound(vault, commits, pages):
    assert len(git(vault.root, "log", "--oneline").splitlines()) == commits
    assert (vault.root / "log.md").read_text().count("\n- ") == len(vault.history()) == commits
    assert len(list(vault.root.glob("wiki/syntheses/*"))) == len(vault.catalogue()) == pages
    assert audit(vault) == []
    git(vault.root, "fsck", "--strict")


@pytest.mark.parametrize("is_update", [False, True])
@pytest.mark.parametrize("stride", [11, pytest.param(1, marks=pytest.mark.slow)])
def test_a_kill_at_any_point_leaves_one_page_log_line_and_commit(tmp_path, kilns, glazes, is_update, stride):
    run = publication("Kilns", glazes, updates="Kilns" if is_update else None)
    with start_publisher() as publisher:
        for point in itertools.count(1, stride):
            vault = open_vault(folder := tmp_path / str(point))
            if is_update:
                page = vault.root / vault.publish(publication("Kilns", kilns)).page
            send(publisher, folder, run, kill_at=point)
            if (status := int(publisher.stdout.readline())) == 0:
                break
            assert status == -signal.SIGKILL
            if is_update:
                page.write_text(page.read_text() + "\nWritten after the crash.\n")
            assert len(vault.publish(run).claims) == 2
            assert_sound(vault, commits=1 + is_update, pages=1)
            assert text_of(vault, "Kilns").count("Written after the crash.") == is_update
            assert git(vault.root, "status", "--porcelain") in ("", " M wiki/syntheses/Kilns.md\n" * is_update)
    assert point > 25


def test_processes_take_turns(tmp_path, kilns):
    publishers = [start_publisher() for _ in range(3)]
    for number, publisher in enumerate(publishers):
        send(publisher, tmp_path, publication("Kilns", kilns, run="shared"))
        send(publisher, tmp_path, publication("Kilns", document(f"Source {number}", f"Fact {number}.")))
    assert [publisher.communicate()[0] for publisher in publishers] == ["0\n0\n"] * 3
    assert_sound(open_vault(tmp_path), commits=4, pages=4)


def test_a_guest_in_a_larger_repository_commits_only_its_own_files(tmp_path, kilns):
    vault = open_vault(tmp_path, "repository/notes", share_repository=True)
    top, own = vault.root.parent, {"log.md": "My log #Pottery", "wiki/index.md": "My index", "Kilns.md": "My kilns"}
    (vault.root / "wiki").mkdir(parents=True)
    git(top, "init")
    for name, text in own.items():
        (vault.root / name).write_text(text)
    (top / ".gitignore").write_text("raw/\n*.json\n")
    git(top, "add", "notes/log.md")
    git(top, "config", "commit.gpgsign", "true")
    for hook in ("pre-commit", "reference-transaction"):
        (top / ".git/hooks" / hook).write_text("#!/bin/sh\nexit 1\n")
        (top / ".git/hooks" / hook).chmod(0o755)
    assert vault.publish(publication("Kilns", kilns, run="first")).page == "wiki/syntheses/Kilns (2).md"
    committed = git(top, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
    assert all(vault.is_ours(top / path) and "raw/" not in path for path in committed)
    assert git(top, "diff", "--cached", "--name-only") == "notes/log.md\n"
    assert (vault.page("Kilns").tags, vault.notes()) == (["Pottery"], sorted(own))
    assert "+++ b/wiki/syntheses/Kilns (2).md" in vault.diff("first")
    vault.undo("first")
    assert {name: (vault.root / name).read_text() for name in own} == own and vault.catalogue() == []


def test_a_repository_that_ignores_the_vault_is_left_alone(tmp_path, vault, kilns):
    git(tmp_path, "init")
    (tmp_path / ".gitignore").write_text("*\n")
    vault.publish(publication("Kilns", kilns))
    assert (vault.root / ".git").is_dir() and git(tmp_path, "rev-list", "--all") == ""


def test_the_git_directory_can_live_elsewhere(tmp_path, kilns):
    vault = open_vault(tmp_path, git_dir=tmp_path / "away/history")
    vault.publish(publication("Kilns", kilns))
    assert not (vault.root / ".git").exists()
    assert git(tmp_path / "away/history", "log", "--format=%s") == "Create Kilns\n"
    assert vault.undo("Kilns").pages[0].outcome == "removed"


def test_only_a_git_lock_that_we_left_is_removed(vault, glazes, page, monkeypatch):
    monkeypatch.setattr(git_module, "PATIENCE", 0.2)
    (lock := vault.root / ".git/index.lock").touch()
    run = publication("Glazes", glazes)
    with pytest.raises(VaultError, match=r"index\.lock blocks"):
        vault.publish(run)
    assert lock.exists() and len(vault.catalogue()) == 1
    (marker := vault.root / ".sourcebook/git-running").touch()
    os.utime(marker, ns=(lock.stat().st_mtime_ns,) * 2)
    vault.publish(run)
    assert_sound(vault, commits=2, pages=2)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_refuses_writes_harms_nothing(vault, glazes, page, monkeypatch, code):
    real, calls = transaction._write_durably, itertools.count()

    def failing(path, data):
        if next(calls) > 3:
            raise OSError(code, os.strerror(code))
        real(path, data)

    run = publication("Kilns", glazes, updates="Kilns")
    with monkeypatch.context() as patched, pytest.raises(VaultError, match=os.strerror(code)):
        patched.setattr(transaction, "_write_durably", failing)
        vault.publish(run)
    assert git(vault.root, "status", "--porcelain") == "" and vault.catalogue()[0].version == 1
    assert vault.publish(run).outcome == "updated"
    assert_sound(vault, commits=2, pages=1)


def test_a_corrupt_cache_is_rebuilt(tmp_path, vault, page):
    next(tmp_path.glob("state/catalogue*.sqlite")).write_bytes(b"not a database" * 500)
    assert [entry.title for entry in vault.catalogue()] == ["Kilns"]
