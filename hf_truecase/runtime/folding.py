"""Making the weights of an adapter's ONNX graph from its base and its low-rank matrices, as the graph is loaded.

The graph holds no weights. Its manifest says which stored tensors each of them is made of. They are folded one matrix
at a time, so the base is never in memory as a whole, and its embedding table is only mapped.
"""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..models.checkpoint_files import ADAPTER_FILES, WEIGHT_FILES, files_matching
from .stored_tensors import StoredTensor, stored_tensors

# The graph's input in place of token ids.
WORD_VECTORS = "inputs_embeds"
# Seven bits: with eight, the 16-bit sums of processors without VNNI overflow.
LARGEST_INT8_WEIGHT = 63
_SAMPLED_ROWS = 8


def available_tensors(adapter: Path, base: Path) -> dict[str, StoredTensor]:
    """Return the tensors of both folders, under names such as `base/classifier.bias` and `adapter/...`."""
    base_files = [file for file in files_matching(base, WEIGHT_FILES) if file.suffix == ".safetensors"]
    tensors = {f"base/{name}": tensor for name, tensor in stored_tensors(base_files).items()}
    return tensors | {f"adapter/{name}": own for name, own in stored_tensors([adapter / ADAPTER_FILES[1]]).items()}


def base_checksum(plan: Mapping[str, Any], tensors: Mapping[str, StoredTensor]) -> int:
    """Return a checksum of the first rows of the base's matrices, which changes if the base is trained any further."""
    checksum = 0
    for parts in plan["matrices"].values():
        for part in parts:
            checksum = zlib.crc32(tensors[part["weight"]].mapped()[:_SAMPLED_ROWS].tobytes(), checksum)
    return checksum


def _folded(part: Mapping[str, str], scaling: float, tensors: Mapping[str, StoredTensor]) -> np.ndarray:
    """Return a linear layer's weight [outputs, inputs], with its low-rank update if it has one."""
    weight = tensors[part["weight"]].mapped()
    if "lora_A" not in part:
        return weight.astype(np.float32)
    down, up = (tensors[part[name]].mapped().astype(np.float32) for name in ("lora_A", "lora_B"))
    folded = (up * np.float32(scaling)) @ down
    folded += weight
    return folded


def folded_weights(
    plan: Mapping[str, Any], tensors: Mapping[str, StoredTensor], in_int8: bool
) -> dict[str, np.ndarray]:
    """Return the value of each of the graph's initializers. An int8 matrix has a scale for each output."""
    weights = {name: tensors[stored].mapped().astype(np.float32) for name, stored in plan["copies"].items()}
    for name, parts in plan["matrices"].items():
        matrix = np.concatenate([_folded(part, plan["scaling"], tensors) for part in parts])
        if name in plan["smoothing"]:
            weights[f"{name}/inputs"] = np.ones(matrix.shape[1], np.float32)
            for channel, factor in plan["smoothing"][name]:
                matrix[:, channel] *= factor
                weights[f"{name}/inputs"][channel] /= factor
        if in_int8:
            peaks = np.maximum(matrix.max(1), -matrix.min(1)).clip(1e-12)
            weights[f"{name}/scale"] = peaks / np.float32(LARGEST_INT8_WEIGHT)
            matrix /= weights[f"{name}/scale"][:, None]
            matrix = np.rint(matrix, out=matrix).astype(np.int8)
        weights[name] = np.ascontiguousarray(matrix.T)
    return weights
