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
_BUCKET_BITS = 16  # Keys that differ only in so many last bits share a bucket.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def word_hash(word: str) -> int:
    """The same in every process, unlike `hash`."""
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

    def __post_init__(self) -> None:
        self._bucket_starts = self.keys.searchsorted(np.arange(0, 2**32, 2**_BUCKET_BITS, dtype=np.uint32))
        largest = int(np.diff(self._bucket_starts, append=len(self.keys)).max())
        self._steps = [2**power for power in reversed(range(largest.bit_length()))]

    def codes_of(self, hashes: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """For each word and phrase length, the code of the phrase that ends there; 0 if it is not known.

        `positions` counts the words before each in its own text, so that no phrase runs over two texts.
        """
        shape = len(hashes), len(PHRASE_LENGTHS)
        if not len(self.keys):
            return np.zeros(shape, np.int64)
        keys = np.zeros(shape, np.uint32)
        for column, length in enumerate(PHRASE_LENGTHS):
            keys[length - 1 :, column] = phrase_keys(hashes, length)
        # A binary search of each key's bucket. All take each step together, so their waits for memory overlap.
        places = self._bucket_starts.take(keys >> _BUCKET_BITS)
        for step in self._steps:
            places += step * (self.keys.take(places + step, mode="clip") <= keys)
        is_known = (self.keys.take(places, mode="clip") == keys) & (positions[:, None] + 1 >= PHRASE_LENGTHS)
        return (self.codes.take(places, mode="clip") * is_known).astype(np.int64)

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
