"""A run of the papers' BiLSTM-CRF over frozen word vectors, and their measures of it, in points."""

import random
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from datasets import Dataset
from torch import Tensor

from hf_truecase.corpora.sentences import Sentence
from hf_truecase.models.letter_case import UPPER
from hf_truecase.runtime.backend import length_batches
from hf_truecase.runtime.torch_models import without_progress_bar
from hf_truecase.text.casings import AS_WRITTEN, LOWER_CASE, TEST_CASINGS, TRUECASED
from hf_truecase.text.scores import set_scores
from hf_truecase.text.tags import mentions
from hf_truecase.training.augmentation import augment_casing
from hf_truecase.training.runs import moved
from hf_truecase.training.tagger.arguments import TaggerModelArguments
from hf_truecase.training.tagger.building import build_tagger
from hf_truecase.training.tagger.data import TaggerCollator, cut_to_length, label_list
from hf_truecase.training.truecaser.data import common_characters

from .experiments import BERT, ELMO, TaggerRun
from .fitting import Batch, Progress, fit, round_share
from .frozen import RememberingTruecaser, StoredEncoder, TokenVectors, by_token, unpadded
from .sources import SPLITS
from .workspace import Workspace

_SCORING_BATCH_WORDS = 1000
# A scenario that gives test input each casing.
_GIVING = {AS_WRITTEN: "cased", LOWER_CASE: "uncased", TRUECASED: "truecase_all"}


class ReadyBatch(NamedTuple):
    rows: list[dict[str, Any]]
    inputs: Batch


@dataclass
class Answer:
    """For one row: its tokens' tags, and the places of the capitals by its case vectors and in truth."""

    row: dict[str, Any]
    predicted: list[str]
    gold: list[str]
    capitals: tuple[set[int], set[int]]


def _places(marks: Tensor) -> set[int]:
    return set(marks.nonzero().flatten().tolist())


@torch.no_grad()
def answers(model: Any, batches: Sequence[ReadyBatch]) -> list[Answer]:
    labels, found = model.config.labels, []
    for rows, inputs in batches:
        output = model(**moved(inputs, model.device) | {"labels": None})
        tags = output.tags.tolist(), inputs["labels"].gather(1, inputs["word_pieces"]).tolist()
        true_case = inputs["true_case"] - 1
        case_vectors = output.case_vectors
        guessed = true_case * 0 if case_vectors is None else case_vectors.argmax(-1).cpu() * (true_case >= 0)
        for index, count in enumerate((inputs["word_lengths"] > 0).sum(1).tolist()):
            mine, theirs = ([labels[tag] for tag in side[index][:count]] for side in tags)
            capitals = _places(guessed[index] == UPPER), _places(true_case[index] == UPPER)
            found.append(Answer(rows[index], mine, theirs, capitals))
    return found


def _f1(pairs: Sequence[tuple[set[Any], set[Any]]]) -> float:
    return 100 * set_scores(pairs)["f1"]


def tag_score(found: Sequence[Answer], task: str) -> float:
    """Span F1, or accuracy for POS."""
    if task == "ner":
        return _f1([(set(mentions(answer.predicted)), set(mentions(answer.gold))) for answer in found])
    right = sum(sum(map(str.__eq__, answer.predicted, answer.gold)) for answer in found)
    return 100 * right / sum(len(answer.gold) for answer in found)


def detection_score(found: Sequence[Answer]) -> float:
    """The 2019 paper's measure for tweets: MISC is dropped, and the other types count as one."""

    def spans(tags: Sequence[str]) -> set[tuple[int, int]]:
        return {(start, end) for kind, start, end in mentions(tags) if kind != "MISC"}

    return _f1([(spans(answer.predicted), spans(answer.gold)) for answer in found])


def case_score(found: Sequence[Answer]) -> float:
    """Character F1 of the case vectors."""
    return _f1([answer.capitals for answer in found])


def _word_count(row: dict[str, Any]) -> int:
    return len(row["tokens"])


def _test_casings(run: TaggerRun) -> list[str]:
    if (casing := TEST_CASINGS[run.scenario]) != AS_WRITTEN:
        return [casing]
    # The 2019 paper's fourth scenario is the model of its first, given truecased input.
    return [AS_WRITTEN, LOWER_CASE, *([TRUECASED] if run.truecaser and run.case_vectors == "none" else [])]


class _Tagger:
    """A new model, and the making of its batches. They are made once, as no row changes between epochs."""

    def __init__(
        self, run: TaggerRun, workspace: Workspace, splits: dict[str, list[Sentence]], stack: ExitStack
    ) -> None:
        self.run, settings, sources = run, run.settings(), workspace.sources
        self.truecaser = str(workspace.truecaser(run.truecaser)) if run.truecaser else ""
        encoder = {BERT: sources.uncased_encoder, ELMO: sources.cased_encoder}.get(run.vectors)
        size = settings["static_size"]
        arguments = TaggerModelArguments(
            encoder=encoder,
            freeze_encoder=True,
            static_vectors=[workspace.static_vectors(run.corpora, size)] if size else [],
            case_vectors=run.case_vectors,
            truecaser=self.truecaser,
            **settings["model"],
        )
        labels = label_list({tag for split in splits.values() for row in split for tag in row.tags}, run.task)
        characters = common_characters("".join(sentence.tokens) for sentence in splits["train"])
        self.model: Any
        with without_progress_bar():
            self.model, self.tokenizer = build_tagger(arguments, labels, characters, lowercase=False)
        # The true case is what case vectors are scored against. Only `gold` reads it as input.
        self.tokenizer.featuriser.reads_true_case = True
        self.tokenizer._use(self.tokenizer.featuriser)
        if size:
            self.model.static_vectors = TokenVectors(self.model.static_vectors)
        if encoder:
            store = workspace.encoder_store(encoder, settings["encoder_layers"])
            self.model.encoder = StoredEncoder(stack.enter_context(closing(store)))
        if run.case_vectors == "fixed":
            self.model.truecaser = RememberingTruecaser(self.model.truecaser)
        self.model.to(workspace.device)

    def rows(self, sentences: Sequence[Sentence], scenario: str, is_test: bool) -> list[dict[str, Any]]:
        numbered = [{"tokens": row.tokens, "tags": row.tags, "source": index} for index, row in enumerate(sentences)]
        dataset = cut_to_length(Dataset.from_list(numbered), self.tokenizer, self.run.task)
        return augment_casing(dataset, scenario, seed=self.run.seed, truecaser=self.truecaser, test=is_test).to_list()

    def batches(self, rows: Sequence[dict[str, Any]], room: int) -> list[ReadyBatch]:
        collate = TaggerCollator(self.tokenizer, self.model.config.label2id)
        ready = [ReadyBatch(batch, by_token(collate(batch))) for batch in length_batches(rows, _word_count, room)]
        if self.model.encoder:
            pieces = (unpadded(inputs["input_ids"], inputs["attention_mask"]) for _, inputs in ready)
            self.model.encoder.store.add(row for batch in pieces for row in batch)
        return ready

    def held_out(self, sentences: Sequence[Sentence], *casings: str) -> list[ReadyBatch]:
        rows = [row for casing in casings for row in self.rows(sentences, _GIVING[casing], True)]
        return self.batches(rows, _SCORING_BATCH_WORDS)


def _test_scores(tagger: _Tagger, splits: dict[str, list[Sentence]]) -> dict[str, float]:
    run, scores, test = tagger.run, {}, splits["test"]
    casings = _test_casings(run)
    for casing in casings:
        found = answers(tagger.model, tagger.held_out(test, casing))
        scores[casing] = tag_score(found, run.task)
        if casing == LOWER_CASE and run.case_vectors != "none":
            scores["char_f1"] = case_score(found)
        if casing == LOWER_CASE and run.corpus == "genres":
            for genre in sorted({sentence.genre for sentence in test}):
                in_genre = [answer for answer in found if test[answer.row["source"]].genre == genre]
                scores[f"genre/{genre}"] = tag_score(in_genre, run.task)
        if run.reads_tweets and (casing != LOWER_CASE or AS_WRITTEN not in casings):
            scores[f"tweets/{casing}"] = detection_score(
                answers(tagger.model, tagger.held_out(splits["tweets"], casing))
            )
    return scores


def run_tagger(run: TaggerRun, workspace: Workspace, checkpoint: Path) -> tuple[Progress, dict[str, float]]:
    """Scores are named for the casing of the test input."""
    schedule, sources = workspace.schedule(run.settings()), workspace.sources
    splits = {split: sources.tagged(run.corpus, split) for split in SPLITS}
    if run.reads_tweets:
        splits["tweets"] = sources.tagged("tweets", "test")
    with ExitStack() as stack:
        tagger = _Tagger(run, workspace, splits, stack)
        rows = tagger.rows(splits["train"], run.scenario, False)
        random.Random(run.seed).shuffle(rows)
        train, words = tagger.batches(rows, schedule.batch_words), sum(map(_word_count, rows))
        dev = tagger.held_out(splits["dev"], TEST_CASINGS[run.scenario])
        progress = fit(
            tagger.model,
            lambda number: (train[at].inputs for at in round_share(len(train), words, schedule, run.seed, number)),
            lambda: tag_score(answers(tagger.model, dev), run.task),
            schedule,
            run.seed,
            checkpoint,
        )
        return progress, _test_scores(tagger, splits)
