"""What users install runs the main job, far from this checkout."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest

from tests.support.service import NOTE, ROOT, commits

UV = Path(sys.executable).with_name("uv")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(copy):
    run(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", "dist", copy)
    return next(Path("dist").resolve().glob("*.whl"))


def git_url(copy):
    identity = ["-c", "user.name=test", "-c", "user.email=test@test.invalid", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run("git", *identity, *step, cwd=copy)
    return f"git+{copy.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_without_extras_publishes_a_page(package, library, tmp_path):
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "__pycache__", "demo", "dist"))
    run(UV, "venv", "--python", sys.executable, "env")
    run(UV, "pip", "install", "--python", "env", "--constraint", ROOT / "constraints.txt", package(copy))
    shutil.rmtree(copy)
    published = json.loads(run("env/bin/sourcebook", "research", NOTE, "--source", library, "--yes", "--json"))
    assert published["outcome"] == "created" and len(commits(tmp_path / "vault")) == 1
    for name in ("page.docx", "page.bib"):
        run("env/bin/sourcebook", "export", published["page"], "-o", name)
    shutil.rmtree("env")


@pytest.mark.slow
@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize(
    "platform", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin", "aarch64-manylinux_2_28"]
)
def test_other_systems_need_no_compiler(platform, python):
    """The systems that docs/installing.md names, with the extras that users are told to add."""
    target = ["--python-platform", platform, "--python-version", python, "--python", sys.executable]
    # quotequail is published without a wheel, but it is plain Python.
    assert "Tag: py3-none-any" in distribution("quotequail").read_text("WHEEL")
    wheels = ["--only-binary", ":all:", "--no-binary", "quotequail"]
    extras = ["--extra", "ocr", "--extra", "pdf", "--extra", "postgres"]
    oldest_mac = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
    assert "onnxruntime==" in run(
        UV, "pip", "compile", ROOT / "pyproject.toml", *target, *wheels, *extras, env=oldest_mac
    )
