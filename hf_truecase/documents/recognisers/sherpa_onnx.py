"""sherpa-onnx's results: a text with its tokens, and the time at which each starts."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from ..blocks import Copy, Segment, Text, Word
from .common import Json, Recogniser, copy_of, in_seconds, join_pieces, listed_slots, slots

# Most of its models do not say when a token ends. It is taken to last until the next, but no longer than this.
_LONGEST_TOKEN_SECONDS = 0.3
_REVISED_WORDS, _COMPARED_WORDS = 2, 30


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


def _leads_to(earlier: Json, later: Json) -> bool:
    """Whether a result is a partial one, which the next repeats and extends, though it may revise its last words."""
    if "segment" not in earlier or earlier["segment"] != later.get("segment") or earlier.get("is_final"):
        return False
    before, after = earlier["text"].strip(), later["text"].strip()
    if len(before.split()) <= _REVISED_WORDS:
        return len(after) > len(before) and (not before or before[0] == after[0])
    words, repeated = before.split(), after.split()[: len(before.split())]
    return SequenceMatcher(None, words[-_COMPARED_WORDS:], repeated[-_COMPARED_WORDS:]).ratio() >= 0.5


def _read(results: Sequence[Json]) -> list[Text]:
    """The last result for each segment is read, and the partial ones before it follow it.

    A stream numbers its segments upwards, so a result that does not is the start of another recording.
    """
    recordings: list[tuple[list[Segment], list[Copy]]] = []
    partial: list[Json] = []
    last_number: Any = None
    for result, following in zip(results, [*results[1:], None], strict=True):
        if following and _leads_to(result, following):
            partial.append(result)
            continue
        number = result.get("segment")
        if not (isinstance(number, int) and isinstance(last_number, int) and number > last_number):
            recordings.append(([], []))
        segments, copies = recordings[-1]
        own, tokens = range(len(segments), len(segments) + 1), join_pieces(_tokens(result))
        segments.append(Segment(slots([result], "text"), {}, tokens.times))
        copies.append(Copy(tokens, own))
        for earlier in partial:
            copies += [copy_of(slots([earlier], "text"), own), copy_of(listed_slots(earlier["tokens"]), own, gap="")]
        partial, last_number = [], number
    return [Text(segments, copies, recording=number) for number, (segments, copies) in enumerate(recordings)]


SHERPA_ONNX = Recogniser(_matches, _read)
