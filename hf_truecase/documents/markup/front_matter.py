"""The YAML or TOML above a Markdown page."""

from collections.abc import Iterator, Sequence

from ...text.edits import Role
from ..blocks import VERBATIM, Slot, Text
from ..strings import AsJsonString, code_texts, gaps_between, string_text

EDGES = {"---": ("---", "..."), "+++": ("+++",)}


def front_matter_length(lines: Sequence[str]) -> int:
    """In lines, with those that open and close it."""
    closers = EDGES.get(lines[0].rstrip(), ()) if lines else ()
    for count, line in enumerate(lines[1:] if closers else (), 2):
        if line.rstrip() in closers:
            return count
    return 0


def _yaml_texts(source: str, start: int, end: int) -> list[Text]:
    import yaml  # Here, to keep it out of every command's start-up.

    try:
        tokens = list(yaml.scan(source[start:end]))
    except yaml.YAMLError:
        return [string_text(VERBATIM.slot(source, start, end), Role.PROSE)]
    texts = []
    spans = []
    label = ""
    for previous, token in zip([None, *tokens], tokens, strict=False):
        if not isinstance(token, yaml.ScalarToken):
            continue
        slot = Slot(start + token.start_mark.index, start + token.end_mark.index, token.value, AsJsonString())
        spans.append((slot.start, slot.end))
        if isinstance(previous, yaml.KeyToken):
            label = token.value
            texts.append(string_text(slot, Role.KEY))
        else:
            texts.append(string_text(slot, label=label))
    for gap in gaps_between(spans, start, end):
        texts += code_texts(source, *gap)  # Comments, anchors and tags.
    return texts


def front_matter_texts(source: str, start: int, end: int) -> Iterator[Text]:
    """Every string of the front matter that `source` opens with, which lies from `start` to `end`."""
    if source.startswith("+++"):
        yield from code_texts(source, start, end)
    else:
        yield from _yaml_texts(source, start, end)
