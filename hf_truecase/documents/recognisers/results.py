"""A recogniser's result as a Python object, rewritten as its JSON would be."""

import json
from collections.abc import Mapping
from typing import Any

from ...errors import InputError
from ..blocks import Block
from ..conversion import Rewriting
from ..located_json import parse_values
from .registry import find_recogniser


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):  # NumPy's and torch's numbers and arrays.
        return value.tolist()
    raise TypeError(f"a recogniser's result holds only what JSON can, not a {type(value).__name__}")


def _tuple_keys(value: object) -> set[object]:
    """The keys that hold a tuple anywhere within it, as Transformers' `timestamp` does."""
    keys: set[object] = set()
    if isinstance(value, Mapping):
        keys.update(key for key, item in value.items() if isinstance(item, tuple))
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            keys |= _tuple_keys(item)
    return keys


def rewrite_result(result: Mapping[str, Any], rewriting: Rewriting) -> dict[str, Any]:
    """A new dict of the same shape."""
    source = json.dumps(dict(result), ensure_ascii=False, default=_plain)
    documents = list(parse_values(source))
    recogniser = find_recogniser(documents, has_fields=False)
    if recogniser is None:
        keys = ", ".join(map(repr, list(result)[:20]))
        raise InputError(f"this dict is not the result of a recogniser that is known; its keys are: {keys}")
    rewriting.start_file("")
    (written,) = rewriting.rewrite([Block(source, recogniser.read(documents))])
    tuple_keys = _tuple_keys(result)

    def with_tuples(stored: dict[str, Any]) -> dict[str, Any]:
        for key in tuple_keys.intersection(stored):
            if isinstance(stored[str(key)], list):
                stored[str(key)] = tuple(stored[str(key)])
        return stored

    return json.loads(written, object_hook=with_tuples)
