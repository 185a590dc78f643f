"""Going through Arrow's nested arrays, without making Python objects of values that would not survive it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow

# The names of the fields that lead to some values, with `[]` for each step into a list.
Path = tuple[str, ...]
LeafChange = Callable[["pyarrow.Array", Path], "pyarrow.Array"]


def value_type(array: "pyarrow.Array") -> "pyarrow.DataType":
    """The type of its values, also if they are stored in a dictionary."""
    from pyarrow import types

    return array.type.value_type if types.is_dictionary(array.type) else array.type


def holds_text(array: "pyarrow.Array") -> bool:
    """Whether its values are strings."""
    from pyarrow import types

    kind = value_type(array)
    return types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind)


def holds_bytes(array: "pyarrow.Array") -> bool:
    """Whether its values are binary."""
    from pyarrow import types

    kind = value_type(array)
    return types.is_binary(kind) or types.is_large_binary(kind) or types.is_binary_view(kind)


def map_leaves(array: "pyarrow.Array", change: LeafChange, path: Path, keeps_types: bool = True) -> "pyarrow.Array":
    """The array with `change` applied to each flat array in it. A map counts as a list of keys and values."""
    import pyarrow
    from pyarrow import compute, types

    kind = array.type
    if isinstance(kind, pyarrow.BaseExtensionType):
        storage = map_leaves(array.storage, change, path, keeps_types)
        return pyarrow.ExtensionArray.from_storage(kind, storage) if keeps_types else storage
    if types.is_struct(kind):
        parts, fields = [], []
        for field, part in zip(kind, array.flatten(), strict=True):
            parts.append(map_leaves(part, change, (*path, field.name), keeps_types))
            fields.append(field.with_type(parts[-1].type))
        return pyarrow.StructArray.from_arrays(parts, fields=fields, mask=array.is_null())
    if not types.is_nested(kind):
        return change(array, path)
    if types.is_map(kind):
        array = array.view(pyarrow.list_(pyarrow.field("entries", pyarrow.struct([kind.key_field, kind.item_field]))))
    lengths = compute.fill_null(compute.list_value_length(array), 0).to_numpy()
    offsets = [0, *lengths.cumsum().tolist()]
    items = map_leaves(array.flatten(), change, (*path, "[]"), keeps_types)
    if keeps_types and types.is_map(kind):
        return pyarrow.MapArray.from_arrays(offsets, *items.flatten(), kind, mask=array.is_null())
    lists = pyarrow.LargeListArray.from_arrays(offsets, items, mask=array.is_null())
    return lists.cast(kind) if keeps_types else lists


def python_values(array: "pyarrow.Array") -> list[object]:
    """Its values, with times as strings where Python's own types cannot hold them."""
    import pyarrow

    def times_as_text(leaf: "pyarrow.Array", _: Path) -> "pyarrow.Array":
        return leaf.cast(pyarrow.string()) if pyarrow.types.is_temporal(leaf.type) else leaf

    try:
        return array.to_pylist()
    except (OverflowError, ValueError):
        return map_leaves(array, times_as_text, (), keeps_types=False).to_pylist()
