import pytest

from domain.settings import Settings
from tests.support.documents import document
from tests.support.vaults import open_vault, publication
from tools.wiki import WikiSearch

PAGES = {
    "Eddystone Lighthouse": (
        ["lighthouses"],
        "The Eddystone Lighthouse stands 49 metres tall.",
        "Its lamp is visible for 17 nautical miles.",
    ),
    "Stoneware": (
        ["pottery"],
        "Stoneware is fired in a kiln at between 1,100 and 1,300 degrees Celsius.",
        "Fired stoneware holds water even without a glaze.",
    ),
}


@pytest.fixture
def vault(tmp_path):
    vault = open_vault(tmp_path)
    for title, (tags, *paragraphs) in PAGES.items():
        vault.publish(publication(title, document(title, *paragraphs), tags=tags))
    return vault


@pytest.fixture
def open_index(vault, encoders, tmp_path):
    """Each call stands for another request."""

    def open_one(encoders=encoders, with_private=False, **settings):
        return WikiSearch(
            vault, encoders, Settings(vault=vault.root, state=tmp_path / "state", **settings), with_private
        )

    return open_one


@pytest.fixture
def no_encoders(tmp_path):
    from tools.encoders import load_encoders

    (empty := tmp_path / "no-model").mkdir()
    return load_encoders(Settings(embedder=str(empty), reranker=str(empty)))
