import pytest

from tests.support.documents import document
from tests.support.vaults import open_vault, publication


@pytest.fixture
def vault(tmp_path):
    return open_vault(tmp_path)


@pytest.fixture
def kilns():
    return document("Kilns", "A kiln is an oven for clay.", "The kiln reached 900 C.", "Firing takes a day.")


@pytest.fixture
def glazes():
    return document("Glazes", "Wood ash melts into a glaze.", "The kiln reached 1200 C.")


@pytest.fixture
def page(vault, kilns):
    """The file of a published page, "Kilns"."""
    return vault.root / vault.publish(publication("Kilns", kilns, run="first")).page
