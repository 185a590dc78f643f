"""The files that make up a checkpoint, as patterns within its folder, and the version of their format."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from .featurisers import FEATURISER_FILE
from .phrase_counts import PHRASE_FILE

CARD_FILE, CONFIG_FILE, TOKENIZER_CONFIG_FILE = "README.md", "config.json", "tokenizer_config.json"
MANIFEST_FILE, EXPORT_TOKENIZER_FILE = "export.json", "export_tokenizer.json"
# A PEFT adapter has this in place of a config. A tagger's tags are in its `auto_mapping`, which PEFT stores as it is.
ADAPTER_FILE, ADAPTER_LABELS = "adapter_config.json", "labels"
# An adapter for the encoder of our tagger has the layers above that encoder in a file of their own.
ADAPTER_HEADS_FILE = "heads.safetensors"
ADAPTER_FILES = (ADAPTER_FILE, "adapter_model.safetensors", ADAPTER_HEADS_FILE)
# Where a tagger keeps the truecaser that its test input goes through.
INPUT_TRUECASER_FOLDER = "input_truecaser"
WEIGHT_FILES = ("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json")
EXPORT_FILES = ("*.onnx", MANIFEST_FILE, EXPORT_TOKENIZER_FILE)
TOKENIZER_FILES = (
    *(FEATURISER_FILE, PHRASE_FILE, "tokenizer.json", TOKENIZER_CONFIG_FILE),
    *("special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt", "*.model"),  # Other libraries' taggers.
)
CASE_COUNTS_FILE = "case_counts.{language}.json"  # Beside a punctuator that gives case.
CODE_FILES = ("*.py",)
DATA_FILES: tuple[str, ...] = (
    CONFIG_FILE,
    CARD_FILE,
    "LICENSE*",
    "NOTICE*",
    *WEIGHT_FILES,
    *TOKENIZER_FILES,
    *EXPORT_FILES,
)
DATA_FILES += (CASE_COUNTS_FILE.format(language="*"),)
FORMAT_VERSION = 1


def with_input_truecaser(patterns: Iterable[str]) -> list[str]:
    """Each pattern, and the same within the folder of a tagger's input truecaser."""
    return [f"{prefix}{pattern}" for pattern in patterns for prefix in ("", f"{INPUT_TRUECASER_FOLDER}/")]


def files_matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """The files that fit any of the patterns, in order."""
    return sorted({file for pattern in patterns for file in folder.glob(pattern) if file.is_file()})


def copy_checkpoint(source: Path, target: Path, patterns: Iterable[str] = DATA_FILES) -> None:
    """As it is, so that fp16 stays fp16, and with any input truecaser."""
    for file in files_matching(source, with_input_truecaser(patterns)):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def check_format_version(version: int) -> None:
    """Refuse a checkpoint that a later release wrote."""
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"format_version must be a positive whole number, not {version!r}")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"the checkpoint has format version {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade hf-truecase"
        )
