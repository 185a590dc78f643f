"""Adding an ONNX export to a checkpoint, once it has been checked against torch."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..formats.plain import read_lines
from ..models.checkpoint_files import INPUT_TRUECASER_FOLDER
from ..models.featurisers import pad_features
from ..text.casings import TEST_CASINGS, TRUECASED
from . import onnx_graphs
from .export_format import MANIFEST_FILE, UnusableExport, weight_files, write_manifest
from .loading import is_truecaser, load_model, locate, without_progress_bar
from .onnx_backend import onnx_runtime
from .runtime import SPELLING, TAGS, WORDS, Runtime
from .tagging import Tagger
from .torch_backend import torch_runtime
from .truecasing import Truecaser

_SAMPLE = (
    "when the ferry from naples reached palermo, dr. rossi of the red cross was already waiting.",
    "Ok",
    "Ada Okafor didn't join Siemens until March; before that she taught French in Lagos.",
    "THE WORLD BANK WILL LEND PERU $40 MILLION",
    "so um we tried the new ipad app with kim and then we drove to the café in san diego " * 15,
    "Is McGill University in Montréal or in Toronto?",
)
_SAMPLE_LINES = 200
_TOKENIZER_FILE = "export_tokenizer.json"
# The most that the error's root mean square may be, as a share of the outputs' spread.
_FP32_ERROR, _INT8_ERROR = 1e-3, 0.05

# A computation's name, its inputs and torch's output.
_Call = tuple[str, Mapping[str, np.ndarray], np.ndarray]


def _torch_calls(runtime: Runtime, texts: Sequence[str]) -> list[_Call]:
    """All that torch computes for `texts`."""
    calls: list[_Call] = []

    def record(computation: str, inputs: Mapping[str, np.ndarray]) -> np.ndarray:
        calls.append((computation, inputs, runtime.run(computation, inputs)))
        return calls[-1][2]

    if runtime.tokenizer:
        Tagger(replace(runtime, run=record, batch_room=0))(texts)
        return calls
    for batch in (texts, texts[:1]):
        Truecaser(replace(runtime, run=record))(batch)
        if calls and calls[0][0] == WORDS:  # The sample may hold no word that needs the character head.
            fields = pad_features([runtime.featuriser(text) for text in batch])
            record(SPELLING, {name: fields[name] for name in ("input_ids", "case_hints")})
    return calls


def _error(runtime: Runtime, calls: Sequence[_Call]) -> float:
    """The largest relative error of any computation."""
    errors = []
    for computation in {call[0] for call in calls}:
        pairs = [(runtime.run(name, inputs), output) for name, inputs, output in calls if name == computation]
        mine, theirs = (np.concatenate([array.ravel() for array in side]) for side in zip(*pairs, strict=True))
        errors.append(np.sqrt(np.mean((mine - theirs) ** 2)) / max(theirs.std(), 1e-6))
    return float(np.max(errors))


def _tagger_settings(runtime: Runtime, model: Any, folder: Path) -> dict[str, Any]:
    tokenizer: Any = runtime.tokenizer
    crf, file = None, "tokenizer.json"
    if runtime.featuriser:
        crf = [
            part.tolist() for part in (model.crf.start_transitions, model.crf.transitions, model.crf.end_transitions)
        ]
    else:  # Another model's tokenizer class may rebuild what its files hold.
        tokenizer.save(str(folder / (file := _TOKENIZER_FILE)), pretty=False)
    limit = tokenizer.truncation["max_length"]
    return {"tokenizer": file, "piece_limit": limit, "lowercases": runtime.lowercases, "crf": crf}


def _add_graphs(model: Any, tokenizer: Any, folder: Path, int8: bool, texts: Sequence[str]) -> str:
    """Write graphs and a manifest beside the weights in `folder`, and say how they compare with torch."""
    runtime = torch_runtime(model, tokenizer)
    if not (calls := _torch_calls(runtime, texts)):
        raise InputError("the sample holds no words")
    graphs = {}
    for computation, inputs, _ in calls:
        if computation not in graphs:
            # A tagger's window runs alone, so it needs no mask.
            unused = {"attention_mask", *({"token_type_ids"} - set(tokenizer.model_input_names))}
            example = {name: values for name, values in inputs.items() if name not in unused}
            graphs[computation] = onnx_graphs.trace(model, computation, example)
            onnx_graphs.point_to_checkpoint(graphs[computation], folder)
    settings = _tagger_settings(runtime, model, folder) if TAGS in graphs else {}

    def write_and_check(precision: str) -> float:
        for computation, graph in graphs.items():
            (folder / f"{computation}.onnx").write_bytes(graph.SerializeToString())
        write_manifest(folder, graphs, {"precision": precision, **settings})
        return _error(onnx_runtime(folder, runtime.name, TAGS not in graphs), calls)

    if not (error := write_and_check("fp32")) <= _FP32_ERROR:
        raise UnusableExport(f"its results differ from torch's by {error:.1%}")
    if not int8 or TAGS not in graphs:
        return f"fp32, within {error:.0e} of torch"
    in_fp32 = graphs[TAGS].SerializeToString()
    onnx_graphs.quantise(graphs[TAGS], "encoder." if runtime.featuriser else f"{model.base_model_prefix}.")
    if (int8_error := write_and_check("int8")) <= _INT8_ERROR:
        return f"int8, within {int8_error:.1%} of torch"
    graphs[TAGS].ParseFromString(in_fp32)
    return f"fp32, within {write_and_check('fp32'):.0e} of torch; int8 was {int8_error:.1%} off"


def _stage(name: str, subfolder: str, staging: Path, int8: bool, texts: Sequence[str]) -> str:
    model, tokenizer = load_model(name, bool(subfolder) or is_truecaser(name), subfolder=subfolder)
    source, folder = Path(locate(name), subfolder), staging / subfolder
    folder.mkdir(exist_ok=True)
    if weight_files(source):  # As they are, so that fp16 stays fp16.
        for file in source.iterdir():
            if file.is_file() and file.suffix in (".json", ".safetensors", ".npz", ".py", ".txt", ".model", ".md"):
                shutil.copyfile(file, folder / file.name)
    else:
        with without_progress_bar():
            model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    try:
        summary = _add_graphs(model, tokenizer, folder, int8, texts)
    except InputError:
        raise
    except Exception as error:  # Tracing an unknown architecture can fail in any way.
        raise InputError(
            f"{name}: cannot be exported, and nothing was written: {str(error).splitlines()[0]}"
        ) from error
    if TEST_CASINGS.get(getattr(model.config, "casing_scenario", "")) == TRUECASED:
        _stage(name, INPUT_TRUECASER_FOLDER, staging, int8, texts)
    return summary


def export(name: str, target: str | os.PathLike[str], int8: bool = True, sample: str | None = None) -> str:
    """Make `target` a whole checkpoint with an export, and give a line that describes it."""
    folder = Path(target)
    is_in_place = folder.resolve() == Path(locate(name)).resolve()
    if folder.exists() and not is_in_place and not (folder / MANIFEST_FILE).exists() and any(folder.iterdir()):
        raise InputError(f"{target}: holds other files; name a new folder, an earlier export, or the model's own")
    texts = list(islice(filter(str.strip, read_lines(sample)), _SAMPLE_LINES)) if sample else _SAMPLE
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder if folder.exists() else folder.parent) as temporary:
        staging = Path(temporary)
        summary = _stage(name, "", staging, int8, texts)
        staged = [file.relative_to(staging) for file in staging.rglob("*") if file.is_file()]
        # The manifest goes last, so that a run that is cut short leaves no export that passes for whole.
        for file in sorted(staged, key=lambda file: file.name == MANIFEST_FILE):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (staging / file).replace(folder / file)
    for pattern in () if is_in_place else ("model*.safetensors*", "*.onnx"):  # Those of the export that was replaced.
        for file in folder.glob(pattern):
            if Path(file.name) not in staged:
                file.unlink()
    return f"{target}: exported in {summary}"
