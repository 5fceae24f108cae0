"""One ONNX model with its tokenizer: texts in, one row of numbers out for each."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from domain.errors import EncoderError
from tools.encoders.files import DATA, GRAPH, POOLING, ModelFiles
from tools.telemetry import disable_telemetry

BATCH_TOKENS = 512  # larger batches fall out of the CPU's cache: they are no faster and cost memory
CHARACTERS_PER_TOKEN = 12  # generous; spares the tokenizer text that would be cut anyway


class Network:
    def __init__(self, files: ModelFiles, max_tokens: int, threads: int, arena: bool = False) -> None:
        """Load the model and its tokenizer. An `arena` reuses memory between batches, but never gives it back."""
        try:
            config = json.loads((files.folder / "config.json").read_bytes())
            self._first_token_pooling = _pools_first_token(files.folder)
            self._tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
            self._session = _open_session(files.graph, threads, arena)
        except Exception as error:  # tokenizers and onnxruntime raise nothing more specific
            cause = str(error).strip().partition("\n")[0]
            raise EncoderError(f"its files in {files.folder} cannot be loaded ({cause})") from error
        self._max_characters = max_tokens * CHARACTERS_PER_TOKEN
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(max_tokens, config.get("max_position_embeddings", max_tokens)))
        self._pad = config.get("pad_token_id") or 0
        self._inputs = [declared.name for declared in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self.classifies: bool = self._output == "logits"
        names = config.get("id2label", {})
        self.labels: list[str] = [names[key] for key in sorted(names, key=int)]
        self._width = (len(self.labels) or 2) if self.classifies else config.get("hidden_size", 0)

    def run(self, inputs: Sequence[tuple[str, ...]]) -> NDArray[np.float32]:
        """Return a row for each text or pair of texts: a classifier's logits, or else a pooled vector."""
        distinct = list(dict.fromkeys(inputs))
        encodings = [self._encode(*map(self._clean, texts)) for texts in distinct]
        rows: dict[tuple[str, ...], NDArray[np.float32]] = {}
        for batch in batch_by_length([len(encoding) for encoding in encodings]):
            outputs = self._run_batch([encodings[i] for i in batch])
            rows.update(zip((distinct[i] for i in batch), outputs, strict=True))
        return np.stack([rows[texts] for texts in inputs]) if inputs else np.zeros((0, self._width), np.float32)

    def _encode(self, text: str, pair: str | None = None) -> Encoding:
        return self._tokenizer.encode(text, pair)

    def _clean(self, text: str) -> str:
        """Cut the text to the longest useful length, and replace lone surrogates, which the tokenizer refuses."""
        return text[: self._max_characters].encode("utf-8", "replace").decode()

    def _run_batch(self, encodings: list[Encoding]) -> NDArray[np.float32]:
        longest = max(map(len, encodings))
        for encoding in encodings:
            encoding.pad(longest, pad_id=self._pad)
        feed = {
            "input_ids": np.array([encoding.ids for encoding in encodings], np.int64),
            "token_type_ids": np.array([encoding.type_ids for encoding in encodings], np.int64),
            "attention_mask": np.array([encoding.attention_mask for encoding in encodings], np.int64),
        }
        output: NDArray[np.float32] = self._session.run([self._output], {name: feed[name] for name in self._inputs})[0]
        if output.ndim == 2:
            return output
        if self._first_token_pooling:
            return output[:, 0].copy()
        mask = feed["attention_mask"][:, :, None].astype(np.float32)
        mean: NDArray[np.float32] = (output * mask).sum(axis=1) / mask.sum(axis=1)
        return mean


def batch_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Yield batches of indexes whose lengths are similar, so that little is spent on padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = lengths[index] * (len(batch) + 1)
        if batch and (padded > BATCH_TOKENS or lengths[index] > 1.15 * lengths[batch[0]] + 1):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _pools_first_token(folder: Path) -> bool:
    path = folder / POOLING
    return path.is_file() and bool(json.loads(path.read_bytes()).get("pooling_mode_cls_token"))


def optimize(graph: Path, folder: Path) -> None:
    """Save the graph as onnxruntime rewrites it when loading. It computes the same, and loads in half the memory."""
    try:
        _open_session(graph, 1, save_to=folder / GRAPH)
    except Exception as error:  # onnxruntime raises nothing more specific
        raise EncoderError("it cannot be optimized") from error


def _open_session(graph: Path, threads: int, arena: bool = False, save_to: Path | None = None) -> Any:
    disable_telemetry()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    options.intra_op_num_threads = threads or min(cores, 8)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would burn a core
    options.add_session_config_entry("session.x64quantprecision", "1")  # int8 sums overflow on CPUs without VNNI
    options.enable_cpu_mem_arena = arena
    options.enable_mem_pattern = False  # shapes change with every batch
    options.log_severity_level = 3
    if save_to:
        options.optimized_model_filepath = str(save_to)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", DATA)
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED  # suits any CPU
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
