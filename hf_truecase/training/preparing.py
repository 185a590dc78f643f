"""A user's data set as the inputs and labels of any of the three models, for a `Trainer` of their own."""

import random
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from datasets import Dataset, DatasetDict

from ..corpora.sentences import Selection
from ..errors import InputError
from ..models.layers import IGNORED
from ..models.letter_case import case_labels, lower
from ..runtime.identity import Kind, identity_of
from ..runtime.torch_models import piece_limit
from ..text.marks import mark_of_label
from ..text.tags import is_span_scheme
from .passages import split_passages
from .punctuator.data import PunctuatorCollator, cut_passages
from .punctuator.noise import SpeechNoise
from .tagger.data import cut_to_length, standard_split

_Row = dict[str, list[int]]
_TRUECASER_WORDS, _PUNCTUATOR_WORDS = 80, 100


def _truecaser_rows(texts: list[str], tokenizer: Any) -> Iterator[_Row]:
    rng = random.Random(0)
    for text in texts:
        for passage in split_passages(text, "en", _TRUECASER_WORDS, rng):
            yield {**tokenizer(lower(passage)), "labels": case_labels(passage)}


def _punctuator_rows(texts: list[str], model: Any, tokenizer: Any) -> Iterator[_Row]:
    collator, rng = PunctuatorCollator(tokenizer, SpeechNoise(), piece_limit(model, tokenizer)), random.Random(0)
    ids = {mark_of_label(label): index for index, label in sorted(model.config.id2label.items(), reverse=True)}
    for text in texts:
        for passage in cut_passages([text], _PUNCTUATOR_WORDS, rng):
            row = {name: values[0].tolist() for name, values in collator([{"text": passage["text"]}]).items()}
            yield row | {"labels": [ids.get(mark, IGNORED) for mark in row["labels"]]}


def _tagger_row(row: Mapping[str, list[str]], label_ids: Mapping[str, int], tokenizer: Any) -> _Row:
    for tag in row["tags"]:
        if tag not in label_ids:
            raise InputError(f"the model has no tag {tag}; give the data's tags to from_pretrained as id2label")
    encoded = tokenizer(row["tokens"], is_split_into_words=True, truncation=True)
    labels = []
    for previous, token in pairwise([None, *encoded.word_ids()]):
        if token is None or token == previous:
            labels.append(IGNORED)
        else:
            labels.append(label_ids[row["tags"][token]])
    return {**encoded, "labels": labels}


def prepare_dataset(
    dataset: Any, model: Any, tokenizer: Any, *, text_column: str | None = None, tag_column: str | None = None
) -> Any:
    """A `Dataset` or `DatasetDict`, ready for `DataCollatorForTokenClassification`. Long rows become several.

    A tagger takes tokens and tags, a truecaser well-cased `text`, and a punctuator punctuated `text`.
    """
    if isinstance(dataset, DatasetDict):
        options = {"text_column": text_column, "tag_column": tag_column}
        return DatasetDict({name: prepare_dataset(part, model, tokenizer, **options) for name, part in dataset.items()})
    if not isinstance(dataset, Dataset):
        raise TypeError(f"expected a Dataset or a DatasetDict, not a {type(dataset).__name__}")
    kind = identity_of(model.config.to_dict(), model.name_or_path).task
    if kind == Kind.TAGGER:
        labels = [label for _, label in sorted(model.config.id2label.items())]
        task = "ner" if is_span_scheme(labels) else "pos"
        rows = standard_split(dataset, Selection(task, text_column, tag_column, tuple(labels)), "the data set")
        rows, ids = cut_to_length(rows, tokenizer, task), {label: index for index, label in enumerate(labels)}
        return rows.map(lambda row: _tagger_row(row, ids, tokenizer), remove_columns=rows.column_names)
    column = text_column or "text"
    if column not in dataset.column_names:
        raise InputError(f"no column is named {column!r}; there are: {', '.join(dataset.column_names)}")

    def encode(values: list[str | None]) -> dict[str, list[list[int]]]:
        texts = list(filter(None, values))
        if kind == Kind.TRUECASER:
            made, names = list(_truecaser_rows(texts, tokenizer)), tokenizer.model_input_names
        else:
            made, names = list(_punctuator_rows(texts, model, tokenizer)), ["input_ids", "attention_mask"]
        return {name: [row[name] for row in made] for name in (*names, "labels")}

    return dataset.map(encode, batched=True, input_columns=column, remove_columns=dataset.column_names)
