"""spaCy's en_core_web_trf as a Transformers RoBERTa and a decoder in torch, which tag many windows at once."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.numpy import save_file
from torch import Tensor
from transformers import AutoConfig, AutoTokenizer, RobertaModel

from hf_truecase.scripting import option

from ..encoder.heads import CLASSES, EIGHTEEN_TYPES

DECODER_FILE = "decoder.safetensors"
_DECODER_WEIGHTS = (
    "linear.W",
    "linear.b",
    "precomputable_affine.W",
    "precomputable_affine.b",
    "precomputable_affine.pad",
)
_LAYER_PARTS = {
    "mha.output": "attention.output.dense",
    "attn_output_layernorm": "attention.output.LayerNorm",
    "ffn.intermediate": "intermediate.dense",
    "ffn.output": "output.dense",
    "ffn_output_layernorm": "output.LayerNorm",
}


@dataclass
class SpacyArguments:
    spacy_python: str = option(MISSING, "A Python that has en_core_web_trf.")
    output_dir: str = option(MISSING, "Gets the encoder, its tokenizer and the decoder.")
    base: str = option("FacebookAI/roberta-base", "The model that spaCy's was trained from.")


def _roberta_weights(stored: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    """Under Transformers' names. spaCy keeps queries, keys and values in one matrix."""
    weights = {}
    for name in (name for name in stored if name.startswith("curated_encoder.")):
        weight = torch.from_numpy(stored[name])
        name = name.removeprefix("curated_encoder.")
        if name.startswith("embeddings."):
            weights[name.replace("inner.", "").replace("layer_norm", "LayerNorm")] = weight
            continue
        _, number, rest = name.split(".", 2)
        part, _, kind = rest.rpartition(".")
        if part == "mha.input":
            for role, third in zip(("query", "key", "value"), weight.chunk(3), strict=True):
                weights[f"encoder.layer.{number}.attention.self.{role}.{kind}"] = third
        else:
            weights[f"encoder.layer.{number}.{_LAYER_PARTS[part]}.{kind}"] = weight
    return weights


def import_spacy(arguments: SpacyArguments) -> None:
    """Save spaCy's en_core_web_trf in a form that needs no spaCy."""
    with tempfile.TemporaryDirectory() as temporary:
        exported = Path(temporary, "weights.npz")
        # Isolated, or the script's neighbours would hide modules of the same names.
        subprocess.run(
            [arguments.spacy_python, "-I", Path(__file__).with_name("spacy_export.py"), exported], check=True
        )
        stored = dict(np.load(exported))
    encoder = RobertaModel(AutoConfig.from_pretrained(arguments.base), add_pooling_layer=False)
    encoder.load_state_dict(_roberta_weights(stored))
    encoder.save_pretrained(arguments.output_dir)
    AutoTokenizer.from_pretrained(arguments.base).save_pretrained(arguments.output_dir)
    decoder = {name: stored[name] for name in _DECODER_WEIGHTS}
    save_file(decoder, Path(arguments.output_dir, DECODER_FILE), {"moves": json.dumps(stored["moves"].tolist())})


def _tags_of_moves(moves: Sequence[str]) -> list[int]:
    """`U` is an entity of one token, and `L` the last token of a longer one."""
    prefixes = {"B": "B", "U": "B", "I": "I", "L": "I"}
    return [CLASSES[EIGHTEEN_TYPES].index(prefixes[move[0]] + move[1:]) if move[2:] else 0 for move in moves]


def _valid_moves(moves: Sequence[str]) -> list[list[bool]]:
    """For each move, those that may follow it."""
    valid = []
    for last in moves:
        if last[0] in "BI":
            valid.append([move[0] in "IL" and move[2:] == last[2:] for move in moves])
        else:
            valid.append([move == "O" or (move[0] in "BU" and bool(move[2:])) for move in moves])
    return valid


class Decoder:
    """spaCy's greedy recogniser. A move is scored from its token and, within an entity, the first and the last one."""

    def __init__(self, folder: str, device: torch.device) -> None:
        with safe_open(Path(folder, DECODER_FILE), "pt", str(device)) as file:
            self._reduce, self._reduce_bias, self._weight, self._bias, pad = map(file.get_tensor, _DECODER_WEIGHTS)
            moves = json.loads(file.metadata()["moves"])
        self._outside_entity = pad[0, 1] + pad[0, 2]
        self._start = moves.index("O")
        self._tags = torch.tensor(_tags_of_moves(moves), device=device)
        self._valid = torch.tensor(_valid_moves(moves), device=device)
        self._leaves_open = torch.tensor([move[0] in "BI" for move in moves], device=device)

    def reduce(self, vectors: Tensor) -> Tensor:
        """The encoder's vectors, at the decoder's size."""
        return (vectors @ self._reduce.T.to(vectors.dtype)).float() + self._reduce_bias

    def decode(self, tokens: Tensor) -> Tensor:
        """From the reduced vectors of [windows, tokens], their tags of the 18 types."""
        current, as_first, as_last = torch.einsum("fmpi,wti->ftwmp", self._weight, tokens)
        move = torch.full(tokens.shape[:1], self._start, device=tokens.device)
        first, moves = as_first[0], []
        for step in range(len(current)):
            is_open = self._leaves_open[move][:, None, None]
            state = torch.where(is_open, first + as_last[step - 1], self._outside_entity)
            scores = (current[step] + self._bias + state).amax(-1)
            move = scores.masked_fill(~self._valid[move], -torch.inf).argmax(-1)
            first = torch.where(is_open, first, as_first[step])
            moves.append(move)
        return self._tags[torch.stack(moves, 1)]
