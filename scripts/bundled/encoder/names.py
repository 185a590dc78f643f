"""The names that the corpus holds, and putting them in each other's places."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass
from pathlib import Path

import numpy as np

from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_json_object, read_lines

from .corpus import Source, read_sources
from .passages import Word, paragraph_words
from .tags import NO_ENTITY, code_of, continued, may_continue

# Each of the four types, and the one of the 18 that the other labeller must have given.
_AGREED = {"PER": "PERSON", "ORG": "ORG", "LOC": "GPE", "MISC": "NORP"}
_SWAPPED_TYPES = {
    code_of(f"B-{name}", other): name for name in ("PER", "ORG", "LOC") for other in (f"B-{_AGREED[name]}", None)
}
_PLAIN_NAME = re.compile(r"[^\W_][\w&'’.,\- ]{0,38}[^\W_]")
_LEGAL_FORM = re.compile(r",? (?:Inc|Corp|Corporation|Ltd|Limited|plc|Holdings|Group|Co)\b.*")
_SWAPPED_SHARE, _LISTED_SHARE = 0.7, 0.35


@dataclass
class NameArguments:
    text_dir: str = option(MISSING, "The labelled training text.")
    output_file: str = option(MISSING, "Gets the names of each type, as JSON.")
    lists: list[str] = option([], "TYPE=FILE: more names, one on each line.")


def _agreed_names(source: Source) -> Iterator[tuple[str, str]]:
    """Each mention on whose type and edges the labellers that were asked agree."""
    if source.tags is None:
        return
    changes = np.flatnonzero(source.tags[1:] != source.tags[:-1]) + 1
    starts, ends = changes[:-2], changes[2:]
    for name_type, other in _AGREED.items():
        code = code_of(f"B-{name_type}", f"B-{other}")
        found = (source.tags[starts] == code) & (source.tags[starts + 1] == continued(code))
        for start, end, after in zip(*(at[found].tolist() for at in (starts, ends, source.tags[ends])), strict=True):
            if not may_continue(after):
                yield name_type, source.text[start:end].strip()


def collect_names(arguments: NameArguments) -> None:
    """Count the names of the labelled text, and add listed ones, with and without their legal forms."""
    counted: dict[str, Counter[str]] = {name_type: Counter() for name_type in _AGREED}
    for source in read_sources(arguments.text_dir):
        for name_type, name in _agreed_names(source):
            if _PLAIN_NAME.fullmatch(name):
                counted[name_type][name] += 1
    listed: dict[str, list[str]] = {}
    for name_type, _, path in (rule.partition("=") for rule in arguments.lists):
        for line in read_lines(path):
            forms = {line.strip().rstrip("."), _LEGAL_FORM.sub("", line.strip())}
            listed.setdefault(name_type, []).extend(sorted(filter(_PLAIN_NAME.fullmatch, forms)))
    stored = json.dumps({"counted": counted, "listed": listed}, ensure_ascii=False)
    Path(arguments.output_file).write_text(stored, encoding="utf-8")


def _mention_end(words: Sequence[Word], start: int) -> int | None:
    """The end of the entity that starts there. None unless it fills whole words, and its end is beyond doubt."""
    inside, end = continued(words[start].own_tags[0]), start + 1
    while end < len(words) and words[end].own_tags[0] == inside:
        end += 1
    is_clear = end == len(words) or not may_continue(words[end].own_tags[0])
    return end if is_clear and words[end - 1].own_tags[-1] == inside else None


def _renamed(mention: Sequence[Word], name: str) -> list[Word]:
    first, last = mention[0], mention[-1]
    before, after, code = first.written.before, last.written.after, first.own_tags[0]
    if after.startswith(".") and last.tags[-len(after)] == continued(code):  # The dot of `Inc.` goes with the name.
        after = after[1:]
    tags = [NO_ENTITY] * len(before) + [code] + [continued(code)] * (len(name) - 1) + [NO_ENTITY] * len(after)
    words = paragraph_words(before + name + after, tags)
    words[0] = words[0]._replace(opens_paragraph=first.opens_paragraph)
    words[-1] = words[-1]._replace(ends_paragraph=last.ends_paragraph)
    return words


def _by_length(names: Mapping[str, Sequence[str]]) -> dict[tuple[str, bool], list[str]]:
    """By type, and by whether they have several words."""
    groups: dict[tuple[str, bool], list[str]] = {}
    for name_type, own in names.items():
        for name in own:
            groups.setdefault((name_type, " " in name), []).append(name)
    return groups


class NameSwapper:
    """Rare names are drawn as often as common ones, so that a model learns to tell a name by its place."""

    def __init__(self, names_file: str) -> None:
        stored = read_json_object(names_file)
        self._counted, self._listed = _by_length(stored["counted"]), _by_length(stored["listed"])

    def _draw(self, name_type: str, old: str, rng: random.Random) -> str:
        group = name_type, " " in old
        names = self._listed if group in self._listed and rng.random() < _LISTED_SHARE else self._counted
        return rng.choice(names[group]) if group in names and rng.random() < _SWAPPED_SHARE else old

    def swap(self, words: list[Word], rng: random.Random) -> list[Word]:
        """A name that comes twice is replaced alike."""
        swapped: list[Word] = []
        new_names: dict[str, str] = {}
        start = 0
        while start < len(words):
            name_type = _SWAPPED_TYPES.get(words[start].own_tags[0]) if words[start].tags else None
            end = _mention_end(words, start) if name_type else None
            mention = words[start : end or start + 1]
            start += len(mention)
            if name_type and end:
                old = " ".join(word.written.word for word in mention)
                new = new_names.setdefault(old, self._draw(name_type, old, rng))
                mention = mention if new == old else _renamed(mention, new)
            swapped += mention
        return swapped
