"""Tagger training data: loading it, cutting it to the encoder's length, and making batches."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import torch
from datasets import Dataset, Features, IterableDataset, List, Value, load_dataset, load_from_disk
from transformers import TokenizersBackend, TrainerCallback, TrainerState, TrainingArguments

from ...corpora.records import TAG_FIELDS, sentence_from_record
from ...corpora.sentences import Selection, with_context
from ...corpora.tagged import read_tagged
from ...errors import InputError
from ...models.featurisers import pad_rows
from ...models.layers import IGNORED
from ...models.letter_case import lower, upper
from ...models.tokenization_bert_with_truecaser import BertWithTruecaserTokenizer
from ...models.words import align_pieces, first_pieces, joined_spans, word_spans
from ...text.tags import OUTSIDE, UNKNOWN_TYPE, continuation, to_iob2
from ..augmentation import Batch, CasingDraw
from ..rows import cached_dataset, file_stamps, matching_files

Split: TypeAlias = Dataset | IterableDataset
# `source` numbers the file or pattern that a row came from.
_FEATURES = Features({"tokens": List(Value("string")), "tags": List(Value("string")), "source": Value("int32")})


def _file_rows(
    sources: Sequence[Sequence[tuple[str, int, int]]], selection: Selection, context_words: int
) -> Iterator[dict[str, Any]]:
    for source, stamps in enumerate(sources):
        for path, *_ in stamps:
            sentences = read_tagged(path, selection)
            if context_words:
                sentences = list(with_context(sentences, context_words))
            for sentence in sentences:
                yield {"tokens": sentence.tokens, "tags": sentence.tags, "source": source}


def load_files(patterns: Sequence[str], selection: Selection, context_words: int = 0) -> Dataset:
    """Tagged files as a data set on disk, cached until a file changes. A pattern may hold `*`."""
    sources = tuple(tuple(file_stamps(matching_files(name) or [name])) for name in patterns)
    return cached_dataset(_file_rows, _FEATURES, sources=sources, selection=selection, context_words=context_words)


def _standard_row(record: dict[str, Any], index: int, selection: Selection, name: str) -> dict[str, Any]:
    try:
        sentence = sentence_from_record(record, selection)
    except InputError as error:
        raise InputError(f"{name}, row {index + 1}: {error}") from None
    return {"tokens": sentence.tokens, "tags": sentence.tags, "source": 0}


def load_named(name: str, config: str | None, streaming: bool, selection: Selection) -> dict[str, Split]:
    """The splits of a data set from the Hub, a folder of data files, or a folder that `save_to_disk` wrote."""
    try:
        if os.path.isfile(os.path.join(name, "dataset_dict.json")):
            splits = {
                key: part.to_iterable_dataset() if streaming else part for key, part in load_from_disk(name).items()
            }
        else:
            splits = load_dataset(name, config, streaming=streaming)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{name}: cannot load this data set: {str(error).splitlines()[0]}") from error
    return {split: standard_split(dataset, selection, f"{name} ({split})") for split, dataset in splits.items()}


def standard_split(dataset: Split, selection: Selection, name: str) -> Split:
    """With the columns of `load_files`, and tags by name."""
    columns = dataset.column_names or list(next(iter(dataset)))
    wanted = [selection.tag_column] if selection.tag_column else TAG_FIELDS[selection.task or "ner"]
    tag_column = next((column for column in wanted if column in columns), None)
    names = getattr(getattr((dataset.features or {}).get(tag_column), "feature", None), "names", None)
    options = {"selection": replace(selection, labels=names or selection.labels), "name": name}
    rows = dataset.map(_standard_row, with_indices=True, fn_kwargs=options, remove_columns=columns, features=_FEATURES)
    return rows.filter(bool, input_columns="tokens")  # A text that its annotator skipped has none.


def tags_by_source(dataset: Split) -> dict[int, set[str]]:
    """The tags that occur in each file or pattern."""
    found: dict[int, set[str]] = {}
    for batch in dataset.iter(1000):
        for source, tags in zip(batch["source"], batch["tags"], strict=True):
            found.setdefault(source, set()).update(tags)
    return found


def entity_types(tags: Iterable[str]) -> list[str]:
    """Return the types that tags of any scheme name, in alphabetical order."""
    return sorted({to_iob2([tag])[0][2:] for tag in set(tags) - {OUTSIDE}} - {UNKNOWN_TYPE})


def label_list(tags: Iterable[str], task: str) -> list[str]:
    """Return a model's labels: the POS tags, or `O` and both IOB2 tags of each type."""
    if task == "pos":
        return sorted(set(tags))
    return [OUTSIDE] + [f"{prefix}-{name}" for name in entity_types(tags) for prefix in "BI"]


def _cuts(tokens: Sequence[str], tags: Sequence[str], tokenizer: TokenizersBackend, room: int) -> Iterator[slice]:
    """Runs of tokens that fit `room` pieces in any casing, cut between entities where that can be."""
    if len(" ".join(tokens).encode()) * 2 <= room:
        yield slice(len(tokens))
        return
    costs = [0] * len(tokens)
    for recase in (str, lower, upper):
        spellings = [f" {recase(token)}" for token in tokens]
        for index, pieces in enumerate(tokenizer.backend_tokenizer.encode_batch(spellings, add_special_tokens=False)):
            costs[index] = max(costs[index], sum(pieces.attention_mask))
    start = 0
    for index in range(1, len(tokens)):
        if sum(costs[start : index + 1]) > room:
            cut = next((cut for cut in range(index, start, -1) if not tags[cut].startswith("I-")), index)
            yield slice(start, cut)
            start = cut
    yield slice(start, len(tokens))


def _cut_batch(batch: Batch, tokenizer: TokenizersBackend, task: str) -> Batch:
    room = tokenizer.model_max_length - tokenizer.num_special_tokens_to_add()
    rows: Batch = {name: [] for name in _FEATURES}
    for tokens, tags, source in zip(batch["tokens"], batch["tags"], batch["source"], strict=True):
        if not tokens:
            continue
        for cut in _cuts(tokens, tags, tokenizer, room):
            rows["tokens"].append(tokens[cut])
            rows["tags"].append(to_iob2(tags[cut]) if task == "ner" else tags[cut])
            rows["source"].append(source)
    encodings = tokenizer.backend_tokenizer.encode_batch([" ".join(tokens) for tokens in rows["tokens"]])
    rows["length"] = [sum(encoding.attention_mask) for encoding in encodings]
    return rows


def cut_to_length(dataset: Split, tokenizer: TokenizersBackend, task: str) -> Split:
    """Cut sentences that the encoder could not read whole, so that no word is lost to truncation."""
    features = Features({**_FEATURES, "length": Value("int32")})
    return dataset.map(_cut_batch, batched=True, fn_kwargs={"tokenizer": tokenizer, "task": task}, features=features)


@dataclass
class TaggerCollator(TrainerCallback):
    """Makes inputs and labels from rows of tokens and tags, for our tagger or a stock one.

    A model's words can be smaller than a corpus's tokens (`U.S.` is four). In training rows, which have a `row`
    number, each of them gets a label. Elsewhere only a token's first does, so that scores are over the corpus's tokens.

    Attributes:
        open_tags: For each source, the tags that its `O` words may have too.
        redraws: The scenario's draws, one for each copy of the data, if casing is to be drawn afresh each epoch.
        open_handles: Whether the name in an `O` token `@name` goes without a label.
    """

    tokenizer: TokenizersBackend
    label_ids: dict[str, int]
    open_tags: dict[int, list[bool]] = field(default_factory=dict)
    redraws: Sequence[CasingDraw] = ()
    epoch: int = 0
    open_handles: bool = False

    def on_epoch_begin(self, args: TrainingArguments, state: TrainerState, *_: object, **__: object) -> None:
        self.epoch = int(state.epoch or 0)

    def __call__(self, rows: Sequence[dict[str, Any]]) -> dict[str, torch.Tensor]:
        texts = [" ".join(self._tokens(row)) for row in rows]
        options = {}
        if isinstance(self.tokenizer, BertWithTruecaserTokenizer):
            options["original"] = [" ".join(row["original_tokens"]) for row in rows]
        encoded = self.tokenizer(texts, padding=True, truncation=True, return_offsets_mapping=True, **options)
        encoded.pop("word_joins", None)  # A word that has no label here is meant to be open.
        labels = list(map(self._labels, rows, texts, encoded.pop("offset_mapping")))
        batch = {name: pad_rows(values) for name, values in encoded.items()} | {"labels": pad_rows(labels, IGNORED)}
        if self.open_tags and "row" in rows[0]:
            batch["open_tags"] = pad_rows([self.open_tags[row["source"]] for row in rows])
        return {name: torch.from_numpy(values) for name, values in batch.items()}

    def _tokens(self, row: dict[str, Any]) -> list[str]:
        if not self.redraws or "row" not in row:
            return row["tokens"]
        return self.redraws[row["copy"]](row["original_tokens"], row["row"], self.epoch)

    def _labels(self, row: dict[str, Any], text: str, pieces: Sequence[tuple[int, int]]) -> list[int]:
        words = word_spans(text)
        token_ends = [end for _, end in joined_spans(row["tokens"])]
        labels = [IGNORED] * len(pieces)
        previous_token, previous_tag = -1, OUTSIDE
        for word, position in first_pieces(align_pieces(words, pieces)).items():
            token = bisect_right(token_ends, words[word][0])
            tag = row["tags"][token]
            if tag[1:] == f"-{UNKNOWN_TYPE}":
                continue
            if token == previous_token:
                is_open = self.open_handles and tag == OUTSIDE and row["tokens"][token].startswith("@")
                if "row" in row and not is_open:
                    labels[position] = self.label_ids[continuation(tag)]
                continue
            if tag.startswith("I-") and continuation(previous_tag) != tag and f"B-{tag[2:]}" in self.label_ids:
                tag = f"B-{tag[2:]}"  # The entity's first token was blank, and has no piece.
            labels[position] = self.label_ids[tag]
            previous_token, previous_tag = token, tag
        return labels
