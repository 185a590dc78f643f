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

from ..errors import InputError
from ..models import checkpoint_files as files
from ..models.featurisers import pad_features, pad_rows
from ..storage.reading import read_lines
from ..text.protected import readable_words
from . import onnx_graphs
from .backend import CHARACTERS, SPELLING, TAGS, WORDS, Backend, Inputs
from .checkpoints import ModelName, locate
from .classifiers import CrfClassifier, ScoredText, TokenClassifier, text_features
from .identity import Kind, kind_of
from .onnx_backend import OnnxBackend, UnusableExport, digest, read_export, weight_files, write_manifest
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


def _classifier_settings(classifier: TokenClassifier, model: Any, folder: Path) -> dict[str, object]:
    crf, file = None, "tokenizer.json"
    if isinstance(classifier, CrfClassifier):
        crf = [getattr(model.crf, name).tolist() for name in ("start_transitions", "transitions", "end_transitions")]
    else:  # Another model's tokenizer class may rebuild what its files hold.
        file = files.EXPORT_TOKENIZER_FILE
        classifier.tokenizer.save(str(folder / file), pretty=False)
    limit = (classifier.tokenizer.truncation or {})["max_length"]
    return {"tokenizer": file, "piece_limit": limit, "lowercases": classifier.lowercases, "crf": crf}


def _add_graphs(model: Any, tokenizer: Any, kind: Kind, folder: Path, int8: bool, texts: Sequence[str]) -> str:
    """Write graphs and a manifest beside the weights in `folder`, and say how they compare with torch."""
    if kind == Kind.TRUECASER:
        samples, settings = _truecaser_samples(tokenizer, texts), {}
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
        """The largest relative error of any computation."""
        for computation, graph in graphs.items():
            (folder / f"{computation}.onnx").write_bytes(graph.SerializeToString())
        write_manifest(folder, graphs, {"precision": precision, **settings})
        pairs = zip(outputs(OnnxBackend(read_export(folder)[1], reference.heads)), expected, strict=True)
        return float(np.max([np.sqrt(np.mean((ours - exact) ** 2)) / max(exact.std(), 1e-6) for ours, exact in pairs]))

    reference = TorchBackend(model, tokenizer)
    expected, graphs = outputs(reference), {}
    # A classifier's window runs alone, so it needs no mask.
    unused = {"attention_mask", *({"token_type_ids"} - set(tokenizer.model_input_names))}
    for computation, (example, *_) in samples.items():
        used = {name: values for name, values in example.items() if name not in unused}
        graphs[computation] = onnx_graphs.trace(model, computation, used)
        onnx_graphs.point_to_checkpoint(graphs[computation], folder)
    error = write_and_check("fp32")
    if not error <= _FP32_ERROR:  # Also if it is NaN.
        raise UnusableExport(f"its results differ from torch's by {error:.1%}")
    if not int8 or TAGS not in graphs:
        return f"fp32, within {error:.0e} of torch"
    in_fp32 = graphs[TAGS].SerializeToString()
    onnx_graphs.quantise(graphs[TAGS], "encoder." if settings["crf"] else f"{model.base_model_prefix}.")
    int8_error = write_and_check("int8")
    if int8_error <= _INT8_ERROR:
        return f"int8, within {int8_error:.1%} of torch"
    graphs[TAGS].ParseFromString(in_fp32)
    return f"fp32, within {write_and_check('fp32'):.0e} of torch; int8 was {int8_error:.1%} off"


def _stage(
    name: str, kind: Kind, subfolder: str, staging: Path, int8: bool, texts: Sequence[str], is_in_place: bool
) -> str:
    model, tokenizer = load_model(name, kind, subfolder=subfolder)
    source, folder = Path(locate(name), subfolder), staging / subfolder
    if weight_files(source):
        files.copy_checkpoint(source, folder, {*files.DATA_FILES, *files.CODE_FILES} - {*files.EXPORT_FILES})
    else:
        with without_progress_bar():
            model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    try:
        summary = _add_graphs(model, tokenizer, kind, folder, int8, texts)
    except (InputError, OSError):
        raise
    except Exception as error:  # Tracing an unknown architecture can fail in any way.
        cause = str(error).splitlines()[0]
        raise InputError(f"{name}: cannot be exported, and nothing was written: {cause}") from error
    if (folder / files.INPUT_TRUECASER_FOLDER).is_dir():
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
