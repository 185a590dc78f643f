"""Telling which recogniser wrote a JSON file."""

from collections.abc import Sequence

from . import (
    assemblyai,
    aws,
    azure,
    deepgram,
    elevenlabs,
    google,
    openai,
    rev,
    sherpa_onnx,
    speechmatics,
    vosk,
    whisper,
    youtube,
)
from .common import Json, Recogniser, objects

# The first that matches reads the file.
_RECOGNISERS = (
    elevenlabs.ELEVENLABS,
    youtube.JSON3,
    youtube.SNIPPETS,
    whisper.RESPONSES,
    vosk.RESULTS,
    vosk.TRANSCRIBER,
    aws.AWS,
    deepgram.DEEPGRAM,
    google.GOOGLE,
    azure.TRANSCRIPTION,
    azure.PHRASES,
    speechmatics.SPEECHMATICS,
    rev.REV,
    sherpa_onnx.SHERPA_ONNX,
    openai.OPENAI,
    assemblyai.ASSEMBLYAI,
    whisper.SEGMENTS,
)


def _may_be_plain_row(value: Json, recogniser: Recogniser) -> bool:
    """Whether it has no copy of its text, so that a table could hold it too."""
    if recogniser is vosk.RESULTS:
        return len(value) == 1
    if recogniser is youtube.SNIPPETS:
        return True
    if recogniser is whisper.SEGMENTS:
        return not whisper.is_response(value) and not assemblyai.has_words(value)
    return False


def find_recogniser(values: Sequence[object], has_fields: bool) -> Recogniser | None:
    """The one that wrote all of `values`. Where the user names fields, plain rows are left to be read as rows."""
    documents = objects(list(values))
    if not values or len(documents) < len(values):
        return None
    for recogniser in _RECOGNISERS:
        if all(map(recogniser.matches, documents)):
            are_rows = has_fields and all(_may_be_plain_row(document, recogniser) for document in documents)
            return None if are_rows else recogniser
    return None
