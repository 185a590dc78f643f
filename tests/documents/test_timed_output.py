"""Any timed file as subtitles or as a transcript."""

import json
import re
from itertools import pairwise

import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ..samples import content_of
from .test_times import TTML, WITH_WORD_TIMES

pytestmark = pytest.mark.usefixtures("stub_models")


def cues_of(output):
    return [(cue.start, cue.end, cue.plaintext) for cue in pysubs2.SSAFile.from_string(output.decode())]


def recognised(*turns):
    """Each turn is a speaker, its start and its text. A word takes 0.3 seconds."""
    segments = []
    for speaker, start, text in turns:
        words = [
            {"word": word, "start": start + 0.3 * at, "end": start + 0.3 * at + 0.3}
            for at, word in enumerate(text.split())
        ]
        segments.append({"text": text, "speaker": speaker, "words": words})
    return json.dumps({"segments": segments}).encode()


@pytest.mark.parametrize(
    "name", [*WITH_WORD_TIMES, "a.srt", "a.vtt", "a.sbv", "a.ass", "a.lrc", "a.ttml", "whisper.tsv", "sherpa.json"]
)
def test_any_timed_file_is_converted_by_the_flag_or_the_suffix(cli, write, tmp_path, name):
    source = write(name, content_of(name, "anna left oslo"))
    for kind, suffix in (("srt", "srt"), ("vtt", "vtt"), ("text", "txt")):
        output = cli("punctuate", source, "--to", kind).output
        assert cli("punctuate", source, "-o", tmp_path / f"out.{suffix}").status == 0
        assert (tmp_path / f"out.{suffix}").read_bytes() == output
        if kind == "text":
            assert output.decode().endswith("Anna left Oslo.\n") and b"-->" not in output
        else:
            assert " ".join(text for *_, text in cues_of(output)) == "Anna left Oslo."
            assert output.startswith(b"WEBVTT") == (kind == "vtt")


def test_cues_are_kept_unless_new_ones_are_asked_for(cli):
    cues = b"1\n00:00:01,000 --> 00:00:01,500\n{\\an8}<i>a < b</i>\nand so\n\n2\n00:00:02,000 --> 00:00:03,000\non\n"
    expected = (
        "WEBVTT\n\n00:00:01.000 --> 00:00:01.500\n<i>A &lt; b</i>\nand so\n\n00:00:02.000 --> 00:00:03.000\non.\n\n"
    )
    assert cli("punctuate", "--to", "vtt", stdin=cues).output.decode() == expected


def test_what_cannot_be_converted_is_refused_and_plain_text_is_not_converted(cli, write, tmp_path):
    plain, cues = write("a.txt", "we left\n"), write("a.srt", content_of("a.srt", "we left"))
    assert "has no times" in cli("punctuate", plain, "--to", "srt").errors
    assert "cannot write a .vtt file" in cli("punctuate", cues, "--to", "srt", "-o", tmp_path / "b.vtt").errors
    assert "would replace its input" in cli("punctuate", cues, "--to", "text", "-o", cues).errors
    assert cli("punctuate", plain, "-o", tmp_path / "b.txt").status == 0
    assert (tmp_path / "b.txt").read_text() == "We left.\n" and not (tmp_path / "b.vtt").exists()


def test_speakers_become_voices_and_labels(cli):
    call = recognised(("Ann <A>", 0, "hello there we left"), (2, 2, "good"), (2, 9, "we are back"))
    assert "<v Ann &lt;A&gt;>Hello there." in cli("punctuate", "--to", "vtt", stdin=call).output.decode()
    transcript = cli("punctuate", "--to", "text", stdin=call).output.decode()
    assert transcript == "Ann <A>: Hello there. We left.\n\nSpeaker 2: Good.\n\nWe are back.\n"


def test_a_long_turn_is_cut_into_paragraphs_at_sentence_ends(cli):
    output = cli("punctuate", "--to", "text", stdin=recognised((None, 0, "we left the house at noon " * 40))).output
    paragraphs = output.decode().split("\n\n")
    assert [len(paragraph.split()) for paragraph in paragraphs] == [102, 102, 36]


@pytest.mark.parametrize("text", ["We met Capt. Berg and J. R. Lopez.", '"Who?" he asked.'])
def test_a_stop_within_a_sentence_ends_no_cue(cli, text):
    cue = f"1\n00:00:01,000 --> 00:00:06,000\n{text}\n\n".encode()
    assert cli("punctuate", "--resegment", "--no-case", stdin=cue).output == cue


WORDS = ["we", "the", "a", "Dr.", "Berg", "left,", "house", "because", "extraordinarily", "no.", "and"]


@settings(max_examples=40)
@given(
    turns=st.lists(st.tuples(st.lists(st.sampled_from(WORDS), max_size=25), st.floats(0.3, 3)), min_size=1, max_size=4)
)
def test_cues_keep_to_subtitlers_rules(cli, turns):
    start, spoken = 1.0, []
    for speaker, (words, silence) in enumerate(turns):
        spoken.append((speaker, start, " ".join(["so", *words, "today."])))
        start += 0.3 * (len(words) + 2) + silence
    cues = cues_of(cli("punctuate", "--to", "srt", "--no-case", stdin=recognised(*spoken)).output)
    words = " ".join(text for *_, text in cues).replace(".", "").split()
    assert words == " ".join(text for *_, text in spoken).replace(".", "").split()
    assert all(first[1] <= second[0] for first, second in pairwise(cues))
    for begins, ends, text in cues:
        lines = text.split("\n")
        assert ends - begins >= 833 and len(lines) <= 2 and max(map(len, lines)) <= 42
        assert not any(line.split()[-1] in ("the", "a", "Dr.") for line in lines)


def test_words_with_impossible_times_keep_their_order_and_their_time_on_screen(cli):
    spoken = [(speaker, 5 - 0.2 * speaker, f"we left {'ab' * speaker} today") for speaker in range(1, 4)]
    cues = cues_of(cli("punctuate", "--to", "srt", stdin=recognised(*spoken)).output)
    assert [text.count("ab") for *_, text in cues] == [1, 2, 3]
    assert all(ends - begins >= 833 for begins, ends, _ in cues)
    assert all(first[1] <= second[0] for first, second in pairwise(cues))


def test_a_short_cue_joins_its_neighbour_or_is_held(cli):
    cues = cues_of(cli("punctuate", "--to", "srt", stdin=recognised((0, 1, "no we left"), (1, 5, "good"))).output)
    assert cues == [(1000, 1900, "No. We left."), (5000, 5834, "Good.")]


MILLISECONDS = {"start": 250, "end": 1350}
PARTLY_TIMED = [{"word": "12"}, {"word": "of", "start": 2, "end": 3}, {"word": "30"}]


@pytest.mark.parametrize(
    ("name", "content", "times"),
    [
        ("a.json", '{"text": "go on", "chunks": [{"timestamp": [20.0, null], "text": " go on"}]}', [(20000, 20834)]),
        ("a.lrc", "[00:03.00]go on\n", [(3000, 3834)]),
        (
            "a.json",
            json.dumps([{"text": "go", **MILLISECONDS, "confidence": 1, "words": [{"text": "go", **MILLISECONDS}]}]),
            [(250, 1350)],
        ),
        (
            "a.json",
            json.dumps({"segments": [{"start": 1, "end": 4, "text": "12 of 30", "words": PARTLY_TIMED}]}),
            [(1000, 4000)],
        ),
        ("a.ttml", TTML.format('<div begin="1s" end="3s"><p>go on</p></div>'), [(1000, 3000)]),
        ("a.ttml", TTML.format('<div begin="1s"><p><span begin="1s" dur="2s">go on</span></p></div>'), [(2000, 4000)]),
        ("a.ttml", TTML.format('<div end="3s"><p begin="1s" end="9s">go on</p></div>'), [(1000, 3000)]),
        (
            "a.ttml",
            TTML.format('<div timeContainer="seq"><p dur="2s">go on</p><p begin="1s" dur="2s">we left</p></div>'),
            [(0, 2000), (3000, 5000)],
        ),
    ],
)
def test_times_that_a_file_gives_in_its_own_way(cli, write, name, content, times):
    assert [cue[:2] for cue in cues_of(cli("punctuate", write(name, content), "--resegment").output)] == times


TIMED = [*WITH_WORD_TIMES, "a.srt", "a.vtt", "a.sbv", "a.ass", "a.lrc", "a.ttml", "a.srv3", "otter.txt", "whisper.tsv"]
TIMED += ["cpp.json", "sherpa.json", "elevenlabs.json", "a.json3", "snippets.json"]


def spoken_words(output):
    return re.findall(r"\bw[a-z]{2}\b", output.decode().lower())


numbered_words = st.lists(st.text("bcdfg", min_size=2, max_size=2).map("w{}".format), min_size=1, max_size=12)


@pytest.mark.parametrize("name", TIMED)
@settings(max_examples=8)
@given(words=numbered_words)
def test_a_transcript_keeps_every_word_of_every_timed_format_once(cli, write, name, words):
    done = cli("punctuate", write(name, content_of(name, " ".join(words))), "--to", "text", "--language", "en")
    assert spoken_words(done.output) == words


def google_result(channel, start, words):
    times = [{"startTime": f"{start + at / 4}s", "endTime": f"{start + at / 4 + 0.2}s"} for at in range(len(words))]
    listed = [{"word": word} | own for word, own in zip(words, times, strict=True)]
    return {"channelTag": channel, "alternatives": [{"transcript": " ".join(words), "words": listed}]}


@given(
    turns=st.lists(st.tuples(st.integers(1, 2), numbered_words), min_size=1, max_size=6),
    to=st.sampled_from(["text", "srt"]),
)
@settings(max_examples=25)
def test_channels_that_are_stored_apart_come_out_in_the_order_of_their_times(cli, write, turns, to):
    timed = sorted((channel, 6 * at, words) for at, (channel, words) in enumerate(turns))
    ctm = [
        f"call {channel} {start + at / 4} 0.2 {word}\n"
        for channel, start, words in timed
        for at, word in enumerate(words)
    ]
    files = {"a.ctm": "".join(ctm), "a.json": json.dumps({"results": [google_result(*turn) for turn in timed]})}
    for name, content in files.items():
        done = cli("punctuate", write(name, content), "--to", to, "--language", "en")
        assert spoken_words(done.output) == [word for _, words in turns for word in words], name


def test_a_result_that_repeats_all_earlier_words_gives_each_once(cli, write):
    results = [google_result(None, 0, words.split()) for words in ("wab wac", "wab wac wad")]
    results[1]["alternatives"][0]["transcript"] = "wad"
    for result in results:
        for word in result["alternatives"][0]["words"]:
            word["speakerTag"] = 1
    done = cli("punctuate", write("a.json", json.dumps({"results": results})), "--to", "text")
    assert spoken_words(done.output) == ["wab", "wac", "wad"]


def test_a_second_recording_in_a_stream_of_results_is_not_lost(cli, write):
    results = [json.loads(content_of("sherpa.json", words)) for words in ("wab wac", "wad")]
    done = cli("punctuate", write("a.json", "\n".join(map(json.dumps, results))), "--to", "text")
    assert spoken_words(done.output) == ["wab", "wac", "wad"]


def test_a_speakers_label_is_no_speech_and_ends_the_turn_before(cli, write):
    lines = ["Kim Doe: she left", "Jo Roe: he went", "Kim Doe: so did they"]
    cues = "".join(f"\n00:0{at}.000 --> 00:0{at}.900\n{line}\n" for at, line in enumerate(lines))
    done = cli("punctuate", write("a.vtt", f"WEBVTT\n{cues}"))
    assert [text for *_, text in cues_of(done.output)] == [
        "Kim Doe: She left.",
        "Jo Roe: He went.",
        "Kim Doe: So did they.",
    ]
