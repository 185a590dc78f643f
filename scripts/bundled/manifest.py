"""Checking the data against its manifest, and taking out of it whatever a dev or test set also holds."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hf_truecase.errors import InputError
from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_json_object, read_lines
from preparation.conversion import ConversionArguments, read_converted

logger = logging.getLogger(__name__)

_SHARED_WORDS = 8
_WORD = re.compile(r"[^\W_]+")


class Entry(NamedTuple):
    """A file of a manifest. `use` is train, dev or test, and `name` starts with its language, as `de-news` does.

    Attributes:
        is_train_split: Its makers split it from its test set, so the stock phrases that the two share stay in it.
        tagged: For a tagged corpus, the column of its text and the half that is meant. Only its hash and its
            overlap with other text are checked here, as `prepare_data.py convert` reads it.
    """

    name: str
    use: str
    path: str
    sha256: str
    credit: str
    licence: str
    origin: str
    is_train_split: bool = False
    tagged: dict[str, Any] | None = None


@dataclass
class GatheringArguments:
    manifest: str = option(MISSING, "Lists each file with its use, its source and its hash.")
    output_dir: str = option(MISSING, "Gets a folder of plain text for each use.")
    data_dir: str = option("data", "What the manifest's paths start from.")


def read_manifest(path: str | Path, data_dir: str | Path) -> list[Entry]:
    """Its entries, once each file has been found to be the one that is meant."""
    entries = [Entry(name, **entry) for name, entry in read_json_object(path).items()]
    for entry in entries:
        file = Path(data_dir) / entry.path
        if not file.is_file():
            raise InputError(f"{file}: no such file; {path} says that it comes from {entry.origin}")
        if hashlib.sha256(file.read_bytes()).hexdigest() != entry.sha256:
            raise InputError(f"{file}: not the file that {path} lists, as its SHA-256 differs")
    return entries


def _ngrams(line: str) -> Iterator[tuple[str, ...]]:
    words = _WORD.findall(line.lower())
    return zip(*(words[start:] for start in range(_SHARED_WORDS)), strict=False)


def document_words(lines: Iterable[str]) -> list[list[str]]:
    """The words of each document. An empty line ends one."""
    return [document.split() for document in "\n".join(lines).split("\n\n") if document.strip()]


def _read(entry: Entry, data_dir: str) -> list[str]:
    path = Path(data_dir) / entry.path
    if entry.tagged is None:
        return [" ".join(line.split()) for line in read_lines(path)]
    sentences = read_converted(ConversionArguments([str(path)], "", **entry.tagged))
    return [" ".join(sentence.tokens) for sentence in sentences]


def _write(entry: Entry, lines: Sequence[str], folder: Path) -> None:
    if entry.use == "test":  # As running text, with a document on each line.
        lines = [" ".join(words) for words in document_words(lines)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{entry.name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def gather_text(arguments: GatheringArguments) -> None:
    """Check the data, and write its text without the paragraphs that dev and test sets share."""
    entries = read_manifest(arguments.manifest, arguments.data_dir)
    held_out: set[tuple[str, ...]] = set()
    for entry in sorted(entries, key=lambda entry: entry.use == "train"):
        lines = _read(entry, arguments.data_dir)
        if entry.use != "train":
            for line in lines:
                held_out.update(_ngrams(line))
        elif not entry.is_train_split:
            shared = [index for index, line in enumerate(lines) if not held_out.isdisjoint(_ngrams(line))]
            logger.info("%s: %d paragraphs dropped", entry.name, len(shared))
            for index in shared:  # Each gives way to a break between documents.
                lines[index] = ""
        if entry.tagged is None:
            _write(entry, lines, Path(arguments.output_dir) / entry.use)
