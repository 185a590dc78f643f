"""Adding an ONNX export to a checkpoint, once it has been checked against torch."""

import filecmp
import json
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from ..errors import InputError
from ..models import checkpoint_files as files
from ..models.featurisers import pad_features, pad_rows
from ..models.words import align_pieces, word_spans
from ..storage.reading import read_json_object, read_lines
from ..text.protected import readable_words
from . import onnx_graphs
from .adapter_graphs import point_to_base
from .adapters import adapter_base, is_adapter, whole_config
from .backend import CHARACTERS, SPELLING, TAGS, WORDS, Backend, Inputs
from .checkpoints import ModelName, locate
from .classifiers import CrfClassifier, ScoredText, TokenClassifier, piece_tokenizer, text_features
from .folding import WORD_VECTORS, available_tensors
from .identity import Kind, kind_of
from .onnx_backend import FOLDING, UnusableExport, digest, open_backend, read_export, weight_files, write_manifest
from .smoothing import Factors, smoothing_factors
from .torch_backend import TorchBackend, torch_classifier
from .torch_models import load_model, without_progress_bar

_SAMPLE = (
    "when the ferry from naples reached palermo, dr. rossi of the red cross was already waiting.",
    "Ok",
    "Ada Okafor didn't join Siemens until March; before that she taught French in Lagos.",
    "THE WORLD BANK WILL LEND PERU $40 MILLION",
    "so um we tried the new ipad app with kim and then we drove to the café in san diego " * 15,
    "Is McGill University in Montréal or in Toronto?",
)
_TOKENIZER_FILE = "tokenizer.json"
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 2000
# The most that the error's root mean square may be, as a share of the outputs' spread.
_FP32_ERROR, _INT8_ERROR = 1e-3, 0.05

# For each computation, some inputs.
_Samples = dict[str, list[Inputs]]


def _truecaser_samples(tokenizer: Any, texts: Sequence[str]) -> _Samples:
    featuriser = tokenizer.featuriser
    rows = list(map(featuriser, texts))
    batches = rows, rows[:1]
    if featuriser.pieces is None:
        return {CHARACTERS: list(map(pad_features, batches))}
    width = len(featuriser("a")["word_features"])
    samples: _Samples = {WORDS: [], SPELLING: []}
    for batch in batches:
        padded = pad_features(batch)
        words = pad_rows([row["word_features"] for row in batch]).reshape(len(batch), -1, width)
        samples[WORDS].append({"word_features": words})
        samples[SPELLING].append({"input_ids": padded["input_ids"], "case_hints": padded["case_hints"]})
    return samples


def _base_tokenises_alike(classifier: TokenClassifier, base: Path, limit: int) -> bool:
    """Whether an adapter's export can do without a tokenizer of its own, which would be several times its size."""
    if not (base / _TOKENIZER_FILE).is_file():
        return False
    theirs = piece_tokenizer((base / _TOKENIZER_FILE).read_text(encoding="utf-8"), limit)
    for text in _SAMPLE:
        one, other = classifier.tokenizer.encode(text), theirs.encode(text)
        if (one.ids, align_pieces(word_spans(text), one.offsets)) != (
            other.ids,
            align_pieces(word_spans(text), other.offsets),
        ):
            return False
    return True


def _classifier_settings(classifier: TokenClassifier, model: Any, folder: Path) -> dict[str, object]:
    limit = (classifier.tokenizer.truncation or {})["max_length"]
    settings = {"tokenizer": _TOKENIZER_FILE, "piece_limit": limit, "lowercases": classifier.lowercases, "crf": None}
    if isinstance(classifier, CrfClassifier):
        moves = ("start_transitions", "transitions", "end_transitions")
        return settings | {"crf": [getattr(model.crf, name).tolist() for name in moves]}
    if is_adapter(folder) and _base_tokenises_alike(classifier, Path(locate(adapter_base(folder))), limit):
        return settings | {"base_tokenizer": True}
    # Another model's tokenizer class may rebuild what its files hold.
    classifier.tokenizer.save(str(folder / files.EXPORT_TOKENIZER_FILE), pretty=False)
    return settings | {"tokenizer": files.EXPORT_TOKENIZER_FILE}


def _folding_graph(traced: bytes, model: Any, folder: Path, int8: Factors | None) -> tuple[Any, dict[str, Any]]:
    """Return the graph of the adapter in `folder`, and its plan."""
    graph, lora = onnx.load_from_string(traced), read_json_object(folder / files.ADAPTER_FILE)
    tensors = available_tensors(folder, Path(locate(adapter_base(folder))))
    return graph, point_to_base(graph, f"{model.base_model_prefix}.", lora, tensors, int8)


def _traced(model: Any, tokenizer: Any, computation: str, example: Inputs, folder: Path) -> bytes:
    # A classifier's window runs alone, so it needs no mask.
    unused = {"attention_mask", *({"token_type_ids"} - set(tokenizer.model_input_names))}
    inputs = {name: values for name, values in example.items() if name not in unused}
    if is_adapter(folder):
        table = model.get_input_embeddings()
        inputs[WORD_VECTORS] = table.weight.detach().numpy()[inputs.pop("input_ids")]
        return onnx_graphs.trace(model, computation, inputs).SerializeToString()
    graph = onnx_graphs.trace(model, computation, inputs)
    onnx_graphs.point_to_checkpoint(graph, folder)
    return graph.SerializeToString()


def _add_graphs(model: Any, tokenizer: Any, kind: Kind, folder: Path, int8: bool, texts: Sequence[str]) -> str:
    """Write graphs and a manifest beside the weights in `folder`, and say how they compare with torch."""
    settings: dict[str, Any] = {}
    if kind == Kind.TRUECASER:
        samples = _truecaser_samples(tokenizer, texts)
    else:
        classifier = torch_classifier(model, tokenizer)
        windows = text_features(classifier, (ScoredText(0, text, text, readable_words(text)) for text in texts))
        samples = {TAGS: [pad_features([features]) for features, _ in windows]}
        settings = _classifier_settings(classifier, model, folder)

    def outputs(backend: Backend) -> list[np.ndarray]:
        """For each computation, all its outputs for all its samples."""
        flattened = []
        for computation, rows in samples.items():
            values: list[np.ndarray] = []
            for row in rows:
                values += map(np.ravel, backend.run(computation, row).values())
            flattened.append(np.concatenate(values))
        return flattened

    def write_and_check(precision: str) -> float:
        """Return the largest relative error of any computation."""
        for computation, stored in traced.items():
            if is_adapter(folder):
                factors = smoothing_factors(model, lambda: outputs(reference)) if precision == "int8" else None
                graph, settings[FOLDING] = _folding_graph(stored, model, folder, factors)
            else:
                graph = onnx.load_from_string(stored)
                if precision == "int8":
                    onnx_graphs.quantise(graph, "encoder." if settings["crf"] else f"{model.base_model_prefix}.")
            (folder / f"{computation}.onnx").write_bytes(graph.SerializeToString())
        write_manifest(folder, traced, {"precision": precision, **settings})
        pairs = zip(outputs(open_backend(folder, *read_export(folder), reference.heads)), expected, strict=True)
        return float(np.max([np.sqrt(np.mean((ours - exact) ** 2)) / max(exact.std(), 1e-6) for ours, exact in pairs]))

    reference = TorchBackend(model, tokenizer)
    expected = outputs(reference)
    traced = {name: _traced(model, tokenizer, name, rows[0], folder) for name, rows in samples.items()}
    error = write_and_check("fp32")
    if not error <= _FP32_ERROR:  # Also if it is NaN.
        raise UnusableExport(f"its results differ from torch's by {error:.1%}")
    if not int8 or TAGS not in traced:
        return f"fp32, within {error:.0e} of torch"
    int8_error = write_and_check("int8")
    if int8_error <= _INT8_ERROR:
        return f"int8, within {int8_error:.1%} of torch"
    return f"fp32, within {write_and_check('fp32'):.0e} of torch; int8 was {int8_error:.1%} off"


def _stage(
    name: str, kind: Kind, subfolder: str, staging: Path, int8: bool, texts: Sequence[str], is_in_place: bool
) -> str:
    model, tokenizer = load_model(name, kind, subfolder=subfolder)
    source, folder = Path(locate(name), subfolder), staging / subfolder
    if is_in_place and is_adapter(source) and whole_config(source):
        if (source / files.ADAPTER_HEADS_FILE).is_file():
            raise InputError(f"{name}: an adapter with a CRF is exported as a whole model, so name a new folder for it")
        files.copy_checkpoint(source, folder, [files.CONFIG_FILE, *files.ADAPTER_FILES])
    elif weight_files(source):
        files.copy_checkpoint(source, folder, {*files.DATA_FILES, *files.CODE_FILES} - {*files.EXPORT_FILES})
    else:
        with without_progress_bar():
            model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        files.copy_checkpoint(source, folder, [files.CASE_COUNTS_FILE.format(language="*")])
    try:
        summary = _add_graphs(model, tokenizer, kind, folder, int8, texts)
    except (InputError, OSError):
        raise
    except Exception as error:  # Tracing an unknown architecture can fail in any way.
        cause = str(error).splitlines()[0]
        raise InputError(f"{name}: cannot be exported, and nothing was written: {cause}") from error
    if (source / files.INPUT_TRUECASER_FOLDER).is_dir():
        _stage(name, Kind.TRUECASER, files.INPUT_TRUECASER_FOLDER, staging, int8, texts, is_in_place)
    _record_copies(folder, is_in_place)
    return summary


def _record_copies(folder: Path, is_in_place: bool) -> None:
    """The manifest says which of the checkpoint's own files the export put there. In place, it put none."""
    manifest = json.loads((folder / files.MANIFEST_FILE).read_bytes())
    manifest["copied"] = {}
    exported = files.files_matching(folder, files.EXPORT_FILES)
    for file in sorted(folder.iterdir()):
        if file.is_file() and file not in exported and not is_in_place:
            manifest["copied"][file.name] = digest(file.name, file.read_bytes())
    (folder / files.MANIFEST_FILE).write_text(json.dumps(manifest) + "\n", encoding="utf-8")


def _replaceable(folder: Path, is_in_place: bool) -> set[Path]:
    """The files that an export of ours wrote in `folder`, but not copies that have been changed since."""
    try:
        manifest = json.loads((folder / files.MANIFEST_FILE).read_bytes())
        if manifest["export_version"] < 1:
            return set()
        checked, copied = dict(manifest["sha256"]), dict(manifest.get("copied", {}))
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    found = _replaceable(folder / files.INPUT_TRUECASER_FOLDER, is_in_place)
    for file in folder.iterdir():
        is_graph = file.suffix == ".onnx" and file.name in checked
        if is_graph or file.name in (files.MANIFEST_FILE, files.EXPORT_TOKENIZER_FILE):
            found.add(file)
        elif file.name in copied and not is_in_place:
            with suppress(ValueError):
                if digest(file.name, file.read_bytes()) == copied[file.name]:
                    found.add(file)
    return found


def _move_in(staging: Path, folder: Path, is_in_place: bool) -> None:
    owned = _replaceable(folder, is_in_place)
    moves, kept = {}, set()
    for new in sorted(staging.rglob("*")):
        old = folder / new.relative_to(staging)
        kept.add(old)
        if not new.is_file() or (old.is_file() and filecmp.cmp(old, new, shallow=False)):
            continue
        if os.path.lexists(old) and old not in owned:
            raise InputError(f"{old}: no export wrote this file as it is, so it is not replaced; name a new folder")
        moves[old] = new
    # The manifest goes last, so that a run that is cut short leaves no export that passes for whole.
    for old in sorted(moves, key=lambda file: file.name == files.MANIFEST_FILE):
        old.parent.mkdir(parents=True, exist_ok=True)
        moves[old].replace(old)
    for file in owned - kept:
        file.unlink()


def export(name: str, target: ModelName, int8: bool = True, sample: str | None = None) -> str:
    """Make `target` a whole checkpoint with an export, and give a line that describes it."""
    folder = Path(target)
    is_in_place = folder.resolve() == Path(locate(name)).resolve()
    if folder.exists() and not is_in_place and any(folder.iterdir()) and not _replaceable(folder, False):
        raise InputError(f"{target}: holds other files; name a new folder, an earlier export, or the model's own")
    lines = (line[:_SAMPLE_CHARACTERS] for line in (read_lines(sample) if sample else _SAMPLE))
    texts = list(islice(filter(readable_words, lines), _SAMPLE_LINES))
    if not texts:
        raise InputError("the sample holds no words")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder if folder.exists() else folder.parent) as staging:
        summary = _stage(name, kind_of(name), "", Path(staging), int8, texts, is_in_place)
        _move_in(Path(staging), folder, is_in_place)
    return f"{target}: exported in {summary}"
