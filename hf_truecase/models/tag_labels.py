"""Users' labels, as the CRF needs them: other sets of tags, other schemes, and tokens of several words."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .decoding import forbidden_moves
from .layers import IGNORED

LABEL_OPTIONS = ("id2label", "label2id", "num_labels")
# Corpora name the same types differently.
_KINDRED_TYPES = (
    ("per", "person", "pers", "people"),
    ("loc", "location", "gpe", "place"),
    ("org", "organization", "organisation", "corporation", "company"),
    ("misc", "miscellaneous", "norp"),
)
_KIN = {name: names[0] for names in _KINDRED_TYPES for name in names}


def _prefix(label: str) -> str:
    return label[:2] if label[:2] in ("B-", "I-") else ""


def kin(label: str) -> str:
    """A tag under its type's common name, so that `B-person` and `B-PER` compare equal."""
    name = label.removeprefix(_prefix(label)).lower()
    return _prefix(label) + _KIN.get(name, name)


def label_sources(old: Sequence[str], new: Sequence[str]) -> np.ndarray:
    """[new, old]: the share of each old tag's weights that a new tag takes.

    That is all of its namesake's, or of its kin's, or of the tag that it renames. A new type takes the mean of the old
    ones, which knows where entities are. A random start would undo much of what the layers below have learned.
    """
    shares = np.zeros((len(new), len(old)), np.float32)
    wanted = set(map(kin, new))
    for row, label in enumerate(new):
        alike = [column for column, other in enumerate(old) if _prefix(label) and _prefix(other) == _prefix(label)]
        is_renamed = len(new) == len(old) and kin(old[row]) not in wanted and _prefix(old[row]) == _prefix(label)
        columns = (
            [column for column, other in enumerate(old) if other == label]
            or [column for column, other in enumerate(old) if kin(other) == kin(label)][:1]
            or ([row] if is_renamed else alike)
        )
        shares[row, columns] = 1 / max(len(columns), 1)
    return shares


def asked_labels(options: Mapping[str, Any], stored: list[str]) -> list[str]:
    """The tags that the options of `from_pretrained` ask for."""
    by_id = options.get("id2label") or {index: label for label, index in (options.get("label2id") or {}).items()}
    by_id = by_id or getattr(options.get("config"), "id2label", None)
    if by_id:
        return [by_id[index] for index in sorted(by_id, key=int)]
    count = options.get("num_labels") or len(stored)
    return stored if count == len(stored) else [f"LABEL_{index}" for index in range(count)]


def with_prefix(labels: Sequence[str], prefix: str) -> list[int]:
    """For each tag, the id of its type's tag with `B-` or `I-`; or its own, if there is none."""
    ids = []
    for index, label in enumerate(labels):
        other = prefix + label[2:]
        ids.append(labels.index(other) if _prefix(label) and other in labels else index)
    return ids


def word_labels(given: Tensor, joins: Tensor | None, labels: Sequence[str]) -> Tensor:
    """`given` [batch, words] in IOB2, with a token's tag continued over its later words."""
    unknown = given[(given != IGNORED) & ((given < 0) | (given >= len(labels)))]
    if len(unknown):
        raise ValueError(
            f"labels holds the id {int(unknown[0])}, but the model has {len(labels)} tags ({' '.join(labels)}); "
            "give your own to from_pretrained as id2label"
        )
    if joins is not None:
        steps = torch.arange(given.size(1), device=given.device)
        is_later = joins.bool() & (given == IGNORED)
        first = given.gather(1, (steps * ~is_later).cummax(1).values)
        continued = given.new_tensor(with_prefix(labels, "I-"))[first.clamp(min=0)]
        given = torch.where(is_later & (first != IGNORED), continued, given)
    bad_starts, bad_moves = (torch.as_tensor(bad, device=given.device) for bad in forbidden_moves(labels))
    known = given.clamp(min=0)
    is_bad_move = bad_moves[known[:, :-1], known[:, 1:]] & (given[:, :-1] != IGNORED)
    opens = torch.cat([bad_starts[known[:, :1]], is_bad_move], 1) & (given != IGNORED)
    return torch.where(opens, given.new_tensor(with_prefix(labels, "B-"))[known], given)
