"""What the bundled punctuator writes."""

import json
import re

import pytest
from transformers import pipeline

from hf_truecase import PunctuateBatch, Punctuator, punctuate, truecase
from hf_truecase.text.casings import recase
from hf_truecase.text.edits import Passage, Timed

from ..tasks.test_punctuating import SPEECH

WRITTEN = "Thank you for coming today. How was your flight? It was fine, but the train to London was late."


@pytest.mark.parametrize("casing", ["lower", "upper", "title", "random"])
def test_speech_is_made_readable_from_any_casing(casing):
    assert punctuate(recase(SPEECH, casing)) == WRITTEN


def test_options():
    assert punctuate([SPEECH, "", " \n"], case=False) == [WRITTEN.lower(), "", " \n"]
    assert punctuate("we use grpc", words=["gRPC"]) == "We use gRPC."
    assert punctuate(SPEECH, backend="torch") == WRITTEN
    assert PunctuateBatch()({"text": [SPEECH, None]}) == {"text": [WRITTEN, None]}


def test_it_serves_as_a_truecaser_and_then_adds_no_marks():
    assert truecase(WRITTEN.lower(), model="punctuator-en") == WRITTEN
    assert truecase("we use an iphone in london", model="punctuator-en") == "We use an iPhone in London"


def test_the_pipeline():
    punctuation = pipeline("punctuation")
    assert punctuation(SPEECH) == WRITTEN
    assert punctuation([SPEECH], case=False) == [WRITTEN.lower()]
    assert pipeline("punctuation", words=["gRPC"])("we use grpc") == "We use gRPC."


def test_a_long_text_is_punctuated_alike_throughout():
    result = punctuate(" ".join([SPEECH] * 60))
    assert result.count("?") == 60 and result.count("London") == 60


def test_a_pause_makes_a_mark_likelier():
    text = "we grew in europe and in asia we did not grow as fast but costs fell and so margins rose"
    spans = [match.span() for match in re.finditer(r"\w+", text)]
    punctuator = Punctuator.from_pretrained(case=False)

    def marked_words(pause):
        """Each word in turn gets the pause after it."""
        for paused in range(len(spans) - 1):
            clock = [0.3 * index + pause * (index > paused) for index in range(len(spans))]
            times = [Timed(*span, at, at + 0.3) for span, at in zip(spans, clock, strict=True)]
            if not punctuator.answers([Passage(text, times=times)])[0].split()[paused].isalpha():
                yield paused

    assert set(marked_words(0)) < set(marked_words(1.2))


def test_a_stream_gives_each_word_once_twelve_more_have_arrived():
    stream = Punctuator.from_pretrained().stream()
    given = [stream.feed(f"{word} ") for word in SPEECH.split()]
    assert [len(text.split()) for text in given] == [0] * 12 + [1] * (len(given) - 12)
    assert "".join(given) + stream.finish() == f"{WRITTEN} "
    assert stream.finish() == ""


def test_evaluate_and_its_report(cli, write, tmp_path):
    gold = write("a.txt", f"{WRITTEN}\nWe, <b>left</b>\n")
    result = cli("evaluate", gold, "--task", "punctuation", "--casing", "upper", "--report", tmp_path / "page.html")
    assert b"sentence ends F1" in result.output and b"case word F1" in result.output
    assert "Commonest errors" in (page := (tmp_path / "page.html").read_text()) and "<b>" not in page
    scores = json.loads(cli("evaluate", write("b.txt", WRITTEN), "--model", "punctuator-en", "--json").output)
    assert (scores["task"], scores["average"]) == ("punctuation", 1)
