"""Telling whoever is waiting how many words a model has read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[object, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """It is called with a model's back end, and the words that this has just read."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report_words(backend: object, count: int) -> None:
    """For the listener of this thread, if it has one."""
    listener = _listener.get()
    if listener:
        listener(backend, count)
