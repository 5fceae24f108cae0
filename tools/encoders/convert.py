"""Converts safetensors to an int8 ONNX model. Run as a child process: NAME WEIGHTS FOLDER."""

import json
import sys
from pathlib import Path

import numpy as np

from domain.errors import EncoderError
from tools.encoders.files import DATA, GRAPH, ModelFiles
from tools.encoders.graph import Graph, read_weights
from tools.encoders.network import Network
from tools.encoders.transformer import choose_architecture

# What the transformers library computes in float32 for a few pairs, by model name.
REFERENCE = Path(__file__).with_name("reference.json")
TOLERANCE = 1.0  # of a logit; a wrong graph is off by several


def convert(weights: Path, folder: Path) -> None:
    """Convert the weights to an ONNX graph in `folder`, which must already hold config.json and tokenizer.json."""
    config = json.loads((folder / "config.json").read_bytes())
    model = choose_architecture(config)
    if model is None:
        raise EncoderError("only BERT and DeBERTa-v3 weights can be converted; other models need an ONNX file")
    with (folder / DATA).open("wb") as data:
        model(Graph(data), config, read_weights(weights)).save(folder / GRAPH)


def check_conversion(name: str, folder: Path) -> None:
    """Run the converted model, and raise `EncoderError` if its logits differ from those stored for that name."""
    reference = json.loads(REFERENCE.read_bytes())
    logits = Network(ModelFiles(folder, folder / GRAPH), 512, 0).run([tuple(pair) for pair in reference["pairs"]])
    error = np.abs(logits - np.array(reference["logits"].get(name, logits))).max()
    if not error <= TOLERANCE:
        raise EncoderError(f"after conversion its logits are off by {error:.2f}")


def main(name: str, weights: str, folder: str) -> None:
    try:
        convert(Path(weights), Path(folder))
        check_conversion(name, Path(folder))
    except KeyError as error:
        sys.exit(f"its weights or config.json lack {error}")
    except (EncoderError, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
