"""What the readers of recognisers' JSON share."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ...text.edits import Timed
from ..blocks import Copy, Segment, Slot, Text, Times, Word, join_words
from ..located_json import LocatedString
from .layout import JSON_LAYOUT

Json = dict[str, Any]

_MOST_RECORDINGS_IN_ONE = 2**20  # A batch job's result numbers its own.


class Recogniser(NamedTuple):
    """One service's layout of JSON.

    Attributes:
        matches: Tells whether one of a file's top-level objects has this layout.
        read_texts: Gives the texts of them all.
    """

    matches: Callable[[Json], object]
    read_texts: Callable[[Sequence[Json]], list[Text]]

    def read(self, documents: Sequence[Json]) -> list[Text]:
        """Its texts, whose words and segments are entries of the file."""
        texts = self.read_texts(documents)
        for text in texts:
            text.layout = JSON_LAYOUT
        return texts


def one_by_one(read: Callable[[Json], list[Text]]) -> Callable[[Sequence[Json]], list[Text]]:
    """A reader for files in which each top-level object is a recording of its own."""

    def read_all(documents: Sequence[Json]) -> list[Text]:
        texts = []
        for recording, document in enumerate(documents):
            for text in read(document):
                text.recording += recording * _MOST_RECORDINGS_IN_ONE
                texts.append(text)
        return texts

    return read_all


def objects(holders: object, *path: str) -> list[Json]:
    """The objects at the end of `path`, through any lists on the way."""
    if not isinstance(holders, list):
        holders = [holders]
    found = [item for item in holders if isinstance(item, dict)]
    if not path:
        return found
    deeper = []
    for holder in found:
        deeper += objects(holder.get(path[0]), *path[1:])
    return deeper


def first_value(holder: Json, *keys: str) -> Any:
    """That of the first of `keys` that has one."""
    for key in keys:
        if holder.get(key) is not None:
            return holder[key]
    return None


def slots(holders: Iterable[Json], *keys: str) -> list[Slot]:
    """From each holder, the first of `keys` that is a string."""
    found = []
    for holder in holders:
        for key in keys:
            if isinstance(holder.get(key), LocatedString):
                found.append(holder[key].slot)
                break
    return found


def listed_slots(values: object) -> list[Slot]:
    """Those of a list of strings, or of a lone one."""
    if not isinstance(values, list):
        values = [values]
    return [value.slot for value in values if isinstance(value, LocatedString)]


def in_seconds(begins: Any, ends: Any, per_second: int = 1) -> Times | None:
    """Two times, which may be stored as strings. None if either is missing."""
    try:
        if per_second > 1 or isinstance(begins, str) or isinstance(ends, str):
            begins, ends = float(begins) / per_second, float(ends) / per_second
        if math.isfinite(begins + ends):
            return begins, ends
    except (TypeError, ValueError, OverflowError):
        pass
    return None


def times_of(holder: Json, per_second: int = 1) -> Times | None:
    """An entry's times, under the names that most recognisers use."""
    for offsets in objects(holder, "offsets"):  # whisper.cpp's, in milliseconds.
        return in_seconds(offsets.get("from"), offsets.get("to"), 1000)
    pair = holder.get("timestamp")
    if isinstance(pair, list) and len(pair) == 2:
        # Transformers gives no end where the sound stops within a chunk.
        return in_seconds(pair[0], pair[0] if pair[1] is None else pair[1], per_second)
    return in_seconds(first_value(holder, "start", "start_time"), first_value(holder, "end", "end_time"), per_second)


def words_of(entries: Iterable[Json], *keys: str, per_second: int = 1) -> list[Word]:
    """The words of a recogniser's list. `keys` may hold the text, and times count `per_second` to a second."""
    words = []
    for entry in entries:
        for slot in slots([entry], *keys):
            words.append(Word(slot, times_of(entry, per_second), first_value(entry, "speaker", "channel")))
    return words


def join_pieces(pieces: Sequence[Word]) -> Segment:
    """Tokens or characters as one text, in which a word lasts from its first piece to its last."""
    segment = join_words([piece._replace(gap="") for piece in pieces])
    text = segment.text
    words: list[Timed] = []
    for piece in segment.word_times:
        if not text[piece.start : piece.end].strip():
            continue
        if words and words[-1].end == piece.start and not text[piece.start].isspace():
            words[-1] = words[-1]._replace(end=piece.end, ends=piece.ends)
        else:
            words.append(piece)
    segment.word_times = words
    return segment


def copy_of(parts: Iterable[Slot], of: range, gap: str = " ") -> Copy:
    """Strings that, with `gap` between them, repeat the segments `of`."""
    return Copy(join_words([Word(slot, gap=gap) for slot in parts]), of)


def with_copies(segments: Sequence[Segment], *copies: Iterable[Slot]) -> Text:
    """A text, each of whose `copies` holds all of it."""
    return Text(segments, [copy_of(parts, range(len(segments))) for parts in copies])


def in_time_order(lists: Iterable[Sequence[Word]]) -> list[Word]:
    """The words of several channels as one list. One without times stays behind the word before it."""
    keyed = []
    begins = 0.0
    for words in lists:
        for word in words:
            if word.times:
                begins = word.times[0]
            keyed.append((begins, word))
    return [word for _, word in sorted(keyed, key=lambda entry: entry[0])]
