"""Finding tensors in safetensors files, and mapping them into memory without torch."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

_HEADER_SIZE_BYTES = 8
_NUMPY_TYPES = {"F32": "<f4", "F16": "<f2"}


class StoredTensor(NamedTuple):
    """Where a tensor's bytes lie. `dtype` is spelled as the format spells it, such as `F16`."""

    file: Path
    offset: int
    length: int
    dtype: str
    shape: list[int]

    def mapped(self) -> np.ndarray:
        """Return the values. Only the pages that are read take memory, and only while the array is in use."""
        return np.asarray(np.memmap(self.file, _NUMPY_TYPES[self.dtype], "r", self.offset, tuple(self.shape)))


def stored_tensors(files: Iterable[Path]) -> dict[str, StoredTensor]:
    """Read the headers of safetensors files, and return each tensor by its name."""
    tensors = {}
    for file in files:
        with open(file, "rb") as stream:
            header_size = int.from_bytes(stream.read(_HEADER_SIZE_BYTES), "little")
            header = json.loads(stream.read(min(header_size, file.stat().st_size)))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            offset = _HEADER_SIZE_BYTES + header_size + start
            tensors[name] = StoredTensor(file, offset, end - start, entry["dtype"], entry["shape"])
    return tensors
