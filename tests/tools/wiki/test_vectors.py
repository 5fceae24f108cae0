"""Ranking by meaning: under kills, in several processes, and on a Chroma server."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.service import ROOT, Process, eventually, free_port

STONEWARE = "wiki/syntheses/Stoneware.md"
# Adds notes and searches for each, as a process of its own. Its vectors are random, to spend the time in the index.
WRITER = """
import sys, numpy as np
from service.config import load_settings
from tools.wiki import WikiSearch
from vault.store import Vault

class Random:
    embedder_name = "random"
    embed = lambda self, texts: np.random.random((len(texts), 384)).astype("float32")
    rerank = lambda self, query, texts: [0.0] * len(texts)

settings = load_settings()
for turn in range(int(sys.argv[2])):
    for number in range(20):
        (settings.vault / f"{sys.argv[1]}x{turn}x{number}.md").write_text("Text")
    index = WikiSearch(Vault(settings), Random(), settings)
    assert index.search(f"{sys.argv[1]}x{turn}x0") and not index.warnings, index.warnings
    print("searched", flush=True)
"""


def writer(home, name, turns):
    return Process([sys.executable, "-c", WRITER, name, turns], home, {"PYTHONPATH": str(ROOT)})


def count_ranked_files(open_index):
    files = open_index().files
    vectors = files.vectors("random", files.embedded("random"))
    query = next(iter(vectors.values()))
    exact = {source: float(vector @ query) for source, vector in vectors.items()}
    assert files.rank("random", query, vectors, 1) == pytest.approx(exact, abs=1e-4)
    assert list(files.rank("random", query, (), 3)) == sorted(exact, key=exact.get, reverse=True)[:3]
    return len(vectors)


def test_threads_search_at_once(open_index):
    with ThreadPoolExecutor(4) as pool:
        best = list(pool.map(lambda index: index.search("baking ceramics")[0].page, [open_index() for _ in range(4)]))
    assert best == [STONEWARE] * 4


def test_a_server_that_is_down_leaves_keywords_and_a_warning(open_index):
    index = open_index(chroma_url=f"http://user:hunter2@127.0.0.1:{free_port()}")
    assert index.search("kiln")[0].page == STONEWARE
    assert "SOURCEBOOK_CHROMA_URL" in index.warnings[0] and "hunter2" not in index.warnings[0]


def test_a_server_without_its_extra_leaves_keywords_and_names_the_extra(open_index, monkeypatch):
    monkeypatch.setitem(sys.modules, "chromadb", None)
    index = open_index(chroma_url=f"http://127.0.0.1:{free_port()}")
    assert index.search("kiln")[0].page == STONEWARE and "`chroma` extra" in index.warnings[0]


@pytest.mark.slow
def test_processes_share_the_folder(open_index, tmp_path):
    with ExitStack() as stack:
        for process in [stack.enter_context(writer(tmp_path, name, 4)) for name in "abc"]:
            assert process.wait() == 0, process.output
    assert count_ranked_files(open_index) == 2 + 3 * 4 * 20


@pytest.mark.slow
def test_kills_during_searches_lose_nothing(open_index, tmp_path):
    for name, delay in (("a", 0.02), ("b", 0.08), ("c", 0.2)):  # to land at different points of the work
        with writer(tmp_path, name, 1000) as process:
            eventually(lambda process=process: "searched" in process.output or process.process.poll() is not None)
            assert process.process.poll() is None, process.output
            time.sleep(delay)
    with writer(tmp_path, "last", 1) as process:
        assert process.wait() == 0, process.output
    assert count_ranked_files(open_index) == open_index().files.count()


@pytest.mark.slow
def test_a_chroma_server_ranks_when_one_is_named(open_index, vault, tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [
        Path(sys.executable).with_name("chroma"),
        "run",
        "--path",
        "served",
        "--host",
        "127.0.0.1",
        "--port",
        port,
    ]
    with Process(command, tmp_path, {"ANONYMIZED_TELEMETRY": "False"}) as server:
        eventually(lambda: server.answers(f"{url}/api/v2/heartbeat"))
        Path(".env").write_text("CHROMA_API_IMPL=no.such.Class")  # which Chroma would read, unless told not to
        index = open_index(chroma_url=url)
        assert [result.page for result in index.search("baking ceramics")] == [STONEWARE]
        (vault.root / STONEWARE).unlink()
        (vault.root / "Raku.md").write_text("Raku pottery is taken from the kiln while it glows.")
        assert [result.page for result in index.search("baking ceramics")] == ["Raku.md"]
        assert index.reindex() == 2
        assert [result.page for result in index.search("baking ceramics")] == ["Raku.md"]
    assert not index.warnings
