"""The ONNX Runtime back end, and the manifest that ties an export's graphs to the weights that they read.

It imports neither torch nor Transformers.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError
from ..models.checkpoint_files import (
    ADAPTER_FILES,
    CONFIG_FILE,
    MANIFEST_FILE,
    WEIGHT_FILES,
    check_format_version,
    files_matching,
)
from ..models.decoding import Decoder
from ..models.featurisers import FEATURISER_FILE, TaggerFeaturiser, TruecaserFeaturiser, load_featuriser, pad_features
from ..models.phrase_counts import PHRASE_FILE
from .adapters import adapter_base, as_whole_config
from .backend import (
    TAGS,
    Classified,
    Heads,
    Inputs,
    Item,
    Outputs,
    Window,
    groups,
    piece_count,
    run_batches,
    split_heads,
    split_rows,
)
from .checkpoints import locate
from .classifiers import CrfClassifier, StockClassifier, TokenClassifier, piece_tokenizer
from .folding import WORD_VECTORS, available_tensors, base_checksum, folded_weights
from .identity import Kind, check_kind, identity_of, labels_of
from .truecasers import CaseModel, case_model

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# A model's weights push Python's own data out of the processor's cache, so a thread does some windows in a row.
_PIECES_IN_A_TASK = 300
# Version 2 added the exports of adapters. Any other export is still written in version 1, which all releases read.
EXPORT_VERSION = 2
FOLDING = "folding"  # The key of an adapter's plan in its manifest.

# Saving or sharing a model may change these, and the graphs do not depend on them.
_INCIDENTAL_SETTINGS = ("transformers_version", "auto_map", "_name_or_path")


class UnusableExport(Exception):
    """Its message says why."""


def weight_files(folder: Path) -> list[str]:
    """Their names."""
    return [file.name for file in files_matching(folder, WEIGHT_FILES) if file.suffix == ".safetensors"]


def digest(name: str, content: bytes) -> str:
    """JSON is taken by its meaning, so that a checkout with other line ends still matches."""
    if name == CONFIG_FILE:
        settings = dict(json.loads(content).items())
        for key in _INCIDENTAL_SETTINGS:
            settings.pop(key, None)
        content = json.dumps(settings, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()


def write_manifest(folder: Path, graphs: Iterable[str], settings: dict[str, Any]) -> None:
    """Record the digests of the config, the weights and the graphs of the named computations."""
    names = [CONFIG_FILE, *weight_files(folder), *(f"{graph}.onnx" for graph in graphs)]
    if FOLDING in settings:
        names.append(ADAPTER_FILES[1])
    digests = {name: digest(name, (folder / name).read_bytes()) for name in names}
    manifest = {"export_version": EXPORT_VERSION if FOLDING in settings else 1, "sha256": digests, **settings}
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest) + "\n", encoding="utf-8")


def read_export(folder: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The manifest and the files that it names. The very bytes that were checked are the ones to use."""
    name = MANIFEST_FILE
    try:
        manifest = json.loads((folder / name).read_bytes())
        if manifest["export_version"] > EXPORT_VERSION:
            raise UnusableExport(f"a later release wrote it, in export version {manifest['export_version']}")
        added = set(weight_files(folder)) - manifest["sha256"].keys()
        if added:
            raise UnusableExport(f"{min(added)} is newer than it")
        contents = {}
        for name, expected in manifest["sha256"].items():
            contents[name] = (folder / Path(name).name).read_bytes()
            if digest(name, contents[name]) != expected:
                raise UnusableExport(f"{name} has changed since it was made")
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise UnusableExport(f"{name} is missing or damaged") from None
    return manifest, contents


def _session(graph: bytes, files: Mapping[str, bytes], arrays: Mapping[str, np.ndarray]) -> "InferenceSession":
    """The graph's weights lie in `files`, or else are `arrays`. ONNX Runtime copies what it keeps of either."""
    # Unless told before its import, ONNX Runtime keeps a device id in the home folder and sends usage events.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Batches are spread over the cores. That scales better, and leaves no threads for a fork to lose.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every shape of input.
    options.log_severity_level = 4
    buffers, values = list(files.values()), list(map(onnxruntime.OrtValue.ortvalue_from_numpy, arrays.values()))
    if arrays:
        options.add_external_initializers(list(arrays), values)
    else:
        options.add_external_initializers_from_files_in_memory(list(files), buffers, list(map(len, buffers)))
    try:
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no narrower class.
        raise UnusableExport(f"ONNX Runtime cannot load it ({str(error).splitlines()[0]})") from error
    session.disable_fallback()  # A retry would need the buffers again.
    return session


class OnnxBackend:
    """Runs an export's graphs."""

    name = "onnx"
    batch_room = 1400  # In smaller batches Python's share of the time grows, and larger ones are no quicker.

    def __init__(
        self, files: Mapping[str, bytes], heads: Heads, arrays: Mapping[str, np.ndarray] | None = None
    ) -> None:
        self.heads = heads
        weights = {name: content for name, content in files.items() if name.endswith(".safetensors")}
        self._graphs = {}
        for name, graph in files.items():
            if name.endswith(".onnx"):
                session = _session(graph, weights, arrays or {})
                self._graphs[Path(name).stem] = session, [entry.name for entry in session.get_inputs()]

    def run(self, computation: str, inputs: Inputs) -> Outputs:
        session, names = self._graphs[computation]
        (scores,) = session.run(None, {name: inputs[name] for name in names})
        return split_heads(scores, self.heads)

    def _run_apart(self, windows: Sequence[Window[Item]]) -> list[Outputs]:
        """An int8 layer takes its scale from its whole input, so each window runs alone."""
        outputs = []
        for features, _ in windows:
            outputs += split_rows(self.run(TAGS, pad_features([features])))
        return outputs

    def threads(self, asked: int | None) -> int | None:
        return asked

    def classify(self, windows: Iterable[Window[Item]], threads: int | None) -> Classified[Item]:
        return run_batches(self._run_apart, groups(windows, piece_count, _PIECES_IN_A_TASK), threads)


class AdapterBackend(OnnxBackend):
    """Runs the graph of an adapter, which takes word vectors in place of token ids."""

    def __init__(self, folder: Path, manifest: Mapping[str, Any], files: Mapping[str, bytes], heads: Heads) -> None:
        base, plan = Path(locate(adapter_base(folder))), manifest[FOLDING]
        try:
            tensors = available_tensors(folder, base)
            if base_checksum(plan, tensors) != plan["checksum"]:
                raise UnusableExport("its base has changed since it was made")
            weights = folded_weights(plan, tensors, manifest["precision"] == "int8")
            self._word_vectors = tensors[plan["word_vectors"]].mapped()
        except (OSError, ValueError, KeyError) as error:
            raise UnusableExport(f"its base, {base}, is damaged ({error})") from None
        super().__init__(files, heads, weights)

    def run(self, computation: str, inputs: Inputs) -> Outputs:
        vectors = self._word_vectors[inputs["input_ids"]].astype(np.float32, copy=False)
        return super().run(computation, {**inputs, WORD_VECTORS: vectors})


def open_backend(folder: Path, manifest: Mapping[str, Any], files: Mapping[str, bytes], heads: Heads) -> OnnxBackend:
    """Load the graphs that `read_export` gave."""
    return AdapterBackend(folder, manifest, files, heads) if FOLDING in manifest else OnnxBackend(files, heads)


def open_export(folder: Path, name: str, kind: Kind) -> CaseModel | TokenClassifier:
    """Raises `UnusableExport` where torch could still run the checkpoint."""
    manifest, files = read_export(folder)
    config = json.loads(files[CONFIG_FILE])
    if FOLDING in manifest:
        config = as_whole_config(config)
    check_kind(config, name, kind)
    backend = open_backend(folder, manifest, files, identity_of(config, name).heads)
    tables = folder / FEATURISER_FILE, folder / PHRASE_FILE
    try:
        if kind == Kind.TRUECASER or manifest["crf"]:
            check_format_version(config["format_version"])
        if kind == Kind.TRUECASER:
            return case_model(name, config, backend, load_featuriser(TruecaserFeaturiser, *tables))
        holder = Path(locate(adapter_base(folder))) if manifest.get("base_tokenizer") else folder
        stored = (holder / Path(manifest["tokenizer"]).name).read_text(encoding="utf-8")
        parts = name, config, backend, piece_tokenizer(stored, manifest["piece_limit"]), manifest["lowercases"]
        if not manifest["crf"]:
            return StockClassifier(*parts)
        decoder = Decoder(labels_of(config), *map(np.array, manifest["crf"]))
        return CrfClassifier(*parts, load_featuriser(TaggerFeaturiser, *tables), decoder)
    except Exception as error:  # A damaged file can raise anything, and `tokenizers` raises a bare Exception.
        raise InputError(f"{name}: cannot load this checkpoint: {error}") from error
