"""A new tagger and its tokenizer, put together from the parts that the options name."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import normalizers
from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification, AutoTokenizer, TokenizersBackend

from ...corpora.vectors import join_vectors, read_vectors
from ...errors import InputError
from ...models.configuration_bert_with_truecaser import WITH_CASE_LOSS, BertWithTruecaserConfig
from ...models.configuration_truecaser import TruecaserConfig
from ...models.featurisers import RESERVED_IDS, TaggerFeaturiser, TruecaserFeaturiser
from ...models.modeling_bert_with_truecaser import BertWithTruecaserForTokenClassification
from ...models.modeling_truecaser import TruecaserForCharClassification
from ...models.tag_labels import kin
from ...models.tokenization_bert_with_truecaser import BertWithTruecaserTokenizer
from ...models.words import split_words
from ...runtime.adapters import adapter_base, is_adapter
from ...runtime.checkpoints import local_folder
from ...runtime.identity import Kind
from ...runtime.torch_models import load_model, load_part, piece_limit
from ...text.tags import is_span_scheme
from ..initialising import inherit_weights, label_maps, load_start, load_stock_start, set_dropout, shared_settings
from ..truecaser.merging import pruned
from .arguments import TaggerModelArguments

_READING_TRUE_CASE = ("gold", *WITH_CASE_LOSS)


_Built = tuple[Any, TokenizersBackend]  # Our tagger or a stock one, whose parts differ.


def build_stock_tagger(arguments: TaggerModelArguments, labels: Sequence[str], lowercase: bool) -> _Built:
    """An encoder with Transformers' own linear head, and its tokenizer."""
    model, tokenizer = load_stock_start(str(arguments.encoder), labels, arguments.encoder_dropout)
    model.base_model.requires_grad_(not arguments.freeze_encoder)
    if lowercase:
        # In the tokenizer, it holds for the stock pipeline too. A model's own class would rebuild the normaliser.
        backend = tokenizer.backend_tokenizer
        backend.normalizer = normalizers.Sequence([normalizers.Lowercase(), *filter(None, [backend.normalizer])])
        inherited = {"model_max_length": tokenizer.model_max_length, "model_input_names": tokenizer.model_input_names}
        tokenizer = TokenizersBackend(tokenizer_object=backend, **inherited, **tokenizer.special_tokens_map)
    return model, tokenizer


def _truecaser(
    arguments: TaggerModelArguments, characters: str
) -> tuple[TruecaserForCharClassification | None, TruecaserFeaturiser | None]:
    if arguments.case_vectors == "scratch":
        config = TruecaserConfig(encoder_type="char", vocab_size=RESERVED_IDS + len(characters))
        return TruecaserForCharClassification(config), TruecaserFeaturiser(characters)
    if arguments.case_vectors in ("fixed", "finetuned"):
        model, tokenizer = load_model(arguments.truecaser, Kind.TRUECASER)
        return model, pruned(tokenizer.featuriser, arguments.truecaser_min_count, arguments.truecaser_phrases)
    return None, None


def _static_vectors(arguments: TaggerModelArguments) -> tuple[list[str], np.ndarray | None]:
    # An entry that the tagger would split into several words could never be looked up.
    tables = [
        read_vectors(path, lambda word: split_words(word) == [word], arguments.max_static_words)
        for path in arguments.static_vectors
    ]
    return join_vectors(tables) if tables else ([], None)


@torch.no_grad()
def _set_static_vectors(model: BertWithTruecaserForTokenClassification, vectors: np.ndarray | None) -> None:
    if vectors is not None and model.static_vectors is not None:
        model.static_vectors.weight[:RESERVED_IDS] = 0
        model.static_vectors.weight[RESERVED_IDS:] = torch.from_numpy(vectors)


@torch.no_grad()
def _inherit_head(model: BertWithTruecaserForTokenClassification, encoder: str) -> None:
    """From a stock tagger that has all of the model's tags. The other inputs get no weight, so it starts as that."""
    known = load_part(AutoConfig, encoder).label2id
    if not {*model.config.labels} <= {*known}:
        return
    head = load_part(AutoModelForTokenClassification, encoder, dtype=torch.float32).classifier
    rows, first_column = [known[label] for label in model.config.labels], model.config.char_filters
    model.classifier.weight.zero_()[:, first_column : first_column + head.in_features] = head.weight[rows]
    model.classifier.bias.copy_(head.bias[rows])


def continue_tagger(arguments: TaggerModelArguments, labels: Sequence[str]) -> _Built:
    """The tagger `init_from`, with new types and any new parts, and its tokenizer."""
    name = str(arguments.init_from)
    trained, tokenizer = load_start(name, Kind.TAGGER)
    if trained.config.model_type != BertWithTruecaserConfig.model_type:
        raise InputError(f"{name}: a {trained.config.model_type} model; give it as encoder, not as init_from")
    keeps_own = not arguments.drop_unused_types and is_span_scheme(labels) == is_span_scheme(trained.config.labels)
    renamed = set(map(kin, set(labels) - {*trained.config.labels}))  # `person` takes the place of `PER`.
    own = [label for label in trained.config.labels if keeps_own and (label in labels or kin(label) not in renamed)]
    trained.relabel(list(dict.fromkeys([*own, *labels])))
    config = copy.deepcopy(trained.config)
    set_dropout(config.encoder_config, arguments.encoder_dropout)
    config.update({"_name_or_path": "", "dropout": arguments.dropout, "freeze_encoder": arguments.freeze_encoder})
    old = tokenizer.featuriser
    static_words, vectors = _static_vectors(arguments)
    if arguments.drop_static_vectors:
        config.static_vocab_size = config.static_vector_size = 0
        old.static_words = ()
    if vectors is not None:
        if config.static_vocab_size:
            raise InputError(f"{name}: already has static vectors")
        config.static_vocab_size, config.static_vector_size = RESERVED_IDS + len(vectors), vectors.shape[1]
        config.freeze_static_vectors = arguments.freeze_static_vectors
    truecaser, case_inputs = trained.truecaser, (old.truecaser, old.reads_true_case)
    if arguments.case_vectors:
        truecaser, truecaser_featuriser = _truecaser(arguments, old.characters)
        case_inputs = truecaser_featuriser, arguments.case_vectors in _READING_TRUE_CASE
        config.case_vectors, config.truecaser_config = arguments.case_vectors, truecaser and truecaser.config
    tokenizer._use(TaggerFeaturiser(old.characters, static_words or old.static_words, *case_inputs))
    config = BertWithTruecaserConfig.from_dict(config.to_dict())  # Checks the settings, and clears the parts' paths.
    model, trained.truecaser = BertWithTruecaserForTokenClassification(config, truecaser=truecaser), None
    inherit_weights(model, trained)
    _set_static_vectors(model, vectors)
    return model, tokenizer


def build_tagger(arguments: TaggerModelArguments, labels: Sequence[str], characters: str, lowercase: bool) -> _Built:
    """A new tagger with a CRF, and its tokenizer."""
    encoder = encoder_tokenizer = None
    if arguments.encoder:
        folder = local_folder(arguments.encoder)
        # An adapter's low-rank weights are loaded later, when the model gets an adapter of its own.
        base = adapter_base(folder) if is_adapter(folder) else arguments.encoder
        settings = set_dropout(load_part(AutoConfig, base), arguments.encoder_dropout)
        encoder = load_part(AutoModel, base, config=settings, dtype=torch.float32)
        encoder_tokenizer = load_part(AutoTokenizer, base)
        encoder_tokenizer.model_max_length = piece_limit(encoder, encoder_tokenizer)
    static_words, vectors = _static_vectors(arguments)
    truecaser, truecaser_featuriser = _truecaser(arguments, characters)

    config = BertWithTruecaserConfig(
        encoder_config=encoder and encoder.config,
        attn_implementation=encoder and encoder.config._attn_implementation,  # type: ignore[call-arg]
        static_vocab_size=0 if vectors is None else RESERVED_IDS + len(vectors),
        static_vector_size=0 if vectors is None else vectors.shape[1],
        truecaser_config=truecaser and truecaser.config,
        char_vocab_size=RESERVED_IDS + len(characters),
        **shared_settings(arguments, BertWithTruecaserConfig),
        **label_maps(labels),
    )
    model = BertWithTruecaserForTokenClassification(config, encoder, truecaser)
    _set_static_vectors(model, vectors)
    if arguments.encoder and model.lstm is None and not is_adapter(folder):
        _inherit_head(model, arguments.encoder)
    reads_true_case = arguments.case_vectors in _READING_TRUE_CASE
    featuriser = TaggerFeaturiser(characters, static_words, truecaser_featuriser, reads_true_case)
    return model, BertWithTruecaserTokenizer.from_featuriser(featuriser, encoder_tokenizer, lowercase=lowercase)
