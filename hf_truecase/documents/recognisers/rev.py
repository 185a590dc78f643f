"""Rev AI's transcript, in which spaces and marks are elements too."""

from ..blocks import Text, Word, hold_own_spaces, join_words
from .common import Json, Recogniser, in_seconds, objects, one_by_one, slots


def _matches(value: Json) -> bool:
    return value == {"monologues": []} or any("elements" in monologue for monologue in objects(value, "monologues"))


def _read(document: Json) -> list[Text]:
    segments = []
    for monologue in objects(document, "monologues"):
        elements = objects(monologue, "elements")
        has_spaces = hold_own_spaces([slot.text for slot in slots(elements, "value")])
        words = []
        for element in elements:
            gap = "" if has_spaces or element.get("type") == "punct" else " "
            times = in_seconds(element.get("ts"), element.get("end_ts"))
            for slot in slots([element], "value"):
                words.append(Word(slot, times, monologue.get("speaker"), gap))
        segments.append(join_words(words))
    return [Text(segments)]


REV = Recogniser(_matches, one_by_one(_read))
