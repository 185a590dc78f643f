"""The harness that reruns the papers, and the page that it builds."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from hf_truecase import InputError
from hf_truecase.training.tagger.arguments import TaggerModelArguments
from hf_truecase.training.tagger.building import build_tagger
from hf_truecase.training.tagger.data import TaggerCollator
from research.reproduction import claims, scheduling
from research.reproduction.command import ReproductionArguments, reproduce
from research.reproduction.experiments import RecipeRun, Result, Schedule, TaggerRun, TruecaserRun, read_results
from research.reproduction.fitting import fit, has_stopped_rising, next_learning_rate, round_share
from research.reproduction.frozen import EncoderStore, StoredEncoder, TokenVectors, by_token
from research.reproduction.page import page_text
from research.reproduction.sources import Sources, smoke_sources
from research.reproduction.tables import TABLES, runs_of, tagger_2020
from research.reproduction.taggers import Answer, case_score, detection_score, tag_score
from research.reproduction.workspace import Workspace

from ..tiny import CHARACTERS, LABELS, ROOT, python

ALL_RUNS = runs_of(list(TABLES))
SCHEDULE = Schedule(learning_rate=0.05, batch_words=1, round_words=10)


def test_smoke_fills_every_cell_in_two_processes(tmp_path):
    python("scripts/reproduce.py", "--smoke", "--results_dir", tmp_path, "--workers", "2", timeout=900)
    results = read_results(tmp_path)
    assert set(results) == {run.name for run in ALL_RUNS if run.seed == 1}
    assert "| not run" not in (tmp_path / "reproduction.md").read_text()
    assert "CoNLL, 2019" in (tmp_path / "reproduction.svg").read_text()
    assert results["conll-static-uncased-gold-1"].scores["char_f1"] == 100


def test_smoke_needs_no_other_argument_and_leaves_the_clone_alone(tmp_path, capsys):
    reproduce(ReproductionArguments(tables=["2019-truecaser"], smoke=True), Sources(), tmp_path)
    assert "| Wiki test | **" in capsys.readouterr().out
    assert not list(tmp_path.iterdir())


def test_the_committed_page_and_results_are_current():
    results, workspace = read_results(ROOT / "results"), Workspace(ROOT, Sources(), ROOT / "scripts" / "recipes")
    stored = {name: result.settings for name, result in results.items()}
    assert stored == {run.name: workspace.settings(run) for run in ALL_RUNS if run.name in results}
    assert (ROOT / "docs" / "reproduction.md").read_text() == page_text(results, "reproduction.svg")


@pytest.fixture
def worker(tmp_path):
    workspace = Workspace(tmp_path, smoke_sources(tmp_path / "data"), ROOT / "scripts" / "recipes", is_smoke=True)
    return scheduling.Worker(workspace, tmp_path / "results")


def test_finished_runs_are_skipped_and_a_lost_truecaser_is_trained_again(worker, monkeypatch):
    first, second, _ = tagger_2020("conll", "static", "uncased", "fixed", "wiki")
    worker.work([first])
    before = {file: file.read_bytes() for file in worker.results.iterdir()}
    assert {file.stem for file in before} == {first.name, "truecaser-wiki"}
    with monkeypatch.context() as patch:
        patch.setattr(scheduling, "run_tagger", lambda *_: pytest.fail("it ran again"))
        worker.work([first])
    shutil.rmtree(worker.workspace.truecaser(first.truecaser))
    worker.work([second])
    assert second.name in read_results(worker.results)
    assert before == {file: file.read_bytes() for file in before}


def test_a_result_from_other_data_is_neither_used_nor_replaced(worker, write):
    worker.work([TruecaserRun("wiki")])
    worker.workspace.sources.wiki[2] = str(write("other.txt", "We left Oslo .\n"))
    with pytest.raises(InputError, match=r"truecaser-wiki\.json: made with other settings or data"):
        worker.work([TruecaserRun("wiki")])


def test_a_corpus_that_changes_gets_another_digest(write):
    sources = Sources(tweets=[str(write("tweets.conll", "Oslo B-LOC\n"))])
    before = sources.digest("tweets")
    write("tweets.conll", "Oslo B-ORG\nand O\n")
    assert sources.digest("tweets") != before


def test_a_missing_gpu_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert ReproductionArguments().device == "cpu"
    with pytest.raises(InputError, match="torch finds no GPU"):
        ReproductionArguments(device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_each_kind_of_run_trains_on_a_gpu(worker):
    worker.workspace.device = "cuda"
    taggers = [tagger_2020("wnut", "bert", "uncased", regime, "wiki")[0] for regime in ("fixed", "scratch")]
    worker.work([*taggers, RecipeRun("conll")])
    results = read_results(worker.results)
    assert [result.device for result in results.values()] == [torch.cuda.get_device_name()] * 4
    shutil.rmtree(worker.results)
    worker.work(taggers)  # From their checkpoints.
    assert all(read_results(worker.results)[run.name] == results[run.name] for run in taggers)


def test_bad_input_is_named_before_any_run(tmp_path, write, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"wnut17train\.conll\.gz: no such file; say where it is with --wnut"):
        reproduce(ReproductionArguments(tables=["2020-8"]), Sources(), tmp_path)
    with pytest.raises(InputError, match="conll takes three files"):
        Sources(conll=["eng.train"])
    write("results/notes.json", json.dumps({"score": 1}))
    with pytest.raises(InputError, match=r"notes\.json: not the result of a run"):
        read_results(tmp_path / "results")


@pytest.mark.parametrize(
    ("scores", "has_stopped"),
    [
        ([80, 79, 79], False),
        ([80, 79, 80.05, 79], True),
        ([80, 79, 79, 80.2], False),
        ([80, 80.06, 80.09, 80.12], False),
        ([0, 0, 0, 0, 0], False),
    ],
)
def test_stopping(scores, has_stopped):
    assert has_stopped_rising(scores, SCHEDULE) == has_stopped


def test_after_a_slowdown_a_run_has_its_whole_patience_again():
    slowing = replace(SCHEDULE, slowdowns=1)
    assert [has_stopped_rising([80] * rounds, slowing) for rounds in (4, 6, 7)] == [False, False, True]


def test_annealing_lowers_the_rate_evenly_and_no_stall_cuts_it_short():
    annealed = replace(SCHEDULE, learning_rate=4, annealing=4)
    assert [next_learning_rate([80] * rounds, annealed) for rounds in range(6)] == [4, 3, 2, 1, 1, 1]
    assert [has_stopped_rising([80] * rounds, annealed) for rounds in (4, 6, 7)] == [False, False, True]


def test_the_rounds_of_an_epoch_read_everything_once():
    first, second = (
        [round_share(20, 25, SCHEDULE, 1, number) for number in rounds] for rounds in ((0, 1, 2), (3, 4, 5))
    )
    assert first != second
    assert all(sorted(index for share in epoch for index in share) == list(range(20)) for epoch in (first, second))


class _Line(torch.nn.Linear):
    def forward(self, points):
        return SimpleNamespace(loss=(super().forward(points) - 3 * points).square().mean())


def _fit_line(checkpoint, scores):
    torch.manual_seed(0)
    model, seen, remaining = _Line(1, 1), [], iter(scores)

    def dev_score():
        seen.append(model.weight.item())
        return next(remaining)

    progress = fit(
        model, lambda _: ({"points": torch.randn(4, 1)} for _ in range(9)), dev_score, SCHEDULE, 1, checkpoint
    )
    return progress.dev_scores, seen, model.weight.item()


def test_the_best_round_is_kept_and_a_resumed_run_is_the_same(tmp_path):
    curve = [10, 20, 30, 25, 25, 25]
    scores, seen, kept = _fit_line(tmp_path / "whole", curve)
    assert scores == curve and kept == seen[2] and seen == sorted(set(seen))
    with pytest.raises(StopIteration):
        _fit_line(tmp_path / "cut", curve[:2])
    assert _fit_line(tmp_path / "cut", curve[2:]) == (curve, seen[2:], kept)


def test_stored_states_are_the_encoders_own(models, tmp_path):
    inputs = AutoTokenizer.from_pretrained(models.encoder())(
        ["omar flew to oslo", "hi"], padding=True, return_tensors="pt"
    )
    ids, mask = inputs["input_ids"], inputs["attention_mask"]
    first = EncoderStore(models.encoder(), [0, 1], tmp_path / "states")
    first.add(row[keep.bool()].tolist() for row, keep in zip(ids, mask, strict=True))
    first.close()
    second = EncoderStore(models.encoder(), [0, 1], tmp_path / "states")
    states = AutoModel.from_pretrained(models.encoder())(ids, mask, output_hidden_states=True).hidden_states
    expected = (states[0] + states[1]) / 2 * mask.unsqueeze(-1)
    torch.testing.assert_close(StoredEncoder(second)(ids, mask).last_hidden_state, expected, atol=2e-3, rtol=1e-3)
    second.close()


def test_a_tokens_words_are_joined_again(models):
    arguments = TaggerModelArguments(encoder=models.encoder(), static_vectors=[models.vectors], case_vectors="none")
    model, tokenizer = build_tagger(arguments, LABELS, CHARACTERS, lowercase=False)
    rows = [
        {"tokens": tokens, "original_tokens": tokens, "tags": tags}
        for tokens, tags in ((["to", "Oslo-Lima", "."], ["O", "B-LOC", "O"]), (["U.S."], ["B-LOC"]))
    ]
    batch = by_token(TaggerCollator(tokenizer, model.config.label2id)(rows))
    # The characters are those of `to Oslo - Lima .` and `U . S .`.
    assert batch["word_starts"].tolist() == [[0, 3, 15], [0, 0, 0]]
    assert batch["word_lengths"].tolist() == [[2, 11, 1], [7, 0, 0]]
    assert batch["labels"].gather(1, batch["word_pieces"])[0].tolist() == [0, 1, 0]
    parts = model.static_vectors(torch.tensor(tokenizer("Oslo-Lima")["static_ids"]))
    torch.testing.assert_close(TokenVectors(model.static_vectors)(batch["static_ids"])[0, 1], parts.mean(0))


def test_the_papers_measures():
    capitals = {0, 3, 11}, {0, 7, 11, 15}
    found = [Answer({}, ["B-ORG", "O", "B-LOC", "B-MISC"], ["B-PER", "O", "B-LOC", "O"], capitals)]
    assert tag_score(found, "ner") == pytest.approx(40)
    assert tag_score(found, "pos") == 50
    assert detection_score(found) == 100
    assert case_score(found) == pytest.approx(100 * 4 / 7)


def test_the_interval_is_welchs():
    # The tables' t is 2.776 for four degrees of freedom, and 4.303 for two.
    assert claims.half_interval([1, 2, 3], [5, 6, 7]) == pytest.approx(2.776 * (2 / 3) ** 0.5, abs=1e-3)
    assert claims.half_interval([1, 2, 3], [5, 5, 5]) == pytest.approx(4.303 * (1 / 3) ** 0.5, abs=1e-3)
    assert claims.half_interval([1, 1, 1], [5, 5, 5]) == 0


def _results(scores):
    return {run.name: Result({}, run.seed, {}, [], True, 0, own) for run, own in scores.items()}


@pytest.mark.parametrize(
    ("scratch", "outcome"),
    [
        ((50, 50.1, 50.2), "held"),
        ((44, 47, 50), "inconclusive"),
        ((40, 40.1, 40.2), "failed"),
        ((50, 50), "not run yet"),
    ],
)
def test_a_verdict_follows_the_interval(scratch, outcome):
    figures = {"scratch": scratch, "fixed": (46, 46.2, 46.4), "finetuned": (45, 45.2, 45.4)}
    scores = {
        run: {"lower": figure}
        for regime, own in figures.items()
        for run, figure in zip(tagger_2020("wnut", "bert", "uncased", regime), own, strict=False)
    }
    assert claims.verdicts(_results(scores))[4].outcome == outcome


def test_the_claims_of_one_seed_judged_on_the_published_figures():
    scores = {}
    for table in TABLES.values():
        for cell in (cell for cells in table.rows.values() for cell in cells if cell):
            for run in cell.runs:
                scores.setdefault(run, {})[cell.score] = cell.published
    collapse, *_, mixing, _ = claims.verdicts(_results(scores))
    assert collapse.outcome == "held"
    assert [float(part.figure) for part in mixing.evidence] == pytest.approx([0.24, 0.155, 7.5], abs=0.006)
    assert [part.outcome for part in mixing.evidence] == ["inconclusive", "held", "held"]


def test_the_page_marks_what_is_partial():
    run = TaggerRun("wnut", "bert", "uncased", "scratch")
    results = _results(
        {run: {"lower": 40.0}, replace(run, seed=2): {"lower": 42.0}, RecipeRun("wnut"): {"lower": 50.0}}
    )
    results["wnut-finetuned-1"].stopped_rising = False
    page = page_text(results, "plot.svg")
    assert "| Scratch | **41.0** ±1.4, 2 of 3 seeds (47.7) | not run (36.2) |" in page
    assert "**50.0**, 1 of 3 seeds, still rising (47.7)" in page
    assert "| WNUT17, `scratch` | -6.7 |\n" in page
