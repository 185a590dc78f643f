"""Model inputs from text, without torch. Every field is a flat list of integers in which zero is padding."""

import json
import unicodedata
from array import array
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import Any

import numpy as np

from .case_counts import WORD_CLASSES, CaseCounts
from .letter_case import case_labels, has_case, lower
from .phrase_counts import PHRASE_FILE, PhraseCounts, word_hash
from .words import Span, align_pieces, first_pieces, joined_spans, split_with_gaps

Features = dict[str, list[int]]

FEATURISER_FILE = "featuriser.json"
PAD_ID, UNKNOWN_ID = 0, 1
RESERVED_IDS = 2
SUFFIX_MARK = "##"
# What is known of a character before any context is read. The last two come from a word's commonest mixed spelling.
CASELESS, NO_HINT, LOWER_HINT, UPPER_HINT = range(4)
# A word's row in `word_features`: first piece, last piece, whether a space comes before it, and its count levels.
# With phrase counts, the codes of the phrases that end at the word follow.
WORD_FEATURES = 3 + WORD_CLASSES

_LONGEST_PIECE = 20
_CACHED_WORDS = 50_000


def number(entries: Sequence[str]) -> dict[str, int]:
    """An id for each entry, after the reserved ones."""
    return {entry: index for index, entry in enumerate(entries, RESERVED_IDS)}


def strip_accents(word: str) -> str:
    """The word without its combining marks."""
    if word.isascii():
        return word
    return "".join(char for char in unicodedata.normalize("NFD", word) if unicodedata.category(char) != "Mn")


def pad_rows(rows: Sequence[Sequence[int]], value: int = PAD_ID) -> np.ndarray:
    """Rows as one array. It is at least one wide, since a layer cannot read a sequence of no length."""
    if len(rows) == 1 and len(rows[0]):
        return np.array(rows, dtype=np.int64)
    padded = np.full((len(rows), max([1, *map(len, rows)])), value, dtype=np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def pad_features(rows: Sequence[Features]) -> dict[str, np.ndarray]:
    """Rows as one zero-padded array for each feature."""
    return {name: pad_rows([row[name] for row in rows]) for name in rows[0]}


class _WordCache(dict[str, Any]):
    """Bounded, and as quick as a dict for the words that it holds."""

    def __init__(self, compute: Callable[[str], Any]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> Any:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        self[word] = value = self._compute(word)
        return value


class TruecaserFeaturiser:
    """Character ids and, given `pieces`, what the word encoder reads. That encoder never sees the input's case."""

    def __init__(
        self,
        characters: str,
        pieces: Sequence[str] | None = None,
        counts: CaseCounts | None = None,
        phrases: PhraseCounts | None = None,
    ) -> None:
        self.characters = characters
        self.pieces = pieces
        self.counts = counts or CaseCounts()
        self.phrases = phrases
        self.char_ids = number(characters)
        self._piece_ids = number(pieces or ())
        self._rows = _WordCache(self._describe)
        self._hints = _WordCache(self.case_hints)

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the caches, which would make `datasets` take a used tokenizer for a new one.
        return type(self), (self.characters, self.pieces, self.counts, self.phrases)

    @property
    def field_names(self) -> list[str]:
        return list(self(""))

    def __call__(self, text: str) -> Features:
        if self.pieces is None:
            return {"input_ids": self.character_ids(text)}
        text = lower(text)
        parts = split_with_gaps(text)
        words = parts[1::2]
        lengths = np.fromiter(map(len, parts), np.int64, len(parts))
        numbers = np.zeros_like(lengths)
        numbers[1::2] = np.arange(1, len(words) + 1)
        word_index = numbers.repeat(lengths)
        hints = np.full_like(word_index, CASELESS)
        hints[word_index > 0] = np.frombuffer(b"".join(map(self._hints.__getitem__, words)), np.uint8)
        return {
            "input_ids": self.character_ids(text),
            "word_index": word_index.tolist(),
            "case_hints": hints.tolist(),
            "word_features": self.word_features([parts]).ravel().tolist(),
        }

    def character_ids(self, text: str) -> list[int]:
        return list(map(self.char_ids.get, text, repeat(UNKNOWN_ID)))

    def word_features(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """A row for each word of some lower-case texts, each as `split_with_gaps` gives it."""
        words = chain.from_iterable(parts[1::2] for parts in texts)
        rows = np.frombuffer(bytearray().join(map(self._rows.__getitem__, words)), np.int64)
        rows, hashes = np.hsplit(rows.reshape(-1, WORD_FEATURES + 1), [WORD_FEATURES])
        positions = np.concatenate([np.arange(len(parts) // 2) for parts in texts])
        gaps = chain.from_iterable(parts[:-1:2] for parts in texts)
        # A first word is taken to follow a space.
        rows[:, 2] = np.fromiter(map(bool, gaps), bool, len(rows)) | (positions == 0)
        return rows if self.phrases is None else np.hstack([rows, self.phrases.codes_of(hashes[:, 0], positions)])

    def case_hints(self, word: str) -> bytes:
        spelling = self.counts.mixed_spellings.get(word)
        hints = [LOWER_HINT + label for label in case_labels(spelling)] if spelling else [NO_HINT] * len(word)
        return bytes(hint if has_case(char) else CASELESS for char, hint in zip(word, hints, strict=True))

    def _describe(self, word: str) -> bytes:
        word = unicodedata.normalize("NFC", word)
        levels = self.counts.levels_of(word)
        return array("q", [*self._end_pieces(strip_accents(word)), 0, *levels, word_hash(word)]).tobytes()

    def _end_pieces(self, word: str) -> tuple[int, int]:
        """The longest known prefix and suffix; for a known word, the word twice."""
        known = self._piece_ids
        if word in known:
            return known[word], known[word]
        sizes = range(min(len(word) - 1, _LONGEST_PIECE), 0, -1)
        prefixes = (known.get(word[:size]) for size in sizes)
        suffixes = (known.get(SUFFIX_MARK + word[-size:]) for size in sizes)
        return next(filter(None, prefixes), UNKNOWN_ID), next(filter(None, suffixes), UNKNOWN_ID)

    def to_dict(self) -> dict[str, Any]:
        pieces = None if self.pieces is None else " ".join(self.pieces)
        stored = {"characters": self.characters, "pieces": pieces, "counts": self.counts.to_dict()}
        return stored | {"has_phrases": self.phrases is not None}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any], phrase_file: str | Path | None) -> "TruecaserFeaturiser":
        pieces = None if stored["pieces"] is None else stored["pieces"].split()
        phrases = PhraseCounts.load(phrase_file) if stored.get("has_phrases") else None
        return cls(stored["characters"], pieces, CaseCounts.from_dict(stored["counts"]), phrases)


class TaggerFeaturiser:
    """What the tagger reads beside the encoder's pieces.

    Characters come from the words joined by single spaces, so raw and tokenised text look the same.
    """

    def __init__(
        self,
        characters: str,
        static_words: Sequence[str] = (),
        truecaser: TruecaserFeaturiser | None = None,
        reads_true_case: bool = False,
    ) -> None:
        self.characters = characters
        self.static_words = static_words
        self.truecaser = truecaser
        self.reads_true_case = reads_true_case
        self.phrases = truecaser.phrases if truecaser else None
        self._char_ids = number(characters)
        self._static_ids = number(static_words)

    @property
    def field_names(self) -> list[str]:
        return list(self("", [], []))

    def __call__(self, text: str, words: Sequence[Span], pieces: Sequence[Span], original: str = "") -> Features:
        """Features of those `words` of `text` that `pieces` cover. `original` is `text` in its true case."""
        owners = align_pieces(words, pieces)
        positions = first_pieces(owners)
        numbers: dict[int | None, int] = {owner: index for index, owner in enumerate(positions, 1)}
        spans = [slice(*words[owner]) for owner in positions]
        spellings = [text[span] for span in spans]
        joined = " ".join(spellings)
        features = {
            "word_index": [numbers.get(owner, 0) for owner in owners],
            "word_pieces": list(positions.values()),
            "word_starts": [start for start, _ in joined_spans(spellings)],
            "word_lengths": list(map(len, spellings)),
            "word_joins": [int(last.stop == span.start) for last, span in pairwise([slice(-1), *spans])],
            "char_ids": list(map(self._char_ids.get, joined, repeat(UNKNOWN_ID))),
        }
        if self.static_words:
            known = self._static_ids
            features["static_ids"] = [known.get(word) or known.get(lower(word), UNKNOWN_ID) for word in spellings]
        if self.reads_true_case:
            labels = case_labels(" ".join((original or text)[span] for span in spans))
            features["true_case"] = [label + 1 for label in labels]
        if self.truecaser:
            features |= {f"truecaser_{name}": values for name, values in self.truecaser(joined).items()}
        return features

    def to_dict(self) -> dict[str, Any]:
        return {
            "characters": self.characters,
            "static_words": " ".join(self.static_words),
            "truecaser": self.truecaser and self.truecaser.to_dict(),
            "reads_true_case": self.reads_true_case,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any], phrase_file: str | Path | None) -> "TaggerFeaturiser":
        truecaser = stored["truecaser"] and TruecaserFeaturiser.from_dict(stored["truecaser"], phrase_file)
        return cls(stored["characters"], stored["static_words"].split(), truecaser, stored["reads_true_case"])


def load_featuriser(kind: Any, file: str | Path, phrase_file: str | Path | None) -> Any:
    """A featuriser of the class `kind`. A damaged file is a ValueError."""
    try:
        return kind.from_dict(json.loads(Path(file).read_bytes()), phrase_file)
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{Path(file).name} is damaged: {error}") from None


def save_featuriser(featuriser: TruecaserFeaturiser | TaggerFeaturiser, folder: Path, prefix: str = "") -> list[Path]:
    """Write it with any phrase counts, and give the files."""
    files = [folder / f"{prefix}{FEATURISER_FILE}"]
    files[0].write_text(json.dumps(featuriser.to_dict(), ensure_ascii=False) + "\n", encoding="utf-8")
    if featuriser.phrases is not None:
        files.append(folder / f"{prefix}{PHRASE_FILE}")
        featuriser.phrases.save(files[1])
    return files
