"""A bar on the terminal, for a job that takes a while."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from ..documents.jobs import STANDARD_INPUT, Job
from ..runtime.progress import listening

_DELAY_SECONDS = 2


class Progress:
    """The bytes that are done, and the words that are read. A file that is one text moves only the words."""

    def __init__(self, bar: Any = None) -> None:
        self._bar, self._earlier_bytes = bar, 0
        self._words: Counter[object] = Counter()

    def count_words(self, backend: object, count: int) -> None:
        """Several models may read the same words, so the furthest counts."""
        self._words[backend] += count
        self._bar.set_postfix_str(f"{max(self._words.values()):,} words", refresh=False)
        self._bar.update(0)

    def count_bytes(self, done: int) -> None:
        """`done` is how many of the present file's."""
        if self._bar is not None:
            self._bar.update(self._earlier_bytes + done - self._bar.n)

    def end_file(self, job: Job) -> None:
        if self._bar is not None and os.path.isfile(job.source):
            self.count_bytes(os.path.getsize(job.source))
            self._earlier_bytes = self._bar.n

    def clear(self) -> None:
        """Before anything else is written to the terminal."""
        if self._bar is not None:
            self._bar.clear()

    def standard_output(self) -> IO[bytes]:
        return _BesideBar(self) if self._bar is not None and sys.stdout.isatty() else sys.stdout.buffer


class _BesideBar(io.BytesIO):
    """Standard output, on the terminal that also has the bar."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def write(self, content: Any) -> int:
        self._progress.clear()
        count = sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return count


@contextmanager
def showing_progress(jobs: Sequence[Job], is_live: bool) -> Iterator[Progress]:
    """Nothing is shown off a terminal, nor among results that are given as they are typed or spoken."""
    is_typed = jobs[0].source == STANDARD_INPUT and sys.stdin.isatty()
    if not sys.stderr.isatty() or is_typed or (is_live and jobs[0].target is None and sys.stdout.isatty()):
        yield Progress()
        return
    from tqdm import tqdm

    total = None  # A pipe has no size.
    if all(os.path.isfile(job.source) for job in jobs):
        total = sum(os.path.getsize(job.source) for job in jobs)
    with tqdm(total=total, unit="B", unit_scale=True, miniters=0, delay=_DELAY_SECONDS, leave=False) as bar:
        progress = Progress(bar)
        with listening(progress.count_words):
            yield progress
