from fastapi.testclient import TestClient

from app.server.application import create_app
from features.searching import search
from features.upkeep.references import list_references

KEPT = {
    "https://clay.example/guide#glazes": "https://clay.example/guide#glazes",
    "https://clay.example/guide?utm_source=x#kilns": "https://clay.example/guide#kilns",
    "arXiv:cs/0112017": "https://arxiv.org/abs/cs/0112017",
    "math.GT/0309136v2": "https://arxiv.org/abs/math/0309136",
    "doi:10.1000/XYZ123": "https://doi.org/10.1000/xyz123",
    "/papers/Ash glazes #2.pdf": "file:///papers/Ash%20glazes%20%232.pdf",
    r'"C:\Papers\Kilns.pdf"': "file:///C:/Papers/Kilns.pdf",
}


def test_each_kind_of_reference_is_kept_once_and_found_by_its_id(open_services):
    client = TestClient(create_app(services := open_services(offered=[])), base_url="http://127.0.0.1")
    for number, typed in enumerate([*KEPT, "https://arxiv.org/pdf/cs/0112017v1"]):
        page = client.post("/upkeep/references", data={"address": typed, "title": f"Item {number}"})
        assert page.status_code == 200, page.text
    assert [each.address for each in list_references(services.vault)] == list(KEPT.values())
    assert "/papers/Ash glazes #2.pdf" in page.text
    assert "full path" in client.post("/upkeep/references", data={"address": "papers/kilns.pdf"}).text
    for query in ("cs/0112017", "10.1000/XYZ123"):
        assert [each.page for each in search(services, query).results] == ["References.md"]
