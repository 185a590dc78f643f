"""Finding names with a tagger, leaning to recall, also within links, user names and spelled-out letters."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import regex

from ...identifiers.codes import number_beside
from ...identifiers.people import NO_NAMES, spelled_words, user_names
from ...languages.en.label_words import COMMON_NAMES, ROLES
from ...languages.lexicon import Lexicon
from ...models.letter_case import lower
from ...models.words import Span
from ...text.edits import Edit, EditedText, Passage, Role
from ...text.entities import NUMERIC_TYPES, PEOPLE, PLACES
from ...text.finds import Find
from ..tagger import Tagger
from .probabilities import ProbabilityReader, WordProbabilities
from .thresholds import Thresholds

_ORGANISATIONS = ("ORG", "corporation", "group")
_TOKEN = re.compile(r"\S+")
_JOINED_WORDS = re.compile(r"[_/\\@=<>`|]|[^\W\d_]{2}\.[^\W\d_]{2}|[a-z]{3}\d")
_LINK_OR_PATH = re.compile(r"://|[/\\].*[/\\]|\.[A-Za-z]{2,4}(?:[/?]|\W*$)")
_WORD_EDGE = regex.compile(r"[^\p{L}\p{N}\p{M}'’`]+|(?<!\p{L})`|`(?!\p{L})|(?<=\p{Ll}{3})(?=\p{Lu}\p{Ll}{2}|\d)")
_NAME_CHARACTER = regex.compile(r"[\p{L}\p{N}\p{Sc}%]")
_CLITIC = re.compile(r"(?i)(?<=\w['’`])(?:s|t|d|m|ll|re|ve)\b|n['’`]t\b")
_WITHIN_NAME = re.compile(r"[\s.,'’&-]{0,3}")
_WORD_START = regex.compile(r"(?r)(?:\b\p{L}['’])?[\p{Cased}\p{M}]{0,64}")
_INITIALS = regex.compile(r"(?r)(?:(?<![\w'’.])(?:[^\W\d_aiAIu](?:\. ?| )|[AI]\. ?)){0,3}")
_DOTTED_INITIALS = regex.compile(r"(?r)(?:(?<![\w'’.])\p{L}\. ?){0,3}")  # Elsewhere `e` and `y` are words.
_WORD_END = regex.compile(r"[\p{Cased}\p{M}]{0,64}(?:(?<=\b\p{L})['’]\p{L}{3,64})?")
_INNER_STOP = regex.compile(r"(?<=\.\p{L})\.(?=,| \p{Ll})")  # As in `the U.S. is`.
_USER_NAME_END = re.compile(r"_?\d{1,4}(?![^\W_])")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")


class _View(NamedTuple):
    """What the model reads of a passage. `links` are where its links and paths lie in the passage, in order."""

    edited: EditedText
    links: list[Span]

    def is_in_link(self, position: int) -> bool:
        index = bisect_right(self.links, (position, np.inf)) - 1
        return index >= 0 and position < self.links[index][1]


def _view(passage: Passage) -> _View:
    """Spelled letters are joined, and the words of a link or a user name are parted."""
    spelled = [Edit(start, end, word) for (start, end), word, _ in spelled_words(passage.text)]
    joined = EditedText(passage.text, spelled)
    edits, links = [], []
    for token in _TOKEN.finditer(joined.text):
        if passage.role is Role.PROSE and not _JOINED_WORDS.search(token[0]):
            continue
        edits += [Edit(edge.start(), edge.end(), " ") for edge in _WORD_EDGE.finditer(joined.text, *token.span())]
        if _LINK_OR_PATH.search(token[0][:2000]):
            links.append(joined.original_span(*token.span()))
    return _View(EditedText(joined, edits), links)


class NameFinder:
    """Finds the names of `types`. `lexicon` tells common words from the rest, and `renamed` maps the model's types."""

    def __init__(
        self, tagger: Tagger, types: frozenset[str], lexicon: Lexicon, renamed: Mapping[str, str] | None = None
    ) -> None:
        self.thresholds = Thresholds.of_checkpoint(tagger.model.name, tagger.model.config)
        self.reader = ProbabilityReader(tagger)
        self.lexicon = lexicon
        label_types = [re.sub("^[BIESLU]-", "", label) for label in tagger.labels]
        label_types = [(renamed or {}).get(kind, kind) for kind in label_types]
        self._types = sorted(types.intersection(label_types))
        self._type_of_label = np.array([[own == kind for kind in self._types] for own in label_types], np.float32)
        self._opens_name = [label.startswith(("B-", "S-", "U-")) for label in tagger.labels]
        self._is_person = np.array([kind in PEOPLE for kind in self._types], bool)
        self.person_type = next((kind for kind in sorted(types) if kind in PEOPLE), None)

    def _may_hold_name(self, passage: Passage, view: _View) -> bool:
        if not self._types:
            return False
        if passage.role is Role.PROSE:
            return True
        return any(len(word) > 2 and not self.lexicon.is_common(word) for word in _LETTERS.findall(view.edited.text))

    def find(self, passages: Sequence[Passage]) -> list[list[Find]]:
        """Where two overlap, the first is the better reading."""
        views = list(map(_view, passages))
        texts = []
        for passage, view in zip(passages, views, strict=True):
            texts.append(view.edited.text if self._may_hold_name(passage, view) else "")
        results = []
        for passage, view, words in zip(passages, views, self.reader.read(texts), strict=True):
            finds = list(self._by_rule(passage))
            for find in self._by_model(view.edited.text, words):
                start, end = view.edited.original_span(find.start, find.end)
                find = find.moved((start, end))
                if (passage.role is not Role.PROSE or view.is_in_link(start)) and not self._stands_out(find, passage):
                    continue
                if find.type in PLACES and passage.role is Role.PROSE:  # It is likely a house number or a postcode.
                    finds += [find, find._replace(is_sure=False).moved(number_beside(passage.text, start, end))]
                    continue
                digits = _USER_NAME_END.match(passage.text, end) if find.type in PEOPLE else None
                finds += [find, find._replace(end=digits.end(), is_sure=False)] if digits else [find]
            results.append(finds)
        return results

    def _stands_out(self, find: Find, passage: Passage) -> bool:
        """Links, keys and code are full of rare words, so there only a clear name of a person or a place counts."""
        words = _LETTERS.findall(passage.text[find.start : find.end])
        has_proper_name = any(len(word) > 2 and self.lexicon.is_proper_name(word) for word in words)
        are_all_rare = not any(self.lexicon.is_common(word) for word in words)
        if passage.text.istitle() and find.type in (*PEOPLE, *PLACES) and find.is_sure and are_all_rare:
            return True  # A table's first row may be data, though it looks like a header.
        if find.type in PEOPLE and len(words) > 1:
            return has_proper_name or (find.is_sure and are_all_rare and passage.role is not Role.KEY)
        is_named_in_words = find.type in _ORGANISATIONS and " " in passage.text[find.start : find.end]
        return find.is_sure and has_proper_name and (find.type in (*PEOPLE, *PLACES) or is_named_in_words)

    def _by_rule(self, passage: Passage) -> Iterator[Find]:
        text, kind = passage.text, self.person_type
        if kind is None:
            return
        for start, end in user_names(text) if passage.role is not Role.KEY else ():
            if not self.lexicon.is_common(text[start:end]):
                yield Find(start, end, kind)

    def _word_type(self, word: str, by_type: np.ndarray, on_best_path: np.ndarray) -> int | None:
        """Return the index of the type that a word is redacted as, if any. That covers more than `tag` would give."""
        limits, is_plain = self.thresholds, self.lexicon.is_common(word) or not word[0].isalpha()
        if lower(word) in NO_NAMES and self.lexicon.is_english:
            return None
        if on_best_path.any():
            return int(on_best_path.argmax())
        if by_type.sum() >= (limits.common_other if is_plain else limits.other):
            return int(by_type.argmax())
        if by_type[self._is_person].sum() >= (limits.common_person if is_plain else limits.person):
            return int(by_type.argmax())
        return None

    def _is_everyday(self, words: Sequence[str], kind: int, by_type: np.ndarray) -> bool:
        """Whether a supposed name is just a role or an everyday word, such as `Agent`, `Suite` or `Network`."""
        if all(lower(word) in ROLES for word in words):
            return True
        if self._types[kind] in NUMERIC_TYPES or not all(map(self.lexicon.is_common, words)):
            return False
        if not self.lexicon.is_english:  # Only for English is it known which everyday words are also names.
            return False
        if self._is_person[kind] and any(lower(word) in COMMON_NAMES for word in words):
            return False
        least = self.thresholds.everyday_word if len(words) == 1 else self.thresholds.everyday_words
        return bool(by_type.sum(1).mean() < least)

    def _by_model(self, text: str, read: WordProbabilities) -> Iterator[Find]:
        if not read.words:
            return
        limits = self.thresholds
        by_type = read.probabilities @ self._type_of_label
        least = min(limits.person, limits.common_person, limits.other, limits.common_other)
        names: list[tuple[int, list[int]]] = []  # Each one's type and words.
        on_best_path = self._type_of_label[read.best]
        for index in np.flatnonzero((by_type.sum(1) >= least) | on_best_path.any(1)).tolist():
            start, end = read.words[index]
            if not _NAME_CHARACTER.match(text, start) or _CLITIC.match(text, start):
                continue
            kind = self._word_type(text[start:end], by_type[index], on_best_path[index])
            if kind is None:
                continue
            if names and self._goes_on(text, read, names[-1], (kind, index)):
                names[-1][1].append(index)
            else:
                names.append((kind, [index]))
        for kind, indexes in names:
            if self._is_everyday([text[slice(*read.words[index])] for index in indexes], kind, by_type[indexes]):
                continue
            start = _WORD_START.match(text, 0, read.words[indexes[0]][0]).start()
            if self._is_person[kind]:
                start = (_INITIALS if self.lexicon.is_english else _DOTTED_INITIALS).match(text, 0, start).start()
            end = _WORD_END.match(text, read.words[indexes[-1]][1]).end()
            if _INNER_STOP.match(text, end):
                end += 1
            is_sure = by_type[indexes].sum(1) >= limits.sure
            yield Find(start, end, self._types[kind], bool(is_sure.all()))
            # A doubtful word beside a name does not make the rest of it doubtful.
            if self._is_person[kind] and not is_sure.all():
                for index in compress(indexes, is_sure):
                    yield Find(*read.words[index], self._types[kind])

    def _goes_on(self, text: str, read: WordProbabilities, name: tuple[int, list[int]], word: tuple[int, int]) -> bool:
        kind, index = word
        last_start, last_end = read.words[name[1][-1]]
        gap = text[last_end : read.words[index][0]]
        if kind != name[0] or not _WITHIN_NAME.fullmatch(gap):
            return False
        ends_clause = gap[:1] == "," or (gap[:1] == "." and len(gap) > 1 and last_end - last_start > 2)
        if ends_clause and self._is_person[kind]:  # Two people, as in `I met Anna. Berg left.`
            return False
        best = read.best[index]
        is_inside = self._type_of_label[best, kind] > 0 and not self._opens_name[best]
        if is_inside or gap in ("", "'", "’", ".", "&") or (gap == "-" and self._is_person[kind]):
            return True
        return gap == " " and not (self._opens_name[best] and self._type_of_label[read.best[name[1][-1]]].any())
