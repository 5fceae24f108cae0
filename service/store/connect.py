"""Opens the run store on the back end that the settings name."""

import sqlalchemy as sa

from domain.errors import InputError, OutageError
from domain.extras import describe_missing
from domain.settings import Settings
from service.store.database import Database, cause_of


def open_database(settings: Settings) -> Database:
    database = _choose_database(settings)
    faults: tuple[type[Exception], ...] = (sa.exc.DatabaseError, *database.outages)
    try:
        database.migrate()
    except faults as error:
        folder = f"the folder {settings.state}, and that its disk has room"  # SQLite may call a full one an I/O error
        cure = "SOURCEBOOK_DATABASE_URL and the server" if settings.database_url else folder
        raise OutageError(f"Cannot open the run store: {cause_of(error)}. Check {cure}.") from None
    return database


def _choose_database(settings: Settings) -> Database:
    assert settings.state
    try:
        (settings.state / "locks").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {settings.state}: {error.strerror}. Set SOURCEBOOK_STATE to a folder.") from None
    if not settings.database_url:
        from service.store.sqlite import Sqlite

        return Sqlite(settings.state)
    try:
        from service.store.postgres import Postgres
    except ImportError:
        raise InputError(f"SOURCEBOOK_DATABASE_URL needs {describe_missing('postgres')}.") from None
    return Postgres(settings.database_url.get_secret_value())
