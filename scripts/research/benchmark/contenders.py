"""What is timed: each takes strings and gives finished results. Run as a module, it times one in a fresh process."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import hf_truecase

PEER_TAGGER = "dslim/bert-base-NER-uncased"
# NLTK's sentence splitter needs a download, and a line here is one sentence anyway.
PEER_TRUECASER_SETUP = """
import functools, sys, nltk, truecase
sys.modules["truecase.TrueCaser"].word_tokenize = functools.partial(nltk.word_tokenize, preserve_line=True)
"""

Contender = Callable[[list[str]], Any]


def peer_truecaser() -> Contender:
    names: dict[str, Any] = {}
    exec(PEER_TRUECASER_SETUP, names)  # The same lines start the peer's own process, when start-up is timed.
    return lambda texts: list(map(names["truecase"].get_true_case, texts))


def _peer_tagger(batch_size: int) -> Contender:
    from transformers import pipeline

    ner = pipeline("token-classification", PEER_TAGGER, aggregation_strategy="simple", device="cpu")
    return lambda texts: ner(sorted(texts, key=len), batch_size=batch_size)


def _seconds(contender: Contender, texts: list[str]) -> float:
    start = time.perf_counter()
    contender(texts)
    return time.perf_counter() - start


def time_contender(name: str, rounds: list[list[str]], sentences: list[str], batch_sizes: list[int]) -> dict[str, Any]:
    """Words a second in each round, and the seconds that single sentences take. The first round only warms up."""
    warm_up, *timed = rounds
    result: dict[str, Any] = {}
    if name in ("peer tag", "peer punctuate"):  # Any BERT-base token classifier does the same work.
        result["batch_size"] = min(batch_sizes, key=lambda size: _warm_seconds(_peer_tagger(size), warm_up))
        contender = _peer_tagger(result["batch_size"])
    elif name.startswith("tag "):
        contender = hf_truecase.Tagger.from_pretrained(name.removeprefix("tag "))
    elif name.startswith("accurate "):
        _, task, language = name.split()
        contender = partial(getattr(hf_truecase, task), accurate=True, language=language)
    else:
        contender = peer_truecaser() if name == "peer truecase" else getattr(hf_truecase, name)
    contender(warm_up[:20])
    result["rates"] = [sum(len(text.split()) for text in texts) / _seconds(contender, texts) for texts in timed]
    if sentences:
        result["latency"] = np.percentile([_seconds(contender, [text]) for text in sentences], [50, 99]).tolist()
    return result


def _warm_seconds(contender: Contender, texts: list[str]) -> float:
    contender(texts[:2])
    return _seconds(contender, texts)


if __name__ == "__main__":
    print(json.dumps(time_contender(**json.load(sys.stdin))))
