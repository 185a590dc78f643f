"""Running a model over users' files: which goes where, and the flow from one's bytes to its output."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from ..errors import InputError
from ..formats.html_page import PAGE_END, page_bytes, page_start
from ..formats.passage import Passage
from ..formats.source import Reencoder, Source
from ..formats.tag_output import as_conll, as_html, as_jsonl, html_heading
from ..text.terms import Terms

if TYPE_CHECKING:
    from .tagging import Tagger
    from .truecasing import Truecaser

STANDARD_INPUT = "-"
_BATCH_CHARACTERS = 2**17

# Gives the output for a batch of one source's passages.
Converter = Callable[[Sequence[Passage]], bytes]


class Job(NamedTuple):
    source: str
    target: Path | None


def files_in(folder: Path, output: Path) -> Iterator[Path]:
    """Visible files at any depth, but not those of an output folder inside it."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name for name in folders if name[0] != "." and Path(parent, name).resolve() != output.resolve()
        )
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")


def plan_jobs(inputs: Sequence[str], output: str | None, added_suffix: str = "") -> list[Job]:
    """Several files or a folder make `output` a folder, in which each keeps its name and gains `added_suffix`."""
    inputs = list(inputs) or [STANDARD_INPUT]
    folders = [name for name in inputs if os.path.isdir(name)]
    if output is None or output == "-":
        if folders:
            raise InputError(f"{folders[0]}: a folder needs -o DIR")
        return [Job(name, None) for name in inputs]
    target = Path(output)
    if len(inputs) == 1 and not folders and not target.is_dir() and not output.endswith(("/", os.sep)):
        return [Job(inputs[0], target)]
    if target.exists() and not target.is_dir():
        raise InputError(f"{output}: not a folder, which several inputs need")
    if STANDARD_INPUT in inputs:
        raise InputError("standard input has no name to keep in a folder; give -o a file name")
    jobs: dict[Path, Path] = {}
    for path in map(Path, inputs):
        root, files = (path, list(files_in(path, target))) if path.is_dir() else (path.parent, [path])
        if not files:
            raise InputError(f"{path}: holds no files")
        for file in files:
            destination = target / f"{file.relative_to(root)}{added_suffix}"
            if jobs.setdefault(destination, file).resolve() != file.resolve():
                raise InputError(f"{jobs[destination]} and {file} would both be written to {destination}")
    sources = {file.resolve() for file in jobs.values()}
    for destination, file in jobs.items():
        if destination.resolve() in sources and destination.resolve() != file.resolve():
            raise InputError(f"the output for {file} would replace another input, {destination}")
    return [Job(str(file), destination) for destination, file in jobs.items()]


def open_input(name: str) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else open(name, "rb")


@dataclass
class Truecasing:
    load: Callable[[], "Truecaser"]
    keep_case: bool = False
    terms: Terms | None = None
    frame = b"", b""

    def __call__(self, source: Source) -> Converter:
        encode = Reencoder(source)

        def convert(passages: Sequence[Passage]) -> bytes:
            texts = [passage.texts for passage in passages]
            cased = iter(self.load()([text for group in texts for text in group], self.keep_case, self.terms))
            outputs = [
                passage.rewrite([next(cased) for _ in group]) for passage, group in zip(passages, texts, strict=True)
            ]
            return encode("".join(outputs), "".join(passage.source for passage in passages))

        return convert


@dataclass
class Tagging:
    load: Callable[[], "Tagger"]
    format: str = "jsonl"
    min_score: float = 0.0

    @property
    def frame(self) -> tuple[bytes, bytes]:
        """What opens and closes each output."""
        return (page_bytes(page_start("Entities")), page_bytes(PAGE_END)) if self.format == "html" else (b"", b"")

    def __call__(self, source: Source) -> Converter:
        headings = [html_heading(source.name)] if self.format == "html" else []
        return lambda passages: (headings.pop() if headings else b"") + self._convert(passages)

    def _convert(self, passages: Sequence[Passage]) -> bytes:
        tagger, lines = self.load(), []
        for passage, found in zip(passages, tagger([passage.text for passage in passages]), strict=True):
            for fields, text, entities in passage.records(
                [entity for entity in found if entity["score"] >= self.min_score]
            ):
                if self.format == "conll":
                    lines.append(as_conll(text, entities, tagger.marks_spans))
                else:
                    lines.append((as_html if self.format == "html" else as_jsonl)(fields, text, entities))
        # JSON can hold half of a surrogate pair, which UTF-8 cannot; its escape is valid JSON again.
        return "".join(lines).encode("utf-8", "backslashreplace")


def convert_stream(
    source: Source,
    passages: Iterator[Passage],
    output: IO[bytes],
    convert: Converter,
    on_progress: Callable[[], object] = lambda: None,
) -> None:
    """Passages are answered in batches, and always before a read that may have to wait."""
    waiting: list[Passage] = []
    size = 0

    def flush() -> None:
        nonlocal size
        batch, waiting[:], size = waiting[:], [], 0
        if batch:
            output.write(convert(batch))
            output.flush()
            on_progress()

    source.before_wait = flush
    try:
        for passage in passages:
            waiting.append(passage)
            if (size := size + len(passage.source)) > _BATCH_CHARACTERS:
                flush()
    except InputError:
        flush()  # A reader of the pipe gets all that came before the fault.
        raise
    flush()
