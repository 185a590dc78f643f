"""Model-labelled training data: a cased NER model tags raw text while it still has its case."""

import logging
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import MISSING, dataclass
from itertools import chain
from pathlib import Path

import torch

from hf_truecase.corpora.sentences import Selection
from hf_truecase.corpora.tagged import read_tagged, write_jsonl
from hf_truecase.errors import InputError
from hf_truecase.runtime.identity import Kind
from hf_truecase.runtime.torch_backend import torch_classifier
from hf_truecase.runtime.torch_models import load_model
from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_lines
from hf_truecase.tasks.options import TagOptions
from hf_truecase.tasks.tagger import Tagger
from hf_truecase.text.tags import UNKNOWN_TYPE, Mention, mentions, tags_from_mentions, to_iob2
from hf_truecase.training.cards import SHARD_NAME

from .sampling import richest_in_names, sample_passages
from .spacy_teacher import SpacyPipeline
from .templates import count_names, entity_fillers, fill_templates

logger = logging.getLogger(__name__)

_SHARD_PASSAGES = 2048


@dataclass
class LabellingArguments:
    text_files: list[str] = option(MISSING, "Well-cased text, a paragraph a line.")
    words_per_file: list[int] = option(MISSING, "Words to sample: one number, or one for each file. 0 takes all.")
    output_dir: str = option(MISSING, "Folder for the JSONL shards. A rerun skips finished ones.")
    teacher: str = option("dslim/bert-base-NER", "A cased token-classification model.")
    spacy_python: str | None = option(None, "A Python that has spaCy. The teacher is then one of its pipelines.")
    pool: int = option(1, "Draw this many times the words, and keep the passages that bring the most new names.")
    min_confidence: float = option(0.6, "Drop a passage if the teacher gives any word's tag less than this.")
    keep_unsure: bool = option(False, "Keep such a passage, and give its low-confidence words and edges the type `?`.")
    listings: int = option(0, "Add this many lines made from templates and the names that were found.")
    listing_templates: str = option("scripts/recipes/inputs/listings.txt", "Those templates, one on each line.")
    max_words: int = option(60, "The longest passage.")
    language: str = option("en", "Language code, for splitting sentences.")
    int8: bool = option(False, "On a CPU, run the teacher in int8, which is faster.")
    bf16: bool = option(False, "Run a spaCy teacher's transformer in bf16, which is faster on some CPUs.")
    seed: int = option(0, "Seed of the sample.")


class Teacher:
    def __init__(self, arguments: LabellingArguments) -> None:
        self.min_confidence, self.keep_unsure = arguments.min_confidence, arguments.keep_unsure
        model, tokenizer = load_model(arguments.teacher, Kind.TAGGER)
        if torch.cuda.is_available():
            model.to("cuda")
        elif arguments.int8:
            from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic

            quantize_dynamic(model.base_model, {torch.nn.Linear: per_channel_dynamic_qconfig}, inplace=True)
        self.tagger = Tagger.with_model(torch_classifier(model, tokenizer), TagOptions())

    def label(self, passages: Sequence[str]) -> Iterator[dict[str, list[str]]]:
        """A row of tokens and tags for each passage that the teacher is confident enough of."""
        for _, (text, words, tags, confidences) in self.tagger.tag_words(passages, robust=False):
            unsure = [word for word, confidence in enumerate(confidences) if confidence < self.min_confidence]
            if words and (self.keep_unsure or not unsure):
                tokens = [text[start:end] for start, end in words]
                tags = fix_boundaries(tokens, mask_entities(tags, unsure)) if self.keep_unsure else to_iob2(tags)
                yield {"tokens": tokens, "ner_tags": tags}


def _write_shards(teacher: Teacher | SpacyPipeline, passages: Sequence[str], folder: Path, name: str) -> list[Path]:
    """Skips those that an earlier run finished."""
    shards = []
    for start in range(0, len(passages), _SHARD_PASSAGES):
        shards.append(folder / f"{name}-{start // _SHARD_PASSAGES:05}.jsonl")
        if not shards[-1].exists():
            write_jsonl(shards[-1], teacher.label(passages[start : start + _SHARD_PASSAGES]))
            logger.info("Labelled %d of %d passages", min(start + _SHARD_PASSAGES, len(passages)), len(passages))
    return shards


def label_corpus(arguments: LabellingArguments) -> None:
    """Make model-labelled NER data: a cased teacher tags raw text."""
    quotas = arguments.words_per_file
    if len(quotas) == 1:
        quotas = quotas * len(arguments.text_files)
    if len(quotas) != len(arguments.text_files):
        raise InputError(f"words_per_file has {len(quotas)} numbers for {len(arguments.text_files)} text files")
    if arguments.pool < 1 or (arguments.pool > 1 and not all(quotas)):
        raise InputError("pool must be at least 1, and 1 where a whole file is taken")
    pools = [
        sample_passages(path, quota * arguments.pool, arguments.language, arguments.max_words, arguments.seed)
        for path, quota in zip(arguments.text_files, quotas, strict=True)
    ]
    passages = list(dict.fromkeys(richest_in_names(pools, quotas) if arguments.pool > 1 else chain(*pools)))
    random.Random(arguments.seed).shuffle(passages)

    templates = list(filter(str.strip, read_lines(arguments.listing_templates))) if arguments.listings else []
    folder = Path(arguments.output_dir)
    folder.mkdir(parents=True, exist_ok=True)
    python = arguments.spacy_python
    with (
        closing(SpacyPipeline(python, arguments.teacher, arguments.bf16)) if python else nullcontext(Teacher(arguments))
    ) as teacher:
        shards = _write_shards(teacher, passages, folder, SHARD_NAME)
        if templates:
            labelled = (sentence for shard in shards for sentence in read_tagged(shard, Selection()))
            rng = random.Random(arguments.seed)
            lines = fill_templates(templates, entity_fillers(count_names(labelled), rng), arguments.listings, rng)
            _write_shards(teacher, list(lines), folder, f"{SHARD_NAME}-listings")


def mask_entities(tags: Sequence[str], words: Iterable[int]) -> list[str]:
    """Leave the tags of `words` open. Each takes its whole entity with it."""
    opened = set(words)
    for _, start, end in mentions(tags):
        if not opened.isdisjoint(range(start, end)):
            opened.update(range(start, end))
    return to_iob2([f"I-{UNKNOWN_TYPE}" if index in opened else tag for index, tag in enumerate(tags)])


def fix_boundaries(tokens: Sequence[str], tags: Sequence[str]) -> list[str]:
    """No entity starts on a mark, an initial joins its name, and two of a type that run together are left open.

    A teacher learned `D.` or `Lewis-Smith` as one token, so it may start a name on any of the parts.
    """
    kept: list[Mention] = []
    for entity_type, start, end in mentions(tags):
        start = next((index for index in range(start, end) if tokens[index][0].isalnum()), end)
        if start == end:
            continue
        if kept and kept[-1].type == entity_type:
            gap, last_word = "".join(tokens[kept[-1].end : start]), tokens[kept[-1].end - 1]
            if gap == "." and len(last_word) == 1:
                start = kept.pop().start
            elif gap in ("", "-"):
                entity_type, start = UNKNOWN_TYPE, kept.pop().start
        kept.append(Mention(entity_type, start, end))
    return tags_from_mentions(kept, len(tokens))
