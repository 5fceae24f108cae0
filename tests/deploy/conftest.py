from tests.app.conftest import postgres  # noqa: F401
