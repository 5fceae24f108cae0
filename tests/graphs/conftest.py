import shutil
from pathlib import Path

import pytest

from tests.support.fixtures import downloaded_encoders  # noqa: F401
from tests.support.research import Desk

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def desk(tmp_path):
    """A fresh vault beside a copy of the example library."""
    desk = Desk(tmp_path)
    shutil.copytree(EXAMPLES / "library", desk.folder, dirs_exist_ok=True)
    return desk
