"""Bringing a tagged corpus to the types and span conventions of others, so that they can train one model."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass
from fnmatch import fnmatchcase

from hf_truecase import truecase
from hf_truecase.corpora.sentences import Selection, Sentence, with_context
from hf_truecase.corpora.tagged import read_tagged, write_jsonl
from hf_truecase.errors import InputError
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import joined_spans, split_words
from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_lines
from hf_truecase.text.tags import OUTSIDE, UNKNOWN_TYPE, Mention, continuation, mentions, tags_from_mentions, to_iob2
from hf_truecase.training.tagger.swapping import swap_names

from .contractions import with_contractions
from .spoken import with_numbers_as_words, without_marks
from .teacher import mask_entities

POSSESSIVES = ("'s", "’s", "'", "’")
_LISTED_SHARE = 0.3


@dataclass
class ConversionArguments:
    input_files: list[str] = option(MISSING, "Tagged files.")
    output_file: str = option(MISSING, "Gets the sentences, as JSONL.")
    text_column: str | None = option(None, "The tokens' field, or column number from 1. Default: detected.")
    half: str | None = option(None, "Take only this half of each file's sentences.", choices=["first", "second"])
    share: float = option(1.0, "Take only this share of them, at random.")
    without_entities: float = option(1.0, "Of the sentences that hold no entity, take only this share.")
    rename: list[str] = option(
        [], "OLD=NEW for types. NEW may be O, or ? to mask the words from the loss. OLD may hold *."
    )
    articles: list[str] = option([], "Words to take off the start of an entity, such as `the`.")
    drop_possessives: bool = option(False, "Take `'s` off the end of an entity.")
    handles: str | None = option(
        None,
        "Join each `@` to its name; also mask both from the loss; or split it off, and mask an unmarked name.",
        choices=["join", "open", "split"],
    )
    agree_with: list[str] = option([], "The same sentences, tagged by another. Where the two differ, words are masked.")
    names: list[str] = option([], "TYPE=FILE: swap some names for listed ones. With FILE+FILE, one word from each.")
    join_words: int = option(0, "Join sentences into rows of about this many words.")
    unpunctuated: float = option(0.0, "Share of rows that lose their punctuation.")
    spelled_numbers: float = option(0.0, "Share of rows with numbers as English words.")
    contractions: float = option(0.0, "Share of Portuguese rows in which `em o` is joined to `no`.")
    lower: float = option(0.0, "Share of rows that are put in lower case.")
    truecased: float = option(0.0, "Share of those rows that then get their case from the bundled truecaser.")
    language: str = option("en", "The rows' language, for that truecaser.")
    seed: int = option(0, "Seed of the draws.")

    def __post_init__(self) -> None:
        for name, form in (("rename", "OLD=NEW"), ("names", "TYPE=FILE")):
            for rule in getattr(self, name):
                if not all(rule.partition("=")):
                    raise InputError(f"{name}: expected {form}, not {rule!r}")


def _join_handles(sentence: Sentence) -> Sentence:
    tokens, tags = list[str](), list[str]()
    for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
        if tokens[-1:] == ["@"] and OUTSIDE not in (tags[-1], tag):
            tokens[-1] += token
        else:
            tokens.append(token)
            tags.append(tag)
    return Sentence(tokens, to_iob2(tags))


def _treat_handles(sentence: Sentence, treatment: str) -> Sentence:
    tokens, tags = list[str](), list[str]()
    for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
        if token.startswith("@") and treatment == "open":
            tag = f"B-{UNKNOWN_TYPE}"
        elif token.startswith("@") and token[1:] and treatment == "split":
            tokens.append("@")
            tags.append(OUTSIDE)
            token, tag = token[1:], f"B-{UNKNOWN_TYPE}" if tag == OUTSIDE else tag
        tokens.append(token)
        tags.append(tag)
    return Sentence(tokens, to_iob2(tags))


def _kept(sentence: Sentence, renamed: Mapping[str, str], arguments: ConversionArguments) -> Iterator[Mention]:
    for old, start, end in mentions(sentence.tags):
        new = renamed.get(old) or next((renamed[rule] for rule in renamed if fnmatchcase(old, rule)), old)
        start += end - start > 1 and lower(sentence.tokens[start]) in arguments.articles
        end -= arguments.drop_possessives and end - start > 1 and lower(sentence.tokens[end - 1]) in POSSESSIVES
        if new != OUTSIDE:
            yield Mention(new, start, end)


def _by_word(sentence: Sentence) -> Sentence:
    """In the models' own words, on which any two tokenisations agree."""
    tokens, tags = list[str](), list[str]()
    for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
        for index, word in enumerate(split_words(token)):
            tokens.append(word)
            tags.append(continuation(tag) if index else tag)
    return Sentence(tokens, tags)


def _has_entity(sentence: Sentence) -> bool:
    return any(mention.type != UNKNOWN_TYPE for mention in mentions(sentence.tags))


def _agreed(sentences: Iterable[Sentence], paths: Sequence[str]) -> Iterator[Sentence]:
    """A sentence that only `paths` hold keeps its tags, and one that they lack is dropped."""
    others = (_by_word(sentence) for path in paths for sentence in read_tagged(path, Selection()))
    mine = {tuple(sentence.tokens): sentence.tags for sentence in map(_by_word, sentences)}
    for other in others:
        disputed = {*mentions(other.tags)} ^ {*mentions(mine.get(tuple(other.tokens), other.tags))}
        yield Sentence(other.tokens, mask_entities(other.tags, (at for _, *span in disputed for at in range(*span))))


def _with_listed_names(sentences: Iterable[Sentence], rules: Sequence[str], rng: random.Random) -> Iterator[Sentence]:
    lists = {
        entity_type: [list(filter(str.strip, read_lines(path))) for path in paths.split("+")]
        for entity_type, _, paths in (rule.partition("=") for rule in rules)
    }

    def listed(entity_type: str, old: Sequence[str]) -> Sequence[str]:
        if entity_type not in lists or not old[0][:1].isalpha() or rng.random() > _LISTED_SHARE:
            return old
        parts = lists[entity_type] if len(old) > 1 else [rng.choice(lists[entity_type])]
        return " ".join(map(rng.choice, parts)).split()

    return (swap_names(sentence, listed) for sentence in sentences)


def read_converted(arguments: ConversionArguments) -> Iterator[Sentence]:
    """With their types, edges and handles changed, and nothing else."""
    renamed = dict(rule.split("=", 1) for rule in arguments.rename)
    for path in arguments.input_files:
        sentences = read_tagged(path, Selection(text_column=arguments.text_column))
        middle = len(sentences) // 2
        for sentence in {None: sentences, "first": sentences[:middle], "second": sentences[middle:]}[arguments.half]:
            sentence = _join_handles(sentence) if arguments.handles else sentence
            tags = tags_from_mentions(_kept(sentence, renamed, arguments), len(sentence.tokens))
            yield _treat_handles(Sentence(sentence.tokens, tags), arguments.handles or "")


def _recase(rows: list[dict[str, list[str]]], arguments: ConversionArguments, rng: random.Random) -> None:
    lowered = rng.sample(rows, round(arguments.lower * len(rows)))
    for row in lowered:
        row["tokens"] = list(map(lower, row["tokens"]))
    restored = lowered[: round(arguments.truecased * len(lowered))]
    texts = truecase([" ".join(row["tokens"]) for row in restored], language=arguments.language)
    for row, text in zip(restored, texts, strict=True):
        row["tokens"] = [text[start:end] for start, end in joined_spans(row["tokens"])]


def convert_corpus(arguments: ConversionArguments) -> None:
    """Rewrite a tagged corpus as JSONL, in the types and span conventions of others."""
    rng, rows = random.Random(arguments.seed), []
    sentences = read_converted(arguments)
    if arguments.agree_with:
        sentences = _agreed(sentences, arguments.agree_with)
    sentences = (sentence for sentence in sentences if rng.random() < arguments.share)
    if arguments.without_entities < 1:
        sentences = (one for one in sentences if _has_entity(one) or rng.random() < arguments.without_entities)
    sentences = _with_listed_names(sentences, arguments.names, rng)
    for sentence in with_context(list(sentences), arguments.join_words) if arguments.join_words else sentences:
        if rng.random() < arguments.spelled_numbers:
            sentence = with_numbers_as_words(sentence, rng)
        if rng.random() < arguments.unpunctuated:
            sentence = without_marks(sentence)
        if rng.random() < arguments.contractions:
            sentence = with_contractions(sentence)
        rows.append({"tokens": sentence.tokens, "ner_tags": sentence.tags})
    if arguments.lower:
        _recase(rows, arguments, rng)
    write_jsonl(arguments.output_file, rows)
