import evaluate
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score

from hf_truecase import CharacterF1, SpanF1, WordF1


def test_character_f1():
    metric = CharacterF1()
    assert isinstance(metric, evaluate.Metric)
    scores = metric.compute(predictions=["Mcdonald And NASA"], references=["McDonald and NASA"])
    assert scores == pytest.approx({"precision": 5 / 6, "recall": 5 / 6, "f1": 5 / 6})


def test_word_f1_needs_the_whole_word_right():
    metric = WordF1()
    metric.add(prediction="Mcdonald And NASA", reference="McDonald and NASA")
    metric.add(prediction="In Rome", reference="in rome")
    assert metric.compute() == pytest.approx({"precision": 1 / 5, "recall": 1 / 2, "f1": 2 / 7})


def test_span_f1_reads_every_scheme():
    predictions = [["B-PER", "E-PER", "S-LOC", "O", "S-ORG"]]
    scores = SpanF1().compute(predictions=predictions, references=[["I-PER", "I-PER", "I-LOC", "I-LOC", "O"]])
    assert scores == pytest.approx({"precision": 1 / 3, "recall": 1 / 2, "f1": 2 / 5})


def test_span_f1_refuses_pos_tags():
    with pytest.raises(ValueError, match="accuracy"):
        SpanF1().compute(predictions=[["NOUN"]], references=[["NOUN"]])


@given(pairs=st.lists(st.tuples(*[st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])] * 2), min_size=1))
def test_span_f1_agrees_with_seqeval(pairs):
    predicted, gold = ([list(tags)] for tags in zip(*pairs, strict=True))
    expected = f1_score(gold, predicted, zero_division=0)
    assert SpanF1().compute(predictions=predicted, references=gold)["f1"] == pytest.approx(expected)
