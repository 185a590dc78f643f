"""The tagger's tokenizer: the encoder's pieces, with the words and characters that they belong to."""

import json
from typing import Any

from tokenizers import Encoding, Tokenizer, models
from transformers import TokenizersBackend

from .featurisers import PAD_ID, UNKNOWN_ID, TaggerFeaturiser
from .letter_case import lower
from .tokenization_base import FeaturisingTokenizer
from .words import WORD_PATTERN, Span, joined_spans, word_spans

_STATIC_MAX_LENGTH = 4096


def split_into_words(backend: Tokenizer) -> Tokenizer:
    """A copy of `backend` whose pieces never cross the tagger's words, and that neither pads nor truncates."""
    stored = json.loads(backend.to_str())

    def treat_words_alike(part: Any) -> Any:
        # Byte-level pieces mark a word's start by its space, which is gone once words are split.
        if isinstance(part, dict) and "add_prefix_space" in part:
            return part | {"add_prefix_space": True, "trim_offsets": False}
        if isinstance(part, dict) and "prepend_scheme" in part:
            return part | {"prepend_scheme": "always"}
        if isinstance(part, dict) and part["type"] == "Sequence":
            steps = "pretokenizers" if "pretokenizers" in part else "processors"
            return part | {steps: list(map(treat_words_alike, part[steps]))}
        return part

    split = {"type": "Split", "pattern": {"Regex": WORD_PATTERN}, "behavior": "Removed", "invert": True}
    steps = [split, treat_words_alike(stored["pre_tokenizer"])]
    stored["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": list(filter(None, steps))}
    stored["post_processor"] = treat_words_alike(stored["post_processor"])
    return Tokenizer.from_str(json.dumps(stored | {"padding": None, "truncation": None}))


class BertWithTruecaserTokenizer(FeaturisingTokenizer):
    """The tagger's tokenizer, which adds each word's characters and the truecaser's inputs to the subword tokens.

    It takes raw text or, with `is_split_into_words`, lists of tokens. Both give the same words.

    Example:
        `model(**tokenizer("anna lives in oslo", return_tensors="pt")).tags` holds a tag for each of the four words.
    """

    featuriser_class = TaggerFeaturiser
    featuriser: TaggerFeaturiser

    @classmethod
    def from_featuriser(
        cls, featuriser: TaggerFeaturiser, encoder_tokenizer: TokenizersBackend | None = None, **options: Any
    ) -> "BertWithTruecaserTokenizer":
        """Without an encoder's tokenizer, every word is one unknown piece. `lowercase=True` lowers all input."""
        inherited: dict[str, Any]
        if encoder_tokenizer is None:
            backend = Tokenizer(models.WordPiece({"[PAD]": PAD_ID, "[UNK]": UNKNOWN_ID}, unk_token="[UNK]"))
            inherited = {"pad_token": "[PAD]", "unk_token": "[UNK]", "model_max_length": _STATIC_MAX_LENGTH}
        else:
            backend = encoder_tokenizer.backend_tokenizer
            inherited = {**encoder_tokenizer.special_tokens_map, "model_max_length": encoder_tokenizer.model_max_length}
        options = inherited | {"split_special_tokens": True} | options
        return cls(featuriser=featuriser, tokenizer_object=split_into_words(backend), **options)

    def __call__(
        self, text: Any, text_pair: None = None, *, original: Any = None, return_tensors: Any = None, **kwargs: Any
    ) -> Any:
        """`original` is `text` in its true case, for gold case vectors and the truecaser's loss. Default: `text`."""
        is_split = kwargs.get("is_split_into_words", False)
        is_single = isinstance(text, str) or (is_split and (not len(text) or isinstance(text[0], str)))
        original = text if original is None else original
        inputs, originals = ([text], [original]) if is_single else (list(text), list(original))
        if self.init_kwargs.get("lowercase"):
            if is_split:
                inputs = [list(map(lower, tokens)) for tokens in inputs]
            else:
                inputs = list(map(lower, inputs))
        encoded = self._encode_rows(inputs, text_pair=text_pair, **kwargs)

        texts = inputs
        if is_split:
            texts, originals = list(map(" ".join, inputs)), list(map(" ".join, originals))
        if list(map(len, texts)) != list(map(len, originals)):
            raise ValueError("original must differ from text in case alone")
        words = list(map(word_spans, texts))
        rows = []
        sources = encoded.get("overflow_to_sample_mapping", range(len(texts)))
        for source, encoding in zip(sources, encoded.encodings or (), strict=True):
            pieces = _offsets_in_joined(encoding, inputs[source]) if is_split else encoding.offsets
            rows.append(self.featuriser(texts[source], words[source], pieces, originals[source]))
        encoded.update({name: [row[name] for row in rows] for name in self.extra_fields})
        is_padded = kwargs.get("padding", False) not in (False, "do_not_pad")
        return self._finish(encoded, is_single, is_padded, return_tensors)


def _offsets_in_joined(encoding: Encoding, tokens: list[str]) -> list[Span]:
    """The backend counts a split input's offsets from the start of each token."""
    starts = [start for start, _ in joined_spans(tokens)]
    offsets = []
    for token, (start, end) in zip(encoding.word_ids, encoding.offsets, strict=True):
        if token is None:
            offsets.append((0, 0))
        else:
            offsets.append((starts[token] + start, starts[token] + end))
    return offsets


BertWithTruecaserTokenizer.register_for_auto_class()
