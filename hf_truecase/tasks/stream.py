"""Punctuating speech as it arrives."""

import re
from collections import deque
from collections.abc import Callable

from ..text.edits import Edit, Passage, apply_edits

# A word with the space before it. Marks and case never move these edges.
_WORD = re.compile(r"\s*+\S+")
DELAY_WORDS = 12
# One reading settles several words, the last of which has less of the delay to look ahead in.
_SETTLED_TOGETHER = 3
_CONTEXT_WORDS = 48


class Stream:
    """Gives each word once 12 more have arrived, and never takes text back. A word has arrived when a space follows.

    What is read depends on the words alone, so the result does not depend on how they were cut into chunks.
    """

    def __init__(self, marks: Callable[[Passage], list[Edit]], truecase: Callable[[str], str] | None) -> None:
        self._marks, self._truecase = marks, truecase
        self._unfinished: list[str] = []  # The chunks since the last whole word.
        self._unsettled: deque[str] = deque()
        self._settled: deque[str] = deque()  # They wait out their delay.
        self._heard: deque[str] = deque(maxlen=_CONTEXT_WORDS)  # The last settled words as they came,
        self._marked: deque[str] = deque(maxlen=_CONTEXT_WORDS)  # and with their marks.

    def feed(self, text: str) -> str:
        """The text that is now final, which may be empty."""
        if not isinstance(text, str):
            raise TypeError(f"expected a string, not {type(text).__name__}")
        ends_word = re.search(r"\S\s", "".join(self._unfinished[-1:])[-1:] + text)
        if text:
            self._unfinished.append(text)
        if not ends_word:
            return ""
        words, space = _split("".join(self._unfinished))
        self._unfinished = [space or words.pop()]
        return "".join(map(self._arrive, words))

    def finish(self) -> str:
        """The rest. The stream may then be used for another text."""
        words, space = _split("".join(self._unfinished))
        self._unsettled += words
        self._settle(len(self._unsettled), is_end=True)
        rest = "".join(self._settled) + space
        for held in (self._unfinished, self._settled, self._heard, self._marked):
            held.clear()
        return rest

    def _arrive(self, word: str) -> str:
        self._unsettled.append(word)
        if len(self._settled) + len(self._unsettled) <= DELAY_WORDS:
            return ""
        if not self._settled:
            self._settle(_SETTLED_TOGETHER, is_end=False)
        return self._settled.popleft()

    def _settle(self, count: int, is_end: bool) -> None:
        """The model gets the context as it came: marks of its own would make it take the text for punctuated."""
        text, known = "".join([*self._heard, *self._unsettled]), len(self._heard)
        marked = _WORD.findall(apply_edits(text, self._marks(Passage(text, is_fragment=not is_end))))[known:]
        cased = marked
        if self._truecase:
            cased = _WORD.findall(self._truecase("".join([*self._marked, *marked])))[known:]
        for _ in range(count):
            self._heard.append(self._unsettled.popleft())
        self._marked += marked[:count]
        self._settled += cased[:count]


def _split(text: str) -> tuple[list[str], str]:
    """Its words, and the space after the last."""
    filled = text.rstrip()
    return _WORD.findall(filled), text[len(filled) :]
