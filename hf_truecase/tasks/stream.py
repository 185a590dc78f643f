"""Punctuating speech as it arrives."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..text.edits import Edit, EditedText, Passage, apply_masks, compose
from .casing.caser import CaseEvidence
from .truecaser import Truecaser

# A word with the space before it.
_WORD = re.compile(r"\s*+\S+")
DELAY_WORDS = 12
# One reading settles several words, the last of which has less of the delay to look ahead in.
_SETTLED_TOGETHER = 3
_CONTEXT_WORDS = 48
_LEAST_LOOK_AHEAD = 4  # A number that is still being said waits until so many words have followed it.


class Draft(NamedTuple):
    """A text's edits but for those of case, and what is known about the case of the edited text.

    Attributes:
        truecaser: What is to give the edited text its case, if anything is.
        spellings: The spans of the edited text whose case is settled, such as acronyms and the user's replacements.
    """

    edits: list[Edit]
    truecaser: Truecaser | None = None
    evidence: CaseEvidence = CaseEvidence()
    spellings: Sequence[Edit] = ()

    def moved(self, edited: EditedText) -> "Draft":
        """Return it with its evidence and spellings at their places after further edits."""
        spellings = []
        for start, end, spelling in self.spellings:
            new_start = edited.new_offset(start)
            if edited.text[new_start : new_start + end - start].lower() == spelling.lower():
                spellings.append(Edit(new_start, new_start + end - start, spelling))
        return self._replace(evidence=self.evidence.moved(edited), spellings=spellings)

    def spelled(self, cased: str) -> str:
        """Return the truecaser's result with the settled spellings."""
        return apply_masks(cased, self.spellings)


class _Written(NamedTuple):
    """What a word has become. Of words that merge, the last has all their text, and the others have None."""

    marked: str
    cased: str


class Stream:
    """Gives each word once 12 more have arrived, and never takes text back. A word has arrived when a space follows.

    What is read depends on the words alone, so the result does not depend on how they were cut into chunks.
    """

    def __init__(self, draft: Callable[[Passage, int], Draft]) -> None:
        self._draft = draft
        self._unfinished: list[str] = []  # The chunks since the last whole word.
        self._unsettled: deque[str] = deque()
        self._settled: deque[str] = deque()  # They wait out their delay.
        self._heard: deque[str] = deque(maxlen=_CONTEXT_WORDS)  # The last settled words as they came,
        self._marked: deque[str] = deque(maxlen=_CONTEXT_WORDS)  # and with their marks.
        self._is_asking = False  # A `¿` is settled, and its `?` is not.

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

    @property
    def pending(self) -> str:
        """All that was fed and is not final yet, as it would be written now. It may still change."""
        words, _ = _split("".join(self._unfinished))
        written = self._read([*self._unsettled, *words], is_end=False)
        return "".join([*self._settled, *(word.cased for word in written if word)])

    def flush(self) -> str:
        """The rest, as the end of an utterance. What follows starts a new sentence, and is read in its context."""
        words, space = _split("".join(self._unfinished))
        self._unsettled += words
        self._settle(self._read(self._unsettled, is_end=True))
        rest = "".join(self._settled) + space
        self._settled.clear()
        self._unfinished.clear()
        return rest

    def finish(self) -> str:
        """The rest. The stream may then be used for another text."""
        rest = self.flush()
        self._heard.clear()
        self._marked.clear()
        self._is_asking = False
        return rest

    def _arrive(self, word: str) -> str:
        self._unsettled.append(word)
        if len(self._settled) + len(self._unsettled) <= DELAY_WORDS:
            return ""
        if not self._settled:
            written = self._read(self._unsettled, is_end=False)
            count = _SETTLED_TOGETHER
            while written[count - 1] is None:
                count += 1
            if len(written) - count < _LEAST_LOOK_AHEAD and len(written) < _CONTEXT_WORDS:
                return ""
            self._settle(written[:count])
        final = self._settled.popleft()
        while self._settled and len(self._settled) + len(self._unsettled) > DELAY_WORDS:
            final += self._settled.popleft()
        return final

    def _read(self, words: Sequence[str], is_end: bool) -> list[_Written | None]:
        """The model gets the context as it came: marks of its own would make it take the text for punctuated."""
        if not words:
            return []
        heard, marked_context = "".join(self._heard), "".join(self._marked)
        start = len(heard)
        if heard and not words[0][0].isspace():  # After a flush.
            heard, marked_context = f"{heard} ", f"{marked_context} "
        text = heard + "".join(words)
        draft = self._draft(Passage(text, is_fragment=not is_end), start)
        if self._is_asking:
            draft = _closing_question(draft, text, start)
        new = EditedText(text, draft.edits)
        ends = list(accumulate(map(len, words), initial=len(heard)))
        first = new.new_offset(start) + len(heard) - start if heard else 0
        marked = cased = new.text[first:]
        if draft.truecaser:
            in_context = EditedText(new.text, [Edit(0, first, marked_context)])
            own = draft._replace(spellings=[edit for edit in draft.spellings if edit.start >= first]).moved(in_context)
            (cased,) = draft.truecaser.cased([Passage(in_context.text)], [own.evidence])
            cased = own.spelled(cased)[len(marked_context) :]
        written: list[_Written | None] = []
        position = 0
        for end in ends[1:]:
            if end < len(text) and any(edit.start < end < edit.end for edit in draft.edits):
                written.append(None)
                continue
            stop = new.new_offset(end) - first
            written.append(_Written(marked[position:stop], cased[position:stop]))
            position = stop
        return written

    def _settle(self, written: Sequence[_Written | None]) -> None:
        for word in written:
            heard = self._unsettled.popleft()
            marked, cased = word or ("", "")
            if self._heard and not heard[0].isspace():  # After a flush.
                heard = f" {heard}"
                self._marked[-1] += " "
            self._heard.append(heard)
            self._marked.append(marked)
            self._settled.append(cased)
            self._is_asking = (self._is_asking or "¿" in marked) and "?" not in marked


def _closing_question(draft: Draft, text: str, start: int) -> Draft:
    """A `¿` before `start` has been given out, so the sentence must end as a question, whatever the model now says."""
    drafted, corrections = EditedText(text, draft.edits), []
    for edit in draft.edits:
        end = drafted.new_offset(edit.end)
        if edit.text == "¿":
            corrections.append(Edit(end - 1, end, ""))
        elif edit.start > start and edit.text in (".", "?"):
            corrections.append(Edit(end - 1, end, "?"))
            break
    moved = draft.moved(EditedText(drafted.text, corrections))
    return moved._replace(edits=compose(text, draft.edits, corrections))


def _split(text: str) -> tuple[list[str], str]:
    """Its words, and the space after the last."""
    filled = text.rstrip()
    return _WORD.findall(filled), text[len(filled) :]
