"""A truecaser to train, with the featurisers that hold its casing counts."""

import copy
from collections.abc import Sequence

import torch
from datasets import Dataset

from ..errors import InputError
from ..inference.loading import load_truecaser
from ..models.configuration_truecaser import TruecaserConfig
from ..models.featurisers import RESERVED_IDS, TruecaserFeaturiser
from ..models.modeling_truecaser import TruecaserForCharClassification
from .counting import FOLDS, CountedCorpus
from .pieces import corpus_pieces, pretrained_pieces
from .truecaser_arguments import TruecaserArguments
from .truecaser_data import common_characters
from .warm_start import inherit_weights

_PASSAGES_FOR_CHARACTERS = 200_000

_Built = tuple[TruecaserForCharClassification, list[TruecaserFeaturiser]]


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


def build_truecaser(arguments: TruecaserArguments, passages: Dataset) -> _Built:
    name = arguments.init_from
    return _continued_model(arguments, passages, name) if name else _new_model(arguments, passages)
