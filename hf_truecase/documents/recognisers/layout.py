"""The entries of a recogniser's JSON: its segments, words and tokens, with their times."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from ...text.edits import Edit
from ..entries import Outcome
from ..json_strings import json_tokens

# The ways to a start and to an end within an entry.
_STARTS: list[tuple[str, ...]] = [
    (key,) for key in ("start", "start_time", "startTime", "startOffset", "start_offset", "ts")
]
_STARTS += [("offsets", "from"), ("timestamps", "from"), ("timestamp", "0")]
_ENDS: list[tuple[str, ...]] = [(key,) for key in ("end", "end_time", "endTime", "endOffset", "end_offset", "end_ts")]
_ENDS += [("offsets", "to"), ("timestamps", "to"), ("timestamp", "1")]
# Azure's, each with its units in a second.
_DURATIONS = (
    ("offsetInTicks", "durationInTicks", 10**7),
    ("Offset", "Duration", 10**7),
    ("offsetMilliseconds", "durationMilliseconds", 1000),
)
# Lists whose items are entries even without times.
_WORD_LISTS: tuple[str, ...] = (
    "words",
    "word_segments",
    "result",
    "partial_result",
    "tokens",
    "chars",
    "items",
    "elements",
    "logprobs",
)
_WORD_LISTS += ("segs",)


@dataclass(eq=False)
class _Value:
    """A JSON value's place in the source. An item of a list has its index for its key."""

    start: int
    end: int
    key: str = ""
    parent: "_Value | None" = None
    is_list: bool = False
    children: dict[str, "_Value"] = field(default_factory=dict)

    def at(self, *path: str) -> "_Value | None":
        value: _Value | None = self
        for key in path:
            value = value and value.children.get(key)
        return value

    @property
    def has_times(self) -> bool:
        return any(self.at(*path) for path in _ENDS) or any(self.at(duration) for _, duration, _ in _DURATIONS)

    def entries_around(self) -> Iterator["_Value"]:
        """From the innermost on."""
        value = self
        while value.parent:
            if value.parent.is_list and (value.has_times or value.parent.key in _WORD_LISTS):
                yield value
            value = value.parent


def _parse(source: str) -> tuple[_Value, dict[int, _Value]]:
    """The list of the top-level values of valid JSON, and each string by where its text starts."""
    holder = root = _Value(0, len(source), is_list=True)
    strings, key = {}, ""
    for kind, start, end in json_tokens(source):
        if kind == "close" and holder.parent:
            holder.end, holder = end, holder.parent
        elif kind == "key":
            key = json.loads(source[start:end], strict=False)
        else:
            value = _Value(start, end, str(len(holder.children)) if holder.is_list else key, holder, kind == "list")
            holder.children[value.key] = value
            if kind in ("list", "object"):
                holder = value
            elif kind == "string":
                strings[start + 1] = value
    return root, strings


def _copy_times(source: str, paths: list[tuple[str, ...]], old: _Value, new: _Value) -> Iterator[Edit]:
    for path in paths:
        target, wanted = old.at(*path), new.at(*path)
        if target and wanted:
            yield Edit(target.start, target.end, source[wanted.start : wanted.end])


def _number(source: str, value: _Value | None) -> float | None:
    stored = source[value.start : value.end] if value else ""
    return float(stored) if re.fullmatch(r"\d{1,18}(?:\.\d+)?", stored) else None


def _extend(source: str, entry: _Value, last: _Value) -> Iterator[Edit]:
    """Make `entry` end when `last` does."""
    yield from _copy_times(source, _ENDS, entry, last)
    for offset, duration, per_second in _DURATIONS:
        target = entry.at(duration)
        begins, last_begins, lasts = (
            _number(source, value) for value in (entry.at(offset), last.at(offset), last.at(duration))
        )
        if target and begins is not None and last_begins is not None and lasts is not None:
            length = last_begins + lasts - begins
            yield Edit(target.start, target.end, str(round(length)))
            spelled = entry.at("duration")  # The same again, in ISO 8601.
            if spelled and source.startswith('"P', spelled.start):
                yield Edit(spelled.start, spelled.end, f'"PT{length / per_second:g}S"')


def _parallel_lists(token: _Value) -> dict[str, _Value]:
    """sherpa-onnx keeps its tokens' times and scores in lists of their own."""
    tokens = token.parent
    if not tokens or not tokens.parent or tokens.key != "tokens" or token.children:
        return {}
    siblings = tokens.parent.children.items()
    return {key: own for key, own in siblings if own.is_list and len(own.children) == len(tokens.children)}


def _extend_token(source: str, token: _Value, last: _Value) -> Iterator[Edit]:
    lists = _parallel_lists(token)
    if token.parent is not last.parent or not {"timestamps", "durations"} <= lists.keys():
        return
    starts, durations = lists["timestamps"].children, lists["durations"].children
    begins, last_begins, lasts = (
        _number(source, value) for value in (starts[token.key], starts[last.key], durations[last.key])
    )
    if begins is not None and last_begins is not None and lasts is not None:
        yield Edit(durations[token.key].start, durations[token.key].end, str(round(last_begins + lasts - begins, 3)))


def _removals(holder: _Value, removed: set[_Value]) -> Iterator[Edit]:
    """Each item goes with the separator after it or, at the list's end, before it."""
    items = list(holder.children.values())
    kept = [index for index, item in enumerate(items) if item not in removed]
    last_kept = kept[-1] if kept else -1
    for index, item in enumerate(items[:last_kept] if kept else ()):
        if item in removed:
            yield Edit(item.start, items[index + 1].start, "")
    if last_kept < len(items) - 1:
        yield Edit(items[last_kept].end if kept else items[0].start, items[-1].end, "")


def _move_edge(source: str, segment: _Value, later: _Value, removed: set[_Value]) -> Iterator[Edit]:
    """A segment's last word has taken in the first words of a later one, each in its own list of words."""
    for key in _WORD_LISTS:
        words, later_words = segment.at(key), later.at(key)
        if not words or not later_words:
            continue
        kept = [word for word in words.children.values() if word not in removed]
        taken = list(takewhile(removed.__contains__, later_words.children.values()))
        if kept and taken:
            yield from _extend(source, kept[-1], taken[-1])
            yield from _extend(source, segment, taken[-1])
            following = later_words.at(str(len(taken)))
            if following:
                yield from _copy_times(source, _STARTS, later, following)


class _AwsCopies:
    """Amazon Transcribe lists each word's times again under its speaker, and its id under its segment."""

    def __init__(self, source: str, root: _Value) -> None:
        self._source = source
        self._by_start: dict[str, _Value] = {}
        self._by_id: dict[str, _Value] = {}
        results = root.at("0", "results") or root
        for segment in self._items(results.at("speaker_labels", "segments")):
            for item in self._items(segment.at("items")):
                self._by_start[self._stored(item.at("start_time"))] = item
        for segment in self._items(results.at("audio_segments")):
            for item in self._items(segment.at("items")):
                self._by_id[self._stored(item)] = item

    def _items(self, holder: _Value | None) -> list[_Value]:
        return list(holder.children.values()) if holder else []

    def _stored(self, value: _Value | None) -> str:
        return self._source[value.start : value.end] if value else ""

    def of(self, entry: _Value) -> list[_Value]:
        if not entry.at("type"):
            return []
        copies = self._by_start.get(self._stored(entry.at("start_time"))), self._by_id.get(self._stored(entry.at("id")))
        return list(filter(None, copies))


class JsonLayout:
    """An entry is an item of a list that has times, or that is a word. It is removed when no text is left in it."""

    def restructure(self, source: str, outcome: Outcome) -> Iterator[Edit]:
        root, strings = _parse(source)
        starts, filled, aws = sorted(strings), sorted(outcome.filled), _AwsCopies(source, root)

        def entries_of(position: int) -> list[_Value]:
            # A token's text may start after its tokenizer's mark.
            return list(strings[starts[bisect_left(starts, position + 1) - 1]].entries_around())

        removed: set[_Value] = set()
        for position in outcome.emptied:
            for entry in entries_of(position):
                is_empty = bisect_left(filled, entry.start) == bisect_left(filled, entry.end)
                if is_empty and (entry.parent is not root or len(root.children) > 1):
                    removed.update([entry, *aws.of(entry)])
                    removed.update(own.children[entry.key] for own in _parallel_lists(entry).values())
        for first, last in outcome.merges:
            own, others = entries_of(first), entries_of(last)
            if not own or not others:
                continue
            if others[0] in removed:
                yield from _extend_token(source, own[0], others[0])
                for entry in (*own, *aws.of(own[0])):
                    if entry not in others:
                        yield from _extend(source, entry, others[0])
            yield from _move_edge(source, own[0], others[0], removed)
        for holder in {entry.parent for entry in removed}:
            if holder:
                yield from _removals(holder, removed)


JSON_LAYOUT = JsonLayout()
