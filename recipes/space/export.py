"""A trained student, as the folder of a `BertForTokenClassification`, becomes the one file that `--careful` reads.

Each row of activations is quantised with a scale of its own. onnxruntime's dynamic quantisation has one scale for a
whole batch, so that a post's result would depend on the posts beside it.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from recipes.space.gold import CORPORA
from stfilters import archive, packs
from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.tagging.pieces import LONGEST_POST, TOKEN_TYPES
from stfilters.tagging.student import FILE, KIND, TAGS, VERSION

# A processor without VNNI adds two products of an activation and a weight in 16 bits, which 2 * 255 * 63 just fits.
_LARGEST_WEIGHT = 63
_LARGEST_BYTE = 127
_ZERO = np.uint8(128)  # of the activations, which are unsigned
_RUNTIME = "com.microsoft"  # the domain of onnxruntime's own operators
_IR_VERSION, _OPSET = 9, 18


def quantised(rows: Array, largest: int) -> tuple[Array, Array]:
    """Whole numbers up to `largest`, and the scale of each row."""
    scales = np.maximum(np.abs(rows).max(axis=1), np.finfo(np.float32).eps) / np.float32(largest)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Graph:
    """BERT above its embeddings, for posts of one length. A value is known by its name."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Array]) -> None:
        self._config, self._weights = config, weights
        self._width = config["hidden_size"]
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialised(self, tags: Sequence[int]) -> bytes:
        """`tags` are the outputs of the classifier, in the order wanted."""
        hidden = self._normalised("embeddings", "bert.embeddings.LayerNorm")
        layers = self._config["num_hidden_layers"]
        for layer in range(layers):
            hidden = self._layer(hidden, f"bert.encoder.layer.{layer}", is_last=layer == layers - 1)
        scores = self._linear(hidden, *(part[tags] for part in self._parameters("classifier")))
        inputs = [
            helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, ["posts", "pieces", self._width]),
            helper.make_tensor_value_info("firsts", TensorProto.INT64, ["tokens"]),  # among all posts' pieces
        ]
        output = helper.make_tensor_value_info(self._op("Softmax", scores), TensorProto.FLOAT, ["tokens", len(tags)])
        graph = helper.make_graph(self._nodes, KIND, inputs, [output], self._constants)
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, ir_version=_IR_VERSION, opset_imports=opsets).SerializeToString())

    def _layer(self, hidden: str, name: str, is_last: bool) -> str:
        attended = self._attention(hidden, f"{name}.attention.self")
        if is_last:  # No later layer attends to the other pieces.
            hidden, attended = self._at_firsts(hidden), self._at_firsts(attended)
        hidden = self._added(hidden, attended, f"{name}.attention.output")
        inner = self._linear(hidden, *self._parameters(f"{name}.intermediate.dense"))
        return self._added(hidden, self._op("Gelu", inner, domain=_RUNTIME), f"{name}.output")

    def _attention(self, hidden: str, name: str) -> str:
        heads = self._config["num_attention_heads"]
        steps = self._steps(hidden)

        def by_head(part: str, order: list[int], factor: float = 1) -> str:
            projected = self._product(*steps, *(own * factor for own in self._parameters(f"{name}.{part}")))
            return self._op("Transpose", self._op("Reshape", projected, np.array([0, 0, heads, -1])), perm=order)

        queries = by_head("query", [0, 2, 1, 3], (self._width / heads) ** -0.5)
        shares = self._op("Softmax", self._op("MatMul", queries, by_head("key", [0, 2, 3, 1])))
        attended = self._op("MatMul", shares, by_head("value", [0, 2, 1, 3]))
        return self._op("Reshape", self._op("Transpose", attended, perm=[0, 2, 1, 3]), np.array([0, 0, self._width]))

    def _at_firsts(self, pieces: str) -> str:
        return self._op("Gather", self._op("Reshape", pieces, np.array([-1, self._width])), "firsts")

    def _added(self, hidden: str, update: str, name: str) -> str:
        update = self._linear(update, *self._parameters(f"{name}.dense"))
        return self._normalised(self._op("Add", update, hidden), f"{name}.LayerNorm")

    def _normalised(self, rows: str, name: str) -> str:
        return self._op("LayerNormalization", rows, *self._parameters(name), epsilon=self._config["layer_norm_eps"])

    def _linear(self, rows: str, weights: Array, bias: Array) -> str:
        return self._product(*self._steps(rows), weights, bias)

    def _steps(self, rows: str) -> tuple[str, str]:
        """Each row in steps of 1/127 of its largest value, and that value."""
        largest = self._op("ReduceMax", self._op("Abs", rows), np.array([-1]))
        largest = self._op("Max", largest, np.finfo(np.float32).eps)
        shares = self._op("Mul", rows, self._op("Reciprocal", largest))
        return self._op("QuantizeLinear", shares, np.float32(1 / _LARGEST_BYTE), _ZERO), largest

    def _product(self, steps: str, largest: str, weights: Array, bias: Array) -> str:
        whole, scales = quantised(weights, _LARGEST_WEIGHT)
        step = np.float32(1 / _LARGEST_BYTE)
        product = self._op("MatMulIntegerToFloat", steps, whole.T, step, scales, _ZERO, domain=_RUNTIME)
        return self._op("Add", self._op("Mul", product, largest), bias)

    def _parameters(self, name: str) -> tuple[Array, Array]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _op(self, operator: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self._nodes.append(helper.make_node(operator, names, [output := f"v{len(self._nodes)}"], **attributes))
        return output

    def _constant(self, value: Array | np.generic) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), name := f"c{len(self._constants)}"))
        return name


def export(folder: Path, path: Path, languages: Sequence[str] = tuple(CORPORA)) -> None:
    """`folder` has config.json, model.safetensors and tokenizer.json. The student was trained on these `languages`."""
    config = json.loads((folder / "config.json").read_bytes())
    numbers = {tag: int(number) for number, tag in config.get("id2label", {}).items()}
    if not numbers.keys() >= set(TAGS) or config["hidden_act"] != "gelu" or config["type_vocab_size"] != TOKEN_TYPES:
        needed = f"gelu, {TOKEN_TYPES} token types, and the tags {', '.join(TAGS)} in id2label"
        raise StfiltersError(f"{folder / 'config.json'}: a student must have {needed}")
    weights = {name: own.astype(np.float32) for name, own in load_file(folder / "model.safetensors").items()}
    pieces, scales = quantised(weights["bert.embeddings.word_embeddings.weight"], _LARGEST_BYTE)
    vocabulary = json.dumps(json.loads((folder / "tokenizer.json").read_bytes()), ensure_ascii=False)
    tags = [numbers[tag] for tag in dict.fromkeys([*TAGS, *numbers])]
    arrays = {
        "graph": np.frombuffer(_Graph(config, weights).serialised(tags), np.uint8),
        "vocabulary": np.frombuffer(vocabulary.encode(), np.uint8),
        "pieces": pieces,
        "scales": scales,
        "positions": weights["bert.embeddings.position_embeddings.weight"][:LONGEST_POST],
        "token types": weights["bert.embeddings.token_type_embeddings.weight"],
    }
    archive.write(path, KIND, VERSION, {"languages": sorted(languages)}, arrays)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), default=packs.MODELS / FILE)
def main(folder: Path, output: Path) -> None:
    """Write the student in FOLDER as the model of `--careful`."""
    export(folder, output)


if __name__ == "__main__":
    main()
