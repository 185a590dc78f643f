"""ONNX graphs that hold no weights. They read them from the checkpoint's own safetensors files.

Casting and quantising are part of the graph, and ONNX Runtime does them once, when it loads. So no weight is stored
twice, and nothing has to be cached.
"""

import io
import json
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from .export_format import weight_files
from .torch_backend import COMPUTATIONS

_OPSET = 17
_STORED_TYPES = {"F32": TensorProto.FLOAT, "F16": TensorProto.FLOAT16, "BF16": TensorProto.BFLOAT16}
# Seven bits: with eight, the 16-bit sums of processors without VNNI overflow.
_LARGEST_INT8_WEIGHT = 63


class _Computation(torch.nn.Module):
    def __init__(self, model: Any, computation: str, names: list[str]) -> None:
        super().__init__()
        self.model, self.compute, self.names = model, COMPUTATIONS[computation], names

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.compute(self.model, **dict(zip(self.names, inputs, strict=True)))


def trace(model: Any, computation: str, example: Mapping[str, np.ndarray]) -> onnx.ModelProto:
    names, stored = list(example), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # The tracer's guesses; the export is checked by its results.
        torch.onnx.export(
            _Computation(model, computation, names).eval(),
            tuple(map(torch.from_numpy, example.values())),
            stored,  # type: ignore[arg-type]
            input_names=names,
            output_names=["output"],
            dynamic_axes={name: {0: "batch", 1: f"{name}_length"} for name in [*names, "output"]},
            opset_version=_OPSET,
            do_constant_folding=False,  # It would transpose the weights, and lose their names.
            dynamo=False,
        )
    graph = onnx.load_from_string(stored.getvalue())
    for node in graph.graph.node:
        node.doc_string = ""  # It holds paths on this machine.
    return graph


def _stored_weights(folder: Path) -> Iterator[tuple[str, torch.Tensor, TensorProto]]:
    """Each weight's name and value, and a reference to its bytes."""
    for name in weight_files(folder):
        with open(folder / name, "rb") as file, safe_open(folder / name, "pt") as tensors:
            header_size = int.from_bytes(file.read(8), "little")
            for key, entry in json.loads(file.read(header_size)).items():
                if key != "__metadata__" and entry["dtype"] in _STORED_TYPES:
                    start, end = entry["data_offsets"]
                    reference = TensorProto(dims=entry["shape"], data_type=_STORED_TYPES[entry["dtype"]])
                    reference.data_location = TensorProto.EXTERNAL
                    for field, value in (
                        ("location", name),
                        ("offset", 8 + header_size + start),
                        ("length", end - start),
                    ):
                        reference.external_data.add(key=field, value=str(value))
                    yield key, tensors.get_tensor(key), reference


def _replace_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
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
    _replace_nodes(model.graph, nodes)


def quantise(model: onnx.ModelProto, prefix: str) -> None:
    """Run the linear layers under `prefix` in int8, with a scale for each output channel."""
    for name, value in (("largest", _LARGEST_INT8_WEIGHT), ("least", 1e-12)):
        model.graph.initializer.append(numpy_helper.from_array(np.array(value, np.float32), f"int8/{name}"))
    transposed = {
        node.output[0]
        for node in model.graph.node
        if node.op_type == "Transpose" and node.input[0].startswith(f"model.{prefix}")
    }
    nodes = []
    for node in model.graph.node:
        if node.op_type != "MatMul" or node.input[1] not in transposed:
            nodes.append(node)
            continue
        (inputs, weight), output = node.input, node.output[0]
        sizes, peak, floored, scale, steps, rounded, whole = (f"{output}/int8/{step}" for step in range(7))
        nodes += [
            helper.make_node("Abs", [weight], [sizes]),
            helper.make_node("ReduceMax", [sizes], [peak], axes=[0], keepdims=0),
            helper.make_node("Max", [peak, "int8/least"], [floored]),
            helper.make_node("Div", [floored, "int8/largest"], [scale]),
            helper.make_node("Div", [weight, scale], [steps]),
            helper.make_node("Round", [steps], [rounded]),
            helper.make_node("Cast", [rounded], [whole], to=TensorProto.INT8),
            helper.make_node("DynamicQuantizeMatMul", [inputs, whole, scale], [output], domain="com.microsoft"),
        ]
    _replace_nodes(model.graph, nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
