"""The options of a truecaser's training run."""

from dataclasses import MISSING, dataclass

from ..errors import InputError
from ..scripting import option

_PAPER_PASS_THROUGH = 0.2


@dataclass
class TruecaserArguments:
    train_files: list[str] = option(MISSING, "Well-cased text, a paragraph or a sentence a line; or tagged corpora.")
    validation_files: list[str] = option([], "Held-out text in the same form.")
    language: str = option("en", "Language code, for splitting sentences.")
    max_words: int = option(80, "The longest training passage.")
    max_train_samples: int | None = option(None, "Train on this many passages. Casing counts still use them all.")
    max_eval_samples: int | None = option(None, "Score this many passages.")

    init_from: str | None = option(None, "Go on from this truecaser, with its sizes. Counts come from train_files.")
    encoder_type: str = option("word", "`char` is the papers' BiLSTM.", choices=["char", "word"])
    hidden_size: int = option(100, "Size of each direction of the BiLSTM.")
    num_hidden_layers: int = option(1, "Depth of the BiLSTM.")
    char_embedding_size: int = option(50, "Size of a character's vector.")
    dropout: float = option(0.25, "Dropout rate.")
    piece_embeddings: str | None = option(None, "Word encoder: start from this WordPiece model's vocabulary.")
    piece_vocab_size: int = option(20_000, "Word encoder: pieces to draw from the corpus otherwise.")
    piece_embedding_size: int = option(128, "Word encoder: size of a piece's vector.")
    min_count: int = option(1, "Word encoder: keep casing counts of words seen this often.")
    max_phrases: int = option(0, "Word encoder: keep casing counts of this many runs of two and three words.")

    pass_through: float | None = option(None, "Char encoder: share of passages that keep their case. Default: 0.2.")

    def __post_init__(self) -> None:
        if self.encoder_type == "word" and self.pass_through:
            raise InputError("pass_through needs --encoder_type char: the word encoder never sees the input's case")
        if self.pass_through is None:
            self.pass_through = _PAPER_PASS_THROUGH if self.encoder_type == "char" else 0.0
        if not 0 <= self.pass_through <= 1:
            raise InputError("pass_through must be between 0 and 1")
        if self.max_words < 1:
            raise InputError("max_words must be at least 1")
        if self.max_phrases < 0:
            raise InputError("max_phrases must not be negative")
