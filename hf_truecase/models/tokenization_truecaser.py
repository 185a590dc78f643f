"""The truecaser's tokenizer: one token for each character."""

from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from transformers import BatchEncoding

from .featurisers import PAD_ID, UNKNOWN_ID, TruecaserFeaturiser
from .letter_case import lower
from .tokenization_base import FeaturisingTokenizer


class TruecaserTokenizer(FeaturisingTokenizer):
    """The truecaser's tokenizer. Token `i` is character `i`, so labels line up with the text.

    For a word encoder it ignores the input's case. It takes the arguments of any fast tokenizer.

    Example:
        `AutoTokenizer.from_pretrained(hf_truecase.pretrained("truecaser-en"))("hi anna")` has seven `input_ids`.
    """

    featuriser_class = TruecaserFeaturiser
    featuriser: TruecaserFeaturiser

    @classmethod
    def from_featuriser(cls, featuriser: TruecaserFeaturiser) -> "TruecaserTokenizer":
        backend = Tokenizer(models.WordLevel({"[PAD]": PAD_ID, "[UNK]": UNKNOWN_ID, **featuriser.char_ids}, "[UNK]"))
        backend.pre_tokenizer = pre_tokenizers.Split(Regex(r"[\s\S]"), "isolated")
        backend.decoder = decoders.Fuse()
        return cls(
            featuriser=featuriser,
            tokenizer_object=backend,
            pad_token="[PAD]",
            unk_token="[UNK]",
            split_special_tokens=True,
        )

    def __call__(self, text: Any, text_pair: None = None, *, return_tensors: Any = None, **kwargs: Any) -> Any:
        if kwargs.get("is_split_into_words"):
            raise ValueError("the truecaser reads spaces too: join the words into one string")
        texts = [text] if isinstance(text, str) else list(text)
        if self.featuriser.pieces is not None:
            texts = list(map(lower, texts))
        encoded: BatchEncoding = self._encode_rows(texts, text_pair=text_pair, **kwargs)
        if self.extra_fields:
            rows = []
            sources = encoded.get("overflow_to_sample_mapping", range(len(texts)))
            for source, encoding in zip(sources, encoded.encodings or (), strict=True):
                kept = [span for span in encoding.offsets if span[0] < span[1]]
                rows.append(self.featuriser(texts[source][kept[0][0] : kept[-1][1]] if kept else ""))
            encoded.update({name: [row[name] for row in rows] for name in self.extra_fields})
        is_padded = kwargs.get("padding", False) not in (False, "do_not_pad")
        return self._finish(encoded, isinstance(text, str), is_padded, return_tensors)


TruecaserTokenizer.register_for_auto_class()
