"""Making a trained model a bundled one."""

import shutil
import tempfile
from dataclasses import MISSING, dataclass, replace
from pathlib import Path

import torch

from hf_truecase.evaluation.models import Evaluation
from hf_truecase.languages.codes import ENGLISH, XLM_R_LANGUAGES
from hf_truecase.models import checkpoint_files as files
from hf_truecase.runtime.adapters import is_adapter
from hf_truecase.runtime.checkpoints import ACCURATE_MODELS, BUNDLED, MULTILINGUAL_PUNCTUATOR, pretrained
from hf_truecase.runtime.exporting import export
from hf_truecase.runtime.identity import (
    COUNTS_FROM,
    IDENTITY,
    OUTSIDE_BIAS,
    PUNCTUATION_SETTINGS,
    Kind,
    identity_of,
    kind_of,
    read_config,
)
from hf_truecase.runtime.torch_models import load_model
from hf_truecase.scripting import option
from hf_truecase.text.casings import LOWER_CASE
from hf_truecase.training.cards import CARDS_FOLDER, read_card_facts, write_card
from hf_truecase.training.publishing import set_auto_map
from hf_truecase.training.runs import MAX_SHARD_SIZE, in_fp16, store_settings

_LEAST_TABLE_ROWS = 10_000
_LARGEST_EXACT_MATRIX = 50_000
_STEPS_IN_A_SPREAD = 16


@dataclass
class BundlingArguments:
    name: str = option(MISSING, "The bundled model to replace.", choices=list(BUNDLED))
    model: str = option(MISSING, "The folder of the trained model.")
    table_rounding: int = option(_STEPS_IN_A_SPREAD, "Round tables of word vectors to this fraction of their spread.")
    outside_bias: float | None = option(None, "Decode a stock tagger under IOB2's rules, with this added to O.")
    card: bool = option(True, "Score it, and write its card.")


@dataclass
class CardArguments:
    name: str = option(MISSING, "The bundled model.", choices=list(BUNDLED))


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


def save_adapter(source: str, target: Path) -> None:
    """Copy an adapter without what its base and the small models hold already: the tokenizer, and the case counts."""
    files.copy_checkpoint(Path(source), target, [files.CONFIG_FILE, *files.ADAPTER_FILES])
    config = read_config(target)
    identity, settings = identity_of(config, source), {}
    if identity.language != ENGLISH:  # It serves every language of its base.
        settings[IDENTITY] = replace(identity, language=None, languages=XLM_R_LANGUAGES).to_dict()
        if identity.task == Kind.PUNCTUATOR:
            settings[PUNCTUATION_SETTINGS] = config[PUNCTUATION_SETTINGS] | {COUNTS_FROM: MULTILINGUAL_PUNCTUATOR}
    store_settings(target, settings)


def bundle(arguments: BundlingArguments) -> None:
    """Round and export a trained model into the package, and write its card."""
    folder = Path(pretrained(arguments.name))
    with tempfile.TemporaryDirectory() as temporary:
        if is_adapter(Path(arguments.model)):
            save_adapter(arguments.model, Path(temporary))
        else:
            save_rounded(arguments.model, Path(temporary), arguments.table_rounding)
        print(export(temporary, temporary).replace(temporary, arguments.name))
        shutil.rmtree(folder, ignore_errors=True)
        files.copy_checkpoint(Path(temporary), folder, {*files.DATA_FILES, *files.ADAPTER_FILES} - {files.CARD_FILE})
    for file in files.files_matching(folder, (files.CONFIG_FILE, files.TOKENIZER_CONFIG_FILE)):
        set_auto_map(file, None)  # The package holds the code already.
    if arguments.outside_bias is not None:
        store_settings(folder, {OUTSIDE_BIAS: arguments.outside_bias})
    if arguments.card:
        write_bundled_card(CardArguments(arguments.name))


def write_bundled_card(arguments: CardArguments) -> None:
    """Score a bundled model on the test files that its facts name, and write its card."""
    facts = read_card_facts(str(CARDS_FOLDER / f"{arguments.name}.json"))
    # The accurate models are slow to score, and the task lower-cases a text before they read it.
    evaluation = Evaluation(casings=[LOWER_CASE], robust=True) if arguments.name in ACCURATE_MODELS else None
    write_card(arguments.name, CARDS_FOLDER / f"{arguments.name}.md", facts, evaluation=evaluation)
