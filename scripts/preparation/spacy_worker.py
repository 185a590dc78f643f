"""Answers each line of JSON texts with a line of a spaCy pipeline's entities.

It is run as a file by a Python that has spaCy, which is no dependency of ours, so it imports nothing of the package.
"""

import json
import sys
from typing import Any

_BATCH_TEXTS = 24


def _run_in_bf16(pipeline: Any) -> None:
    """Twice as quick where the CPU has the instructions. Unlike int8, it loses none of RoBERTa's entities."""
    import torch

    for node in pipeline.get_pipe("transformer").model.walk():
        for shim in node.shims:
            shim._model.forward = torch.autocast("cpu", torch.bfloat16)(shim._model.forward)


def serve(name: str, bf16: bool) -> None:
    import spacy

    pipeline = spacy.load(name, exclude=["tagger", "parser", "attribute_ruler", "lemmatizer"])
    if bf16:
        _run_in_bf16(pipeline)
    for line in sys.stdin:
        documents = pipeline.pipe(json.loads(line), batch_size=_BATCH_TEXTS)
        spans = [[(span.start_char, span.end_char, span.label_) for span in text.ents] for text in documents]
        print(json.dumps(spans), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], "--bf16" in sys.argv)
