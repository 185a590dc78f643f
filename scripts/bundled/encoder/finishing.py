"""Making a trained encoder a punctuator, with numbers that are fitted on dev text."""

import shutil
from collections.abc import Sequence
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer

from hf_truecase.corpora.transcripts import Transcript, read_transcripts
from hf_truecase.models.checkpoint_files import CASE_COUNTS_FILE, FORMAT_VERSION
from hf_truecase.runtime.checkpoints import DEFAULT_TRUECASER
from hf_truecase.runtime.identity import (
    CASE_HEAD,
    IDENTITY,
    MARKS_HEAD,
    PUNCTUATION_SETTINGS,
    Identity,
    Kind,
    read_config,
)
from hf_truecase.runtime.loading import open_truecaser
from hf_truecase.runtime.torch_backend import open_with_torch
from hf_truecase.scripting import option
from hf_truecase.tasks.case_evidence import JOINS_TRUECASER
from hf_truecase.tasks.case_head import CaseHead
from hf_truecase.tasks.run_scores import RunScorer
from hf_truecase.text.edits import Passage
from hf_truecase.text.marks import NO_MARK
from hf_truecase.training.punctuator.pauses import fit_pause_weights

from ..bundling import store_settings
from ..manifest import document_words
from .corpus import Source, read_sources
from .extracting import with_heads
from .fitting import CaseRow, fit_case_weights, fit_mark_biases, rows_beside_counts, rows_beside_truecaser, true_marks
from .heads import CLASSES

# A stock pipeline takes the best of all labels. The other heads are set so far below that it is always a mark.
_BELOW_THE_MARKS = 20.0


@dataclass
class FinishingArguments:
    model: str = option(MISSING, "As run_encoder.py saved it.")
    dev_dir: str = option(MISSING, "The dev text, as `gather` writes it.")
    output_dir: str = option(MISSING, "For the punctuator.")
    counts_dir: str | None = option(None, "Counts for its case head to join. Default: it joins the bundled truecaser.")
    heads: list[str] = option([MARKS_HEAD, CASE_HEAD], "Those to keep, with marks first.", choices=list(CLASSES))
    dev_words: int = option(20_000, "How many words of each dev file to fit on.")
    written_sources: list[str] = option(
        [], "Dev sources to give it with their marks, for the truecaser's weight alone."
    )
    timed_files: list[str] = option([], "Held-out words with marks and times, to fit the weight of pauses on.")
    window_words: int | None = option(None, "How many words it reads at once, if it was trained on longer rows.")


def _save_punctuator(arguments: FinishingArguments, languages: Sequence[str]) -> None:
    model, heads = with_heads(arguments.model, arguments.heads), {head: CLASSES[head] for head in arguments.heads}
    with torch.no_grad():
        model.classifier.bias[len(heads[MARKS_HEAD]) :] -= _BELOW_THE_MARKS
    if len(languages) == 1:
        identity = Identity(Kind.PUNCTUATOR, languages[0], heads)
    else:
        identity = Identity(Kind.PUNCTUATOR, None, heads, tuple(languages))
    settings: dict[str, object] = {"format_version": FORMAT_VERSION}
    if arguments.window_words:
        settings["window_words"] = arguments.window_words
    if not arguments.counts_dir:
        settings[JOINS_TRUECASER] = True
    model.config.update({IDENTITY: identity.to_dict(), PUNCTUATION_SETTINGS: settings})
    model.save_pretrained(arguments.output_dir)
    AutoTokenizer.from_pretrained(arguments.model).save_pretrained(arguments.output_dir)
    for language in languages if arguments.counts_dir else ():
        target = Path(arguments.output_dir, CASE_COUNTS_FILE.format(language=language))
        shutil.copyfile(Path(str(arguments.counts_dir), f"{language}.json"), target)


def _documents(source: Source, words: int) -> list[Transcript]:
    """As running text, each cut to its share of `words`."""
    texts = document_words(source.lines)
    share = min(words / sum(map(len, texts)), 1)
    return [Transcript.from_text(" ".join(text[: int(share * len(text)) + 1])) for text in texts]


def _first_lines(source: Source, words: int) -> list[Passage]:
    passages = []
    for line in filter(None, source.lines):
        passages.append(Passage(line))
        words -= len(line.split())
        if words <= 0:
            break
    return passages


def _fit(arguments: FinishingArguments, sources: Sequence[Source]) -> dict[str, Any]:
    model: Any = open_with_torch(arguments.output_dir, Kind.PUNCTUATOR, "cpu")
    truecaser: Any = None if arguments.counts_dir else open_truecaser(DEFAULT_TRUECASER)
    scorer, mark_scores, marks, case_rows = RunScorer(model), [], [], list[CaseRow]()
    for source in sources:
        documents = [] if source.name in arguments.written_sources else _documents(source, arguments.dev_words)
        passages = [document.passage() for document in documents] or _first_lines(source, arguments.dev_words)
        head = CaseHead(model, source.language)
        for scored in scorer.score(passages, None):
            hidden = [NO_MARK] * len(scored.run.words)
            if documents:
                hidden = true_marks(scored, documents[scored.passage])
                mark_scores += list(scored.marks[:-1])
                marks += hidden[:-1]
            if truecaser:
                case_rows += rows_beside_truecaser(truecaser, scorer, scored, passages[scored.passage], hidden)
            else:
                case_rows += rows_beside_counts(head, scored, documents[scored.passage])
    fitted: dict[str, Any] = {"mark_biases": fit_mark_biases(np.array(mark_scores), np.array(marks))}
    if arguments.timed_files:
        timed = [text for path in arguments.timed_files for text in read_transcripts(path)]
        fitted["pause_weights"] = fit_pause_weights(scorer, timed)
    return fitted | fit_case_weights(*map(np.array, zip(*case_rows, strict=True)))


def finish_punctuator(arguments: FinishingArguments) -> None:
    """Make a trained encoder a punctuator, and fit its biases and the weight of its case head."""
    sources = [source for source in read_sources(arguments.dev_dir) if not source.is_tokenised]
    _save_punctuator(arguments, sorted({source.language for source in sources}))
    settings = read_config(arguments.output_dir)[PUNCTUATION_SETTINGS] | _fit(arguments, sources)
    store_settings(Path(arguments.output_dir), {PUNCTUATION_SETTINGS: settings})
    print(settings)
