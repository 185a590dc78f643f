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
from ..models.words import align_pieces, joined_spans
from ..runtime.identity import Kind, identity_of
from ..runtime.torch_models import piece_limit
from ..text.marks import NO_MARK, mark_of, mark_of_label, written_words
from ..text.tags import is_span_scheme
from .passages import split_passages
from .tagger.data import cut_to_length, standard_split

_Row = dict[str, list[int]]
_TRUECASER_WORDS, _PUNCTUATOR_WORDS = 80, 100


def _truecaser_rows(texts: list[str], tokenizer: Any) -> Iterator[_Row]:
    rng = random.Random(0)
    for text in texts:
        for passage in split_passages(text, "en", _TRUECASER_WORDS, rng):
            yield {**tokenizer(lower(passage)), "labels": case_labels(passage)}


def _punctuator_rows(texts: list[str], model: Any, tokenizer: Any) -> Iterator[_Row]:
    """A word's last subword token gets the label of its punctuation, and its other tokens the label for none."""
    rng, limit = random.Random(0), piece_limit(model, tokenizer)
    ids = {mark_of_label(label): index for index, label in sorted(model.config.id2label.items(), reverse=True)}
    for text in texts:
        for passage in split_passages(text, "en", _PUNCTUATOR_WORDS, rng):
            words = written_words(passage)
            if not words:
                continue
            spoken = [lower(word.word) for word in words]
            encoded = tokenizer(" ".join(spoken), truncation=True, max_length=limit, return_offsets_mapping=True)
            labels = []
            for owner, following in pairwise([*align_pieces(joined_spans(spoken), encoded["offset_mapping"]), None]):
                if owner is None:
                    labels.append(IGNORED)
                else:
                    labels.append(ids.get(NO_MARK if owner == following else mark_of(words[owner].after), IGNORED))
            yield {**encoded, "labels": labels}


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
    """Tokenise and label a data set for `Trainer` and `DataCollatorForTokenClassification`. Long rows become several.

    Args:
        dataset: A `Dataset` or a `DatasetDict`. A tagger takes tokens and tags, a truecaser well-cased text, and a
            punctuator punctuated text.
        model: The model that is to be trained.
        tokenizer: Its tokenizer.
        text_column: The column of texts or tokens. By default it is found by its name.
        tag_column: The column of tags. By default it is found by its name.

    Returns:
        A data set of the same kind, with the model's inputs and `labels`.

    Example:
        `Trainer(model, train_dataset=prepare_dataset(dataset, model, tokenizer), data_collator=collator)`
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
    if kind == Kind.PUNCTUATOR:
        # A stock token classifier returns a mean loss. This tells the Trainer to divide it among accumulated batches.
        model.accepts_loss_kwargs = False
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
