import pytest

from tests.support.model import LoopbackModel
from tests.support.research import Desk


@pytest.fixture
def server():
    with LoopbackModel() as running:
        yield running


@pytest.fixture
def desk(tmp_path, server):
    desk = Desk(tmp_path, **server.settings(), model_window=128_000)
    desk.add(
        "Firing a wood kiln",
        "The wood kiln reached 900 C in the bisque firing. The firing of a wood kiln takes about 14 hours.",
        "Potters stack the shelves the evening before.",
    )
    desk.add(
        "Cooling a wood kiln",
        "A wood kiln must cool for two days after the firing.",
        "The door of a wood kiln is not opened while the pots cool.",
    )
    desk.add("Sourdough", "A sourdough starter is fed with flour and water every morning.")
    return desk
