"""Fixtures for the tests of the service, the features and the ways in."""

import os
import uuid

import pytest
import sqlalchemy as sa

from domain.settings import Settings
from service.config import load_settings
from service.services import Services
from tests.support.service import PAGES, write_library
from tests.support.web import LoopbackWeb
from tools.encoders.store import prepare


@pytest.fixture(autouse=True)
def away_from_any_dotenv(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def downloaded_encoders():
    """An assistant's first page uses these only if they are on disk, which must not depend on the order of tests."""
    for name in (Settings().reranker, Settings().entailer):
        prepare(name)


@pytest.fixture
def library(tmp_path):
    return write_library(tmp_path / "library")


@pytest.fixture
def web(monkeypatch):
    """The library's pages on loopback, as the source `searxng`."""
    with LoopbackWeb() as loopback:
        for title, paragraphs in PAGES.items():
            loopback.add_page(title, *paragraphs)
        for name, value in loopback.environment.items():
            monkeypatch.setenv(name, value)
        yield loopback


@pytest.fixture
def postgres(monkeypatch):
    """A fresh database, named in the environment."""
    import psycopg

    server, name = os.environ["TEST_POSTGRES_URL"], f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"create database {name}")
    url = sa.make_url(server).set(database=name).render_as_string(hide_password=False)
    monkeypatch.setenv("SOURCEBOOK_DATABASE_URL", url)
    yield url
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"drop database {name} with (force)")


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def each_database(request):
    if request.param == "postgres":
        request.getfixturevalue("postgres")


@pytest.fixture
def open_services():
    """Call it with settings. Each call stands for another process."""
    opened = []

    def open_one(offered=None, **settings):
        opened.append(Services(load_settings(**settings), offered))
        return opened[-1]

    yield open_one
    for services in opened:
        services.database.engine.dispose()


@pytest.fixture
def services(each_database, open_services):
    return open_services()
