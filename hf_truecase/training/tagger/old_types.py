"""Keeping the entity types of the starting model when the training files do not mark them.

To a tagger, an unmarked name is an example of "no entity". So the starting model marks its own types in such files,
and the run ends with a table that shows how well they were kept.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ...corpora.sentences import Sentence
from ...evaluation.taggers import TypeRules, evaluate_tagger
from ...models.tag_labels import kin
from ...runtime.checkpoints import fingerprint, locate
from ...runtime.identity import has_token_head, labels_of, read_config
from ...tasks.tagger import Tagger
from ...text.casings import AS_WRITTEN
from ...text.tags import OUTSIDE, UNKNOWN_TYPE, is_span_scheme, mentions, tags_from_mentions, to_iob2
from ..augmentation import Batch
from .arguments import TaggerModelArguments
from .data import Split, entity_types

_SENTENCES_IN_THE_TABLE = 1000


def starting_tagger(arguments: TaggerModelArguments) -> str | None:
    """Return the entity tagger that a run is fine-tuned from, if it is to keep that model's types."""
    name = arguments.init_from or (arguments.encoder if arguments.stock_model else None)
    if name is None or arguments.drop_unused_types:
        return None
    config = read_config(name)
    return name if has_token_head(config) and is_span_scheme(labels_of(config)) else None


def unmarked_types(start: str, marked: Collection[str]) -> list[str]:
    """Return those types of the tagger `start` that are not among `marked` under any of their usual names."""
    own = entity_types(labels_of(read_config(start)))
    return [name for name in own if kin(name) not in map(kin, marked)]


def with_predicted_types(marked: Sequence[str], predicted: Sequence[str], types: Mapping[str, str]) -> list[str]:
    """Add the predicted entities of `types` to a sentence's tags, under the names that `types` gives them.

    The file's own entities win. If one overlaps a predicted entity, the rest of that entity is masked from the loss.
    """
    tags = to_iob2(marked)
    for mention in mentions(predicted):
        if mention.type not in types:
            continue
        words = range(mention.start, mention.end)
        if all(tags[word] == OUTSIDE for word in words):
            tags[mention.start : mention.end] = [f"I-{types[mention.type]}"] * len(words)
            tags[mention.start] = f"B-{types[mention.type]}"
            continue
        for word in words:
            if tags[word] == OUTSIDE:
                tags[word] = f"B-{UNKNOWN_TYPE}"
    return tags


def _predicted_tags(tagger: Tagger, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    return [[token.tag for token in tokens] for tokens in tagger.tag_tokens(sentences, robust=True)]


def _label_batch(batch: Batch, start: str, types_by_source: Mapping[int, Mapping[str, str]], stamps: object) -> Batch:
    """`stamps` is not read. It makes `datasets` drop its cache when the model changes."""
    predictions = _predicted_tags(Tagger.from_pretrained(start), batch["tokens"])
    tags = []
    for marked, predicted, source in zip(batch["tags"], predictions, batch["source"], strict=True):
        tags.append(with_predicted_types(marked, predicted, types_by_source[source]))
    return {"tags": tags}


def label_old_types(train: Split, start: str, tags_by_source: dict[int, list[str]]) -> Split:
    """Let `start` mark each of its types in the files that lack it, and add those tags to `tags_by_source`."""
    marked_anywhere = entity_types([tag for tags in tags_by_source.values() for tag in tags])
    names_in_files = {kin(name): name for name in marked_anywhere}  # A file's `person` takes the place of `PER`.
    types_by_source = {}
    for source, tags in tags_by_source.items():
        missing = unmarked_types(start, entity_types(tags))
        types_by_source[source] = {name: names_in_files.get(kin(name), name) for name in missing}
        tags += [f"{prefix}-{name}" for name in types_by_source[source].values() for prefix in "BI"]
    if not any(types_by_source.values()):
        return train
    options = {"start": start, "types_by_source": types_by_source, "stamps": fingerprint(locate(start))}
    return train.map(_label_batch, batched=True, batch_size=5000, fn_kwargs=options, features=train.features)


def _f1_by_type(tagger: Tagger, sentences: Sequence[Sentence], types: Sequence[str]) -> dict[str, float]:
    """A type that none of the sentences holds gets no score."""
    present = entity_types([tag for sentence in sentences for tag in sentence.tags])
    rules = TypeRules(kept=[name for name in types if name in present])
    if not rules.kept:
        return {}
    report: Any = evaluate_tagger(tagger, sentences, "ner", rules, robust=True, casings=[AS_WRITTEN])
    return {name: scores["f1"] for name, scores in report["casings"][AS_WRITTEN]["by_type"].items()}


def type_table(folder: str, start: str | None, dev: Sequence[Sentence], marked: Sequence[str]) -> str:
    """Return a table of each marked type's F1 on `dev`, and of each old type's F1 against the starting model's tags."""
    tagger, dev = Tagger.from_pretrained(folder), dev[:_SENTENCES_IN_THE_TABLE]
    scores, agreement = _f1_by_type(tagger, dev, marked), {}
    old_types = unmarked_types(start, marked) if start else []
    if start and old_types:
        before = []
        predictions = _predicted_tags(Tagger.from_pretrained(start), [sentence.tokens for sentence in dev])
        for sentence, predicted in zip(dev, predictions, strict=True):
            # What the files mark is meant to differ from the starting model.
            masked = [mention._replace(type=UNKNOWN_TYPE) for mention in mentions(sentence.tags)]
            tags = tags_from_mentions(masked, len(sentence.tokens))
            same_names = {name: name for name in old_types}
            before.append(Sentence(sentence.tokens, with_predicted_types(tags, predicted, same_names)))
        agreement = _f1_by_type(tagger, before, old_types)

    def percent(fraction: float | None) -> str:
        return "-" if fraction is None else f"{100 * fraction:.1f}"

    width = max(map(len, ["Type", *marked, *old_types]))
    lines = [f"On {len(dev):,} dev sentences:", f"{'Type':<{width}}  {'F1':>5}  Agreement with the starting model"]
    for name in (*marked, *old_types):
        lines.append(f"{name:<{width}}  {percent(scores.get(name)):>5}  {percent(agreement.get(name)):>5}")
    return "\n".join(lines)
