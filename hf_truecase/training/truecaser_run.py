"""A truecaser's training run."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import MISSING, dataclass
from typing import Any

import torch
from datasets import Dataset
from transformers import EvalPrediction, Trainer, TrainingArguments

from ..errors import InputError
from ..formats.sentences import Sentence
from ..inference.loading import load_truecaser
from ..models.configuration_truecaser import TruecaserConfig
from ..models.featurisers import RESERVED_IDS, TruecaserFeaturiser
from ..models.layers import IGNORED
from ..models.letter_case import apply_case
from ..models.modeling_truecaser import TruecaserForCharClassification
from ..models.tokenization_truecaser import TruecaserTokenizer
from ..scripting import option
from .counting import FOLDS, CountedCorpus
from .handover import Handover
from .metrics import CharacterF1, WordF1
from .noise import TextNoise
from .pieces import corpus_pieces, pretrained_pieces
from .runs import SavingArguments, start_run, train_and_save, with_whole_columns
from .truecaser_data import TruecaserCollator, common_characters, load_passages
from .warm_start import inherit_weights

_PAPER_PASS_THROUGH = 0.2
_PASSAGES_FOR_CHARACTERS = 200_000

_Built = tuple[TruecaserForCharClassification, list[TruecaserFeaturiser]]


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


def _sample(dataset: Dataset, size: int | None, seed: int) -> Dataset:
    if size is None or size >= len(dataset):
        return dataset
    return dataset.shuffle(seed).select(range(size)).flatten_indices()


def _featurisers(
    arguments: TruecaserArguments, passages: Dataset, characters: str, pieces: Sequence[str] | None
) -> list[TruecaserFeaturiser]:
    """The model's own featuriser, and then the one to train each fold with."""
    if arguments.encoder_type == "char":
        return [TruecaserFeaturiser(characters)] * (1 + FOLDS)
    corpus = CountedCorpus(
        pair for batch in passages.iter(10_000) for pair in zip(batch["text"], batch["fold"], strict=True)
    )
    pieces = pieces or corpus_pieces(corpus.spelling_counts(), arguments.piece_vocab_size)
    phrases = corpus.phrase_counts(arguments.max_phrases) if arguments.max_phrases else [None] * (1 + FOLDS)
    tables = zip(corpus.word_counts(arguments.min_count), phrases, strict=True)
    return [TruecaserFeaturiser(characters, pieces, *counts) for counts in tables]


def _new_model(arguments: TruecaserArguments, passages: Dataset) -> _Built:
    characters = common_characters(passages[:: 1 + len(passages) // _PASSAGES_FOR_CHARACTERS]["text"])
    pieces = vectors = None
    if arguments.encoder_type == "word" and arguments.piece_embeddings:
        pieces, vectors = pretrained_pieces(arguments.piece_embeddings, arguments.piece_embedding_size)
    featurisers = _featurisers(arguments, passages, characters, pieces)
    config = TruecaserConfig(
        encoder_type=arguments.encoder_type,
        vocab_size=RESERVED_IDS + len(characters),
        char_embedding_size=arguments.char_embedding_size,
        hidden_size=arguments.hidden_size,
        num_hidden_layers=arguments.num_hidden_layers,
        dropout=arguments.dropout,
        piece_vocab_size=RESERVED_IDS + len(featurisers[0].pieces or ()),
        piece_embedding_size=arguments.piece_embedding_size,
        reads_phrases=featurisers[0].phrases is not None,
    )
    model = TruecaserForCharClassification(config)
    if vectors is not None:
        with torch.no_grad():
            model.get_parameter("encoder.pieces.weight")[RESERVED_IDS:] = vectors
    return model, featurisers


def _continued_model(arguments: TruecaserArguments, passages: Dataset, name: str) -> _Built:
    trained, tokenizer = load_truecaser(name)
    config = copy.deepcopy(trained.config)
    if config.encoder_type != arguments.encoder_type:
        raise InputError(f"{name}: to go on from it, set encoder_type to {config.encoder_type}")
    if config.reads_phrases and not arguments.max_phrases:
        raise InputError(f"{name}: it reads phrase counts, so set max_phrases")
    featurisers = _featurisers(arguments, passages, tokenizer.featuriser.characters, tokenizer.featuriser.pieces)
    config.update(
        {"_name_or_path": "", "dropout": arguments.dropout, "reads_phrases": featurisers[0].phrases is not None}
    )
    model = TruecaserForCharClassification(config)
    inherit_weights(model, trained)
    return model, featurisers


def _scorer(characters: str) -> Callable[[EvalPrediction], dict[str, float]]:
    # Any letter can stand for an unknown character: only its case is scored.
    alphabet = "x" * RESERVED_IDS + characters

    def score(outputs: Any) -> dict[str, float]:
        predictions, references = [], []
        for ids, predicted, labels in zip(outputs.inputs, outputs.predictions, outputs.label_ids, strict=True):
            kept = labels != IGNORED
            text = "".join(alphabet[index] for index in ids[kept])
            predictions.append(apply_case(text, predicted[kept]))
            references.append(apply_case(text, labels[kept]))
        return {
            f"{unit}_{name}": value
            for unit, metric in (("char", CharacterF1()), ("word", WordF1()))
            for name, value in metric.compute(predictions=predictions, references=references).items()
        }

    return score


def train_truecaser(
    arguments: TruecaserArguments, noise: TextNoise, saving: SavingArguments, training: TrainingArguments
) -> dict[str, float]:
    if noise.hidden_starts and arguments.encoder_type == "char":
        raise InputError("hidden_starts needs the word encoder's casing counts")
    handover = Handover(training, saving.card_facts, "truecase", arguments.train_files)
    start_run(training)
    training.include_for_metrics = ["inputs"]
    splitting = arguments.language, arguments.max_words, training.seed
    validation = None
    with training.main_process_first():
        passages = load_passages(arguments.train_files, *splitting)
        train = _sample(passages, arguments.max_train_samples, training.seed)
        if arguments.validation_files:
            validation = load_passages(arguments.validation_files, *splitting).remove_columns("fold")
            validation = _sample(validation, arguments.max_eval_samples, training.seed)
    name = arguments.init_from
    built = _continued_model(arguments, passages, name) if name else _new_model(arguments, passages)
    model, (featuriser, *by_fold) = built
    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=with_whole_columns(train),
        eval_dataset=validation,
        data_collator=TruecaserCollator(featuriser, by_fold, noise, arguments.pass_through or 0.0),
        processing_class=TruecaserTokenizer.from_featuriser(featuriser),
        compute_metrics=_scorer(featuriser.characters),
        preprocess_logits_for_metrics=lambda logits, _: logits.argmax(-1),
    )
    metrics = train_and_save(trainer, saving, {"eval": validation})
    handover.finish({"Validation": [Sentence([text], []) for text in validation["text"]]} if validation else {})
    return metrics
