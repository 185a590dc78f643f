"""A punctuator's case scores, joined with those of a truecaser that has not learned anything."""

import pytest

from hf_truecase import Punctuator, Truecaser
from hf_truecase.runtime import loading
from hf_truecase.runtime.identity import Kind
from hf_truecase.tasks.casing.opening import caser_of
from hf_truecase.tasks.options import PunctuateOptions, TruecaseOptions
from hf_truecase.tasks.run_scores import RunScorer
from hf_truecase.text.edits import Passage

from .. import stubs

HEADS = {head: stubs.MULTI_HEADS[head] for head in ("marks", "case")}
CASES = {"quokka": "TITLE", "zeta": "UPPER"}


class Joining(stubs.Classifier):
    """It is far surer than the truecaser."""

    def __init__(self, **settings):
        super().__init__("joining", "marks", HEADS["marks"], stubs.marks)
        self.backend, self.window_lengths = stubs.Backend(*HEADS), []
        self.config["id2label"] = dict(enumerate(label for labels in HEADS.values() for label in labels))
        self.config["hf_truecase"]["heads"] = [{"name": head, "labels": labels} for head, labels in HEADS.items()]
        self.config["punctuation"] = {"joins_truecaser": True, "case_weights": [1, 0.2], **settings}

    def features(self, view, spans, encoding, true_case):
        words = [view[start:end] for start, end in encoding.offsets]
        self.window_lengths.append(len(spans))
        cases = [CASES.get(word, "LOWER") for word in words]
        return {"scores": list(map(stubs.one_hot, (stubs.marks(words), cases), HEADS.values()))}


@pytest.fixture(autouse=True)
def untrained_truecaser(models, monkeypatch):
    real_open = loading._open
    own = real_open(models.truecaser(), Kind.TRUECASER, "torch", "cpu", "", ())
    monkeypatch.setattr(loading, "_open", lambda name, *rest: own if name == "truecaser-en" else stubs.model(name))


def punctuator(**options):
    return Punctuator.with_model(Joining(), PunctuateOptions(model="joining", language="en", **options))


def after_first_word(text):
    """Whether a sentence's first word has a capital is up to the truecaser."""
    return text.partition(" ")[2]


def test_the_evidence_reaches_each_word_in_every_window():
    text = "so the quokka's <b>zeta</b> unit, " * 150
    options = TruecaseOptions(model="joining")
    truecaser = Truecaser.with_caser(caser_of(Joining(), options), options)
    assert after_first_word(truecaser(text)) == after_first_word(
        text.replace("quokka", "Quokka").replace("zeta", "ZETA")
    )


def test_the_evidence_follows_words_past_fillers_and_numbers():
    written = punctuator(numbers=True, clean=True)("so um twenty five percent of uh the quokka fund went to zeta")
    assert after_first_word(written) == "25% of the Quokka fund went to ZETA."


def test_a_stream_gives_what_the_whole_text_gives():
    text, task = "so the quokka went to zeta and back again " * 12, punctuator()
    stream = task.stream()
    streamed = "".join(stream.feed(f"{word} ") for word in text.split()) + stream.finish()
    assert streamed.count("the Quokka went to ZETA and") == task(text).count("the Quokka went to ZETA and") == 12


def test_the_head_has_no_say_in_the_first_capital_of_a_sentence_that_it_has_not_seen_start():
    model = Joining()
    (scored,) = RunScorer(model).score([Passage("we left it rained")], 1)
    evidence = caser_of(model, TruecaseOptions()).word_scores(scored, [0, 2, 0, 2])
    assert {offset: small == title for offset, (small, title, *_) in evidence.items()} == {
        0: True,
        3: False,
        8: True,
        11: False,
    }


@pytest.mark.parametrize(("settings", "longest"), [({}, 96), ({"window_words": 140}, 140)])
def test_a_checkpoint_may_ask_for_longer_windows(settings, longest):
    model = Joining(**settings)
    list(RunScorer(model).score([Passage("word " * 500)], 1))
    assert max(model.window_lengths) == longest
