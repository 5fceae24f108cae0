"""SQLite files of derived data: shared by processes, and made afresh when they are damaged."""

import sqlite3
import time
from pathlib import Path

_BUSY_SECONDS = 300
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def connect(path: Path | None, schema: str, check: bool = False) -> sqlite3.Connection:
    """Open an SQLite database in autocommit mode, and recreate it if it is damaged.

    With no path it is in memory. `check` reads the whole file to look for damage.
    """
    if not path:
        return _open(":memory:", schema, check)
    path.parent.mkdir(parents=True, exist_ok=True)
    if connection := _open_unless_damaged(path, schema, check):
        return connection
    from filelock import FileLock

    with FileLock(f"{path}.lock"):
        if connection := _open_unless_damaged(path, schema, check):  # another process may have mended it meanwhile
            return connection
        discard(path)
        return _open(path, schema, check)


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED


def discard(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _open_unless_damaged(path: Path, schema: str, check: bool) -> sqlite3.Connection | None:
    try:
        return _open(path, schema, check)
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return None
        raise


def _open(path: Path | str, schema: str, check: bool) -> sqlite3.Connection:
    connection = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        _create_tables(connection, schema)
        if check and connection.execute("pragma quick_check(1)").fetchall() != [("ok",)]:
            damage = sqlite3.DatabaseError("it failed its check")
            damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise damage
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _create_tables(connection: sqlite3.Connection, schema: str) -> None:
    """Switch to WAL mode and run the schema, retrying while another process is doing the same."""
    for patience in reversed(range(100)):
        try:
            connection.executescript(f"pragma journal_mode = wal; pragma synchronous = normal; {schema}")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or not patience:
                raise
            time.sleep(0.02)
