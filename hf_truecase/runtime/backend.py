"""What a back end offers, and spreading a stream of windows over its batches and the cores."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from ..models.featurisers import Features

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCHES_SORTED_TOGETHER = 48
_BATCHES_AHEAD = 4
_CGROUP = Path("/sys/fs/cgroup")
Inputs = Mapping[str, np.ndarray]
Outputs = dict[str, np.ndarray]  # By the name of each head.
Heads = Mapping[str, Sequence[str]]  # Each with its labels. The first is the task's own.
# A token classifier's inputs, and where they come from.
Window = tuple[Features, Item]
Classified = Iterator[tuple[Window[Item], Outputs]]

# The computations. A model has those that suit it.
CHARACTERS = "characters"  # A character truecaser's logits.
WORDS = "words"  # A word truecaser's probability of each word class.
SPELLING = "spelling"  # A word truecaser's logit of a capital, for each character of a mixed word.
TAGS = "tags"  # A token classifier's scores for each piece, before any CRF.


def _cpu_quota() -> float:
    """A container's share of the cores, by either version of cgroups."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((_CGROUP / name).read_text() for name in files).split())
            if quota > 0:
                return quota / period
    return math.inf


def allowed_cores() -> int:
    """The cores that the process may use, by its affinity, its container's quota and `OMP_NUM_THREADS`."""
    cores = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal():
        cores = min(cores, int(asked))
    return max(1, math.ceil(min(cores, _cpu_quota())))


def groups(items: Iterable[Item], length: Callable[[Item], int], room: int) -> Iterator[list[Item]]:
    """Consecutive items, until their lengths reach `room`."""
    group, total = [], 0
    for item in items:
        group.append(item)
        total += length(item)
        if total >= room:
            yield group
            group, total = [], 0
    if group:
        yield group


def length_batches(items: Iterable[Item], length: Callable[[Item], int], room: int) -> Iterator[list[Item]]:
    """Batches of similar length that, with their padding, fit `room`."""
    for group in groups(items, length, room * _BATCHES_SORTED_TOGETHER):
        batch: list[Item] = []
        for item in sorted(group, key=length, reverse=True):
            if batch and (len(batch) + 1) * length(batch[0]) > room:
                yield batch
                batch = []
            batch.append(item)
        yield batch


def run_batches(
    run: Callable[[list[Item]], Sequence[Result]], batches: Iterator[list[Item]], threads: int | None
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result. The threads last only for the call, so that a forked child lacks none."""
    first = list(islice(batches, 2))
    threads = (threads or allowed_cores()) if len(first) > 1 else 1
    if threads == 1:
        for batch in chain(first, batches):
            yield from zip(batch, run(batch), strict=True)
        return
    running: deque[tuple[list[Item], Future[Sequence[Result]]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in chain(first, batches):
            running.append((batch, pool.submit(run, batch)))
            if len(running) > threads * _BATCHES_AHEAD:
                oldest, results = running.popleft()
                yield from zip(oldest, results.result(), strict=True)
        for batch, results in running:
            yield from zip(batch, results.result(), strict=True)


class Backend(Protocol):
    """Runs a model's network."""

    name: str
    heads: Heads
    batch_room: int  # The words or pieces in a batch, with its padding.

    def run(self, computation: str, inputs: Inputs) -> Outputs:
        """Takes zero-padded inputs."""

    def threads(self, asked: int | None) -> int | None:
        """How many batches to run at once; None is one on each core."""

    def classify(self, windows: Iterable[Window[Item]], threads: int | None) -> Classified[Item]:
        """Each window with a token classifier's scores for its pieces, in any order."""


def split_heads(scores: np.ndarray, heads: Heads) -> Outputs:
    """A model with several heads gives their scores side by side."""
    ends = list(accumulate(map(len, heads.values())))
    return dict(zip(heads, np.split(scores, ends[:-1], -1) if len(heads) > 1 else [scores], strict=True))


def split_rows(outputs: Outputs) -> list[Outputs]:
    """A batch's outputs as those of each of its rows."""
    return [dict(zip(outputs, row, strict=True)) for row in zip(*outputs.values(), strict=True)]


def piece_count(window: tuple[Features, object]) -> int:
    """A window's length, for batching."""
    return len(window[0]["input_ids"])
