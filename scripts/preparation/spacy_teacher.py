"""A spaCy pipeline in an environment of its own, as a teacher or as a peer."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from hf_truecase.errors import InputError
from hf_truecase.models.words import Span, word_spans
from hf_truecase.text.entities import Entity, iob2_tags
from hf_truecase.text.marks import written_words
from hf_truecase.text.tags import OUTSIDE, continuation


class SpacyPipeline:
    def __init__(self, python: str, name: str, bf16: bool = False) -> None:
        self.name = name
        # Isolated, or the worker's neighbours would hide modules of the same names.
        command = [python, "-I", str(Path(__file__).with_name("spacy_worker.py")), name, *["--bf16"] * bf16]
        self._worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def close(self) -> None:
        self._worker.communicate()

    def entities(self, texts: Sequence[str]) -> list[list[Entity]]:
        assert self._worker.stdin and self._worker.stdout
        ordered = sorted(set(texts), key=lambda text: (len(text), text))  # Batches then hold little padding.
        try:
            print(json.dumps(ordered), file=self._worker.stdin, flush=True)
            found = dict(zip(ordered, json.loads(self._worker.stdout.readline()), strict=True))
        except (BrokenPipeError, json.JSONDecodeError):
            raise InputError(f"{self.name}: spaCy stopped, with the message above") from None
        return [
            [
                Entity(entity_group=kind, word=text[start:end], start=start, end=end, score=1.0)
                for start, end, kind in found[text]
            ]
            for text in texts
        ]

    def label(self, passages: Sequence[str]) -> Iterator[dict[str, list[str]]]:
        for text, entities in zip(passages, self.entities(passages), strict=True):
            if words := word_spans(text):
                yield written_tokens(text, words, iob2_tags(words, entities))


def written_tokens(text: str, words: Sequence[Span], tags: Sequence[str]) -> dict[str, list[str]]:
    """A row in which `don't` and `$5.3` are whole, so that it can be made into speech. An entity's edge parts them."""
    edges, position = set(), 0
    for chunk in text.split():
        position = text.index(chunk, position)
        before, word, _ = next(iter(written_words(chunk)), ("", "", ""))
        edges |= {position + len(before), position + len(before) + len(word)}
        position += len(chunk)
    tokens, kept, last_end = list[str](), list[str](), -1
    for (start, end), tag in zip(words, tags, strict=True):
        if start == last_end and start not in edges and tag == (continuation(kept[-1]) if kept else OUTSIDE):
            tokens[-1] += text[start:end]
        else:
            tokens.append(text[start:end])
            kept.append(tag)
        last_end = end
    return {"tokens": tokens, "ner_tags": kept}
