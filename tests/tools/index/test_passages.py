import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.source import Document, Passage
from tests.support.documents import document
from tools.index import CachedEncoders, Entry, PassageIndex

KILN = document("Kilns", "A kiln fires clay.", "Glazes melt at high heat.")
MOSS = document("Moss", "Moss grows slowly in shade.")


def entry(source, origin=None):
    return Entry(origin or source.origin, "1", source)


def texts(index, query, collections=("a",), **more):
    return [hit.passage.text for hit in index.search(collections, query, 10, **more)]


@pytest.fixture
def index(tmp_path):
    index = PassageIndex(tmp_path)
    index.put("a", [entry(KILN), entry(MOSS)])
    return index


def test_finds_inflections_titles_and_headings(index):
    passage = Passage(number=1, text="It takes a day.", headings=("Cooling",))
    index.put("a", [entry(Document(origin="/f", title="Firing", passages=(passage,)))])
    assert texts(index, "melting glaze") == ["Glazes melt at high heat."]
    assert texts(index, "cooling") == ["It takes a day."]
    assert len(texts(index, "kilns")) == 2


def test_a_collection_sees_only_its_own_documents(index):
    index.put("b", [entry(MOSS, "/elsewhere")])
    assert texts(index, "kiln", ["b"]) == []
    assert [hit.origin for hit in index.search(["b"], "moss", 5)] == ["/elsewhere"]
    assert (index.size(["b"]), index.mentions(["b"], "clay"), index.document(["b"], KILN.id)) == (1, 0, None)
    assert list(index.rank_documents(["b"], "kiln moss", 5)) == [MOSS.id]


def test_within_narrows_to_documents(index):
    assert texts(index, "clay shade", within=[MOSS.id]) == ["Moss grows slowly in shade."]


def test_a_document_ranks_by_words_that_no_single_passage_has_together(index):
    index.put("a", [entry(document("Pottery", "Clay dries.", "Glazes run.", "Wheels spin."))])
    best = next(iter(index.rank_documents(["a"], "clay glaze wheel", 5)))
    assert index.document(["a"], best).title == "Pottery"


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("苔藓生长缓慢", "苔藓"),
        ("苔藓生长缓慢", "苔"),
        ("काई धीरे बढ़ती है", "धीरे"),
        ("Un café serré", "cafe"),
        ("C++ is old", "C++"),
    ],
)
def test_other_scripts_and_signs_are_found(index, text, query):
    index.put("a", [entry(document("Other", text))])
    assert texts(index, query) == [text]


def test_no_query_is_a_syntax_error(index):
    @given(st.text() | st.text(alphabet='"*^:()-+ ANDORNEAR{}_'))
    def search(query):
        assert len(texts(index, query)) <= 3
        assert index.mentions(["a"], query) <= 3

    search()


def test_a_changed_heading_is_indexed_though_the_id_stays(index):
    passage = MOSS.passages[0].model_copy(update={"headings": ("Habitat",)})
    index.put("a", [entry(Document(origin=MOSS.origin, title="Moss", passages=(passage,)))])
    assert texts(index, "habitat") == texts(index, "shade") == [passage.text]


def test_a_removed_document_stays_readable_until_pruned(index):
    index.remove("a", [KILN.origin])
    index.prune()
    assert texts(index, "kiln") == []
    assert index.document(["a"], KILN.id, KILN.origin).passages == KILN.passages
    index.prune(max_age=-1)
    assert index.document(["a"], KILN.id, KILN.origin) is None


def test_a_damaged_file_is_replaced(tmp_path):
    (tmp_path / "passages-2.sqlite").write_bytes(b"not a database" * 500)
    index = PassageIndex(tmp_path)
    index.put("a", [entry(MOSS)])
    assert len(texts(index, "moss")) == 1


def test_many_connections_write_at_once(tmp_path):
    def write(number):
        PassageIndex(tmp_path).put("a", [entry(document(f"Pot {number}", f"Pot {number} is blue."))])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(24)))
    assert PassageIndex(tmp_path).mentions(["a"], "blue") == 24


def test_a_kill_in_the_middle_of_a_write_leaves_the_earlier_state(index, tmp_path):
    script = f"""
import os, pathlib
from tests.support.documents import document
from tools.index import Entry, PassageIndex

def entries():
    for number in range(40):
        yield Entry(str(number), "1", document(f"Pot {{number}}", *["Blue pots. " * 50] * 100))
    os.kill(os.getpid(), 9)

PassageIndex(pathlib.Path({str(tmp_path)!r})).put("a", entries())
"""
    done = subprocess.run(
        [sys.executable, "-c", script], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**28, 2**28))
    )
    assert done.returncode == -9
    assert set(index.stamps("a")) == {KILN.origin, MOSS.origin}
    assert texts(index, "blue") == []


class Counting:
    def __init__(self, encoders, name):
        self.encoders, self.embedder_name, self.seen = encoders, name, []

    def embed(self, texts):
        self.seen += texts
        return self.encoders.embed(texts)

    def rerank(self, query, texts):
        self.seen += texts
        return self.encoders.rerank(query, texts)


def test_outputs_are_computed_once_for_each_model(encoders, tmp_path):
    first, second, other = Counting(encoders, "one"), Counting(encoders, "one"), Counting(encoders, "two")
    vectors = CachedEncoders(first, tmp_path).embed(["clay", "moss", "clay"])
    again = CachedEncoders(second, tmp_path).embed(["moss", "glaze"])
    CachedEncoders(other, tmp_path).embed(["moss"])
    assert (first.seen, second.seen, other.seen) == (["clay", "moss"], ["glaze"], ["moss"])
    assert np.array_equal(vectors[1], again[0])


def test_scores_are_kept_for_each_query(encoders, tmp_path):
    counting = Counting(encoders, "one")
    cached = CachedEncoders(counting, tmp_path, "reranker")
    scores = [cached.rerank(query, ["A kiln fires clay."]) for query in ("what fires clay", "moss", "what fires clay")]
    assert scores[0] == scores[2] > scores[1]
    assert len(counting.seen) == 2
