"""The ways in which a recogniser, or someone typing in a hurry, writes the same words differently."""

import random
import re
from dataclasses import dataclass, fields

from num2words import CONVERTER_CLASSES, num2words

from ...errors import InputError
from ...languages.codes import ENGLISH
from ...scripting import option
from ...text.marks import FULL_STOP, mark_of
from .number_words import CURRENCIES, SCALES, number_words
from .passages import Word

_PLAIN_NUMBER = re.compile(r"[1-9][0-9]{0,6}")
_DOTTED = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]")
# Probabilities for each word of a misheard passage.
_DROPPED, _SWAPPED = 0.03, 0.04
_CHAT_SPELLINGS = {
    "about": "abt",
    "are": "r",
    "because": "cuz bc coz",
    "okay": "ok k",
    "people": "ppl",
    "please": "pls plz",
    "probably": "prob probs",
    "really": "rly",
    "something": "smth",
    "sorry": "sry",
    "thanks": "thx ty thanx tks",
    "though": "tho",
    "through": "thru",
    "tomorrow": "tmrw tmr",
    "you": "u ya",
    "your": "ur",
}


@dataclass
class Noise:
    """How often a passage is changed in each way. Those that are not punctuated, wholly or partly, are raw speech."""

    short: float = option(0.3, "Share of passages that are a sentence or two.")
    questions: float = option(0.0, "Share of passages that are drawn around a question, as most text has few.")
    punctuated: float = option(0.14, "Share of passages that keep all their punctuation.")
    partly_punctuated: float = option(0.05, "Share of passages that keep some of their punctuation.")
    chat: float = option(0.0, "Share of passages without apostrophes, and with the spellings of English chat.")
    spelled_numbers: float = option(0.15, "Share of the raw passages with numbers as words.")
    unhyphenated: float = option(0.1, "Share of the raw passages with spaces for hyphens.")
    undotted: float = option(0.0, "Share of the raw passages with `us` or `u s` for `U.S.`")
    fluent: float = option(0.0, "Share of the raw passages without their fillers.")
    fillers: list[str] = option(["uh", "um", "er", "ah", "eh"], "The words that --fluent removes.")
    misheard: float = option(0.06, "Share of the raw passages with dropped and swapped words.")

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.type is float and not 0 <= getattr(self, field.name) <= 1:
                raise InputError(f"{field.name} must be between 0 and 1")


RAW_WITHOUT_NOISE = Noise(punctuated=0, partly_punctuated=0, spelled_numbers=0, unhyphenated=0, misheard=0)


def _respelled(word: Word, text: str) -> Word:
    return word._replace(written=word.written._replace(word=text))


def _with_spaces_for(sign: str, word: Word) -> Word:
    return _respelled(word, word.written.word.replace(sign, " "))


def _as_chat(words: list[Word], rng: random.Random) -> list[Word]:
    typed = []
    for word in words:
        text = word.written.word
        if text.lower() in _CHAT_SPELLINGS and rng.random() < 0.6:
            spelling = rng.choice(_CHAT_SPELLINGS[text.lower()].split())
            word = _respelled(word, spelling if text.islower() else spelling.capitalize())
        elif "'" in text or "’" in text:
            word = _respelled(word, re.sub("['’]", "", text))
        typed.append(word)
    return typed


def _spoken_number(text: str, language: str | None, rng: random.Random) -> list[str] | None:
    if language == ENGLISH:
        return number_words(text, rng)
    if language in CONVERTER_CLASSES and _PLAIN_NUMBER.fullmatch(text):
        return num2words(int(text), lang=language).replace(",", "").lower().split()
    return None


def _spell_numbers(words: list[Word], language: str | None, rng: random.Random) -> list[Word]:
    """`$5 million` is said with its currency last."""
    spoken = list(words)
    for index, word in enumerate(words):
        said = None if word.written.word.isalpha() else _spoken_number(word.written.word, language, rng)
        if not said:
            continue
        scale = words[index + 1].written.word if index + 1 < len(words) else ""
        if said[-1] in CURRENCIES.values() and scale in SCALES:
            spoken[index + 1] = _respelled(words[index + 1], f"{scale} {said.pop()}")
        spoken[index] = _respelled(word, " ".join(said))
    return spoken


def _undot(words: list[Word], rng: random.Random) -> list[Word]:
    """Write `U.S.` as `us` or `u s`. Its last dot may have ended a sentence, so no label is given for that."""
    spoken, joins = [], rng.random() < 0.6
    for word in words:
        text = word.written.word
        if _DOTTED.fullmatch(text):
            word = _respelled(word, text.replace(".", "")) if joins else _with_spaces_for(".", word)
            if word.written.after == ".":
                word = word._replace(written=word.written._replace(after=""), ends_paragraph=True)
        spoken.append(word)
    return spoken


def _drop_fillers(words: list[Word], fillers: list[str]) -> list[Word]:
    fluent: list[Word] = []
    for word in words:
        if word.written.word.lower() not in fillers:
            fluent.append(word)
        elif fluent and mark_of(fluent[-1].written.after) < FULL_STOP:
            end = word.written.after if mark_of(word.written.after) >= FULL_STOP else ""
            fluent[-1] = fluent[-1]._replace(written=fluent[-1].written._replace(after=end), may_take_comma=True)
    return fluent


def _mishear(words: list[Word], rng: random.Random) -> list[Word]:
    """Only lower-case words are touched, and only those without a mark are dropped, so that no label is lost."""
    heard = words[:1]
    for word in words[1:]:
        probability = rng.random() if word.written.word.islower() else 1.0
        if probability < _SWAPPED:
            other = rng.choice(words).written.word
            heard.append(_respelled(word, other) if other.islower() else word)
        elif probability > _SWAPPED + _DROPPED or word.written.after or word.ends_paragraph:
            heard.append(word)
    return heard


def add_noise(words: list[Word], language: str | None, is_raw: bool, noise: Noise, rng: random.Random) -> list[Word]:
    """Change words as a recogniser might. They keep their capitals and punctuation, as those are the labels."""
    if rng.random() < noise.chat:
        words = _as_chat(words, rng)
    if not is_raw:
        return words
    if rng.random() < noise.spelled_numbers:
        words = _spell_numbers(words, language, rng)
    if rng.random() < noise.unhyphenated:
        words = [_with_spaces_for("-", word) if "-" in word.written.word else word for word in words]
    if rng.random() < noise.undotted:
        words = _undot(words, rng)
    if rng.random() < noise.fluent:
        words = _drop_fillers(words, noise.fillers)
    if rng.random() < noise.misheard:
        words = _mishear(words, rng)
    return words
