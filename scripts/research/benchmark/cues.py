"""How well the cues that are cut from timed words keep to subtitlers' rules."""

import io
import json
from dataclasses import MISSING, dataclass
from itertools import pairwise

from hf_truecase import Punctuator
from hf_truecase.corpora.transcripts import Transcript, read_transcripts
from hf_truecase.documents.base import ReadOptions
from hf_truecase.documents.subtitles.cues import Subtitles
from hf_truecase.documents.subtitles.cutting import MOST_CHARACTERS_A_SECOND
from hf_truecase.documents.timed_output import Converting
from hf_truecase.scripting import option
from hf_truecase.storage.reading import Source


@dataclass
class CueArguments:
    timed_file: str = option(MISSING, "Calls with a word, its mark, its times and its speaker on each line.")
    numbers: bool = option(False, "As in `punctuate`.")
    clean: bool = option(False, "As in `punctuate`.")


def as_recognised(call: Transcript) -> bytes:
    """Its words in lower case, as WhisperX lists them, with a segment for each turn."""
    segments = []
    for number, (first, stop) in enumerate(pairwise([0, *call.turns, len(call.tokens)])):
        words = []
        for index in range(first, stop):
            times = dict(zip(("start", "end"), call.times.get(index, ()), strict=False))
            words.append({"word": call.tokens[index].lower(), **times})
        text = " ".join(call.tokens[first:stop]).lower()
        segments.append({"text": text, "speaker": number % 2, "words": words})
    return json.dumps({"segments": segments}).encode()


def score_cues(arguments: CueArguments) -> dict[str, int]:
    """Count the cues that are too short, too quick to read, or that overlap the next."""
    punctuator = Punctuator.from_pretrained(numbers=arguments.numbers, clean=arguments.clean)
    counts = dict.fromkeys(("cues", "short", "quick", "overlapping"), 0)
    for call in read_transcripts(arguments.timed_file):
        source, output = Source(io.BytesIO(as_recognised(call)), "call.json"), io.BytesIO()
        Converting(punctuator.edits, True, "srt").run(source, ReadOptions(), output, lambda _: None)
        cues = Subtitles(output.getvalue().decode().splitlines(keepends=True)).text.segments
        times = [cue.times or (0, 0) for cue in cues]
        for cue, (begins, ends) in zip(cues, times, strict=True):
            counts["cues"] += 1
            counts["short"] += round(ends - begins, 3) < 0.833
            counts["quick"] += len(cue.text.replace("\n", "")) > MOST_CHARACTERS_A_SECOND * (ends - begins + 0.001)
        counts["overlapping"] += sum(first[1] > second[0] for first, second in pairwise(times))
    print(counts)
    return counts
