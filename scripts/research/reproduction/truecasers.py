"""A run of one of the papers' truecasers."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hf_truecase.models.configuration_truecaser import TruecaserConfig
from hf_truecase.models.featurisers import RESERVED_IDS, TruecaserFeaturiser
from hf_truecase.models.letter_case import lower
from hf_truecase.models.modeling_truecaser import TruecaserForCharClassification
from hf_truecase.models.tokenization_truecaser import TruecaserTokenizer
from hf_truecase.models.words import split_words
from hf_truecase.runtime.backend import length_batches
from hf_truecase.runtime.torch_backend import torch_truecaser
from hf_truecase.runtime.torch_models import without_progress_bar
from hf_truecase.tasks.casing.word_caser import WordCaser
from hf_truecase.tasks.truecaser import Truecaser
from hf_truecase.text.scores import character_scores, word_scores
from hf_truecase.training.truecaser.data import TextNoise, TruecaserCollator, common_characters

from .experiments import TruecaserRun
from .fitting import Batch, Progress, fit, round_share
from .workspace import Workspace

_DEV_SENTENCES = 3000
_SENTENCES_FOR_CHARACTERS = 100_000
_CHARACTERS_IN_A_WORD = 6


def _sample(lines: Sequence[str], size: int) -> Sequence[str]:
    return lines[:: -(-len(lines) // size)]


def run_truecaser(run: TruecaserRun, workspace: Workspace, checkpoint: Path) -> tuple[Progress, dict[str, float]]:
    """Train and save it. Scores are character F1, or word F1 for the 2019 model, by corpus and split."""
    settings = run.settings()
    schedule, lines = workspace.schedule(settings), workspace.cased_lines(run.corpus, "train")
    words = sum(line.count(" ") + 1 for line in lines)
    featuriser = TruecaserFeaturiser(common_characters(_sample(lines, _SENTENCES_FOR_CHARACTERS)))
    config = TruecaserConfig(vocab_size=RESERVED_IDS + len(featuriser.characters), **settings["model"])
    model = TruecaserForCharClassification(config)
    tokenizer = TruecaserTokenizer.from_featuriser(featuriser)
    model.to(workspace.device)
    collate = TruecaserCollator(featuriser, [featuriser], TextNoise(), settings["pass_through"])
    truecaser = Truecaser(WordCaser(torch_truecaser(model, tokenizer)))
    metric = word_scores if run.is_2019 else character_scores

    def as_read(texts: Sequence[str]) -> Sequence[str]:
        # A truecaser inside a tagger reads the tagger's words, with a space between each two.
        return texts if run.is_2019 else [" ".join(split_words(text)) for text in texts]

    def score(texts: Sequence[str]) -> float:
        return 100 * metric(truecaser(list(map(lower, texts))), texts)["f1"]

    def batches_of_round(number: int) -> Iterator[Batch]:
        texts = as_read([lines[index] for index in round_share(len(lines), words, schedule, run.seed, number)])
        batches: list[Any] = list(length_batches(texts, len, schedule.batch_words * _CHARACTERS_IN_A_WORD))
        random.shuffle(batches)
        return (collate([{"text": text, "fold": 0} for text in batch]) for batch in batches)

    dev = as_read(_sample(workspace.cased_lines(run.corpus, "dev"), _DEV_SENTENCES))
    progress = fit(model, batches_of_round, lambda: score(dev), schedule, run.seed, checkpoint, "muon" in settings)
    scores = {corpus: score(as_read(workspace.cased_lines(corpus, "test"))) for corpus in run.tested_on}
    if run.is_2019:
        scores |= {f"{corpus}/train": score(workspace.cased_lines(corpus, "train")) for corpus in run.tested_on[1:]}
    with without_progress_bar():
        for part in (tokenizer, model):
            part.save_pretrained(workspace.truecaser(run))
    return progress, scores
