"""Turning the traced graph of a merged model into one whose weights `folding` makes from a base and an adapter."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from .folding import base_checksum
from .onnx_graphs import bias_additions, int8_product, replace_nodes
from .smoothing import Factors
from .stored_tensors import StoredTensor

_FEED_FORWARD_OUTPUT = re.compile(r"\.\d+\.output\.dense\.weight$")
_LEAST_PEAK = 0.2  # No output of GELU is further below zero than this.
_OLD_NAMES = {"LayerNorm.weight": "LayerNorm.gamma", "LayerNorm.bias": "LayerNorm.beta"}  # As in the first BERTs.


def _stored_name(parameter: str, folder: str, tensors: Mapping[str, StoredTensor]) -> str | None:
    """Find a parameter among a folder's tensors, whose names may have another prefix, such as `roberta.`."""
    endings = [parameter, *(parameter.replace(new, old) for new, old in _OLD_NAMES.items())]
    for name in tensors:
        own = name.removeprefix(f"{folder}/")
        if name != own and any(f".{own}".endswith(f".{ending}") for ending in endings):
            return name
    return None


def _matrix_part(parameter: str, tensors: Mapping[str, StoredTensor]) -> dict[str, str]:
    weight = _stored_name(parameter, "base", tensors)
    if weight is None:
        raise ValueError(f"its base stores no {parameter} in a safetensors file")
    part = {"weight": weight}
    for half in ("lora_A", "lora_B"):
        stored = _stored_name(f"{parameter.removesuffix('.weight')}.{half}.weight", "adapter", tensors)
        if stored:
            part[half] = stored
    return part


def _placeholder(name: str, data_type: int, shape: list[int]) -> TensorProto:
    """Return an initializer whose value ONNX Runtime must be given when it loads the graph."""
    tensor = TensorProto(name=name, data_type=data_type, dims=shape, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="folded")
    return tensor


def _product_by_token(product: onnx.NodeProto, weight: str) -> list[onnx.NodeProto]:
    """Return an int8 product in which each token has a scale of its own, for the output of a feed-forward layer.

    In a large encoder a few tokens have activations a hundred times the others'. With one scale for the whole window,
    they would leave the others no precision.
    """
    (activations, _), (result,) = product.input, product.output
    peak, scale, scaled, partial = (f"{result}/{step}" for step in ("peak", "scale", "scaled", "partial"))
    least = numpy_helper.from_array(np.array(_LEAST_PEAK, np.float32))
    return [
        helper.make_node("ReduceMax", [activations], [peak], axes=[-1]),
        helper.make_node("Constant", [], [f"{result}/least"], value=least),
        helper.make_node("Max", [peak, f"{result}/least"], [scale]),
        helper.make_node("Div", [activations, scale], [scaled]),
        int8_product(helper.make_node("MatMul", [scaled, weight], [partial]), weight, None),
        helper.make_node("Mul", [partial, scale], [result]),
    ]


def _point_to_copies(graph: onnx.GraphProto, prefix: str, tensors: Mapping[str, StoredTensor]) -> dict[str, str]:
    """Drop the initializers that nothing reads, and replace those that are stored as they are with placeholders."""
    used = {name for node in graph.node for name in node.input}
    kept, copies = [], {}
    for tensor in graph.initializer:
        if tensor.name not in used:
            continue
        parameter = tensor.name.removeprefix("model.").removeprefix(prefix)
        stored = _stored_name(parameter, "adapter", tensors) or _stored_name(parameter, "base", tensors)
        if stored and np.array_equal(tensors[stored].mapped(), numpy_helper.to_array(tensor)):
            copies[tensor.name] = stored
            kept.append(_placeholder(tensor.name, TensorProto.FLOAT, list(tensor.dims)))
        else:
            kept.append(TensorProto.FromString(tensor.SerializeToString()))
    del graph.initializer[:]
    graph.initializer.extend(kept)
    return copies


def point_to_base(
    model: onnx.ModelProto,
    prefix: str,
    lora: Mapping[str, Any],
    tensors: Mapping[str, StoredTensor],
    int8: Factors | None,
) -> dict[str, Any]:
    """Take the weights out of the graph, and return the plan by which `folded_weights` makes them again.

    Args:
        prefix: What the names of the encoder's parameters start with, such as `roberta.`.
        lora: The adapter's PEFT settings.
        int8: For products in int8, the factors that smooth their inputs. None keeps them in fp32.
    """
    graph, encoder = model.graph, f"model.{prefix}"
    makers = {name: node for node in graph.node for name in node.output}
    additions = bias_additions(graph, encoder)
    nodes, matrices, placeholders = list[onnx.NodeProto](), {}, []
    written, smoothing = set[str](), {}
    for node in graph.node:
        turning = makers.get(node.input[1]) if node.op_type == "MatMul" else None
        if not (turning and turning.op_type == "Transpose" and turning.input[0].startswith(encoder)):
            nodes += [] if node.output[0] in written else [node]
            continue
        # The weights of queries, keys and values are joined into one.
        parameters = makers[turning.input[0]].input if turning.input[0] in makers else turning.input
        name = f"{turning.input[0]}/folded"
        matrices[name] = [_matrix_part(parameter.removeprefix(encoder), tensors) for parameter in parameters]
        shapes = [tensors[part["weight"]].shape for part in matrices[name]]
        shape = [shapes[0][1], sum(outputs for outputs, _ in shapes)]
        if int8 is not None:
            placeholders.append(_placeholder(name, TensorProto.INT8, shape))
            placeholders.append(_placeholder(f"{name}/scale", TensorProto.FLOAT, shape[1:]))
            if factors := int8.get(parameters[0].removeprefix("model.")):
                smoothing[name], smoothed = factors, f"{node.output[0]}/smoothed"
                placeholders.append(_placeholder(f"{name}/inputs", TensorProto.FLOAT, shape[:1]))
                nodes.append(helper.make_node("Mul", [node.input[0], f"{name}/inputs"], [smoothed]))
                node.input[0] = smoothed
            if _FEED_FORWARD_OUTPUT.search(parameters[0]):
                nodes += _product_by_token(node, name)
            else:
                nodes.append(int8_product(node, name, additions.get(node.output[0])))
            written.update(nodes[-1].output)
        else:
            placeholders.append(_placeholder(name, TensorProto.FLOAT, shape))
            nodes.append(helper.make_node("MatMul", [node.input[0], name], node.output))
    replace_nodes(graph, nodes)
    plan: dict[str, Any] = {"matrices": matrices, "smoothing": smoothing}
    plan["copies"] = _point_to_copies(graph, prefix, tensors)
    graph.initializer.extend(placeholders)
    plan["word_vectors"] = _matrix_part("embeddings.word_embeddings.weight", tensors)["weight"]
    plan["scaling"] = lora["lora_alpha"] / (math.sqrt(lora["r"]) if lora.get("use_rslora") else lora["r"])
    plan["checksum"] = base_checksum(plan, tensors)
    return plan
