"""sherpa-onnx's results: a text with its tokens, and the time at which each starts."""

from collections.abc import Sequence
from itertools import groupby

from ..blocks import Copy, Segment, Text, Word
from .common import Json, Recogniser, copy_of, in_seconds, join_pieces, listed_slots, slots

# Most of its models do not say when a token ends. It is taken to last until the next, but no longer than this.
_LONGEST_TOKEN_SECONDS = 0.3


def _matches(value: Json) -> bool:
    return isinstance(value.get("text"), str) and isinstance(value.get("tokens"), list) and "timestamps" in value


def _numbers(values: object) -> list[float]:
    if not isinstance(values, list):
        return []
    return [value for value in values if isinstance(value, int | float)]


def _tokens(result: Json) -> list[Word]:
    starts = _numbers(result["timestamps"])
    durations = _numbers(result.get("durations"))
    origin = sum(_numbers([result.get("start_time")]))  # A stream's times count from the start of their segment.
    tokens = []
    for index, slot in enumerate(listed_slots(result["tokens"])):
        times = None
        if index < len(starts):
            ends = min([starts[index] + _LONGEST_TOKEN_SECONDS, *starts[index + 1 : index + 2]])
            if index < len(durations):
                ends = starts[index] + durations[index]
            times = in_seconds(round(origin + starts[index], 3), round(origin + ends, 3))
        tokens.append(Word(slot, times))
    return tokens


def _read_stream(results: Sequence[Json]) -> Text:
    """The last result for each segment is read, and the partial ones before it follow."""
    segments: list[Segment] = []
    copies = []
    for _, group in groupby(results, lambda result: result.get("segment")):
        *partial, final = group
        own = range(len(segments), len(segments) + 1)
        tokens = join_pieces(_tokens(final))
        segments.append(Segment(slots([final], "text"), {}, tokens.times))
        copies.append(Copy(tokens, own))
        for result in partial:
            copies += [copy_of(slots([result], "text"), own), copy_of(listed_slots(result["tokens"]), own, gap="")]
    return Text(segments, copies)


def _read(results: Sequence[Json]) -> list[Text]:
    if all("segment" in result for result in results):
        return [_read_stream(results)]
    return [_read_stream([result]) for result in results]


SHERPA_ONNX = Recogniser(_matches, _read)
