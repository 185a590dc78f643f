"""How a corpus cases runs of two and three words. Phrases are kept by hash, so that millions load at once."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .case_counts import LEVELS_PER_DOUBLING

PHRASE_FILE = "phrase_counts.npz"
PHRASE_LENGTHS = (2, 3)
# Whether a phrase's first word holds a capital, and whether its last does. A code has a level for each pattern.
PATTERNS = 4
LEVELS = 16
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def word_hash(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "replace"))


def phrase_keys(hashes: np.ndarray, length: int) -> np.ndarray:
    """A key for each run of `length` words, in order."""
    count = max(len(hashes) - length + 1, 0)
    mixed = np.full(count, length, np.uint64)
    for offset in range(length):
        mixed = (mixed + hashes[offset : offset + count].astype(np.uint64)) * _MULTIPLIER
    return (mixed >> np.uint64(32)).astype(np.uint32)


def encode_counts(counts: np.ndarray) -> np.ndarray:
    """A code for each row of `counts` [phrases, PATTERNS], on the scale of the words' own levels."""
    levels = np.minimum(np.rint(LEVELS_PER_DOUBLING * np.log2(1 + counts)), LEVELS - 1).astype(np.int64)
    return (levels @ LEVELS ** np.arange(PATTERNS)).astype(np.uint16)


def decode_counts(codes: np.ndarray) -> np.ndarray:
    """The counts [phrases, PATTERNS] that `codes` stand for, to within their rounding."""
    levels = codes[:, None] // LEVELS ** np.arange(PATTERNS) % LEVELS
    return 2 ** (levels / LEVELS_PER_DOUBLING) - 1


@dataclass
class PhraseCounts:
    """Sorted keys, and the code of each."""

    keys: np.ndarray
    codes: np.ndarray

    def codes_of(self, hashes: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """For each word and phrase length, the code of the phrase that ends there; 0 if it is not known.

        `positions` counts the words before each in its own text, so that no phrase runs over two texts.
        """
        found = np.zeros((len(hashes), len(PHRASE_LENGTHS)), np.int64)
        for column, length in enumerate(PHRASE_LENGTHS if len(self.keys) else ()):
            keys = phrase_keys(hashes, length)
            order, places = keys.argsort(), np.empty(len(keys), np.intp)  # In order, searches share the cache.
            places[order] = np.minimum(self.keys.searchsorted(keys[order]), len(self.keys) - 1)
            is_known = (self.keys[places] == keys) & (positions[length - 1 :] >= length - 1)
            found[length - 1 :, column] = self.codes[places] * is_known
        return found

    def save(self, path: Path) -> None:
        np.savez(path, keys=self.keys, codes=self.codes)

    @classmethod
    def load(cls, path: str | Path | None) -> "PhraseCounts":
        if path is None or not Path(path).is_file():
            raise ValueError(f"the checkpoint has no {PHRASE_FILE}")
        try:
            with open(path, "rb") as file, np.load(file, allow_pickle=False) as stored:
                return cls(stored["keys"], stored["codes"])
        except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{PHRASE_FILE} is damaged: {error}") from None
