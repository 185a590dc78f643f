"""Changes that make well-written training text look like the text that users bring."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import regex

from ..errors import InputError
from ..models.letter_case import lower
from ..models.words import split_words
from ..scripting import option
from ..text.transcripts import strip_punctuation

_FINAL_PUNCTUATION = regex.compile(r"(?r) ?\p{Sentence_Terminal}+$")
_LATER_START = regex.compile(r"(?<=\p{Sentence_Terminal}\p{P}*\s\p{P}*)\p{Lu}\p{Ll}*\b")
_TOKEN = regex.compile(r"\w+(?=n['’]t\b)|n['’]t\b|(?<=\w)['’]\w+|\w+(?:[-.,:]\w+)*|\S")
_STUMBLES_PER_WORD = 0.06
_SHARES = ("spaced", "tokenised", "unpunctuated", "hidden_starts", "stumbling", "unfinished")


@dataclass
class TextNoise:
    spaced: float = option(0.0, "Share of passages with a space around every punctuation mark.")
    tokenised: float = option(0.0, "Share of passages split into tokens, as treebanks do.")
    token_splits: list[str] = option([], "Words that those passages write in two parts, such as `gon na`.")
    unpunctuated: float = option(0.0, "Share of passages stripped of punctuation.")
    hidden_starts: float = option(0.0, "Share of their sentence starts that lose their capital. 0.5 stops all guesses.")
    stumbling: float = option(0.0, "Share of them that get repeated words, broken-off words and fillers.")
    fillers: list[str] = option([], "Those fillers, such as `uh`.")
    unfinished: float = option(0.0, "Share of passages stripped of their last full stop.")

    def __post_init__(self) -> None:
        for name in _SHARES:
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be between 0 and 1")

    def apply(self, text: str, is_common: Callable[[str], bool]) -> str:
        """`text` with its right casing. `is_common` says whether a word is mostly written in lower case."""
        if random.random() < self.unpunctuated:
            text = strip_punctuation(self._hide_starts(text, is_common))
            if random.random() < self.stumbling:
                text = self._stumble(text)
        if random.random() < self.unfinished:
            text = _FINAL_PUNCTUATION.sub("", text)
        if random.random() < self.tokenised:
            splits = {split.replace(" ", ""): split for split in self.token_splits}
            text = " ".join(splits.get(token, token) for token in _TOKEN.findall(text))
        if random.random() < self.spaced:
            text = " ".join(split_words(text))
        return text

    def _hide_starts(self, text: str, is_common: Callable[[str], bool]) -> str:
        """A stray capital reads worse than a missing one, so a model should start a sentence only where it is sure."""

        def hide(start: regex.Match[str]) -> str:
            word = lower(start[0])
            return word if random.random() < self.hidden_starts and is_common(word) else start[0]

        return _LATER_START.sub(hide, text)

    def _stumble(self, text: str) -> str:
        words = text.split()
        spoken = words[:1]
        for word in words[1:]:
            if random.random() < _STUMBLES_PER_WORD:
                broken_off = word[: random.randint(1, 3)] + "-"
                spoken.append(random.choice([word, broken_off, *random.choices(self.fillers or [word], k=2)]))
            spoken.append(word)
        return " ".join(spoken)
