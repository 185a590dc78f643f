"""From tagged words to the entities that users get."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple, NotRequired, TypedDict

import regex

from ..models.words import Span
from .edits import Edit, apply_edits
from .protected import KINDS, protected_spans
from .tags import OUTSIDE, Mention, mentions, tags_from_mentions

_EDGE = regex.compile(r"(?![%‰°])[\p{P}\p{So}\p{Sk}\p{M}<>=|]")
_ABBREVIATION = regex.compile(r"(?r)(?<!\w)\p{L}\.\p{L}\.$")
_POSSESSIVE = regex.compile(r"['’][sS]")
_WITHIN_WORD = regex.compile(r"[\p{Cased}\p{M}]\p{Cased}")
_BULLET = r"[ \t]{0,8}(?:[-*+•]|\d{1,3}[.)])?[ \t]{0,8}"
_ITEM_START, _ITEM_END = regex.compile(rf"(?<=(?:^|\n){_BULLET})"), regex.compile(r"[ \t,;]*(?:[\r\n]|$)")
_NEXT_ITEM = regex.compile(r"\n[ \t]*(?:[-*+•]|\d{1,3}[.)])\s")
_ITEM = regex.compile(r"\p{L}(?:[^\r\n]*[^\s,;])?")
_JOINERS = ".'’&"
PEOPLE = ("PER", "PERSON", "person")
PLACES = ("LOC", "FAC", "GPE", "location")
NUMERIC_TYPES = ("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL")
_BRACKETS = {")": "(", "]": "["}


class Entity(TypedDict):
    """`word == text[start:end]`. Times are in seconds, and are there only for a file that has them."""

    entity_group: str
    word: str
    start: int
    end: int
    score: float
    start_time: NotRequired[float]
    end_time: NotRequired[float]


def shifted(entity: Entity, offset: int) -> Entity:
    """The entity with its offsets moved."""
    return entity | {"start": entity["start"] + offset, "end": entity["end"] + offset}


class TaggedText(NamedTuple):
    """A text's words, each with its tag and that tag's probability."""

    text: str
    words: Sequence[Span]
    tags: Sequence[str]
    scores: Sequence[float]

    def between(self, start: int, end: int) -> str:
        """The text of the words `start` to `end`, the end excluded."""
        return self.text[self.words[start][0] : self.words[end - 1][1]]

    def touches_previous(self, index: int) -> bool:
        return 0 < index < len(self.words) and self.words[index - 1][1] == self.words[index][0]

    def continues_word(self, index: int) -> bool:
        return self.touches_previous(index) and bool(_WITHIN_WORD.match(self.text, self.words[index][0] - 1))

    def entity(self, mention: Mention) -> Entity:
        kind, start, end = mention
        first, last, score = self.words[start][0], self.words[end - 1][1], sum(self.scores[start:end]) / (end - start)
        return Entity(entity_group=kind, word=self.text[first:last], start=first, end=last, score=float(score))


def _whole_words(tagged: TaggedText) -> list[Mention]:
    """Mentions, with those joined that a model began anew within `o'brien` or `U.S.`."""
    joined: list[Mention] = []
    for kind, start, end in mentions(tagged.tags):
        while tagged.continues_word(start):
            start -= 1
        while tagged.continues_word(end):
            end += 1
        last = joined[-1] if joined else Mention("", 0, -1)
        edge = tagged.words[start][0]
        is_glued = tagged.touches_previous(start) and any(char in _JOINERS for char in tagged.text[edge - 1 : edge + 1])
        # A hyphen joins the parts of a person's name, but between places it is a route or a match.
        is_hyphened = kind in PEOPLE and last.end > 0 and tagged.text[tagged.words[last.end - 1][1] : edge] == "-"
        if start < last.end or (last.type == kind and (is_hyphened or (is_glued and last.end == start))):
            joined[-1] = last._replace(end=max(end, last.end))
        else:
            joined.append(Mention(kind, start, end))
    return joined


def _trim(tagged: TaggedText, mention: Mention) -> Mention:
    """Drop outer punctuation and a possessive. `U.S.`, `Apple (UK)` and a company's own `'s` stay whole."""
    kind, start, end = mention
    while start < end and _EDGE.match(tagged.between(start, start + 1)):
        start += 1
    while start < end:
        last, tail = tagged.between(end - 1, end), tagged.between(max(start, end - 20), end)
        if end - start > 2 and kind != "ORG" and _POSSESSIVE.fullmatch(tagged.between(end - 2, end)):
            end -= 2
        elif last in _BRACKETS and tail.count(_BRACKETS[last]) >= tail.count(last):
            break
        elif _EDGE.match(last) and not _ABBREVIATION.search(tail):
            end -= 1
        else:
            break
    return Mention(kind, start, end)


def named_entities(tagged: TaggedText) -> list[Entity]:
    """Entities of whole words. Addresses, code and transcript marks hold none."""
    closed = [span for span in protected_spans(tagged.text) if not KINDS[span.kind].may_hold_entities]
    starts, tags = [span.start for span in closed], list(tagged.tags)
    for index, (start, _) in enumerate(tagged.words):
        before = bisect_right(starts, start) - 1
        if before >= 0 and start < closed[before].end:
            tags[index] = OUTSIDE
    trimmed = (_trim(tagged, mention) for mention in _whole_words(tagged._replace(tags=tags)))
    return [tagged.entity(mention) for mention in trimmed if mention.start < mention.end]


def join_letters(text: str, runs: Sequence[Span]) -> str:
    """`i b m` as `ibm`, which a model knows, with spaces after it that keep the text's length."""
    joined = (text[start:end].replace(" and ", "&").replace(" ", "").ljust(end - start) for start, end in runs)
    return apply_edits(text, (Edit(*run, letters) for run, letters in zip(runs, joined, strict=True)))


def as_typed(entities: list[Entity], text: str, runs: Sequence[Span]) -> list[Entity]:
    """The entities of `join_letters`' result, in `text`. One that touches a run takes it whole."""
    if not runs:
        return entities
    found: list[Entity] = []
    for entity in entities:
        start, end = entity["start"], entity["end"]
        for low, high in runs[max(bisect_left(runs, (start,)) - 1, 0) : bisect_left(runs, (end,))]:
            start, end = (min(start, low), max(end, high)) if start < high else (start, end)
        if not found or start >= found[-1]["end"]:
            found.append(entity | {"word": text[start:end], "start": start, "end": end})
    return found


def split_at_items(entities: list[Entity], text: str) -> list[Entity]:
    """An entity that fills whole lines, or runs on over a bullet, is the items of a list."""
    found = []
    for entity in entities:
        start, end = entity["start"], entity["end"]
        is_list = "\n" in entity["word"] and (
            (_ITEM_START.match(text, start) and _ITEM_END.match(text, end)) or _NEXT_ITEM.search(entity["word"])
        )
        items = _ITEM.finditer(text, start, end) if is_list else ()
        found += [entity | {"word": item[0], "start": item.start(), "end": item.end()} for item in items] or [entity]
    return found


def with_terms(entities: list[Entity], terms: Sequence[Entity]) -> list[Entity]:
    """A user's terms win over what they overlap, but for a longer entity of their own type that holds them."""
    ends, lost, kept = [entity["end"] for entity in entities], set[int](), list[Entity]()
    for term in terms:
        index, overlapped = bisect_right(ends, term["start"]), []
        while index < len(entities) and entities[index]["start"] < term["end"]:
            overlapped.append(index)
            index += 1
        rival = entities[overlapped[0]] if overlapped else term
        holds = (
            rival["start"] <= term["start"] and term["end"] <= rival["end"] and len(rival["word"]) > len(term["word"])
        )
        if not holds or rival["entity_group"] != term["entity_group"]:
            lost.update(overlapped)
            kept.append(term)
        elif overlapped[0] in lost:
            kept.append(term)
    kept += (entity for index, entity in enumerate(entities) if index not in lost)
    return sorted(kept, key=lambda entity: entity["start"])


def _tokens(tagged: TaggedText) -> Iterator[Mention]:
    start = 0
    for index in range(1, len(tagged.words) + 1):
        if tagged.touches_previous(index) and tagged.tags[index] == tagged.tags[start]:
            last, word = tagged.between(index - 1, index), tagged.between(index, index + 1)
            if word == last or word[0].isalnum() or last[0].isalnum():
                continue
        yield Mention(tagged.tags[start], start, index)
        start = index


def word_classes(tagged: TaggedText) -> list[Entity]:
    """An entry for each token. Touching words with one tag are one token, such as `U.S.` or `n't`."""
    return list(map(tagged.entity, _tokens(tagged)))


def iob2_tags(words: Sequence[Span], entities: Sequence[Entity]) -> list[str]:
    """A tag for each word, from entities that are given by their offsets."""
    starts = [start for start, _ in words]
    places = ((bisect_left(starts, entity["start"]), bisect_left(starts, entity["end"])) for entity in entities)
    found = (Mention(entity["entity_group"], *place) for entity, place in zip(entities, places, strict=True))
    return tags_from_mentions((mention for mention in found if mention.start < mention.end), len(words))
