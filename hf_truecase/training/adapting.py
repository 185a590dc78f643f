"""Teaching a truecaser a user's text by counting alone. It needs neither torch nor the `train` extra."""

import os
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..documents.base import ReadOptions
from ..documents.jobs import Plan, files_in
from ..documents.registry import is_readable_name, read_blocks
from ..errors import InputError
from ..models import checkpoint_files as files
from ..models.featurisers import FEATURISER_FILE, TruecaserFeaturiser, load_featuriser, save_featuriser
from ..models.phrase_counts import PHRASE_FILE
from ..runtime.checkpoints import DEFAULT_TRUECASER, ModelName, local_folder
from ..runtime.identity import Kind, check_kind
from ..storage.reading import Source, open_bytes, read_json_object
from .truecaser.counting import MOST_PHRASES, CountedCorpus
from .truecaser.merging import with_counts

_FILE_NAME = re.compile(r"\S+|.{1,300}\.(?:txt|md|html?|csv|jsonl?|gz|xz)")
_CARD = """---
library_name: transformers
pipeline_tag: token-classification
tags: [hf-truecase, truecasing]
---

# An adapted truecaser

It has the weights and the licence of `{base}`, whose casing counts were merged with those of {words:,} words of other
text. So it holds that text's vocabulary. Its scores have not been measured.
"""


def _file_texts(path: Path, output: Path, fields: Sequence[str]) -> Iterator[str]:
    if path.is_dir():
        for file in files_in(path, output, Plan([], [], [])):
            if is_readable_name(file.name):
                yield from _file_texts(file, output, fields)
        return
    with open_bytes(path) as stream:
        for block in read_blocks(Source(stream, str(path)), ReadOptions(tuple(fields))):
            yield from (text.text for text in block.texts)


def _cased_lines(items: Iterable[ModelName], output: Path, fields: Sequence[str]) -> Iterator[str]:
    """Lines wholly in capitals, and headings in Title Case, say nothing about their words."""
    for item in items:
        is_file = not isinstance(item, str) or os.path.exists(item) or _FILE_NAME.fullmatch(item)
        for text in _file_texts(Path(item), output, fields) if is_file else [str(item)]:
            for line in unicodedata.normalize("NFC", text).splitlines():
                if any(map(str.islower, line.split())):
                    yield line


def _check_output(folder: Path, source: Path) -> None:
    if folder.resolve() == source.resolve():
        raise InputError(f"{folder}: holds the model that is to be adapted; name a new folder")
    card = folder / files.CARD_FILE
    is_adapted = card.is_file() and card.read_bytes().startswith(_CARD.partition("{")[0].encode())
    if folder.exists() and not is_adapted and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: holds other files; name a new folder, or one that adapt wrote")


def _stage(name: ModelName, source: Path, staging: Path, featuriser: TruecaserFeaturiser, words: int) -> None:
    """An export's graphs do not depend on the counts, so it stays valid."""
    files.copy_checkpoint(source, staging, files.DATA_FILES + files.CODE_FILES)
    save_featuriser(featuriser, staging)
    card = _CARD.format(base=Path(name).resolve().name.replace("`", "'"), words=words)
    (staging / files.CARD_FILE).write_bytes(card.encode())


def adapt_truecaser(
    items: Iterable[ModelName], output_dir: ModelName, name: ModelName = DEFAULT_TRUECASER, fields: Sequence[str] = ()
) -> str:
    """Gives a line that says what was done."""
    source, folder = local_folder(name), Path(output_dir)
    _check_output(folder, source)
    if not (source / files.CONFIG_FILE).is_file():
        raise InputError(f"{name}: not a checkpoint, as it has no {files.CONFIG_FILE}")
    config = read_json_object(source / files.CONFIG_FILE)
    check_kind(config, name, Kind.TRUECASER)
    if config.get("encoder_type") != "word":
        raise InputError(f"{name}: a character truecaser has no counts to adapt; train it with --init_from")
    corpus = CountedCorpus((line, 0) for line in _cased_lines(items, folder, fields))
    if all(spelling == spelling.lower() for spelling in corpus.spellings):
        raise InputError("the text has no line with both capitals and lower-case words, so there is no casing to learn")
    try:
        old = load_featuriser(TruecaserFeaturiser, source / FEATURISER_FILE, source / PHRASE_FILE)
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot load this checkpoint: {error}") from None
    phrases = old.phrases and next(corpus.phrase_counts(MOST_PHRASES, old.phrases))
    featuriser = with_counts(old, next(corpus.word_counts(1)), phrases)
    words = sum(count for spelling, count in corpus.spelling_counts().items() if spelling[0].isalnum())
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".adapt-", dir=folder) as staging:
        _stage(name, source, Path(staging), featuriser, words)
        for stale in files.files_matching(folder, (*files.WEIGHT_FILES, *files.EXPORT_FILES, PHRASE_FILE)):
            stale.unlink()
        for file in Path(staging).iterdir():
            file.replace(folder / file.name)
    return f"{output_dir}: has the counts of {name} and of {words:,} more words"
