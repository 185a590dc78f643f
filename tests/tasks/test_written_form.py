"""`numbers` and `clean`, by each way in."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import pipeline

from hf_truecase import InputError, PunctuateBatch, Punctuator, punctuate
from hf_truecase.text.edits import Passage, Timed

pytestmark = pytest.mark.usefixtures("stub_models")

BOTH = {"numbers": True, "clean": True}
SPOKEN = "um the the n a s a budget grew twelve point five percent uh we dont know why"
WRITTEN = "The NASA budget grew 12.5%. We don't know why."


def cleaned(text):
    return punctuate(text, clean=True, case=False).rstrip(".")


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("uh so i i i think um they left", "so i think they left"),
        ("they are, uh, in the, um, garden, uh.", "they are in the garden"),
        ("Yes, um, they left.", "Yes, they left"),
        ("in the in the th- the b-b-big garden", "in the big garden"),
        ("she wa- was wh-where you left her", "she was where you left her"),
        ("they went uh\nto the\num\ngarden", "they went\nto the\ngarden"),
        ("to uh to the garden", "to the garden"),
        ("theyve said im late and she cant", "they've said i'm late and she can't"),
        ("mail anna dot berg at example dot co dot uk", "mail anna.berg@example.co.uk"),
        ("find jobs at example dot com slash careers", "find jobs at example.com/careers"),
        ("the q and a at i b m", "the Q&A at IBM"),
        ("um", ""),
    ],
)
def test_a_clean_read(spoken, expected):
    assert cleaned(spoken) == expected


@pytest.mark.parametrize(
    "text",
    [
        "he said that that was very very far",
        "she had had enough",
        "i told you you were late",
        "on and on and on",
        "no no no bye bye",
        "five five five",
        "uh huh and uh oh",
        "a 5 mm screw in the ER",
        "short- and long-term t-test",
        "they were well ill and lets go",
        "as is his wont",
        "the dot com bubble",
        "pick a b and c",
        "it s a song in a d minor so i d say",
        "Go left. Go left",
        "run `echo um um`",
    ],
)
def test_what_may_be_meant_stays(text):
    assert cleaned(text) == text


def test_another_speaker_repeats_nothing():
    (answer,) = Punctuator.from_pretrained(clean=True, case=False).answers([Passage("they they", turns=[5])])
    assert answer == "they. they."


def test_every_way_in_takes_both_options(cli):
    assert punctuate(SPOKEN, **BOTH) == pipeline("punctuation")(SPOKEN, **BOTH) == WRITTEN
    assert PunctuateBatch(**BOTH)({"text": [SPOKEN]})["text"] == [WRITTEN]
    assert cli("punctuate", "--numbers", "--clean", stdin=SPOKEN.encode()).output.decode() == WRITTEN
    assert punctuate(SPOKEN).lower().replace(".", "") == SPOKEN


@pytest.mark.parametrize(("pause", "expected"), [(0.1, "They had 21 left."), (2.0, "They had 20 one left.")])
def test_a_long_pause_parts_two_numbers(pause, expected):
    passage = Passage("they had twenty one left", times=[Timed(9, 15, 1.0, 1.5), Timed(16, 19, 1.5 + pause, 4.0)])
    assert Punctuator.from_pretrained(numbers=True).answers([passage]) == [expected]


@pytest.mark.parametrize("option", ["numbers", "clean", "commands"])
def test_a_model_for_a_language_that_lacks_the_option_is_refused(models, tmp_path, option):
    folder = shutil.copytree(models.punctuator(), tmp_path / "swedish")
    config = json.loads((folder / "config.json").read_text())
    heads = [{"name": "marks", "labels": list(config["id2label"].values())}]
    config["hf_truecase"] = {"task": "punctuator", "language": "sv", "heads": heads}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=rf"{option} is .*only.*, but .*swedish is for sv"):
        punctuate("tolv", model=folder, **{option: True})


def test_a_recognisers_result_comes_back_in_its_shape():
    words = ["uh", "twelve", "percent", "left"]
    chunks = [{"text": word, "timestamp": (np.float32(at), at + 0.5)} for at, word in enumerate(words)]
    result = {"text": " ".join(words), "chunks": chunks}
    expected = {
        "text": "12% left.",
        "chunks": [{"text": "12%", "timestamp": (1, 2.5)}, {"text": "left.", "timestamp": (3, 3.5)}],
    }
    assert punctuate(result, case=False, **BOTH) == expected and len(chunks) == 4
    assert punctuate([result, {"text": "we left"}], case=False, **BOTH) == [expected, {"text": "we left."}]
    with pytest.raises(InputError, match="its keys are: 'body'"):
        punctuate({"body": "we left"})


LONG = f"{SPOKEN} it is on {'five five five two one two ' * 3}and and so on for forty two days uh"


@settings(max_examples=25)
@given(cuts=st.lists(st.integers(0, len(LONG)), max_size=12).map(sorted))
def test_a_stream_writes_what_the_whole_text_gives(cuts):
    stream, final = Punctuator.from_pretrained(**BOTH).stream(), ""
    for start, end in zip([0, *cuts], [*cuts, len(LONG)], strict=True):
        final += stream.feed(LONG[start:end])
        assert stream.pending == stream.pending
    assert final and final + stream.finish() == punctuate(LONG, **BOTH)


def test_pending_is_the_provisional_rest_and_flush_ends_an_utterance():
    stream = Punctuator.from_pretrained(**BOTH).stream()
    assert (stream.feed("uh anna has twenty"), stream.pending) == ("", "Anna has 20")
    assert (stream.flush(), stream.pending) == ("Anna has 20.", "")
    assert stream.feed("one of them left") + stream.finish() == "One of them left."


def test_an_empty_line_ends_an_utterance_of_a_live_pipe(cli):
    output = cli("punctuate", "--live", "--numbers", stdin=b"anna has\ntwenty\n\nthirty left\n").output
    assert output == b"Anna has\n20.\n\n30 left.\n"
