"""BERT and DeBERTa-v3 as ONNX graphs. They differ only in how they treat position and in their heads' names."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from tools.encoders.graph import Graph


class Bert:
    inputs = ["input_ids", "attention_mask", "token_type_ids"]
    projections = ("query", "key", "value")
    pooling = "Tanh"
    score_terms = 1

    def __init__(self, graph: Graph, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        self.graph, self.op, self.config, self.weights = graph, graph.op, config, weights
        self.heads: int = config["num_attention_heads"]
        self.scale: float = (config["hidden_size"] / self.heads * self.score_terms) ** -0.5
        self.length = self.op("Shape", "input_ids", start=1)
        self.mask = self.op("Cast", "attention_mask", to=TensorProto.INT32)

    def save(self, path: Path) -> None:
        classifies, layers = "classifier.weight" in self.weights, self.config["num_hidden_layers"]
        x = self.op("LayerNormalization", self.embeddings(), *self.affine("embeddings.LayerNorm"), epsilon=self.epsilon)
        for number in range(layers):
            x = self.layer(x, f"encoder.layer.{number}", first_token_only=classifies and number == layers - 1)
        if classifies:
            self.graph.save(path, self.inputs, self.head(x), "logits")
        else:
            self.graph.save(path, self.inputs, x, "last_hidden_state")

    @property
    def epsilon(self) -> float:
        return float(self.config["layer_norm_eps"])

    def affine(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.floats(f"{name}.weight"), self.floats(f"{name}.bias")

    def floats(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self.weights[name], np.float32)

    def linear(self, x: str, name: str) -> str:
        return self.graph.int8_linear(x, *self.affine(name))

    def word_embeddings(self) -> str:
        table = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        return self.op("Cast", self.op("Gather", table, "input_ids"), to=TensorProto.FLOAT)

    def embeddings(self) -> str:
        places = self.op("Slice", self.floats("embeddings.position_embeddings.weight"), [0], self.length)
        kinds = self.op("Gather", self.floats("embeddings.token_type_embeddings.weight"), "token_type_ids")
        return self.op("Add", self.op("Add", self.word_embeddings(), places), kinds)

    def position_bias(self, query: str, key: str, name: str) -> str:
        return ""

    def layer(self, x: str, name: str, first_token_only: bool) -> str:
        query, key, value = (self.linear(x, f"{name}.attention.self.{part}") for part in self.projections)
        bias = self.position_bias(query, key, f"{name}.attention.self")
        shape = {"num_heads": self.heads, "scale": self.scale}
        attended = self.op("MultiHeadAttention", query, key, value, "", self.mask, bias, **shape)
        if first_token_only:  # the head reads only the first token, so most of the last layer is skipped
            x, attended = (self.op("Slice", states, [0], [1], [1]) for states in (x, attended))
        x = self.add_and_norm(x, attended, f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(x, f"{name}.intermediate.dense"))
        return self.add_and_norm(x, inner, f"{name}.output")

    def add_and_norm(self, x: str, update: str, name: str) -> str:
        projected = self.linear(update, f"{name}.dense")
        return self.op("SkipLayerNormalization", projected, x, *self.affine(f"{name}.LayerNorm"), epsilon=self.epsilon)

    def head(self, x: str) -> str:
        pooled = self.op("Gemm", self.op("Flatten", x), *self.affine("pooler.dense"), transB=1)
        return self.op("Gemm", self.op(self.pooling, pooled), *self.affine("classifier"), transB=1)


class Deberta(Bert):
    inputs = ["input_ids", "attention_mask"]
    projections = ("query_proj", "key_proj", "value_proj")
    pooling = "Gelu"
    score_terms = 3  # content to content, content to position, position to content

    def __init__(self, graph: Graph, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        super().__init__(graph, config, weights)
        table = self.floats("encoder.rel_embeddings.weight")
        gain, shift = self.affine("encoder.LayerNorm")
        centred = table - table.mean(axis=1, keepdims=True)
        self.distances = centred / np.sqrt(centred.var(axis=1, keepdims=True) + self.epsilon) * gain + shift
        buckets = compute_distance_buckets(config["max_position_embeddings"], config["position_buckets"])
        used = self.op("Slice", buckets, [0, 0], self.op("Concat", self.length, self.length, axis=0))
        # A short text uses few of the distances, so only those are multiplied.
        self.nearest = self.op("Reshape", self.op("ReduceMin", used), [1])
        self.farthest = self.op("Add", self.op("Reshape", self.op("ReduceMax", used), [1]), [1])
        index = self.op("Sub", used, self.nearest)
        shape = self.op("Concat", self.op("Shape", "input_ids", end=1), [self.heads, 1, 1], axis=0)
        self.by_query = self.op("Expand", index, shape)
        self.by_key = self.op("Expand", self.op("Transpose", index), shape)

    def linear(self, x: str, name: str) -> str:
        """Add a linear layer that is quantized block by block. With one scale for all, logits were off by up to 3."""
        return self.graph.blockwise_linear(x, *self.affine(name))

    def embeddings(self) -> str:
        return self.word_embeddings()

    def position_bias(self, query: str, key: str, name: str) -> str:
        to_position = self.distance_scores(query, f"{name}.key_proj", self.by_query)
        to_content = self.distance_scores(key, f"{name}.query_proj", self.by_key)
        return self.op("Add", to_position, self.op("Transpose", to_content, perm=[0, 1, 3, 2]))

    def distance_scores(self, states: str, projection: str, index: str) -> str:
        weight, bias = self.affine(projection)
        projected = (self.distances @ weight.T + bias) * self.scale
        table = projected.reshape(len(projected), self.heads, -1).transpose(1, 2, 0).astype(np.float32)
        by_head = self.op("Transpose", self.op("Reshape", states, [0, 0, self.heads, -1]), perm=[0, 2, 1, 3])
        scores = self.op("MatMul", by_head, self.op("Slice", table, self.nearest, self.farthest, [2]))
        return self.op("GatherElements", scores, index, axis=3)


def compute_distance_buckets(length: int, buckets: int) -> NDArray[np.int64]:
    """Return the row of the distance table for each pair of tokens: exact when near, logarithmic when far."""
    distance = np.arange(length)[:, None] - np.arange(length)
    near = buckets // 2
    far = np.ceil(np.log(np.maximum(np.abs(distance), near) / near) / np.log((length - 1) / near) * (near - 1)) + near
    bucket = np.where(np.abs(distance) <= near, distance, far * np.sign(distance))
    rows: NDArray[np.int64] = np.clip(bucket + buckets, 0, 2 * buckets - 1).astype(np.int64)
    return rows


def choose_architecture(config: dict[str, Any]) -> type[Bert] | None:
    """Return the class that builds this model's graph, or None if it is no variant that can be converted."""
    if config.get("hidden_act") != "gelu":
        return None
    if config.get("model_type") == "bert":
        return Bert if config.get("position_embedding_type", "absolute") == "absolute" else None
    third = {"model_type": "deberta-v2", "share_att_key": True, "position_biased_input": False, "type_vocab_size": 0}
    return Deberta if third.items() <= config.items() and not config.get("conv_kernel_size") else None
