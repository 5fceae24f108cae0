import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest

from domain.errors import EncoderError
from domain.settings import Settings
from tools.encoders import LocalEncoders, convert, load_encoders, store
from tools.encoders.files import ModelFiles
from tools.encoders.network import BATCH_TOKENS, Network, batch_by_length

REFERENCE = json.loads(convert.REFERENCE.read_bytes())
KILN = ["A kiln fires pottery at high heat.", "Pots are baked in a very hot oven.", "The choir sings on Tuesdays."]


@pytest.fixture
def hub_down(monkeypatch):
    asked = []

    def refuse(name, *args, **options):
        asked.append(name)
        raise ConnectionError("no route\nto the hub")

    monkeypatch.setattr(huggingface_hub, "list_repo_files", refuse)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    return asked


def test_embeddings_are_unit_vectors_in_order(encoders):
    vectors = encoders.embed([*KILN, "", "\ud800\x00", "word " * 50_000, KILN[0]])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert np.array_equal(vectors[0], vectors[-1])
    assert encoders.embed([]).shape == (0, vectors.shape[1])


def test_threads_share_one_set_and_its_clock(encoders):
    before = encoders.cpu_seconds
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(lambda _: load_encoders(Settings()).rerank("What does a kiln do?", KILN), range(4)))
    assert scores == [scores[0]] * 4
    assert scores[0][0] > 0 > scores[0][2]
    assert encoders.cpu_seconds > before


def test_probabilities_come_as_entailment_neutral_contradiction(encoders):
    premise = "A man is baking bread."
    pairs = [(premise, other) for other in ("Someone is baking.", "The bread is for his sister.", "Nobody is baking.")]
    assert encoders.entail(pairs).argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", REFERENCE["logits"])
def test_converted_models_match_the_originals(name):
    logits = Network(store.prepare(name), 512, 1).run([tuple(pair) for pair in REFERENCE["pairs"]])
    assert np.abs(logits - REFERENCE["logits"][name]).max() < 0.5


def test_the_optimized_graph_computes_what_the_published_one_does():
    files, texts = store.prepare(Settings().embedder), [(text,) for text in KILN]
    published = ModelFiles(files.folder, files.folder / "model.onnx")
    assert files != published
    assert np.allclose(Network(files, 256, 1).run(texts), Network(published, 256, 1).run(texts), atol=1e-6)


def test_the_guard_refuses_other_logits(monkeypatch, tmp_path):
    name = Settings().reranker
    folder = store.prepare(name).folder
    (tmp_path / "wrong.json").write_text(json.dumps(REFERENCE | {"logits": {name: [[0]] * 4}}))
    monkeypatch.setattr(convert, "REFERENCE", tmp_path / "wrong.json")
    with pytest.raises(EncoderError, match="off by"):
        convert.check_conversion(name, folder)


def test_batches_hold_everything_once_and_stay_small():
    lengths = [300, 10, 11, 600, 10, 100, 104, 99, 101, 102, 103]
    groups = list(batch_by_length(lengths))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * lengths[group[-1]] <= BATCH_TOKENS for group in groups)


def test_a_cached_model_needs_no_hub(encoders, request):
    encoders.embed(["warm"])
    asked = request.getfixturevalue("hub_down")
    assert LocalEncoders(Settings()).embed(KILN).shape[0] == 3
    assert asked == []


def test_offline_a_model_is_taken_from_the_hubs_cache(monkeypatch, tmp_path):
    name = Settings().embedder
    snapshot = tmp_path / "hub" / f"models--{name.replace('/', '--')}" / "snapshots" / store.REVISIONS[name]
    shutil.copytree(store.prepare(name).folder, snapshot)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(store, "user_cache_path", lambda name: tmp_path)
    encoders = LocalEncoders(Settings())
    assert encoders.embed(KILN).shape[0] == 3
    with pytest.raises(EncoderError, match="HF_HUB_OFFLINE is set"):
        encoders.rerank("kiln", KILN)


@pytest.mark.parametrize(("name", "chosen"), [("other/bert", "onnx/model.onnx"), (Settings().reranker, store.WEIGHTS)])
def test_a_published_graph_comes_before_weights_unless_those_were_tested(name, chosen, monkeypatch, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert", "hidden_act": "gelu"}')
    (tmp_path / chosen).parent.mkdir(exist_ok=True)
    (tmp_path / chosen).touch()
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda *_, **__: [store.WEIGHTS, "onnx/model.onnx"])
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, file, **__: tmp_path / file)
    assert store._download(name) == (tmp_path, chosen, False)


def test_the_default_models_are_pinned():
    assert {Settings().embedder, Settings().reranker, Settings().entailer} <= set(store.REVISIONS)


def test_a_failed_download_names_the_cure_and_is_not_repeated(hub_down, monkeypatch, tmp_path):
    monkeypatch.setattr(store, "user_cache_path", lambda name: tmp_path)
    encoders = LocalEncoders(Settings())
    for _ in range(2):
        with pytest.raises(EncoderError, match=r"^[^\n]*no route[^\n]*SOURCEBOOK_EMBEDDER[^\n]*$"):
            encoders.embed(KILN)
    assert len(hub_down) == 1


def test_a_folder_is_used_as_it_is_but_only_in_its_role(tmp_path):
    folder = str(shutil.copytree(store.prepare(Settings().embedder).folder, tmp_path / "mine"))
    encoders = LocalEncoders(Settings(embedder=folder, reranker=folder))
    assert encoders.embed(KILN).shape[0] == 3
    with pytest.raises(EncoderError, match="another kind of model"):
        encoders.rerank("kiln", KILN)


@pytest.mark.parametrize(("file", "reason"), [("model.safetensors", "is damaged"), ("model.onnx", "cannot be loaded")])
def test_a_damaged_folder_is_refused_and_nothing_is_cached(file, reason, monkeypatch, tmp_path):
    folder = shutil.copytree(store.prepare(Settings().embedder).folder, tmp_path / "mine")
    (folder / "model.onnx").unlink()
    (folder / file).write_text("version https://git-lfs.invalid/spec/v1")
    monkeypatch.setattr(store, "user_cache_path", lambda name: tmp_path)
    with pytest.raises(EncoderError, match=reason):
        LocalEncoders(Settings(embedder=str(folder))).embed(KILN)
    assert not [path for path in tmp_path.glob("encoders/*") if not path.suffix]


@pytest.mark.slow
def test_the_multilingual_embedder_is_converted_and_works():
    encoders = LocalEncoders(Settings(embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"))
    vectors = encoders.embed(["Moss grows slowly.", "苔藓生长缓慢。", "Der Zug hat Verspätung."])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


@pytest.mark.parametrize("was_cached", [False, True])
def test_a_downloaded_model_is_kept_once_but_the_users_own_copy_stays(was_cached, monkeypatch, tmp_path):
    (hub := tmp_path / "hub").mkdir()
    (hub / "config.json").write_text("{}")
    (target := tmp_path / "ours").mkdir()

    def download(name, file, dry_run=False, **_):
        if file == "model.onnx" and not dry_run:
            (tmp_path / "blob").write_text("graph")
            (hub / file).symlink_to(tmp_path / "blob")
        return SimpleNamespace(file_size=5) if dry_run else hub / file

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda *_, **__: ["model.onnx"])
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    if was_cached:
        download("other/bert", "model.onnx")
    store._fetch("other/bert", target)
    assert (target / "model.onnx").read_text() == "graph"
    assert (tmp_path / "blob").exists() == (hub / "model.onnx").is_symlink() == was_cached
