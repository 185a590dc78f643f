import json

import pytest

from hf_truecase.corpora.sentences import Selection
from hf_truecase.evaluation.scoring import read_sentences
from hf_truecase.evaluation.truecasers import evaluate_truecaser

# The model finds Omar and Oslo in both sentences. The labels disagree with it on one type and on one boundary.
LABELLED = """# genre = news
Omar\tB-PER
flew\tO
to\tO
Oslo\tB-PER
.\tO

# genre = chat
Omar\tB-PER
went\tO
to\tB-LOC
Oslo\tI-LOC
.\tO
"""


@pytest.fixture
def evaluate(cli):
    def run(*arguments):
        result = cli("evaluate", *arguments, "--json")
        assert result.status == 0, result.errors
        return json.loads(result.output)

    return run


@pytest.mark.parametrize("stock", [False, True], ids=["ours", "stock"])
def test_scores_by_type_by_genre_and_untyped(evaluate, models, write, stock):
    report = evaluate(write("a.conll", LABELLED), "--model", models.trained_tagger(stock_model=stock))
    scores = report["casings"]["as_written"]
    assert (scores["f1"], scores["untyped"]["f1"]) == (0.5, 0.75)
    assert {name: row["f1"] for name, row in scores["by_type"].items()} == {"LOC": 0, "PER": 0.8}
    assert {name: row["f1"] for name, row in scores["by_genre"].items()} == {"chat": 0.5, "news": 0.5}


def test_types_can_be_renamed_and_chosen(evaluate, models, write):
    arguments = write("a.conll", LABELLED), "--model", models.trained_tagger()
    assert evaluate(*arguments, "--rename", "LOC=PER")["casings"]["as_written"]["f1"] == 0.75
    assert evaluate(*arguments, "--types", "PER")["casings"]["as_written"]["f1"] == 0.8


def test_words_of_an_unknown_type_are_not_scored(evaluate, models, write):
    path = write("a.conll", LABELLED.replace("Oslo\tB-PER", "Oslo\tB-?"))
    scores = evaluate(path, "--model", models.trained_tagger())["casings"]["as_written"]
    assert scores["precision"] == scores["recall"] == pytest.approx(2 / 3)


def test_each_casing_is_scored(evaluate, models):
    path = models.trained_tagger(stock_model=True, encoder=models.encoder("bert-cased"))
    report = evaluate(models.conll, "--model", path)
    scores = {name: row["f1"] for name, row in report["casings"].items()}
    assert list(scores) == ["as_written", "lower", "upper", "title"]
    assert scores["as_written"] == 1 > scores["lower"]
    assert report["average"] == pytest.approx(sum(scores.values()) / 4)
    (robust,) = evaluate(models.conll, "--model", path, "--robust", "--casing", "lower")["casings"].values()
    assert robust["f1"] > scores["lower"]


@pytest.mark.usefixtures("stub_models")
def test_a_truecaser_is_scored_by_words_and_characters(evaluate, cli, write):
    path = write("a.txt", "We met in PARIS .\n")
    scores = evaluate(path, "--task", "truecase")["casings"]["lower"]
    assert (scores["f1"], scores["characters"]["f1"]) == (0.5, 0.5)
    table = cli("evaluate", path, "--model", "truecaser-en").output.decode().splitlines()
    assert table[1].split() == ["word", "F1", *["50.0"] * 5]


def test_a_model_for_another_task_is_refused(cli, models):
    result = cli("evaluate", models.conll, "--model", "ner-en", "--task", "pos")
    assert result.status == 1 and "not for the task pos" in result.errors


def test_entities_are_counted_in_bands_of_their_scores(evaluate, models, write):
    report = evaluate(write("a.conll", LABELLED), "--model", models.trained_tagger(), "--casing", "as_written")
    bands = report["casings"]["as_written"]["by_score"]
    assert bands["0.95 to 1"] == {"entities": 4, "precision": 0.5}
    assert bands["0.85 to 0.95"] == {"entities": 0, "precision": None}


def test_several_models_give_a_list_and_random_casing_can_be_asked_for(evaluate, models):
    paths = [models.trained_tagger(), models.trained_tagger(stock_model=True)]
    reports = evaluate(models.conll, "--model", paths[0], "--model", paths[1], "--casing", "random")
    assert [(report["model"], list(report["casings"])) for report in reports] == [(path, ["random"]) for path in paths]


@pytest.mark.parametrize(
    "content",
    [
        "We met, in Oslo.\nIt 's over!\n\nThen Anna left.\n",
        "-DOCSTART- O\n\nWe O\nmet O\n, O\nin O\nOslo B-LOC\n\nIt O\ns O\nover O\n\n"
        "-DOCSTART- O\n\nThen O\nAnna B-PER\nleft O\n",
    ],
    ids=["plain", "tagged"],
)
def test_documents_without_punctuation_are_scored_apart_from_first_words(write, content):
    read = []

    def unchanged(texts):
        read.extend(texts)
        return texts

    sentences = read_sentences([write("a.txt", content)], Selection(None))
    scores = evaluate_truecaser(unchanged, sentences, ["lower"], unpunctuated=True)["casings"]["lower"]
    assert read == ["we met in oslo it s over", "then anna left"]
    assert (scores["errors"], scores["with_first_words"]["errors"]) == (2, 5)
