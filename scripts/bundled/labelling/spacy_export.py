"""Writes the weights of en_core_web_trf's entity recogniser to the .npz file that is named.

It is run as a file by a Python that has spaCy, which is no dependency of ours, so it imports nothing of the package.
"""

import sys

import numpy as np


def export(path: str) -> None:
    import spacy

    pipeline = spacy.load("en_core_web_trf")
    shim = next(node.shims[0] for node in pipeline.get_pipe("transformer").model.walk() if node.shims)
    arrays = {name: weight.numpy() for name, weight in shim._model.state_dict().items()}
    recogniser = pipeline.get_pipe("ner")
    for node in recogniser.model.walk():
        for name in filter(node.has_param, node.param_names):
            arrays[f"{node.name}.{name}"] = node.get_param(name)
    moves = [recogniser.moves.get_class_name(move) for move in range(recogniser.moves.n_moves)]
    np.savez(path, moves=np.array(moves), **arrays)


if __name__ == "__main__":
    export(sys.argv[1])
