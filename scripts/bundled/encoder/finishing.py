"""Making a trained encoder a punctuator, with its counts and with numbers that are fitted on dev text."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from hf_truecase.corpora.transcripts import Transcript
from hf_truecase.models.case_counts import WORD_CLASSES, word_class
from hf_truecase.models.checkpoint_files import CASE_COUNTS_FILE, FORMAT_VERSION
from hf_truecase.runtime.identity import IDENTITY, MARKS_HEAD, PUNCTUATION_SETTINGS, Identity, Kind
from hf_truecase.runtime.torch_backend import open_with_torch
from hf_truecase.scripting import option
from hf_truecase.tasks.case_head import CaseHead, scored_parts
from hf_truecase.text.marks import COMMA, FULL_STOP, NO_MARK, QUESTION

from ..bundling import store_settings
from ..manifest import document_words
from .corpus import Source, read_sources
from .heads import CLASSES

# A stock pipeline takes the best of all labels. The other heads are set so far below that it is always a mark.
_BELOW_THE_MARKS = 20.0
_BIASES = [tenths / 10 for tenths in range(21)]


@dataclass
class FinishingArguments:
    model: str = option(MISSING, "As run_encoder.py saved it.")
    counts_dir: str = option(MISSING, "As `count` writes it.")
    dev_dir: str = option(MISSING, "The dev text, as `gather` writes it.")
    output_dir: str = option(MISSING, "For the punctuator.")
    dev_words: int = option(20_000, "How many words of each dev file to fit on.")


class Answers(NamedTuple):
    """The model's scores for dev text, beside what is right. Case is scored only within sentences."""

    mark_scores: np.ndarray
    marks: np.ndarray
    case_scores: np.ndarray
    log_counts: np.ndarray
    cases: np.ndarray


def _heads_of(labels: Sequence[str]) -> dict[str, list[str]]:
    """In the order of the model's outputs."""
    heads = [head for head, classes in CLASSES.items() if classes[0] in labels]
    return {head: CLASSES[head] for head in sorted(heads, key=lambda head: labels.index(CLASSES[head][0]))}


def _save_punctuator(arguments: FinishingArguments, languages: Sequence[str]) -> None:
    model = AutoModelForTokenClassification.from_pretrained(arguments.model)
    heads = _heads_of([label for _, label in sorted(model.config.id2label.items())])
    with torch.no_grad():
        model.classifier.bias[len(heads[MARKS_HEAD]) :] -= _BELOW_THE_MARKS
    if len(languages) == 1:
        identity = Identity(Kind.PUNCTUATOR, languages[0], heads)
    else:
        identity = Identity(Kind.PUNCTUATOR, None, heads, tuple(languages))
    setattr(model.config, IDENTITY, identity.to_dict())
    setattr(model.config, PUNCTUATION_SETTINGS, {"format_version": FORMAT_VERSION})
    model.save_pretrained(arguments.output_dir)
    AutoTokenizer.from_pretrained(arguments.model).save_pretrained(arguments.output_dir)
    for language in languages:
        target = Path(arguments.output_dir, CASE_COUNTS_FILE.format(language=language))
        shutil.copyfile(Path(arguments.counts_dir, f"{language}.json"), target)


def _documents(source: Source, words: int) -> list[Transcript]:
    """As running text, each cut to its share of `words`."""
    texts = document_words(source.lines)
    share = min(words / sum(map(len, texts)), 1)
    return [Transcript.from_text(" ".join(text[: int(share * len(text)) + 1])) for text in texts]


def _answer(head: CaseHead, documents: Sequence[Transcript]) -> Answers:
    mark_scores, marks, case_scores, words, cases = [], [], [], [], []
    passages = [document.passage() for document in documents]
    for scored in head.scorer.score(passages, None):
        text, gold = passages[scored.passage].text, documents[scored.passage].marks_by_offset()
        own_marks = [gold.get(word.end, NO_MARK) for word in scored.run.words]
        mark_scores += list(scored.marks[:-1])
        marks += own_marks[:-1]
        for index, (start, end), scores in scored_parts(scored):
            word = scored.run.words[index]
            if index and own_marks[index - 1] < FULL_STOP and word.text[start:end].islower():
                case_scores.append(scores)
                words.append(word.text[start:end])
                cases.append(word_class("".join(text[place] for place in word.places[start:end])))
    return Answers(*map(np.array, (mark_scores, marks, case_scores, head.log_counts(words), cases)))


def fit_mark_biases(scores: np.ndarray, marks: np.ndarray) -> list[float]:
    """Those that give the best F1. Questions are too few to sway that, so theirs goes by their own F1."""

    def f1(biases: Sequence[float], counted: Sequence[int]) -> float:
        best = (scores + np.array([0, *biases])).argmax(1)
        given, wanted = np.isin(best, counted), np.isin(marks, counted)
        return 2 * np.sum(wanted & (best == marks)) / max(given.sum() + wanted.sum(), 1)

    comma, stop = max(product(_BIASES, _BIASES), key=lambda pair: f1([*pair, pair[1]], [COMMA, FULL_STOP, QUESTION]))
    question = max(_BIASES, key=lambda bias: f1([comma, stop, bias], [QUESTION]))
    return [comma, stop, question]


def fit_case_weights(scores: np.ndarray, log_counts: np.ndarray, cases: np.ndarray) -> dict[str, list[float]]:
    """A logistic regression over the head's scores and the counts."""
    own, counted, gold = torch.tensor(scores).double(), torch.tensor(log_counts), torch.tensor(cases)
    weights = torch.tensor([1.0, 0.0], dtype=torch.float64, requires_grad=True)
    biases = torch.zeros(WORD_CLASSES, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights, biases], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        joined = weights[0] * own + weights[1] * counted + biases
        total = torch.nn.functional.cross_entropy(joined, gold) + biases.square().sum() / len(gold)
        total.backward()
        return total

    optimiser.step(loss)
    relative = biases[1:] - biases[0]
    return {"case_weights": weights.round(decimals=2).tolist(), "case_biases": relative.round(decimals=2).tolist()}


def _fitted_settings(folder: str, sources: Sequence[Source], words: int) -> Mapping[str, Any]:
    model: Any = open_with_torch(folder, Kind.PUNCTUATOR, "cpu")
    by_source = [_answer(CaseHead(model, source.language), _documents(source, words)) for source in sources]
    answers = Answers(*map(np.concatenate, zip(*by_source, strict=True)))
    settings = {"format_version": FORMAT_VERSION, "mark_biases": fit_mark_biases(answers.mark_scores, answers.marks)}
    return settings | fit_case_weights(answers.case_scores, answers.log_counts, answers.cases)


def finish_punctuator(arguments: FinishingArguments) -> None:
    """Make a trained encoder a punctuator, and fit its biases and the weight of its counts."""
    sources = read_sources(arguments.dev_dir)
    _save_punctuator(arguments, sorted({source.language for source in sources}))
    settings = _fitted_settings(arguments.output_dir, sources, arguments.dev_words)
    store_settings(Path(arguments.output_dir), {PUNCTUATION_SETTINGS: settings})
    print(settings)
