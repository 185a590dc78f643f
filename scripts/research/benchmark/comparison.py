"""The benchmark's parts. Each gives rows of a Markdown table."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import MISSING, dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import Any, NamedTuple

from hf_truecase import Punctuator, Tagger, Truecaser
from hf_truecase.corpora.sentences import Selection
from hf_truecase.corpora.transcripts import read_transcripts
from hf_truecase.errors import InputError
from hf_truecase.evaluation.punctuators import evaluate_punctuator
from hf_truecase.evaluation.scoring import read_sentences
from hf_truecase.evaluation.taggers import TypeRules, evaluate_tagger
from hf_truecase.evaluation.truecasers import evaluate_truecaser
from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_lines
from hf_truecase.tasks.stream import DELAY_WORDS
from hf_truecase.text.casings import LOWER_CASE, copy_case
from hf_truecase.text.edits import Passage
from hf_truecase.text.marks import strip_punctuation

from . import contenders, formats
from .contenders import peer_truecaser

_COMMAND = [sys.executable, "-m", "hf_truecase"]
_SENTENCE_WORDS, _TURN_WORDS = 20, 200
_PARTS = ["truecase", "tag", "punctuate", "stream", "startup", "accuracy", "files", "formats"]
# The task and language that call for each accurate model.
_ACCURATE = {
    "punctuator-en-accurate": ("punctuate", "en"),
    "punctuator-multi-accurate": ("punctuate", "es"),
    "ner-multi": ("tag", "es"),
}

# What is measured, the product's figure, the figure that it is compared with, and how the two compare.
Row = tuple[str, str, str, str]


@dataclass
class BenchmarkArguments:
    text_file: str = option(MISSING, "Well-cased English, a sentence a line. It is lower-cased for timing.")
    tagged_file: str | None = option(None, "An NER corpus, to compare the tagger's back ends on.")
    parts: list[str] = option(_PARTS, "What to measure. accurate downloads its bases.", choices=[*_PARTS, "accurate"])
    rounds: int = option(3, "Each figure is the median of this many rounds, each on other lines.")
    truecase_words: int = option(90_000, "Words in a round of truecasing.")
    tag_words: int = option(8_000, "Words in a round of tagging.")
    sentences: int = option(200, "Single sentences to time.")
    peer_batch_sizes: list[int] = option([1, 4, 8, 16, 32], "The peer tagger runs at the best of these.")
    megabytes: float = option(100.0, "The large file's size. The small one has a tenth of it.")
    speech_file: str | None = option(None, "Punctuated speech, a turn a line, in any language. Default: text_file.")
    spanish_file: str | None = option(None, "The same in Spanish, for the multilingual accurate models.")
    punctuate_words: int = option(8_000, "Words in a round of punctuating.")
    stream_words: int = option(20_000, "Words to feed a stream.")
    format_lines: int = option(5_000, "Lines in each format's large file. The small one has a tenth of them.")


def _lines(arguments: BenchmarkArguments) -> list[str]:
    if not (lines := [line.lower() for line in read_lines(arguments.text_file) if line.strip()]):
        raise InputError(f"{arguments.text_file}: holds no text")
    return lines


def _take(lines: Iterator[str], amount: float, size: Callable[[str], int]) -> list[str]:
    taken = []
    while amount > 0:
        taken.append(next(lines))
        amount -= size(taken[-1])
    return taken


def _turns(file: str) -> list[str]:
    """Cut into parts that the peer can read whole."""
    turns = (turn.tokens for turn in read_transcripts(file))
    return [" ".join(turn[at : at + _TURN_WORDS]).lower() for turn in turns for at in range(0, len(turn), _TURN_WORDS)]


def _rounds(lines: list[str], words: int, count: int) -> list[list[str]]:
    """The texts of a short round to warm up, and of `count` rounds to time."""
    remaining = cycle(lines)
    return [_take(remaining, amount, lambda line: len(line.split())) for amount in [words / 5] + [words] * count]


def _time(name: str, cores: int, **job: object) -> tuple[dict[str, Any], "Usage"]:
    # Without -P, this folder's numbers.py would hide Python's own.
    usage = run_measured([sys.executable, "-P", contenders.__file__], cores, json.dumps({"name": name} | job).encode())
    return json.loads(usage.output.splitlines()[-1]), usage


def _accurate(arguments: BenchmarkArguments) -> Iterator[Row]:
    files = {"en": arguments.speech_file or arguments.text_file, "es": arguments.spanish_file}
    for model, (task, language) in _ACCURATE.items():
        if not (file := files[language]):
            continue
        rounds = _rounds(_turns(file), arguments.punctuate_words, arguments.rounds)
        job = {"rounds": rounds, "sentences": [], "batch_sizes": arguments.peer_batch_sizes}
        (ours, usage), (peer, _) = _time(f"accurate {task} {language}", 1, **job), _time("peer tag", 1, **job)
        one, theirs = median(ours["rates"]), median(peer["rates"])
        yield f"{model}: words a second, one core", f"{one:,.0f}", f"peer {theirs:,.0f}", f"{one / theirs:.2f} times"
        command = [*_COMMAND, task, "--accurate", "--language", language]
        seconds = median(run_measured(command, 1, b"hola\n").seconds for _ in range(arguments.rounds))
        yield f"{model}: start-up seconds / peak MB", f"{seconds:.2f} / {usage.megabytes:.0f}", "", ""


def _speed(arguments: BenchmarkArguments, task: str) -> Iterator[Row]:
    lines = _turns(arguments.speech_file or arguments.text_file) if task == "punctuate" else _lines(arguments)
    rounds = _rounds(lines, getattr(arguments, f"{task}_words"), arguments.rounds)
    starts = (
        " ".join(parts[:_SENTENCE_WORDS]) for parts in map(str.split, lines[::-1]) if len(parts) >= _SENTENCE_WORDS
    )
    sentences = _take(cycle(list(starts) or lines), arguments.sentences, lambda _: 1)

    def measure(name: str, cores: int) -> dict[str, Any]:
        return _time(name, cores, rounds=rounds, sentences=sentences, batch_sizes=arguments.peer_batch_sizes)[0]

    ours, on_two, peer = measure(task, 1), measure(task, 2), measure(f"peer {task}", 1)
    one, two, theirs = (median(result["rates"]) for result in (ours, on_two, peer))
    batch = f" (batches of {peer['batch_size']})" if "batch_size" in peer else ""
    yield f"{task}: words a second, one core", f"{one:,.0f}", f"peer {theirs:,.0f}{batch}", f"{one / theirs:.2f} times"
    yield f"{task}: words a second, two cores", f"{two:,.0f}", f"one core {one:,.0f}", f"{two / one:.2f} times"
    mine, other = (" / ".join(f"{1000 * time:.2f}" for time in result["latency"]) for result in (ours, peer))
    quicker = f"{peer['latency'][0] / ours['latency'][0]:.2f} times as quick"
    if task == "tag":
        rate = median(measure("tag entities-en", 1)["rates"])
        yield (
            "tag, entities-en: words a second, one core",
            f"{rate:,.0f}",
            f"peer {theirs:,.0f}",
            f"{rate / theirs:.2f} times",
        )
    yield f"{task}: one {_SENTENCE_WORDS}-word sentence, ms, median / 99th", mine, f"peer {other}", quicker


def _stream(arguments: BenchmarkArguments) -> Iterator[Row]:
    """Words are fed one at a time, on one core. The turns are spread evenly over the file."""
    turns = read_transcripts(arguments.speech_file or arguments.text_file)
    turns = turns[:: max(sum(len(turn.tokens) for turn in turns) // arguments.stream_words, 1)]
    punctuator, seconds = Punctuator.from_pretrained(), list[float]()
    stream = punctuator.stream()

    def streamed(passage: Passage) -> str:
        given = []
        for word in passage.text.split():
            start = time.perf_counter()
            given.append(stream.feed(f"{word} "))
            seconds.append(time.perf_counter() - start)
        return "".join(given) + stream.finish()

    calls = (lambda passages: list(map(streamed, passages)), punctuator.answers)
    live, whole = (100 * evaluate_punctuator(call, turns, [LOWER_CASE])["average"] for call in calls)
    yield "stream: punctuation F1", f"{live:.2f}", f"whole texts {whole:.2f}", f"{live - whole:+.2f}"
    delay = f"{1000 * fmean(seconds):.1f} / {1000 * quantiles(seconds, n=100)[-1]:.1f}"
    yield "stream: ms for a word, mean / 99th", delay, "", f"after {DELAY_WORDS} more words"


def _formats(arguments: BenchmarkArguments) -> Iterator[Row]:
    lines = [strip_punctuation(line) or "nothing" for line in islice(cycle(_lines(arguments)), arguments.format_lines)]
    for name in formats.FILES:
        large, small = (
            formats.seconds_to_rewrite(name, lines[:count], arguments.rounds) for count in (None, len(lines) // 10)
        )
        against = f"{len(lines) // 10:,} lines {1000 * small:.0f}"
        yield f"{name}: ms for {len(lines):,} lines", f"{1000 * large:.0f}", against, f"{large / small:.1f} times"


def _startup(arguments: BenchmarkArguments) -> Iterator[Row]:
    peer = [sys.executable, "-c", f"{contenders.PEER_TRUECASER_SETUP}print(truecase.get_true_case(input()))"]
    runs = [
        [run_measured(command, 2, b"hi\n") for _ in range(arguments.rounds)]
        for command in ([*_COMMAND, "truecase"], peer)
    ]
    ours, theirs = (median(usage.seconds for usage in usages) for usages in runs)
    yield "start-up: seconds", f"{ours:.2f}", f"peer {theirs:.2f}", f"{theirs / ours:.2f} times as quick"
    ours, theirs = (median(usage.megabytes for usage in usages) for usages in runs)
    yield "start-up: peak MB", f"{ours:.0f}", f"peer {theirs:.0f}", f"{ours / theirs:.2f} of it"


def _accuracy(arguments: BenchmarkArguments) -> Iterator[Row]:
    def row(name: str, evaluate: Callable[[str], dict[str, Any]]) -> Row:
        ours, exact = (100 * evaluate(backend)["average"] for backend in ("onnx", "torch"))
        return f"{name}, lower-cased", f"{ours:.2f}", f"torch fp32 {exact:.2f}", f"{ours - exact:+.2f}"

    cased = read_sentences([arguments.text_file], Selection(None))
    yield row(
        "truecase: word F1",
        lambda backend: evaluate_truecaser(Truecaser.from_pretrained(backend=backend), cased, ["lower"]),
    )
    if arguments.tagged_file:
        options: Any = read_sentences([arguments.tagged_file], Selection()), "ner", TypeRules(), False, ["lower"]
        yield row("tag: span F1", lambda backend: evaluate_tagger(Tagger.from_pretrained(backend=backend), *options))


def _files(arguments: BenchmarkArguments) -> Iterator[Row]:
    lines, sizes = _lines(arguments), (arguments.megabytes, arguments.megabytes / 10)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text.txt")
        for shape, separator in (("in lines", "\n"), ("as one line", " ")):
            usages = []
            for size in sizes:
                path.write_text(separator.join(_take(cycle(lines), size * 1e6, lambda line: len(line) + 1)), "utf-8")
                usages.append(run_measured([*_COMMAND, "truecase", str(path), "-o", str(path)], 2))
            for unit, (large, small) in zip(("seconds", "peak MB"), zip(*usages, strict=True), strict=False):
                name = f"truecase: {sizes[0]:g} MB {shape}, {unit}"
                yield name, f"{large:.0f}", f"{sizes[1]:g} MB {small:.0f}", f"{large / small:.2f} times"


def run_benchmark(arguments: BenchmarkArguments) -> None:
    described = (line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name"))
    print(f"{next(described, platform.machine()).split(': ')[-1]}, Python {platform.python_version()}\n")
    print("| Measure | hf-truecase | Against | Result |\n|---|---|---|---|")
    others = {"startup": _startup, "accuracy": _accuracy, "files": _files, "stream": _stream, "formats": _formats}
    others["accurate"] = _accurate
    for part in arguments.parts:
        for row in others[part](arguments) if part in others else _speed(arguments, part):
            print(f"| {' | '.join(row)} |", flush=True)


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def run_measured(command: Sequence[str], cores: int, stdin: bytes = b"") -> Usage:
    """Memory is the peak resident set. GNU time takes it, since a child of Python would start from Python's own."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    if len(allowed) < cores:
        raise InputError(f"this needs {cores} cores")
    with tempfile.NamedTemporaryFile("r") as report:
        wrapper = ["taskset", "-c", ",".join(map(str, allowed)), "time", "-f", "%M", "-o", report.name]
        environment = os.environ | {"OMP_NUM_THREADS": str(cores)}
        start = time.perf_counter()
        done = subprocess.run([*wrapper, *command], input=stdin, capture_output=True, env=environment)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise InputError(f"a timed process failed: {done.stderr.decode().strip().splitlines()[-1]}")
        return Usage(seconds, int(report.read()) / 1024, done.stdout)


@dataclass
class PeerArguments:
    files: list[str] = option(MISSING, "Cased text or tagged corpora.")
    unpunctuated: bool = option(False, "Truecase whole documents without punctuation.")
    spacy_python: str | None = option(None, "A Python that has spaCy. Its pipeline is then scored, as a tagger.")
    spacy_model: str = option("en_core_web_trf", "That pipeline.")
    text_column: str | None = option(None, "The tokens' field in the tagged corpora. Default: detected.")


def score_peer(arguments: PeerArguments) -> None:
    """Score the `truecase` package, or a spaCy pipeline, on lower-cased text.

    The `truecase` package rewrites spacing and quotation marks. Only its case is taken, so that costs it nothing.
    """
    if arguments.spacy_python:
        from .entities import spacy_scores

        tagged = read_sentences(arguments.files, Selection(text_column=arguments.text_column))
        return print(json.dumps(spacy_scores(arguments.spacy_python, arguments.spacy_model, tagged), indent=2))
    peer, sentences = peer_truecaser(), read_sentences(arguments.files, Selection(None))
    report = evaluate_truecaser(
        lambda texts: list(map(copy_case, peer(texts), texts)), sentences, [LOWER_CASE], arguments.unpunctuated
    )
    print(json.dumps(report["casings"][LOWER_CASE], indent=2))
