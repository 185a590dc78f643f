"""That the benchmark runs. Its figures are no test's business."""

import json
import os
import shutil
import subprocess

import pytest

from hf_truecase.documents.registry import FORMATS
from research.benchmark import comparison, formats
from research.benchmark.comparison import BenchmarkArguments, run_benchmark
from research.benchmark.contenders import time_contender
from research.benchmark.cues import CueArguments, score_cues
from research.benchmark.numbers import SentencePair, number_scores, sentence_pairs
from research.benchmark.records import draw
from research.benchmark.redaction import RedactionArguments, score_redaction

from ..tiny import CONLL


def test_each_round_gives_a_rate():
    result = time_contender("truecase", [["warm up"], ["we left rome"], ["we left oslo"]], ["a sentence"], [])
    assert len(result["rates"]) == len(result["latency"]) == 2


@pytest.mark.skipif(not shutil.which("time") or len(os.sched_getaffinity(0)) < 2, reason="needs GNU time and 2 cores")
def test_the_table_has_a_row_for_each_measure(models, capsys):
    run_benchmark(BenchmarkArguments(str(models.text), str(models.conll), ["accuracy", "files"], megabytes=0.01))
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[4:]]
    assert [len(row) for row in rows] == [4] * 6
    assert rows[0][0] == "| truecase: word F1, lower-cased" and rows[0][3] == "+0.00 |"


def test_the_stream_and_every_format_are_timed(models, capsys):
    run_benchmark(BenchmarkArguments(str(models.text), parts=["stream", "formats"], rounds=1, format_lines=20))
    names = [line.split(": ")[0] for line in capsys.readouterr().out.splitlines()[4:]]
    assert names == ["| stream"] * 2 + [f"| {name}" for name in formats.FILES]
    assert {form for form, _, _ in formats.FILES.values()} == FORMATS.keys()


def test_redaction_is_scored_by_the_words_that_it_covers(models, write):
    corpus = write("a.conll", CONLL + "flew\tVERB\tB-PER\nto\tADP\tO\nOslo\tPROPN\tB-LOC\n.\tPUNCT\tO\n")
    model = models.trained_tagger(scenario="uncased")
    shares = score_redaction(RedactionArguments([str(corpus)], model, ["PER"], by_sentence=True))
    assert shares == {"people's names": 48 / 49, "other entities": 0, "no entity": 0}


def test_the_records_of_dev_and_test_share_no_street():
    streets = [f"{number} {name} St" for number in (1, 2) for name in ("Oak", "Elm", "Ash", "Fir", "Yew", "Bay")]
    dev, test = ({record[2:] for record in draw([*streets, "3 IN CAPITALS"], split, 9)} for split in ("dev", "test"))
    assert dev and test and not dev & test and len(dev | test) == 6


def test_numbers_are_scored_on_the_sentences_that_spell_them_out(write):
    written = write("a.txt", "So we sold 1,200 of them to our old friends. Then 30 more. We did. The end.\n")
    words = "So we sold twelve hundred of them to our old friends. Then 30 more. We did. The end."
    timed = write("a.tsv", "".join(f"{word.rstrip('.')}\t{'.' * word.count('.')}\n" for word in words.split()))
    first, second = sentence_pairs(str(written), str(timed))
    assert first == SentencePair(
        "so we sold twelve hundred of them to our old friends", "So we sold 1,200 of them to our old friends"
    )
    assert number_scores(["sold 1200 to 5", "we 2.5"], [first, second]) == {
        "precision": 0.5,
        "recall": 1,
        "f1": 2 / 3,
        "numbers": 1,
    }


@pytest.mark.usefixtures("stub_models")
def test_cues_are_counted(write):
    timed = write("a.tsv", "we\t\t0.0\t0.2\ta\nleft\t.\t0.2\t0.4\ta\ngood\t.\t5.0\t5.2\tb\n")
    assert score_cues(CueArguments(str(timed))) == {"cues": 2, "short": 0, "quick": 0, "overlapping": 0}


def test_a_contender_runs_in_a_process_of_its_own(monkeypatch, write):
    def run_ours(command, cores, job):
        ours = json.dumps(json.loads(job) | {"name": "truecase"})
        return comparison.Usage(0, 0, subprocess.check_output(command, input=ours.encode()))

    monkeypatch.setattr(comparison, "run_measured", run_ours)
    sizes = {"rounds": 1, "truecase_words": 5, "sentences": 1}
    arguments = comparison.BenchmarkArguments(str(write("a.txt", "We left Oslo.")), **sizes)
    assert next(comparison._speed(arguments, "truecase"))[0] == "truecase: words a second, one core"
