import pytest

from tests.support.model import LoopbackModel


@pytest.fixture
def server():
    with LoopbackModel() as running:
        yield running
