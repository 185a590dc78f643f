"""OpenAI's default response, which has no times. Its verbose and diarised ones are laid out as Whisper's."""

from ..blocks import Segment, Text
from .common import Json, Recogniser, copy_of, objects, one_by_one, slots

_KEYS = {"text", "usage", "logprobs", "languages"}


def _matches(value: Json) -> bool:
    return isinstance(value.get("text"), str) and len(value) > 1 and value.keys() <= _KEYS


def _read(document: Json) -> list[Text]:
    tokens = copy_of(slots(objects(document, "logprobs"), "token"), range(1), gap="")
    return [Text([Segment(slots([document], "text"))], [tokens])]


OPENAI = Recogniser(_matches, one_by_one(_read))
