"""The ONNX Runtime back end. It imports neither torch nor Transformers, and writes nothing."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..models.decoding import Decoder
from ..models.featurisers import FEATURISER_FILE, TaggerFeaturiser, TruecaserFeaturiser, load_featuriser
from ..models.format_version import check_format_version
from ..models.phrase_counts import PHRASE_FILE
from .export_format import UnusableExport, read_export
from .loading import check_kind
from .runtime import Runtime, labels_of, piece_tokenizer

# Small enough for a batch's states to stay in the processor's cache.
_TRUECASER_BATCH_ROOM = 700
_FEATURISERS: dict[str, Any] = {"truecaser": TruecaserFeaturiser, "bert-with-truecaser": TaggerFeaturiser}


def _session(graph: bytes, weights: Mapping[str, bytes]) -> Any:
    # Unless told before its import, ONNX Runtime keeps a device id in the home folder and sends usage events.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The flow spreads batches over the cores. That scales better, and leaves no threads for a fork to lose.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every shape of input.
    options.log_severity_level = 4
    buffers = list(weights.values())
    options.add_external_initializers_from_files_in_memory(list(weights), buffers, list(map(len, buffers)))
    try:
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no narrower class.
        raise UnusableExport(f"ONNX Runtime cannot load it ({str(error).splitlines()[0]})") from error
    session.disable_fallback()  # A retry would need the buffers again.
    return session


def onnx_runtime(folder: Path, name: str, wants_truecaser: bool) -> Runtime:
    manifest, contents = read_export(folder)
    config = json.loads(contents["config.json"])
    check_kind(config, name, wants_truecaser)
    weights = {file: content for file, content in contents.items() if file.endswith(".safetensors")}
    sessions = {Path(file).stem: _session(graph, weights) for file, graph in contents.items() if file.endswith(".onnx")}
    input_names = {graph: [entry.name for entry in session.get_inputs()] for graph, session in sessions.items()}

    def run(computation: str, inputs: Mapping[str, np.ndarray]) -> np.ndarray:
        return sessions[computation].run(None, {name: inputs[name] for name in input_names[computation]})[0]

    # An int8 layer takes its scale from its whole input, so a tagger's windows run alone.
    runtime = Runtime(name, config, "onnx", run, _TRUECASER_BATCH_ROOM if wants_truecaser else 0, None, None)
    try:
        if featuriser_class := _FEATURISERS.get(config["model_type"]):
            check_format_version(config["format_version"])
            runtime.featuriser = load_featuriser(featuriser_class, folder / FEATURISER_FILE, folder / PHRASE_FILE)
        if not wants_truecaser:
            stored = (folder / Path(manifest["tokenizer"]).name).read_text(encoding="utf-8")
            runtime.tokenizer = piece_tokenizer(stored, manifest["piece_limit"])
            runtime.lowercases = manifest["lowercases"]
            if crf := manifest["crf"]:
                runtime.decoder = Decoder(labels_of(config), *map(np.array, crf))
    except Exception as error:  # A damaged file can raise anything, and `tokenizers` raises a bare Exception.
        raise InputError(f"{name}: cannot load this checkpoint: {error}") from error
    return runtime
