"""Making a trained model a bundled one."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from pathlib import Path

import torch

from hf_truecase.models import checkpoint_files as files
from hf_truecase.runtime.checkpoints import BUNDLED, pretrained
from hf_truecase.runtime.exporting import export
from hf_truecase.runtime.identity import kind_of
from hf_truecase.runtime.onnx_backend import digest
from hf_truecase.runtime.torch_models import load_model
from hf_truecase.scripting import option
from hf_truecase.training.cards import CARDS_FOLDER, read_card_facts, write_card
from hf_truecase.training.publishing import set_auto_map
from hf_truecase.training.runs import MAX_SHARD_SIZE, in_fp16

_LEAST_TABLE_ROWS = 10_000
_LARGEST_EXACT_MATRIX = 50_000
_STEPS_IN_A_SPREAD = 16


@dataclass
class BundlingArguments:
    name: str = option(MISSING, "The bundled model to replace.", choices=list(BUNDLED))
    model: str = option(MISSING, "The folder of the trained model.")
    table_rounding: int = option(_STEPS_IN_A_SPREAD, "Round tables of word vectors to this fraction of their spread.")


def rounded(weight: torch.Tensor, table_rounding: int) -> torch.Tensor:
    """To a power of two near a sixteenth of a large matrix's spread. Its last bits are then zero, and zip well."""
    if weight.ndim != 2 or weight.numel() <= _LARGEST_EXACT_MATRIX:
        return weight
    steps = table_rounding if len(weight) > _LEAST_TABLE_ROWS else _STEPS_IN_A_SPREAD
    step = 2 ** (weight.std() / steps).log2().round()
    return (weight / step).round() * step + 0.0  # Adding zero turns -0 into 0.


def save_rounded(source: str, target: Path, table_rounding: int) -> None:
    """In fp16, and in shards that git takes."""
    model, tokenizer = load_model(source, kind_of(source))
    weights = {name: rounded(weight, table_rounding) for name, weight in model.state_dict().items()}
    files.copy_checkpoint(Path(source), target, [files.CASE_COUNTS_FILE.format(language="*")])
    tokenizer.save_pretrained(target)
    model.save_pretrained(target, state_dict=in_fp16(weights), max_shard_size=MAX_SHARD_SIZE)


def bundle(arguments: BundlingArguments) -> None:
    """Round and export a trained model into the package, and write its card."""
    facts, folder = read_card_facts(str(CARDS_FOLDER / f"{arguments.name}.json")), Path(pretrained(arguments.name))
    with tempfile.TemporaryDirectory() as temporary:
        save_rounded(arguments.model, Path(temporary), arguments.table_rounding)
        print(export(temporary, temporary).replace(temporary, arguments.name))
        shutil.rmtree(folder, ignore_errors=True)
        files.copy_checkpoint(Path(temporary), folder, {*files.DATA_FILES} - {files.CARD_FILE})
    for name in (files.CONFIG_FILE, files.TOKENIZER_CONFIG_FILE):  # The package holds the code already.
        set_auto_map(folder / name, None)
    write_card(arguments.name, CARDS_FOLDER / f"{arguments.name}.md", facts)


def store_settings(folder: Path, settings: Mapping[str, object]) -> None:
    """Add fitted numbers to a config. An export's graphs do not depend on them, so its manifest is told of them."""
    config, manifest = folder / files.CONFIG_FILE, folder / files.MANIFEST_FILE
    old = config.read_bytes()
    new = (json.dumps(json.loads(old) | settings, indent=2, sort_keys=True) + "\n").encode()
    config.write_bytes(new)
    if manifest.is_file():
        digests = digest(config.name, old).encode(), digest(config.name, new).encode()
        manifest.write_bytes(manifest.read_bytes().replace(*digests))
