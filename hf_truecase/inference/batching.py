"""Batches of similar length, which waste little on padding."""

from collections.abc import Iterator, Sequence

_BATCH_CHARACTERS = 8_000
_BATCH_ROWS = 256


def length_batches(texts: Sequence[str]) -> Iterator[list[int]]:
    """The texts' indexes, in batches of bounded padded size."""
    batch: list[int] = []
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        if batch and (len(batch) == _BATCH_ROWS or (len(batch) + 1) * len(texts[index]) > _BATCH_CHARACTERS):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
