"""The truecaser's settings."""

from typing import Any

from transformers import PreTrainedConfig

from .checkpoint_files import FORMAT_VERSION, check_format_version


class TruecaserConfig(PreTrainedConfig):
    """Settings of `TruecaserForCharClassification`. The default sizes are those of Mayhew et al. (2020).

    Args:
        encoder_type: `"char"` for a BiLSTM over characters, or `"word"` for one over words with casing counts.
        vocab_size: Number of character ids.
        hidden_size: Size of each direction of the BiLSTM.
        piece_vocab_size: Number of word-piece ids, for the word encoder.
        head_size: Channels of the word encoder's character head, which writes mixed spellings.
        reads_phrases: Whether the word encoder reads the casing counts of phrases too.

    Example:
        `TruecaserForCharClassification(TruecaserConfig(hidden_size=50))` is an untrained truecaser.
    """

    model_type = "truecaser"

    encoder_type: str = "char"
    vocab_size: int = 256
    char_embedding_size: int = 50
    hidden_size: int = 100
    num_hidden_layers: int = 1
    dropout: float = 0.25
    piece_vocab_size: int = 2
    piece_embedding_size: int = 128
    head_size: int = 32
    reads_phrases: bool = False
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        check_format_version(self.format_version)
        if self.encoder_type not in ("char", "word"):
            raise ValueError(f"encoder_type must be 'char' or 'word', not {self.encoder_type!r}")
        self.id2label = {0: "L", 1: "U"}
        self.label2id = {"L": 0, "U": 1}
        super().__post_init__(**kwargs)


TruecaserConfig.register_for_auto_class()
