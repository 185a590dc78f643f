"""Words that merge keep the first one's start and the last one's end, and a removed word takes its entry along."""

import json

import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_truecase import punctuate

from ..samples import SAMPLES, content_of
from .test_rewriting import read_texts

pytestmark = pytest.mark.usefixtures("stub_models")

BOTH = "--numbers", "--clean"
# What is said, with the number of words that it has and the word that it becomes.
PHRASES = {
    "um": None,
    "twelve point five percent": "12.5%",
    "i b m": "IBM",
    "dont": "don't",
    "sold": "sold",
    "the": "the",
}
WITH_WORD_TIMES = ["a.ctm", "whisper.json", "openai.json", "faster.jsonl", "vosk.json", "transcriber.json", "aws.json"]
WITH_WORD_TIMES += ["deepgram.json", "assembly.json", "google.json", "azure.json", "azure-fast.json"]
WITH_WORD_TIMES += ["azure-short.json", "speechmatics.json", "rev.json"]


def word_times(name, content):
    (text,) = read_texts(name, content)
    return [(timed.begins, timed.ends) for timed in text.passage.times]


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=8)
@given(
    phrases=st.lists(st.sampled_from(list(PHRASES)), min_size=1, max_size=5, unique=True).filter(
        lambda own: own != ["um"]
    )
)
def test_no_time_is_lost_and_every_copy_agrees(cli, write, name, phrases):
    spoken, field = " ".join(phrases), SAMPLES[name].field
    before = content_of(name, spoken)
    after = cli("punctuate", write(name, before), *BOTH, *(["--field", field] if field else [])).output
    copies, _ = SAMPLES[name].read(after)
    assert {copy.strip() for copy in copies} == {punctuate(spoken, numbers=True, clean=True)}
    if name in WITH_WORD_TIMES:
        times, expected = word_times(name, before), []
        for phrase in phrases:
            own, times = times[: len(phrase.split())], times[len(phrase.split()) :]
            if PHRASES[phrase]:
                expected.append((own[0][0], own[-1][1]))
        assert word_times(name, after) == expected


@pytest.mark.parametrize("name", ["whisper.json", "sherpa.json", "cpp.json", "a.ctm"])
@pytest.mark.parametrize(
    ("spoken", "expected"), [("so b-b-but uh. go", "So but. Go."), ("in the, uh, house, um.", "In the house.")]
)
def test_a_removal_leaves_no_stray_mark_or_space(cli, write, name, spoken, expected):
    copies, _ = SAMPLES[name].read(cli("punctuate", write(name, content_of(name, spoken)), *BOTH).output)
    assert {copy.strip() for copy in copies} == {expected}


@pytest.mark.parametrize("kind", ["srt", "vtt", "ass"])
def test_cues_that_merge_or_are_emptied(cli, write, kind):
    cues = pysubs2.SSAFile()
    for at, text in enumerate(["um", "it grew twelve", "percent", "uh", "to forty", "two dollars or so"]):
        cues.append(pysubs2.SSAEvent(1000 * at, 1000 * at + 900, text=text))
    output = cli("punctuate", write(f"a.{kind}", cues.to_string(kind)), *BOTH).output.decode()
    found = [(cue.start, cue.end, cue.text) for cue in pysubs2.SSAFile.from_string(output)]
    assert found == [(1000, 2900, "It grew 12%"), (4000, 4900, "to $42"), (5000, 5900, "or so.")]
    assert kind != "srt" or [line for line in output.splitlines() if line.isdecimal()] == ["1", "2", "3"]


TTML = '<tt xmlns="http://www.w3.org/ns/ttml"><body>{}</body></tt>'


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.tsv", "start\tend\ttext\n0\t5\tuh\n5\t9\tten\n9\t20\tpercent\n", "start\tend\ttext\n5\t20\t10%.\n"),
        ("a.lrc", "[00:01.00]uh\n[00:02.00]ten\n[00:03.00]percent\n", "[00:02.00]10%.\n"),
        (
            "a.sbv",
            "0:00:01.000,0:00:02.000\nten\n\n0:00:02.000,0:00:03.500\npercent\n",
            "0:00:01.000,0:00:03.500\n10%.\n\n",
        ),
        (
            "a.ttml",
            TTML.format('<div><p begin="1s" end="2s">ten</p>\n<p begin="2s" end="3s">percent</p></div>'),
            TTML.format('<div><p begin="1s" end="3s">10%.</p></div>'),
        ),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:04.000\nso<00:02.000><c> uh</c><00:03.000><c> left</c>\n",
            "WEBVTT\n\n00:01.000 --> 00:04.000\nSo<00:03.000><c> left.</c>\n",
        ),
    ],
)
def test_other_formats_with_entries(cli, write, name, before, after):
    assert cli("punctuate", write(name, before), *BOTH).output.decode() == after


def test_the_lists_beside_sherpas_tokens_stay_in_step(cli, write):
    stored = {"text": " uh ten percent", "tokens": [" uh", " ten", " per", "cent"], "timestamps": [0, 1, 2, 3]}
    stored |= {"durations": [0.5, 0.5, 0.5, 0.5], "ys_probs": [-1, -2, -3, -4]}
    found = json.loads(cli("punctuate", write("a.json", json.dumps(stored)), *BOTH).output)
    assert found == {"text": " 10%.", "tokens": [" 10%."], "timestamps": [1], "durations": [2.5], "ys_probs": [-2]}


def test_amazons_other_lists_of_words_follow(cli, write):
    times = [{"start_time": f"{at}.0", "end_time": f"{at}.5"} for at in range(3)]
    words = zip(times, ["uh", "ten", "percent"], strict=True)
    items = [
        {"id": at, "type": "pronunciation", "alternatives": [{"content": word}], **own}
        for at, (own, word) in enumerate(words)
    ]
    results = {"transcripts": [{"transcript": "uh ten percent"}], "items": items}
    results |= {"speaker_labels": {"segments": [{"items": times}]}, "audio_segments": [{"items": [0, 1, 2]}]}
    found = json.loads(cli("punctuate", write("a.json", json.dumps({"results": results})), *BOTH).output)["results"]
    assert found["speaker_labels"]["segments"][0]["items"] == [{"start_time": "1.0", "end_time": "2.5"}]
    assert found["audio_segments"][0]["items"] == [item["id"] for item in found["items"]] == [1]


def test_a_number_over_two_segments_moves_their_edge(cli, write):
    def segment(first, text):
        words = [{"word": f" {word}", "start": at, "end": at + 1} for at, word in enumerate(text.split(), first)]
        return {"start": first, "end": words[-1]["end"], "text": f" {text}", "words": words}

    stored = {"segments": [segment(0, "up ten"), segment(2, "percent today")]}
    found = json.loads(cli("punctuate", write("a.json", json.dumps(stored)), *BOTH).output)["segments"]
    assert [(own["start"], own["end"], own["text"]) for own in found] == [(0, 3, " Up 10%"), (3, 4, " today.")]
    words = [tuple(word.values()) for own in found for word in own["words"]]
    assert words == [(" Up", 0, 1), (" 10%", 1, 3), (" today.", 3, 4)]
