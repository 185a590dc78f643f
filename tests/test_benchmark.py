"""That the benchmark runs. Its figures are no test's business."""

import os
import shutil

import pytest

from hf_truecase.documents.registry import FORMATS
from research.benchmark import formats
from research.benchmark.comparison import BenchmarkArguments, run_benchmark
from research.benchmark.contenders import time_contender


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
