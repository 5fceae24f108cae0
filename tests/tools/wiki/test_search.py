import shutil
from datetime import date

import pytest

from domain.errors import InputError
from tests.support.documents import document
from tests.support.vaults import edit, publication
from tools.wiki import search, tags
from tools.wiki.days import find_days

STONEWARE = "wiki/syntheses/Stoneware.md"


def found(index, query, limit=10):
    return [result.page for result in index.search(query, limit)]


def test_a_page_is_found_by_meaning_alone(open_index):
    index = open_index()
    assert not index.keywords("baking ceramics")
    assert found(index, "baking ceramics") == [STONEWARE]
    assert found(index, "mortgage interest") == [] and not index.warnings


def test_a_snippet_is_plain_text_around_the_match(open_index):
    best = open_index().search("glaze")[0]
    assert (best.title, best.kind) == ("Stoneware", "page") and 0 < best.score < 1
    assert best.snippet == 'Stoneware: "Fired stoneware holds water even without a glaze."'


def test_notes_and_inquiries_are_searched_but_no_capture_or_listing(open_index, vault, tmp_path):
    (vault.root / "Mine.md").write_text("My stoneware mug cracked.")
    (vault.root / ".trash").mkdir()
    (vault.root / ".trash/Old.md").write_text("Old stoneware.")
    (tmp_path / "Outside.md").write_text("Stoneware outside the vault.")
    (vault.root / "Link.md").symlink_to(tmp_path / "Outside.md")
    next(vault.root.glob("raw/sources/Stoneware*")).rename(vault.root / "Moved capture.md")
    vault.write_file("inquiry:1", "inquiries/Mugs.md", "Which stoneware suits mugs?\n", "Open an inquiry")
    kinds = {result.page: result.kind for result in open_index().search("stoneware")}
    assert kinds == {STONEWARE: "page", "Mine.md": "note", "inquiries/Mugs.md": "other"}


def test_a_page_comes_before_the_concept_page_that_repeats_it(open_index, vault):
    vault.publish(publication("Porcelain", document("Porcelain", "Porcelain is translucent."), tags=["pottery"]))
    assert [result.kind for result in open_index().search("porcelain")][:2] == ["page", "concept"]


def test_the_tag_graph_proposes_over_two_hops(open_index, vault, no_encoders):
    notes = {"Named": "#Wood-Ash/oak", "Bridge": "#wood-ash #flux", "Second": "#flux #rock", "Third": "#rock"}
    for name, text in notes.items():
        (vault.root / f"{name}.md").write_text(f"---\ntags: {text.replace('#', '')}\n---\nText.")
    index = open_index(no_encoders)
    assert set(found(index, "about wood ash")) == {"Named.md", "Bridge.md"}
    proposed = tags.propose(index.files, tags.find_named_tags("about wood ash"), [], 10)
    closeness = {place.path: proposed[place.source] for place in index.files.places(proposed)}
    assert closeness == {"Named.md": 1, "Bridge.md": 1, "Second.md": 0.4}


def test_of_two_equal_matches_the_one_nearer_in_the_graph_wins(open_index, vault):
    for name, tag in (("a", "cooking"), ("b", "flux"), ("c", "cooking")):
        (vault.root / f"{name}.md").write_text(f"---\ntitle: Soda\ntags: [{tag}]\n---\nSoda melts early {name}.")
    (vault.root / "Bridge.md").write_text("#glazing #flux")
    assert [page for page in found(open_index(), "soda glazing") if len(page) == 4][0] == "b.md"  # noqa: RUF015


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("苔藓生长缓慢".encode(), "苔藓"),
        ("हिन्दी एक भाषा है".encode(), "हिन्दी"),
        (b"Written in C++, state-of-art.", 'C++ "state-of-art* NEAR('),
        ("Crème brûlée".encode("utf-16"), "creme brulee"),
        (b"---\naliases: [Raku]\ntags: [broken\n---\n", "raku"),
        (b"Nul \x00 and \xff bytes: tenmoku\r\n", "tenmoku"),
        (b"", "oddity"),
    ],
)
def test_any_note_is_found_by_its_words(open_index, vault, no_encoders, text, query):
    (vault.root / "Oddity.md").write_bytes(text)
    assert found(open_index(no_encoders), query) == ["Oddity.md"]


@pytest.mark.parametrize("query", ["", " \n\x00", "x" * 2001])
def test_a_bad_query_is_refused(open_index, query):
    with pytest.raises(InputError):
        open_index().search(query)


def test_outside_edits_moves_and_deletions_are_followed(open_index, vault):
    index = open_index()
    assert STONEWARE not in found(index, "saxophone")
    edit(vault, "Stoneware", "## Findings", "## Findings\nI play the saxophone meanwhile.\n")
    assert found(index, "saxophone") == [STONEWARE]
    (vault.root / STONEWARE).rename(vault.root / "Moved.md")
    assert found(index, "saxophone") == ["Moved.md"]
    (vault.root / "Moved.md").unlink()
    assert found(index, "saxophone stoneware") == []
    assert len(index.files.rank(index.encoders.embedder_name, index.encoders.embed(["any"])[0], [], 10)) == 1


def test_without_encoders_keywords_work_with_a_warning(open_index, no_encoders):
    index = open_index(no_encoders)
    assert found(index, "kiln") == [STONEWARE]
    assert "Cannot use the embedder" in index.warnings[0]
    assert index.reindex() == 2


def test_another_embedder_gets_vectors_of_its_own(open_index, encoders):
    class Shorter:
        embedder_name, rerank = "shorter", encoders.rerank

        def embed(self, texts):
            return encoders.embed(texts)[:, :300]

    for each in (encoders, Shorter(), encoders):
        index = open_index(each)
        assert found(index, "baking ceramics") == [STONEWARE] and not index.warnings


def test_a_first_search_embeds_only_some_files_and_its_matches_first(open_index, vault, monkeypatch):
    monkeypatch.setattr(search, "_EMBEDDED_AT_ONCE", 4)
    for number in range(8):
        (vault.root / f"{number}.md").write_text(f"Errand {number}")
    index = open_index()
    assert found(index, "kiln")[0] == STONEWARE and index.unembedded == 6
    assert found(index, "baking ceramics") == [STONEWARE] and index.unembedded == 2


def test_the_indexes_are_rebuilt_from_the_vault_alone(open_index):
    before = open_index().search("lamp kiln")
    assert open_index().reindex() == 2
    assert open_index().search("lamp kiln") == before
    for name in ("files-1.sqlite*", "passages-2.sqlite*"):
        for file in open_index().folder.glob(name):
            file.unlink()
            file.write_bytes(b"damaged" * 1000)
        index = open_index()
        assert index.search("lamp kiln") == before and not index.warnings
    shutil.rmtree(open_index().folder)
    assert open_index().search("lamp kiln") == before


def test_searching_creates_no_vault(open_index, vault):
    shutil.rmtree(vault.root)
    assert open_index().search("kiln") == [] and not vault.root.exists()


def test_a_tag_alone_lists_its_files_and_with_words_narrows_the_search(open_index, vault):
    for number in range(12):
        (vault.root / f"{number}.md").write_text("---\ntags:\n  - categories/books\n---\n" + "A kiln." * (number == 7))
    index = open_index()
    for query in ("tag:categories", "#categories", "tag:#Categories/books"):
        assert sorted(found(index, query, 50)) == sorted(f"{number}.md" for number in range(12))
    assert found(index, "kiln tag:categories")[0] == "7.md" and STONEWARE not in found(index, "kiln #categories")
    assert found(index, "tag:kiln") == [] and STONEWARE in found(index, "#kiln") and not index.warnings
    assert len(found(index, "#categories")) == 10 and "12 files" in index.warnings[0]


def test_nonsense_finds_nothing_among_short_notes(open_index, vault):
    for name in ("Shows", "Games", "Events", "Posts"):
        (vault.root / f"{name}.md").write_text("---\ntags: [categories]\n---\n")
    assert [found(open_index(), query) for query in ("zzqxv", "xkcdq")] == [[], []]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on September 12th, 2023?", ["2023-09-12"]),
        ("the 12th of Sept. 2023 or 2023/9/30", ["2023-09-12", "2023-09-30"]),
        ("Daily/20230912.md", ["2023-09-12"]),
        ("3/4/2023", ["2023-03-04", "2023-04-03"]),
        ("yesterday, March 1 and 2 March", ["2027-02-28", "2027-03-01", "2026-03-02"]),
        ("version 1.2.3 in May 2023, or 2023-02-30", []),
    ],
)
def test_the_days_that_a_text_names(text, days):
    assert [str(each.day) for each in find_days(text, date(2027, 3, 1))] == days
