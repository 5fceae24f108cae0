import gc
import os
import tempfile

import pytest
from hypothesis import settings as hypothesis_settings

_NO_CONFIG = tempfile.TemporaryDirectory()  # for fixtures that outlive one test
os.environ["XDG_CONFIG_HOME"] = _NO_CONFIG.name
gc.set_threshold(50_000, 20)  # both as the command does
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_personal_settings(monkeypatch, tmp_path):
    """No test may reach the developer's vault, keys or model."""
    for name in list(os.environ):
        if name.startswith(("SOURCEBOOK_", "AWS_")) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SOURCEBOOK_VAULT", str(tmp_path / "vault"))
    monkeypatch.setenv("SOURCEBOOK_STATE", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "testing")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)


@pytest.fixture(scope="session")
def encoders():
    from domain.settings import Settings
    from tools.encoders import load_encoders

    return load_encoders(Settings())


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as failed, as CI does")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure here: {report.longrepr}"
    return report
