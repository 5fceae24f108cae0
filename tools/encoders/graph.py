"""Reads safetensors and writes an ONNX graph, one tensor at a time."""

import json
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from tools.encoders.files import DATA

ALIGNMENT = 65536  # onnxruntime maps aligned weights from disk, so unused vocabulary costs no memory
BLOCK = 128
_CONTRIB = {"MatMulNBits", "MultiHeadAttention", "SkipLayerNormalization", "DynamicQuantizeMatMul", "Gelu"}
_FLOATS = {"F32": np.float32, "F16": np.float16}


def read_weights(path: Path) -> dict[str, NDArray[Any]]:
    """Return a safetensors file's float tensors, memory-mapped, by their names without the model's prefix."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        if not 0 < size < path.stat().st_size:
            raise ValueError(f"{path.name} is damaged")
        header = json.loads(file.read(size))
    return {
        name.removeprefix("bert.").removeprefix("deberta."): np.memmap(
            path, _FLOATS[entry["dtype"]], "r", 8 + size + entry["data_offsets"][0], tuple(entry["shape"])
        )
        for name, entry in header.items()
        if entry.get("dtype") in _FLOATS
    }


class Graph:
    """Builds an ONNX graph. Values are referred to by name; an array given in place of a name becomes a constant."""

    def __init__(self, data: BinaryIO) -> None:
        self._data = data
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | list[int] | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(np.asarray(value)) for value in inputs]
        output = f"{kind}_{len(self._nodes)}"
        domain = "com.microsoft" if kind in _CONTRIB else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        if array.nbytes < ALIGNMENT:
            self._constants.append(numpy_helper.from_array(np.asarray(array), name))
            return name
        offset = self._data.seek(-self._data.tell() % ALIGNMENT, os.SEEK_CUR)
        self._data.write(np.ascontiguousarray(array).data)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, value in {"location": DATA, "offset": offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name

    def int8_linear(self, x: str, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        """Add an int8 linear layer, with one scale for the input and one per row of weights, and return its output."""
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 127
        return self.op("DynamicQuantizeMatMul", x, np.round(weight.T / scales).astype(np.int8), scales, "", bias)

    def blockwise_linear(self, x: str, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        """Add an int8 linear layer that scales block by block, so that outliers do less harm, and return its output."""
        rows, columns = weight.shape
        blocks = np.pad(weight, ((0, 0), (0, -columns % BLOCK))).reshape(rows, -1, BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        packed = (np.round(blocks / scales[:, :, None]) + 128).astype(np.uint8)
        shape = {"K": columns, "N": rows, "bits": 8, "block_size": BLOCK}
        return self.op("MatMulNBits", x, packed, scales, "", "", bias, accuracy_level=4, **shape)

    def save(self, path: Path, inputs: list[str], result: str, output: str) -> None:
        self._nodes.append(helper.make_node("Identity", [result], [output]))
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in inputs],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())
