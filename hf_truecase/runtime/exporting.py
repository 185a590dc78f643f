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
from .backend import CHARACTERS, SPELLING, TAGS, WORDS, Inputs
from .checkpoints import Kind, ModelName, kind_of, load_model, locate, without_progress_bar
from .classifiers import CrfClassifier, ScoredText, TokenClassifier, text_features
from .onnx_backend import OnnxBackend, UnusableExport, digest, read_export, weight_files, write_manifest
from .torch_backend import TorchBackend, torch_classifier

_SAMPLE = (
    "when the ferry from naples reached palermo, dr. rossi of the red cross was already waiting.",
    "Ok",
    "Ada Okafor didn't join Siemens until March; before that she taught French in Lagos.",
    "THE WORLD BANK WILL LEND PERU $40 MILLION",
    "so um we tried the new ipad app with kim and then we drove to the café in san diego " * 15,
    "Is McGill University in Montréal or in Toronto?",
)
_MODEL_CODE = [file.name for file in Path(files.__file__).parent.glob("[!_]*.py")]
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 2000
# The most that the error's root mean square may be, as a share of the outputs' spread.
_FP32_ERROR, _INT8_ERROR = 1e-3, 0.05

# For each computation, some inputs.
_Samples = dict[str, list[Inputs]]


def _truecaser_samples(tokenizer: Any, texts: Sequence[str]) -> _Samples:
    featuriser = tokenizer.featuriser
    batches = [[featuriser(text) for text in batch] for batch in (texts, texts[:1])]
    fields = list(map(pad_features, batches))
    if featuriser.pieces is None:
        return {CHARACTERS: list(fields)}
    width = len(featuriser("a")["word_features"])
    words = [pad_rows([row["word_features"] for row in batch]).reshape(len(batch), -1, width) for batch in batches]
    spelling: list[Inputs] = [{name: batch[name] for name in ("input_ids", "case_hints")} for batch in fields]
    return {WORDS: [{"word_features": batch} for batch in words], SPELLING: spelling}


def _classifier_settings(classifier: TokenClassifier, model: Any, folder: Path) -> dict[str, object]:
    crf, file = None, "tokenizer.json"
    if isinstance(classifier, CrfClassifier):
        crf = [getattr(model.crf, name).tolist() for name in ("start_transitions", "transitions", "end_transitions")]
    else:  # Another model's tokenizer class may rebuild what its files hold.
        classifier.tokenizer.save(str(folder / (file := files.EXPORT_TOKENIZER_FILE)), pretty=False)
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

    def outputs(backend: OnnxBackend | TorchBackend) -> list[np.ndarray]:
        return [np.concatenate([backend.run(name, row).ravel() for row in rows]) for name, rows in samples.items()]

    def write_and_check(precision: str) -> float:
        """The largest relative error of any computation."""
        for computation, graph in graphs.items():
            (folder / f"{computation}.onnx").write_bytes(graph.SerializeToString())
        write_manifest(folder, graphs, {"precision": precision, **settings})
        pairs = zip(outputs(OnnxBackend(read_export(folder)[1])), expected, strict=True)
        return float(np.max([np.sqrt(np.mean((ours - exact) ** 2)) / max(exact.std(), 1e-6) for ours, exact in pairs]))

    expected, graphs = outputs(TorchBackend(model, tokenizer)), {}
    # A classifier's window runs alone, so it needs no mask.
    unused = {"attention_mask", *({"token_type_ids"} - set(tokenizer.model_input_names))}
    for computation, (example, *_) in samples.items():
        used = {name: values for name, values in example.items() if name not in unused}
        graphs[computation] = onnx_graphs.trace(model, computation, used)
        onnx_graphs.point_to_checkpoint(graphs[computation], folder)
    if not (error := write_and_check("fp32")) <= _FP32_ERROR:
        raise UnusableExport(f"its results differ from torch's by {error:.1%}")
    if not int8 or TAGS not in graphs:
        return f"fp32, within {error:.0e} of torch"
    in_fp32 = graphs[TAGS].SerializeToString()
    onnx_graphs.quantise(graphs[TAGS], "encoder." if settings["crf"] else f"{model.base_model_prefix}.")
    if (int8_error := write_and_check("int8")) <= _INT8_ERROR:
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
    copies = (
        ()
        if is_in_place
        else {*filter(Path.is_file, folder.iterdir())} - {*files.files_matching(folder, files.EXPORT_FILES)}
    )
    manifest["copied"] = {file.name: digest(file.name, file.read_bytes()) for file in sorted(copies)}
    (folder / files.MANIFEST_FILE).write_text(json.dumps(manifest) + "\n", encoding="utf-8")


def _replaceable(folder: Path, is_in_place: bool) -> set[Path]:
    """The files that an export of ours wrote in `folder`, but not copies that have been changed since."""
    try:
        manifest = json.loads((folder / files.MANIFEST_FILE).read_bytes())
        checked, is_ours = dict(manifest["sha256"]), manifest["export_version"] >= 1
        copied = dict(manifest.get("copied", checked))
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    own = {files.MANIFEST_FILE, files.EXPORT_TOKENIZER_FILE, *(name for name in checked if name.endswith(".onnx"))}
    if "copied" not in manifest and not is_in_place:  # The first release recorded only the config and the weights.
        own |= {
            file.name
            for file in files.files_matching(
                folder, (*files.TOKENIZER_FILES, files.CARD_FILE, "model.safetensors.index.json", *_MODEL_CODE)
            )
        }
    found = {file for file in folder.iterdir() if file.name in own and is_ours}
    for file in () if is_in_place else (file for file in folder.iterdir() if file.name in copied):
        with suppress(ValueError):
            found |= {file} if digest(file.name, file.read_bytes()) == copied[file.name] else set()
    return found | _replaceable(folder / files.INPUT_TRUECASER_FOLDER, is_in_place)


def _move_in(staging: Path, folder: Path, is_in_place: bool) -> None:
    owned = _replaceable(folder, is_in_place)
    moves = {folder / file.relative_to(staging): file for file in staging.rglob("*") if file.is_file()}
    moves = {old: new for old, new in moves.items() if not (old.is_file() and filecmp.cmp(old, new, shallow=False))}
    kept = {folder / file.relative_to(staging) for file in staging.rglob("*")}
    if others := sorted(old for old in moves if os.path.lexists(old) and old not in owned):
        raise InputError(f"{others[0]}: no export wrote this file as it is, so it is not replaced; name a new folder")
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
    if not (texts := list(islice(filter(readable_words, lines), _SAMPLE_LINES))):
        raise InputError("the sample holds no words")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder if folder.exists() else folder.parent) as staging:
        summary = _stage(name, kind_of(name), "", Path(staging), int8, texts, is_in_place)
        _move_in(Path(staging), folder, is_in_place)
    return f"{target}: exported in {summary}"
