"""YouTube's captions as JSON: its own json3, and the list of snippets that youtube-transcript-api gives."""

from collections.abc import Sequence
from itertools import pairwise

from ..blocks import Segment, Text, Word
from .common import Json, Recogniser, in_seconds, join_pieces, objects, one_by_one, slots

# A word's end is not stored. It is taken to last until the next, but no longer than this.
_LONGEST_WORD_MILLISECONDS = 700


def _number(holder: Json, key: str) -> float:
    value = holder.get(key)
    return value if isinstance(value, int | float) else 0


def _event(event: Json, next_start: float) -> Segment:
    """Automatic captions have a time for each word. An event stays on the screen after the next one has started."""
    begins, pieces = _number(event, "tStartMs"), objects(event, "segs")
    ends = min(begins + _number(event, "dDurationMs"), max(next_start, begins))
    if not any("tOffsetMs" in piece for piece in pieces):
        return Segment(slots(pieces, "utf8"), {}, in_seconds(begins, ends, 1000))
    starts = [begins + _number(piece, "tOffsetMs") for piece in pieces]
    words = []
    for piece, (start, following) in zip(pieces, pairwise([*starts, max(ends, starts[-1])]), strict=True):
        times = in_seconds(start, min(following, start + _LONGEST_WORD_MILLISECONDS), 1000)
        words += [Word(slot, times) for slot in slots([piece], "utf8")]
    return join_pieces(words)


def _read_events(document: Json) -> list[Text]:
    events = []
    for event in objects(document, "events"):
        if any(slot.text.strip() for slot in slots(objects(event, "segs"), "utf8")):
            events.append(event)
    starts = [*(_number(event, "tStartMs") for event in events), float("inf")]
    return [Text(list(map(_event, events, starts[1:])))]


def _read_snippets(snippets: Sequence[Json]) -> list[Text]:
    segments = []
    for snippet, following in zip(snippets, [*snippets[1:], None], strict=False):
        begins = _number(snippet, "start")
        ends = begins + _number(snippet, "duration")
        if following and begins < _number(following, "start") < ends:
            ends = _number(following, "start")
        segments.append(Segment(slots([snippet], "text"), snippet, in_seconds(begins, round(ends, 3))))
    return [Text(segments)]


JSON3 = Recogniser(lambda value: slots(objects(value, "events", "segs"), "utf8"), one_by_one(_read_events))
SNIPPETS = Recogniser(
    lambda value: value.keys() == {"text", "start", "duration"} and slots([value], "text"), _read_snippets
)
