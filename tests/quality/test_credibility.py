import pytest

from domain.errors import InputError
from quality.credibility import rate_confidence, rate_source
from service.ratings import load_ratings
from tests.support.documents import claim, document

FACT = "Stoneware matures between 1200 and 1300 degrees Celsius."
STORY = "The pottery at the end of the lane has fired its wood kiln every spring and autumn for forty years."


@pytest.mark.parametrize(
    ("origin", "rating"),
    [
        ("https://www.nature.com/articles/1", ("Paper", 4.0)),
        ("https://www.energy.gov/heat", ("Official", 3.5)),
        ("https://gov.example.org/", ("Blog", 2.0)),
        ("https://notnature.com/", ("Blog", 2.0)),
        ("/home/ada/papers/a.pdf", ("Local", 3.0)),
    ],
)
def test_default_ratings(origin, rating):
    assert rate_source(origin, {}) == rating


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_users_table_comes_first(tmp_path, encoding):
    (tmp_path / "meta").mkdir()
    table = f"https://www.Kilns.example/: 3.5\r\nnature.com: 1\r\n{tmp_path}/lab/: 4\r\n"
    (tmp_path / "meta/credibility.yaml").write_bytes(table.encode(encoding))
    ratings = load_ratings(tmp_path)
    assert rate_source("https://docs.kilns.example/a", ratings) == ("Official", 3.5)
    assert rate_source("https://nature.com/a", ratings) == ("Paper", 1.0)
    assert rate_source(f"{tmp_path}/lab/2024/log.md", ratings) == ("Local", 4.0)
    assert rate_source(f"{tmp_path}/labels/log.md", ratings) == ("Local", 3.0)


def test_a_broken_table_is_named(tmp_path):
    (tmp_path / "meta").mkdir()
    (tmp_path / "meta/credibility.yaml").write_text("example.org: high")
    with pytest.raises(InputError, match=r"credibility\.yaml.*example\.org: 3\.5"):
        load_ratings(tmp_path)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (
            document(
                "Clay",
                FACT,
                "Earthenware stays porous unless it is glazed, unlike porcelain, so it may crack when frost gets in.",
                origin="https://b.example/",
            ),
            "corroborated",
        ),
        (document("Reprint", FACT, STORY, "First printed elsewhere.", origin="https://b.example/"), "plausible"),
        (
            document(
                "Clay", FACT, "Porcelain is translucent when it is thin enough.", origin="https://www.a.example/2"
            ),
            "plausible",
        ),
    ],
)
def test_only_independent_sources_corroborate(second, expected):
    first = document("Kilns", FACT, STORY, origin="https://a.example/1")
    evidence = [claim(first).evidence[0], claim(second).evidence[0]]
    assert rate_confidence(claim(first), evidence, {first.id: first, second.id: second}) == expected


@pytest.mark.parametrize(
    ("hosts", "expected"),
    [
        (("blog.kilns.org", "www.kilns.org"), "plausible"),
        (("kilns.co.uk", "clay.co.uk"), "corroborated"),
        (("ada.github.io", "ben.github.io"), "corroborated"),
    ],
)
def test_a_site_is_its_registered_domain(hosts, expected):
    others = (STORY, "Earthenware stays porous unless it is glazed, unlike porcelain, so it may crack in a hard frost.")
    pages = [document("Clay", FACT, text, origin=f"https://{host}/") for host, text in zip(hosts, others, strict=True)]
    evidence = [claim(page).evidence[0] for page in pages]
    assert rate_confidence(claim(pages[0]), evidence, {page.id: page for page in pages}) == expected
