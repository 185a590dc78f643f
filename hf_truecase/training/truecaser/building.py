"""A truecaser to train: its options, and the featurisers that hold its casing counts."""

import copy
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, replace

import torch
from datasets import Dataset

from ...errors import InputError
from ...models.configuration_truecaser import TruecaserConfig
from ...models.featurisers import RESERVED_IDS, TruecaserFeaturiser
from ...models.modeling_truecaser import TruecaserForCharClassification
from ...runtime.identity import Kind, identity_of, infer_language, state_identity
from ...runtime.torch_models import load_model
from ...scripting import option
from ..initialising import inherit_weights, shared_settings
from ..rows import check_quotas
from .counting import FOLDS, MOST_PHRASES, CountedCorpus
from .data import common_characters
from .embeddings import corpus_pieces, pretrained_pieces
from .merging import with_counts

_PASSAGES_FOR_CHARACTERS = 200_000

_Built = tuple[TruecaserForCharClassification, list[TruecaserFeaturiser]]
_PAPER_PASS_THROUGH = 0.2


@dataclass
class TruecaserArguments:
    """The data and the model of a truecaser's run."""

    train_files: list[str] = option(MISSING, "Well-cased text, a paragraph or a sentence a line; or tagged corpora.")
    train_words: list[int] = option([], "Words to draw from each file, which may be more than it has. Default: all.")
    validation_files: list[str] = option([], "Held-out text in the same form.")
    language: str | None = option(
        None, "The text's language, such as de. It says how sentences are split, and which rules hold."
    )
    max_words: int = option(80, "The longest training passage.")
    max_train_samples: int | None = option(None, "Train on this many passages. Casing counts still use them all.")
    max_eval_samples: int | None = option(None, "Score this many passages.")

    init_from: str | None = option(None, "Fine-tune this truecaser. The text's counts are added to its own.")
    replace_counts: bool = option(False, "Drop its counts, as when train_files hold the text that they came from.")
    encoder_type: str = option("word", "`char` is the papers' BiLSTM.", choices=["char", "word"])
    hidden_size: int = option(100, "Size of each direction of the BiLSTM.")
    num_hidden_layers: int = option(1, "Depth of the BiLSTM.")
    char_embedding_size: int = option(50, "Size of a character's vector.")
    dropout: float = option(0.25, "Dropout rate.")
    piece_embeddings: str | None = option(None, "Word encoder: start from this WordPiece model's vocabulary.")
    piece_vocab_size: int = option(20_000, "Word encoder: otherwise, the size of the subword vocabulary.")
    piece_embedding_size: int = option(128, "Word encoder: size of a subword token's vector.")
    min_count: int = option(1, "Word encoder: keep casing counts of words seen this often.")
    max_phrases: int = option(0, "Word encoder: keep casing counts of this many runs of two and three words.")

    muon: bool = option(False, "Train the weight matrices with Muon, which needs torch 2.9 or later.")
    pass_through: float | None = option(None, "Char encoder: share of passages that keep their case. Default: 0.2.")

    def __post_init__(self) -> None:
        if self.encoder_type == "word" and self.pass_through:
            raise InputError("pass_through needs --encoder_type char: the word encoder never sees the input's case")
        if self.pass_through is None:
            self.pass_through = _PAPER_PASS_THROUGH if self.encoder_type == "char" else 0.0
        if not 0 <= self.pass_through <= 1:
            raise InputError("pass_through must be between 0 and 1")
        check_quotas(self.train_words, self.train_files)
        if self.max_words < 1:
            raise InputError("max_words must be at least 1")
        if self.max_phrases < 0:
            raise InputError("max_phrases must not be negative")


def _featurisers(
    arguments: TruecaserArguments,
    passages: Dataset,
    characters: str,
    pieces: Sequence[str] | None,
    old: TruecaserFeaturiser | None = None,
) -> list[TruecaserFeaturiser]:
    """The model's own featuriser, and then the one to train each fold with. They keep the counts of `old`."""
    if arguments.encoder_type == "char":
        return [TruecaserFeaturiser(characters)] * (1 + FOLDS)
    corpus = CountedCorpus(
        pair for batch in passages.iter(10_000) for pair in zip(batch["text"], batch["fold"], strict=True)
    )
    pieces = pieces or corpus_pieces(corpus.spelling_counts(), arguments.piece_vocab_size)
    phrases = (
        corpus.phrase_counts(arguments.max_phrases, old.phrases if old else None)
        if arguments.max_phrases
        else [None] * (1 + FOLDS)
    )
    tables = zip(corpus.word_counts(arguments.min_count), phrases, strict=True)
    return [with_counts(old, *counts) if old else TruecaserFeaturiser(characters, pieces, *counts) for counts in tables]


def _new_model(arguments: TruecaserArguments, passages: Dataset) -> _Built:
    characters = common_characters(passages[:: 1 + len(passages) // _PASSAGES_FOR_CHARACTERS]["text"])
    pieces = vectors = None
    if arguments.encoder_type == "word" and arguments.piece_embeddings:
        pieces, vectors = pretrained_pieces(arguments.piece_embeddings, arguments.piece_embedding_size)
    featurisers = _featurisers(arguments, passages, characters, pieces)
    config = TruecaserConfig(**shared_settings(arguments, TruecaserConfig), reads_phrases=bool(featurisers[0].phrases))
    config.vocab_size = RESERVED_IDS + len(characters)
    config.piece_vocab_size = RESERVED_IDS + len(featurisers[0].pieces or ())
    model = TruecaserForCharClassification(config)
    if vectors is not None:
        with torch.no_grad():
            model.get_parameter("encoder.pieces.weight")[RESERVED_IDS:] = vectors
    return model, featurisers


def _continued_model(arguments: TruecaserArguments, passages: Dataset, name: str) -> _Built:
    trained, tokenizer = load_model(name, Kind.TRUECASER)
    config = copy.deepcopy(trained.config)
    if config.encoder_type != arguments.encoder_type:
        raise InputError(f"{name}: to go on from it, set encoder_type to {config.encoder_type}")
    if config.reads_phrases and not arguments.max_phrases:
        arguments = replace(arguments, max_phrases=MOST_PHRASES)
    old = tokenizer.featuriser
    featurisers = _featurisers(
        arguments, passages, old.characters, old.pieces, None if arguments.replace_counts else old
    )
    config.update({"_name_or_path": "", "dropout": arguments.dropout, "reads_phrases": bool(featurisers[0].phrases)})
    model = TruecaserForCharClassification(config)
    inherit_weights(model, trained)
    return model, featurisers


def build_truecaser(arguments: TruecaserArguments, passages: Dataset) -> _Built:
    """The model, its own featuriser, and then the one to train each fold with."""
    if arguments.init_from:
        model, featurisers = _continued_model(arguments, passages, arguments.init_from)
    else:
        model, featurisers = _new_model(arguments, passages)
    inherited = identity_of(model.config.to_dict(), arguments.init_from).language
    state_identity(
        model.config, Kind.TRUECASER, arguments.language or inherited or infer_language(featurisers[0].counts)
    )
    return model, featurisers
