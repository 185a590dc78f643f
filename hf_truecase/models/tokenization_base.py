"""What both tokenizers share: extra input fields, their padding, and the file that holds their vocabularies."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from transformers import BatchEncoding, TokenizersBackend

from .featurisers import FEATURISER_FILE, PAD_ID, load_featuriser, save_featuriser
from .phrase_counts import PHRASE_FILE


def _plain_rows(rows: Any) -> list[Any]:
    """With lists in place of tensors and arrays."""
    return [row.tolist() if hasattr(row, "tolist") else row for row in rows]


class FeaturisingTokenizer(TokenizersBackend):
    """A tokenizer with a featuriser. Subclasses define no `__init__`, or Transformers would rebuild their backend."""

    vocab_files_names: ClassVar[dict[str, str]] = {  # type: ignore[misc]
        "tokenizer_file": "tokenizer.json",
        "featuriser_file": FEATURISER_FILE,
        "phrase_file": PHRASE_FILE,
    }
    featuriser_class: ClassVar[Any]

    def __init__(self, *, featuriser: Any = None, featuriser_file: str | None = None, **kwargs: Any) -> None:
        phrase_file = kwargs.pop("phrase_file", None)
        if featuriser is None:
            if featuriser_file is None:
                raise ValueError(f"the checkpoint has no {FEATURISER_FILE}")
            featuriser = load_featuriser(self.featuriser_class, featuriser_file, phrase_file)
        kwargs.pop("model_input_names", None)
        super().__init__(**kwargs)
        self._use(featuriser)

    def _use(self, featuriser: Any) -> None:
        self.featuriser = featuriser
        self.extra_fields = [name for name in featuriser.field_names if name != "input_ids"]
        self.model_input_names = ["input_ids", "attention_mask", *self.extra_fields]

    def _save_pretrained(self, save_directory: Any, file_names: tuple[str, ...], **kwargs: Any) -> tuple[str, ...]:  # type: ignore[override]
        # Not `save_pretrained`, which would upload before these files are written.
        prefix = kwargs.get("filename_prefix")
        files = save_featuriser(self.featuriser, Path(save_directory), f"{prefix}-" if prefix else "")
        return super()._save_pretrained(save_directory, (*file_names, *map(str, files)), **kwargs)

    def _encode_rows(self, texts: Sequence[Any], **kwargs: Any) -> BatchEncoding:
        """The backend's fields for a batch, as lists."""
        if kwargs.get("text_pair") is not None:
            raise ValueError(f"{type(self).__name__} takes single texts, not pairs")
        self._check_side(kwargs.get("padding_side"))
        return super().__call__(list(texts), **kwargs)

    def _finish(self, encoded: BatchEncoding, is_single: bool, is_padded: bool, return_tensors: Any) -> BatchEncoding:
        fields = dict(encoded)
        if is_padded or return_tensors is not None:
            fields |= self._pad_extra_fields(fields)
        if is_single and return_tensors is None and "overflow_to_sample_mapping" not in fields:
            fields = {name: rows[0] if isinstance(rows[0], list) else rows for name, rows in fields.items()}
        return BatchEncoding(fields, encoded.encodings, tensor_type=return_tensors)

    def _check_side(self, padding_side: str | None) -> None:
        if (padding_side or self.padding_side) != "right":
            raise ValueError(f"{type(self).__name__} pads on the right only")

    def _pad_extra_fields(self, fields: Mapping[str, Any]) -> dict[str, list[list[int]]]:
        """Fields that run beside `input_ids` take its width, and the others that of their longest row."""
        padded = {}
        for name in self.extra_fields:
            if name in fields:
                rows = list(map(list, _plain_rows(fields[name])))
                width = max([1, *map(len, fields["input_ids"] if name in ("word_index", "case_hints") else rows)])
                padded[name] = [row + [PAD_ID] * (width - len(row)) for row in rows]
        return padded

    def pad(self, encoded_inputs: Any, padding: Any = True, **kwargs: Any) -> BatchEncoding:  # type: ignore[override]
        self._check_side(kwargs.get("padding_side"))
        if not isinstance(encoded_inputs, Mapping):
            encoded_inputs = {name: [row[name] for row in encoded_inputs] for name in encoded_inputs[0]}
        first = next(iter(encoded_inputs["input_ids"]), 0)
        is_single = not isinstance(first, (list, tuple)) and not getattr(first, "ndim", 0)
        fields = {name: [value] if is_single else value for name, value in encoded_inputs.items()}
        return_tensors = kwargs.pop("return_tensors", None)
        if return_tensors is None and hasattr(first, "ndim"):
            return_tensors = "pt" if hasattr(first, "detach") else "np"
        fields = {name: _plain_rows(rows) for name, rows in fields.items()}
        extras = {name: fields.pop(name) for name in self.extra_fields if name in fields}
        fields = {**super().pad(fields, padding=padding, **kwargs), **extras}
        if padding not in (False, "do_not_pad"):
            fields |= self._pad_extra_fields(fields)
        if is_single:
            fields = {name: rows[0] for name, rows in fields.items()}
        return BatchEncoding(fields, tensor_type=return_tensors)
