"""Corpora with a sentence on each line: JSONL, tables of character spans, and Penn Treebank `word/TAG` text."""

import ast
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ..errors import InputError, LineError
from ..models.words import word_spans
from ..text.tags import OUTSIDE, Mention, is_span_tag, tags_from_mentions, to_iob2
from .sentences import Lines, Selection, Sentence
from .spans import has_spans, sentence_from_spans

TOKEN_FIELDS = ("tokens", "words")
TAG_FIELDS = {
    "ner": ("ner_tags", "ner", "tags", "labels"),
    "pos": ("pos_tags", "upos", "pos", "xpos", "tags", "labels"),
}

_SLASHED = re.compile(r"(.+)/([^/a-z]+)")
_PENN_MARKUP = re.compile(r"={4,}|\*x\*.*")
_PENN_CLOSERS = ("''", ")", "-RRB-", ".")


def pick_field(fields: Collection[str], named: str | None, usual: Sequence[str]) -> str:
    """The field that the user named, or else the first of the usual names."""
    wanted = [named] if named else usual
    for name in wanted:
        if name in fields:
            return name
    raise InputError(f"no field is named {' or '.join(wanted)}; there are: {', '.join(fields)}")


def _has_tokens(record: Mapping[str, Any], selection: Selection) -> bool:
    """Prodigy's are objects, beside its text."""
    for name in [selection.text_column] if selection.text_column else TOKEN_FIELDS:
        if isinstance(record.get(name), list):
            return all(isinstance(token, str) for token in record[name])
    return False


def sentence_from_record(record: Mapping[str, Any], selection: Selection) -> Sentence:
    """From a row of JSON or of a data set: a list of tokens with a list of tags, or a text with spans."""
    if not _has_tokens(record, selection) and has_spans(record):
        return sentence_from_spans(record, selection)
    tokens = record[pick_field(record, selection.text_column, TOKEN_FIELDS)]
    if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
        raise InputError("the tokens are not a list of strings")
    genre = str(record.get("genre") or "")
    if selection.task is None:
        return Sentence(tokens, [OUTSIDE] * len(tokens), genre)
    tags = record[pick_field(record, selection.tag_column, TAG_FIELDS[selection.task])]
    if not isinstance(tags, list) or len(tags) != len(tokens):
        raise InputError(f"expected a list of {len(tokens)} tags, one for each token")
    tags = tags.copy()
    for index, tag in enumerate(tags):
        if type(tag) is int and 0 <= tag < len(selection.labels):
            tags[index] = selection.labels[tag]
    for tag in tags:
        if not isinstance(tag, str) or not tag:
            raise InputError(f"the tag {tag!r} is not a name; tags stored as numbers need --labels")
        if selection.task == "ner" and not is_span_tag(tag) and OUTSIDE not in tags and len(set(tags)) > 1:
            raise InputError(f"{tag!r} is not an entity tag such as O or B-PER; POS tags need --task pos")
    return Sentence(tokens, to_iob2(tags) if selection.task == "ner" else tags, genre)


def looks_like_jsonl(lines: Lines) -> bool:
    """Whether the first line opens a JSON object."""
    return bool(re.match(r'\s*\{\s*"[^"\t]*"\s*:', lines[0][1]))


def read_jsonl(lines: Lines, selection: Selection) -> Iterator[Sentence]:
    """A sentence from each line's object."""
    for number, line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if not isinstance(record, dict):
                raise InputError("not a JSON object")
            yield sentence_from_record(record, selection)
        except (ValueError, RecursionError) as error:
            cause = f"not valid JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else str(error)
            raise LineError(number, cause) from None


def looks_like_json_array(lines: Lines) -> bool:
    """Or like objects that are spread over lines."""
    return bool(re.match(r'\s*(?:\[\s*)?\{\s*"[^"\t]*"\s*:', "\n".join(line for _, line in lines[:5])))


def read_json_array(lines: Lines, selection: Selection) -> Iterator[Sentence]:
    """A sentence from each object of one array."""
    try:
        stored = json.loads("\n".join(line for _, line in lines))
    except json.JSONDecodeError as error:
        raise LineError(lines[0][0] + error.lineno - 1, f"not valid JSON: {error.msg}") from None
    for number, record in enumerate(stored if isinstance(stored, list) else [stored], 1):
        try:
            if not isinstance(record, dict):
                raise InputError("not a JSON object")
            yield sentence_from_record(record, selection)
        except InputError as error:
            raise InputError(f"item {number}: {error}") from None


def _span_fields(header: str) -> dict[str, str]:
    """Text fields with their span fields, as SLUE pairs `raw_text` with `raw_ner`."""
    names = header.split("\t")
    pairs = {}
    for name in names:
        spans = name.removesuffix("text") + "ner"
        if name.endswith("text") and spans in names:
            pairs[name] = spans
    return pairs


def looks_like_span_table(lines: Lines) -> bool:
    """Whether the header pairs a field of text with one of spans."""
    return bool(_span_fields(lines[0][1]))


def _sentence_from_spans(text: str, listed: str) -> Sentence:
    words = word_spans(text)
    starts, ends = [start for start, _ in words], [end for _, end in words]
    found = []
    for entity_type, start, length in ast.literal_eval(listed or "None") or ():
        first, last = bisect_right(ends, start), bisect_left(starts, start + length)
        if start < 0 or first >= last:
            raise ValueError
        found.append(Mention(entity_type, first, last))
    return Sentence([text[start:end] for start, end in words], to_iob2(tags_from_mentions(found, len(words))))


def read_span_table(lines: Lines, selection: Selection) -> Iterator[Sentence]:
    """A TSV with a header and no quoting, whose spans are `[type, start, length]`. Rows without text are skipped."""
    if selection.task == "pos":
        raise InputError("this table has entity spans and no POS tags")
    names, pairs = lines[0][1].split("\t"), _span_fields(lines[0][1])
    text_field = pick_field(pairs, selection.text_column, list(pairs))
    span_field = pick_field(names, selection.tag_column, [pairs[text_field]])
    for number, line in lines[1:]:
        if not line.strip():
            continue
        cells = line.split("\t")
        if len(cells) != len(names):
            raise LineError(number, f"expected {len(names)} columns and found {len(cells)}")
        text = cells[names.index(text_field)]
        if text.strip():
            try:
                yield _sentence_from_spans(text, cells[names.index(span_field)])
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                raise LineError(number, f"{span_field} is not a list of [type, start, length] in the text") from None


def _penn_items(line: str) -> list[str]:
    if _PENN_MARKUP.fullmatch(line.strip()):
        return []
    return [item for item in line.split() if item not in ("[", "]")]


def looks_like_penn(lines: Lines) -> bool:
    """Whether three quarters of the items are of the form `word/TAG`."""
    items = [item for _, line in lines for item in _penn_items(line)]
    return 4 * sum(bool(_SLASHED.fullmatch(item)) for item in items) > 3 * len(items)


def read_penn(lines: Lines, selection: Selection) -> Iterator[Sentence]:
    """A sentence on each line or, in the Treebank's `.pos` layout with `====` rules, up to each full stop."""
    if selection.task == "ner":
        raise InputError("word/TAG text has no entity tags; its task is pos")
    is_wrapped = any(line.startswith("====") for _, line in lines)
    sentence = Sentence([], [])
    for number, line in lines:
        ends_here = line.startswith("====") or not is_wrapped
        for item in _penn_items(line):
            match = _SLASHED.fullmatch(item)
            if not match:
                raise LineError(number, f"{item!r} is not of the form word/TAG")
            tag = match[2].split("|")[0] or match[2]
            last_tag = next((tag for tag in reversed(sentence.tags) if tag not in _PENN_CLOSERS[:-1]), "")
            if is_wrapped and last_tag == "." and tag not in _PENN_CLOSERS:
                yield sentence
                sentence = Sentence([], [])
            sentence.tokens.append(match[1].replace("\\/", "/").replace("\\*", "*"))
            sentence.tags.append(tag)
        if ends_here:
            yield sentence
            sentence = Sentence([], [])
    yield sentence
