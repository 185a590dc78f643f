"""Texts with character spans, as `hf-truecase tag`, doccano, Label Studio and Prodigy write them."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..errors import InputError
from ..models.words import Span, word_spans
from ..text.tags import Mention, tags_from_mentions
from .sentences import Selection, Sentence

Record = Mapping[str, Any]

_TEXT_FIELDS = ("text", "data")  # The second is that of doccano's earlier exports.
_SPAN_FIELDS = ("entities", "spans", "label", "labels")
# Prodigy and Label Studio's JSON-MIN write no list of spans for a text that has none.
_SIGNS_OF_REVIEW = ("answer", "annotation_id")
# Label Studio repeats a span's offsets in the results of these controls, which only comment on it.
_NOTES_ON_SPANS = ("choices", "textarea", "rating", "number", "datetime")


class LabelledSpan(NamedTuple):
    """`quoted` is the text that the file says it covers, if it says."""

    start: int
    end: int
    type: str
    quoted: str | None = None


def _first(entry: Record, *names: str) -> Any:
    return next((entry[name] for name in names if entry.get(name) is not None), None)


def _read_span(entry: Any) -> LabelledSpan:
    start = end = kind = quoted = None
    if isinstance(entry, list) and len(entry) == 3:
        start, end, kind = entry
    elif isinstance(entry, Mapping):
        start, end = _first(entry, "start", "start_offset"), _first(entry, "end", "end_offset")
        kind, quoted = _first(entry, "entity_group", "label", "labels"), _first(entry, "word", "text")
        paths = entry.get("taxonomy")
        if kind is None and isinstance(paths, list):  # Each is a path down a tree of types, which ends in the label.
            kind = [path[-1] if isinstance(path, list) and path else None for path in paths]
    if isinstance(kind, list) and len(kind) == 1:
        (kind,) = kind
    if type(start) is not int or type(end) is not int or not isinstance(kind, str) or not kind.strip():
        raise InputError(f"{str(entry)[:80]} is not a span with a start, an end and one label")
    return LabelledSpan(start, end, kind.strip(), quoted if isinstance(quoted, str) else None)


def _is_label_studio_task(record: Record) -> bool:
    return isinstance(record.get("data"), Mapping) and isinstance(record.get("annotations"), list)


def _span_field(record: Record) -> str | None:
    """JSON-MIN names it as the project does."""
    lists = {name: value for name, value in record.items() if isinstance(value, list)}
    for name, value in lists.items():
        fields = value[0].keys() if value and isinstance(value[0], Mapping) else set()
        if {"start", "end"} <= fields and {"labels", "taxonomy"} & fields:
            return name
    usual = [name for name in _SPAN_FIELDS if name in lists]
    return next(filter(lists.__getitem__, usual), next(iter(usual), None))


def has_spans(record: Record) -> bool:
    """Whether it is a row of one of those tools."""
    return _is_label_studio_task(record) or bool(_span_field(record)) or any(map(record.__contains__, _SIGNS_OF_REVIEW))


def _text_of(fields: Record, named: str | None) -> str:
    strings = {name: value for name, value in fields.items() if isinstance(value, str)}
    for name in [named] if named else _TEXT_FIELDS:
        if name in strings:
            return strings[name]
    if len(strings) == 1 and not named:
        return next(iter(strings.values()))
    raise InputError(f"no field of text is named {named or 'text'}; there are: {', '.join(strings)}")


def _label_studio_spans(task: Record, control: str | None) -> list[Any] | None:
    """Those of the ground truth, or else of the latest annotation. None if the task was skipped or never done."""
    done = [each for each in task["annotations"] if isinstance(each, Mapping) and not each.get("was_cancelled")]
    if not done:
        return None
    chosen = max(done, key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at") or "")))
    spans = []
    results = chosen.get("result") or ()
    has_labels = any(isinstance(result, Mapping) and result.get("type") == "labels" for result in results)
    for result in results:
        if not isinstance(result, Mapping) or control not in (None, result.get("from_name")):
            continue
        value = result.get("value")
        is_span = isinstance(value, Mapping) and "start" in value
        if result.get("type") == "labels" or (is_span and not has_labels and result.get("type") not in _NOTES_ON_SPANS):
            spans.append(value)
    return spans


def _listed_spans(record: Record, named: str | None) -> list[Any] | None:
    """Return None for a text that was rejected, ignored or never annotated."""
    if record.get("_view_id") == "ner":
        raise InputError("Prodigy's yes-or-no answers leave the other words unjudged; use ner.manual or ner.correct")
    if record.get("answer") in ("reject", "ignore") or record.get("annotation_id", 0) in (None, ""):
        return None
    field = named or _span_field(record)
    if named and named not in record and not any(map(record.__contains__, _SIGNS_OF_REVIEW)):
        raise InputError(f"no field is named {named}; there are: {', '.join(record)}")
    listed = record.get(field or "") or []
    if not isinstance(listed, list):
        raise InputError(f"{field} is not a list of spans")
    return listed


def _from_utf16(text: str, spans: Sequence[LabelledSpan]) -> list[LabelledSpan]:
    offsets = list(accumulate((1 + (character > "\uffff") for character in text), initial=0))
    return [span._replace(start=bisect_left(offsets, span.start), end=bisect_left(offsets, span.end)) for span in spans]


def _in_characters(text: str, spans: list[LabelledSpan], words: Sequence[Span]) -> list[LabelledSpan]:
    """A browser counts an emoji twice, and these tools store its count or Python's. The one that fits is taken."""
    if max(text, default="") <= "\uffff":
        return spans
    starts, ends = {start for start, _ in words}, {end for _, end in words}

    def fit(reading: list[LabelledSpan]) -> int:
        quoted = sum(text[start:end] == quoted for start, end, _, quoted in reading)
        return 3 * quoted + sum((start in starts) + (end in ends) for start, end, *_ in reading)

    return max(spans, _from_utf16(text, spans), key=fit)


def _mentions(text: str, spans: Sequence[LabelledSpan], words: Sequence[Span]) -> list[Mention]:
    """A span that cuts a word takes all of it."""
    starts, ends = [start for start, _ in words], [end for _, end in words]
    found = set()
    for start, end, kind, quoted in spans:
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        if not 0 <= start < end <= len(text) or first >= last:
            raise InputError(f"the {kind} from {start} to {end} covers no word of a text of {len(text)} characters")
        if quoted is not None and quoted.replace("\\n", " ").split() != text[start:end].replace("\\n", " ").split():
            raise InputError(f"the {kind} from {start} to {end} covers {text[start:end][:40]!r}, not {quoted[:40]!r}")
        found.add(Mention(kind, first, last))
    ordered = sorted(found, key=lambda mention: mention.start)
    for one, other in pairwise(ordered):
        if other.start < one.end:
            word = text[slice(*words[other.start])]
            raise InputError(f"a {one.type} and a {other.type} overlap at {word!r}, but a word takes only one tag")
    return ordered


def sentence_from_spans(record: Record, selection: Selection) -> Sentence:
    """It has no tokens if the text was skipped. Without a task, the whole text is one token, as a plain line is."""
    if _is_label_studio_task(record):
        text = _text_of(record["data"], selection.text_column)
        listed = _label_studio_spans(record, selection.tag_column)
    else:
        text, listed = _text_of(record, selection.text_column), _listed_spans(record, selection.tag_column)
    genre = str(record.get("genre") or "")
    if listed is None or not text.strip():
        return Sentence([], [])
    if selection.task is None:
        return Sentence([text], [], genre)
    words = word_spans(text)
    found = _mentions(text, _in_characters(text, list(map(_read_span, listed)), words), words)
    if selection.task == "pos":  # Each span is a token.
        tokens = [text[words[mention.start][0] : words[mention.end - 1][1]] for mention in found]
        return Sentence(tokens, [mention.type for mention in found], genre)
    return Sentence([text[start:end] for start, end in words], tags_from_mentions(found, len(words)), genre)
