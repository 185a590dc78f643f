"""Speechmatics' `json-v2` transcript, whose results are words, marks and entities."""

from ..blocks import Text, Word, join_turns
from .common import Json, Recogniser, objects, one_by_one, slots, times_of, with_copies

_UNKNOWN_SPEAKER = "UU"


def _matches(value: Json) -> bool:
    if not isinstance(value.get("results"), list):
        return False
    is_silent = not value["results"] and {"format", "metadata"} <= value.keys()
    return is_silent or bool(slots(objects(value["results"][:1], "alternatives"), "content"))


def _words(results: list[Json]) -> list[Word]:
    words: list[Word] = []
    joins_next = False
    for result in results:
        best = objects(result, "alternatives")[:1]
        for slot in slots(best, "content"):
            is_mark = result.get("type") == "punctuation"
            attachment = result.get("attaches_to", "previous") if is_mark else "none"
            speaker = best[0].get("speaker")
            if speaker in (None, _UNKNOWN_SPEAKER):
                speaker = result.get("channel")
            joins_previous = attachment in ("previous", "both")
            if joins_previous and words:
                speaker = words[-1].speaker
            gap = "" if joins_previous or joins_next else " "
            words.append(Word(slot, None if is_mark else times_of(result), speaker, gap))
            joins_next = attachment in ("next", "both")
    return words


def _read(document: Json) -> list[Text]:
    results = objects(document, "results")
    transcript = slots(objects(document, "metadata"), "transcript")
    return [with_copies(join_turns(_words(results)), transcript)]


SPEECHMATICS = Recogniser(_matches, one_by_one(_read))
