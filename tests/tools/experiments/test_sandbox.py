"""The real sandbox. Each script also bounds itself, so that a guard that fails harms nothing."""

import os
import socket
import uuid
import zipfile

import pytest

from domain.errors import CancelledError
from domain.experiment import Terms
from domain.settings import Settings
from tests.support import formats
from tools.experiments import record
from tools.experiments.sandbox import open_workspace
from tools.experiments.supplies import places

pytestmark = pytest.mark.slow
SMALL = {"experiment_seconds": 120, "experiment_memory_mb": 100, "experiment_disk_mb": 5}


def conduct(script, sources=(), packages=(), check=lambda: None, **settings):
    terms = Terms(script=script, packages=packages, sources=places([str(each) for each in sources]))
    status, document = record.conduct(terms, "Test", "experiment:1", Settings(**SMALL | settings), check)
    return status, record.lines_of(document, record.OUTPUT), record.lines_of(document, record.OUTCOME)[0], document


def test_a_script_reads_its_sources_and_nothing_else_of_the_users(tmp_path, monkeypatch):
    home, canary = tmp_path / "home", uuid.uuid4().hex
    data = home / "data"
    hidden = [home / "diary.txt", data / ".env", data / ".git/config", data / "deep/id_rsa", data / "state/runs.db"]
    for path in hidden:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(canary)
    (data / "rows.pkl").write_text("rows")
    (data / "link").symlink_to(hidden[0])
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("OPENAI_API_KEY", canary)
    inside = [
        f"/sources/data/{name}" for name in ("rows.pkl", "link", *(each.relative_to(data) for each in hidden[1:]))
    ]
    script = f"""
import importlib.util, os
for path in {[*inside, str(hidden[0]), "~/diary.txt"]}:
    try: print(open(os.path.expanduser(path)).read())
    except OSError: pass
for path in "/sources/data/rows.pkl", "/sources/data/new", "/new", "/dev/new", "scratch":
    try: open(path, "w").close(); print("wrote", path)
    except OSError: pass
print(os.environ.get("OPENAI_API_KEY"), importlib.util.find_spec("pytest"))
"""
    status, output, *_ = conduct(script, [data], state=data / "state")
    assert (status, output) == (0, ["rows", "wrote scratch", "None None"])
    assert (data / "rows.pkl").read_text() == "rows"


def test_a_script_gets_masked_copies_and_no_export(tmp_path):
    (data := tmp_path / "data").mkdir()
    export = "name,url,username,password\nBank,bank.example,ann,tulip\n"
    (data / "server.yaml").write_text("port: 8443\npassword: tulip\n")
    (data / "kit.csv").write_text("device,password\nrouter,tulip\n")
    (data / "saved.dat").write_text(export)
    (data / "backup.zip").write_bytes(formats.zipped({"old/saved.csv": export}))
    (data / "memo.odt").write_bytes(formats.odf("<text:p>The password is tulip77.</text:p>"))
    (data / "plain.zip").write_bytes(formats.zipped({"rows.csv": "a,b\n1,2"}))
    script = """
import pathlib
for path in sorted(pathlib.Path("/sources/data").iterdir()):
    try: content = path.read_bytes()
    except OSError: continue
    if content: print(path.name if content.startswith(b"PK") else content.decode())
"""
    _, output, _, document = conduct(script, [data])
    assert output == ["device,password", "router,[redacted]", "plain.zip", "port: 8443", "password: [redacted]"]
    assert "It could not read /sources/data/backup.zip" in " ".join(record.lines_of(document, record.ENVIRONMENT))


def test_a_workspace_that_a_kill_left_behind_goes_once_it_is_old(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for name in ("sourcebook-experiment-old", "other"):
        (tmp_path / name / "bin").mkdir(parents=True)
        os.utime(tmp_path / name, (0, 0))
    with open_workspace("") as running, open_workspace("") as started:
        assert set(tmp_path.iterdir()) == {running, started, tmp_path / "other"}


def test_a_script_reaches_no_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        status, output, *_ = conduct(f"import socket; socket.create_connection({server.getsockname()}, 2)")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert status == 1 and "Operation not permitted" in output[-1]


CHILDREN = "import os, time\nfor _ in range({}):\n    if not os.fork(): {}; time.sleep(20); os._exit(0)\ntime.sleep(20)"
GREEDY = {
    "limit of 64 processes": CHILDREN.format(200, "pass"),
    "memory limit of 100 MB": CHILDREN.format(5, "held = b'x' * 40_000_000"),
    "disk limit of 5 MB": "for n in range(50): open(f'/dev/shm/{n}', 'wb').write(b'x' * 1_000_000)",
    "disk limit of 10000 files": "for n in range(12_000): open(str(n), 'w').close()",
    "output limit of 200 lines": "for n in range(1000): print(n)",
    "output limit of 16 kB": "print('x' * 1_000_000)",
}


@pytest.mark.parametrize("limit", GREEDY)
def test_a_greedy_script_is_stopped_and_the_limit_is_named(limit):
    status, output, outcome, document = conduct(f"print('began')\n{GREEDY[limit]}")
    assert status and limit in outcome and document.title.startswith("Failed")
    assert output[0] == "began" and len(output) <= 200 and len("".join(output)) <= 16_000


@pytest.mark.parametrize(
    "script, error", [("b'x' * 500_000_000", "MemoryError"), ("import os; os.memfd_create('m')", "PermissionError")]
)
def test_memory_that_the_watch_would_see_late_or_never_is_refused(script, error):
    status, output, *_ = conduct(script)
    assert status == 1 and output[-1].startswith(error)


def test_a_script_that_does_not_end_is_stopped_or_cancelled_with_its_children():
    def cancel():
        raise CancelledError

    script = "import os, signal, time\nsignal.signal(15, signal.SIG_IGN)\nos.fork() or os.setsid()\ntime.sleep(60)"
    status, _, outcome, _ = conduct(script, experiment_seconds=1)
    assert status == 137 and "time limit of 1 seconds" in outcome
    with pytest.raises(CancelledError):
        conduct(script, check=cancel)


def test_only_a_plain_png_is_kept_as_a_plot(tmp_path):
    png = b"\x89PNG\r\n\x1a\n"
    (outside := tmp_path / "photo.png").write_bytes(png + b"private")
    script = f"import os\nopen('a.png', 'wb').write({png})\nos.symlink('{outside}', 'b.png')\nos.mkfifo('c.png')"
    document = conduct(f"{script}\nopen('d.png', 'w').write('<script>')")[-1]
    assert [each.text for each in document.passages if each.plot] == ["The script saved the plot a.png."]
    assert len(document.plots) == 1


def wheel(folder, name, files, requires=""):
    info = f"{name}-1.0.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n{requires}"
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as archive:
        for path, text in (files | {f"{info}/RECORD": ""}).items():
            archive.writestr(path, text)


def test_packages_come_as_wheels_and_none_of_their_code_runs_outside(tmp_path, monkeypatch):
    canary, source = tmp_path / "ran", tmp_path / "built-1.0.zip"
    touch = f"import os; os.path.isdir('{tmp_path}') and open('{canary}', 'w')\n"
    wheel(tmp_path, "ruler", {"ruler.py": f"{touch}LENGTH = 30", "ruler.pth": touch})
    wheel(tmp_path, "lure", {}, f"Requires-Dist: built @ {source.as_uri()}\n")
    with zipfile.ZipFile(source, "w") as archive:  # a build of it would need nothing but this backend
        system = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
        archive.writestr("built-1.0/pyproject.toml", system)
        archive.writestr("built-1.0/backend.py", touch)
    (tmp_path / "uv.toml").write_text(f"no-index = true\noffline = true\nfind-links = ['{tmp_path}']")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "cache"))

    status, output, _, document = conduct("import ruler; print(ruler.LENGTH)", packages=["ruler==1.0"])
    assert (status, output) == (0, ["30"]) and "Packages: ruler 1.0." in record.lines_of(document, record.ENVIRONMENT)
    assert record.proposal_in(document).packages == ["ruler==1.0"]
    for name in ("built", "lure"):
        status, output, outcome, _ = conduct("print('ran')", packages=[name])
        assert status and "could not be installed" in outcome and "built" in " ".join(output)
    assert not canary.exists()
