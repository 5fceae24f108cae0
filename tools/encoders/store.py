"""Finds a model's files: in a folder, in the cache, or on the hub. Once they are cached, no request is made."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from domain.errors import EncoderError
from domain.text import digest
from tools.caching import make_once
from tools.encoders.files import DATA, GRAPH, POOLING, ModelFiles
from tools.encoders.network import optimize

FORMAT = "1"  # change it with the converter's output, and every model is converted again
READY_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", GRAPH)
WEIGHTS = "model.safetensors"
DESCRIPTION = ("config.json", "tokenizer.json", POOLING)
# The default and recommended models are fetched as they were tested: this revision, and its weights if it has some.
# A new revision needs a new FORMAT, or cached copies stay.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
DOWNLOAD_MB = {
    "Xenova/all-MiniLM-L6-v2": 24,
    "cross-encoder/ms-marco-MiniLM-L6-v2": 92,
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": 377,
}


def prepare(name: str) -> ModelFiles:
    """Return the files of the model in a folder or on the hub, downloading and converting it if needed.

    Raises `EncoderError` with only the reason.
    """
    try:
        folder = Path(name).expanduser()
        if not folder.is_dir():
            if _is_path(name):
                raise EncoderError("there is no such folder")
            return _ensure_cached(name, digest(FORMAT, name), None)
        if graph := _find_ready_graph(folder):
            return ModelFiles(folder, graph)
        if not (folder / WEIGHTS).is_file():
            raise EncoderError(f"the folder holds neither {GRAPH} nor {WEIGHTS}")
        stat = (folder / WEIGHTS).stat()
        return _ensure_cached(
            name, digest(FORMAT, str(folder.resolve()), str(stat.st_size), str(stat.st_mtime_ns)), folder
        )
    except OSError as error:
        raise EncoderError(str(error)) from error


def is_on_disk(name: str) -> bool:
    """Return whether the model can be used without a download. A path counts, since loading it reports any fault."""
    return _is_path(name) or _locate_cache_folder(name, digest(FORMAT, name)).is_dir()


def _is_path(name: str) -> bool:
    folder = Path(name).expanduser()
    return folder.is_dir() or folder.is_absolute() or name.startswith(("/", ".", "~"))


def _locate_cache_folder(name: str, key: str) -> Path:
    return user_cache_path("sourcebook") / "encoders" / f"{Path(name).name}-{key[:10]}"


def _find_ready_graph(folder: Path) -> Path | None:
    return next((folder / name for name in READY_GRAPHS if (folder / name).is_file()), None)


def _ensure_cached(name: str, key: str, source: Path | None) -> ModelFiles:
    folder = _locate_cache_folder(name, key)
    make_once(folder, lambda target: _build(name, source, WEIGHTS, target) if source else _fetch(name, target))
    if not (folder / DATA).exists():  # a published graph; ours need no rewriting
        with suppress(OSError, EncoderError):  # the cache may be read-only, and loading reports a damaged graph
            make_once(folder / "optimized", lambda target: optimize(folder / GRAPH, target))
            return ModelFiles(folder, folder / "optimized" / GRAPH)
    return ModelFiles(folder, folder / GRAPH)


def _build(name: str, source: Path, model: str, target: Path) -> None:
    (target / POOLING).parent.mkdir()
    for file in DESCRIPTION:
        if (source / file).is_file():
            shutil.copyfile(source / file, target / file)
    if model != WEIGHTS:
        shutil.copyfile(source / model, target / GRAPH)
        return
    print(f"Preparing {name}, once.", file=sys.stderr)
    # A child process gives all its memory back. -P: a `tools` folder in the working directory is not ours.
    command = [sys.executable, "-P", "-m", "tools.encoders.convert", name, str(source / WEIGHTS), str(target)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise EncoderError(done.stderr.strip().rpartition("\n")[2] or "its conversion was killed")


def _fetch(name: str, target: Path) -> None:
    """Build the model from the hub. Weights that were downloaded only for this do not stay in the hub's cache."""
    source, model, is_new = _download(name)
    _build(name, source, model, target)
    if is_new:
        with suppress(OSError):
            (source / model).resolve().unlink()  # the hub's cache links to its files, where it can
            (source / model).unlink(missing_ok=True)


def _fetch_snapshot(name: str) -> Path:
    """Download the model's config.json and return its folder in the hub's cache.

    A pinned revision is preferred, but a mirror or an offline cache may have only the latest.
    """
    from huggingface_hub import hf_hub_download, is_offline_mode
    from huggingface_hub.errors import LocalEntryNotFoundError, RevisionNotFoundError

    if name in REVISIONS:
        with suppress(LocalEntryNotFoundError if is_offline_mode() else RevisionNotFoundError):
            return Path(hf_hub_download(name, "config.json", revision=REVISIONS[name])).parent
    return Path(hf_hub_download(name, "config.json")).parent


def _download(name: str) -> tuple[Path, str, bool]:
    """Download a model. Return its folder, the graph or weights to use, and whether the cache lacked that file."""
    from huggingface_hub import hf_hub_download, is_offline_mode, list_repo_files

    from tools.encoders.transformer import choose_architecture

    offline = is_offline_mode()
    try:
        folder = _fetch_snapshot(name)
        cached = [path.relative_to(folder).as_posix() for path in folder.rglob("*")]
        offered = cached if offline else list_repo_files(name, revision=folder.name)
        graphs = [graph for graph in READY_GRAPHS if f"{graph}_data" not in offered]  # only one file is kept
        weights = [WEIGHTS] if choose_architecture(json.loads((folder / "config.json").read_bytes())) else []
        model = [file for file in (weights + graphs if name in REVISIONS else graphs + weights) if file in offered][:1]
        needed = [file for file in (*DESCRIPTION[1:], *model) if model and file in offered and file not in cached]
        if needed:
            sizes = (hf_hub_download(name, file, revision=folder.name, dry_run=True).file_size for file in needed)
            print(f"Downloading {name}, once: {sum(filter(None, sizes)) / 1e6:,.0f} MB.", file=sys.stderr, flush=True)
        for file in needed:
            hf_hub_download(name, file, revision=folder.name)
    except Exception as error:  # the hub client passes on the errors of whichever transport it uses
        if offline:
            raise EncoderError("HF_HUB_OFFLINE is set, and it is not in the hub's cache") from error
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise EncoderError(f"the download failed ({cause[:160] or type(error).__name__})") from error
    if not model:
        raise EncoderError("it has no ONNX file, and no BERT or DeBERTa-v3 weights in safetensors")
    return folder, model[0], model[0] in needed
