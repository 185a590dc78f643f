"""The files that make up a checkpoint, as patterns within its folder."""

from collections.abc import Iterable
from pathlib import Path

from .featurisers import FEATURISER_FILE
from .phrase_counts import PHRASE_FILE

CARD_FILE = "README.md"
# Where a tagger keeps the truecaser that its test input goes through.
INPUT_TRUECASER_FOLDER = "input_truecaser"
WEIGHT_FILES = ("model*.safetensors", "model.safetensors.index.json")
EXPORT_FILES = ("*.onnx", "export.json", "export_tokenizer.json")
TOKENIZER_FILES = (
    *(FEATURISER_FILE, PHRASE_FILE, "tokenizer.json", "tokenizer_config.json"),
    *("special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt", "*.model"),  # Other libraries' taggers.
)
DATA_FILES = ("config.json", CARD_FILE, *WEIGHT_FILES, *TOKENIZER_FILES, *EXPORT_FILES)


def with_input_truecaser(patterns: Iterable[str]) -> list[str]:
    return [f"{prefix}{pattern}" for pattern in patterns for prefix in ("", f"{INPUT_TRUECASER_FOLDER}/")]


def files_matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return sorted({file for pattern in patterns for file in folder.glob(pattern) if file.is_file()})
