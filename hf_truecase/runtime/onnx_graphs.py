"""ONNX graphs that hold no weights. They read them from the checkpoint's own safetensors files.

Casting and quantising are part of the graph, and ONNX Runtime does them once, when it loads. So no weight is stored
twice, and nothing has to be cached.
"""

import io
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from .backend import TAGS
from .folding import LARGEST_INT8_WEIGHT
from .onnx_backend import weight_files
from .stored_tensors import stored_tensors
from .torch_backend import COMPUTATIONS

_OPSET = 17
_CONTRIBUTED = "com.microsoft"
_STORED_TYPES = {"F32": TensorProto.FLOAT, "F16": TensorProto.FLOAT16, "BF16": TensorProto.BFLOAT16}
_PLAIN_ATTENTION = ("BertSelfAttention", "RobertaSelfAttention", "XLMRobertaSelfAttention")


class _Computation(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, computation: str, names: list[str]) -> None:
        super().__init__()
        self.model, self.compute, self.names = model, COMPUTATIONS[computation], names

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.compute(self.model, **dict(zip(self.names, inputs, strict=True)))


def trace(model: torch.nn.Module, computation: str, example: Mapping[str, np.ndarray]) -> onnx.ModelProto:
    """A tagger's graph takes one window at a time, which lets ONNX Runtime drop much of its work on shapes.

    It uses the deprecated tracer. The new exporter folds transposed weights into a tagger's graph, so they would ship
    twice, and neither the int8 products nor the fused attention would apply.
    """
    names, stored, batch = list(example), io.BytesIO(), {} if computation == TAGS else {0: "batch"}
    with warnings.catch_warnings(action="ignore"):  # The tracer's guesses; the export is checked by its results.
        torch.onnx.export(
            _Computation(model, computation, names).eval(),
            tuple(map(torch.from_numpy, example.values())),
            stored,  # type: ignore[arg-type]
            input_names=names,
            output_names=["output"],
            dynamic_axes={name: batch | {1: f"{name}_length"} for name in [*names, "output"]},
            opset_version=_OPSET,
            do_constant_folding=False,  # It would transpose the weights, and lose their names.
            dynamo=False,
        )
    graph = onnx.load_from_string(stored.getvalue())
    for node in graph.graph.node:
        node.doc_string = ""  # It holds paths on this machine.
    graph.opset_import.append(helper.make_opsetid(_CONTRIBUTED, 1))
    for name, module in model.named_modules(prefix="model"):
        if type(module).__name__ in _PLAIN_ATTENTION and not module.is_causal:
            _fuse_attention(graph.graph, name.removesuffix(".self"), vars(module)["num_attention_heads"])
    return graph


def _fuse_attention(graph: onnx.GraphProto, block: str, heads: int) -> None:
    """One product for queries, keys and values, and one kernel in place of some thirty small steps."""
    readers = {name: node for node in graph.node for name in node.input}
    weights = [f"{block}.self.{part}.weight" for part in ("query", "key", "value")]
    *products, closing = (readers[readers[name].output[0]] for name in (*weights, f"{block}.output.dense.weight"))
    biases = [readers[product.output[0]].input[0] for product in products]
    parts = [f"{block}/{part}" for part in ("queries", "keys", "values")]
    fused = [
        helper.make_node("Concat", weights, [f"{block}.weights"], axis=0),
        helper.make_node("Concat", biases, [f"{block}.biases"], axis=0),
        helper.make_node("Transpose", [f"{block}.weights"], [f"{block}/turned"], perm=[1, 0]),
        helper.make_node("MatMul", [products[0].input[0], f"{block}/turned"], [f"{block}/product"]),
        helper.make_node("Add", [f"{block}.biases", f"{block}/product"], [f"{block}/joined"]),
        helper.make_node("Split", [f"{block}/joined"], parts, axis=2),
        helper.make_node("MultiHeadAttention", parts, [closing.input[0]], domain=_CONTRIBUTED, num_heads=heads),
    ]
    nodes = []
    for node in graph.node:
        if closing.input[0] in node.output:
            nodes += fused
        else:
            nodes.append(node)
    replace_nodes(graph, nodes)


def _stored_weights(folder: Path) -> Iterator[tuple[str, torch.Tensor, TensorProto]]:
    """Each weight's name and value, and a reference to its bytes."""
    for name in weight_files(folder):
        with safe_open(folder / name, "pt") as values:
            for key, stored in stored_tensors([folder / name]).items():
                if stored.dtype in _STORED_TYPES:
                    reference = TensorProto(dims=stored.shape, data_type=_STORED_TYPES[stored.dtype])
                    reference.data_location = TensorProto.EXTERNAL
                    for field, value in {"location": name, "offset": stored.offset, "length": stored.length}.items():
                        reference.external_data.add(key=field, value=str(value))
                    yield key, values.get_tensor(key), reference


def replace_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    """Set the nodes, without those whose results nothing uses."""
    needed, kept = {output.name for output in graph.output}, []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            kept.append(onnx.NodeProto.FromString(node.SerializeToString()))
            needed.update(filter(None, node.input))
            if any(attribute.HasField("g") for attribute in node.attribute):  # A branch may read any earlier value.
                needed.update(name for other in nodes for name in other.output)
    del graph.node[:]
    graph.node.extend(reversed(kept))


def point_to_checkpoint(model: onnx.ModelProto, folder: Path) -> None:
    """Swap weights for references. One that loading renamed or changed stays in the graph."""
    initializers = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes, stored_names = [], {}
    for key, value, reference in _stored_weights(folder):
        name = f"model.{key}"
        if name in initializers and np.array_equal(numpy_helper.to_array(initializers[name]), value.float().numpy()):
            reference.name = stored_names[name] = f"{name}/stored"
            initializers[name].CopyFrom(reference)
            nodes.append(helper.make_node("Cast", [reference.name], [name], to=TensorProto.FLOAT))
    for node in model.graph.node:
        nodes.append(node)
        if node.op_type == "Gather" and node.input[0] in stored_names:  # An embedding table need not be widened whole.
            nodes.append(helper.make_node("Cast", [f"{node.output[0]}/stored"], node.output, to=TensorProto.FLOAT))
            node.input[0], node.output[0] = stored_names[node.input[0]], f"{node.output[0]}/stored"
    replace_nodes(model.graph, nodes)


def _int8_weight(weight: str, axis: int, name: str) -> list[onnx.NodeProto]:
    """Nodes that give `name` in int8, with `name/scale` for each output channel. `axis` runs over the inputs."""
    return [
        helper.make_node("Abs", [weight], [f"{name}/sizes"]),
        helper.make_node("ReduceMax", [f"{name}/sizes"], [f"{name}/peak"], axes=[axis], keepdims=0),
        helper.make_node("Max", [f"{name}/peak", "int8/least"], [f"{name}/floored"]),
        helper.make_node("Div", [f"{name}/floored", "int8/largest"], [f"{name}/scale"]),
        helper.make_node("Div", [weight, f"{name}/scale"], [f"{name}/steps"]),
        helper.make_node("Round", [f"{name}/steps"], [f"{name}/rounded"]),
        helper.make_node("Cast", [f"{name}/rounded"], [name], to=TensorProto.INT8),
    ]


def int8_product(product: onnx.NodeProto, weight: str, addition: onnx.NodeProto | None) -> onnx.NodeProto:
    """Return one node that multiplies by the int8 `weight`, in place of a product and the addition of its bias."""
    bias = ["", addition.input[0]] if addition else []
    inputs = [product.input[0], weight, f"{weight}/scale", *bias]
    return helper.make_node("DynamicQuantizeMatMul", inputs, (addition or product).output, domain=_CONTRIBUTED)


def bias_additions(graph: onnx.GraphProto, prefix: str) -> dict[str, onnx.NodeProto]:
    """Return the nodes that add a bias whose name starts with `prefix`, each by the product that it adds to."""
    additions = (node for node in graph.node if node.op_type == "Add")
    return {node.input[1]: node for node in additions if node.input[0].startswith(prefix) and ".bias" in node.input[0]}


def _int8_lstm(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """For an LSTM of one direction, as the models' all are."""
    nodes, inputs = [], [*node.input, *[""] * (8 - len(node.input))]
    for position in (1, 2):
        weight = f"{node.output[0]}/int8/{position}"
        nodes += [
            helper.make_node("Transpose", [inputs[position]], [f"{weight}/turned"], perm=[0, 2, 1]),
            *_int8_weight(f"{weight}/turned", 1, weight),
            helper.make_node("Sub", [f"{weight}/scale"] * 2, [f"{weight}/nought"]),
            helper.make_node("Cast", [f"{weight}/nought"], [f"{weight}/zero"], to=TensorProto.INT8),
        ]
        inputs[position] = weight
        inputs += [f"{weight}/scale", f"{weight}/zero"]
    fused = helper.make_node("DynamicQuantizeLSTM", inputs, node.output, domain=_CONTRIBUTED)
    fused.attribute.extend(node.attribute)
    return [*nodes, fused]


def quantise(model: onnx.ModelProto, prefix: str) -> None:
    """Run the LSTMs, and the linear layers under `prefix`, in int8."""
    graph, prefix = model.graph, f"model.{prefix}"
    for name, value in (("largest", LARGEST_INT8_WEIGHT), ("least", 1e-12)):
        graph.initializer.append(numpy_helper.from_array(np.array(value, np.float32), f"int8/{name}"))
    on_weights = [node for node in graph.node if node.input and node.input[0].startswith(prefix)]
    transposed = {node.output[0] for node in on_weights if node.op_type == "Transpose"}
    additions = bias_additions(graph, prefix)
    nodes: list[onnx.NodeProto] = []
    written: set[str] = set()
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in transposed:
            weight = f"{node.output[0]}/int8"
            nodes += [
                *_int8_weight(node.input[1], 0, weight),
                int8_product(node, weight, additions.get(node.output[0])),
            ]
            written.update(nodes[-1].output)
        elif node.output[0] not in written:
            nodes += _int8_lstm(node) if node.op_type == "LSTM" else [node]
    replace_nodes(graph, nodes)
