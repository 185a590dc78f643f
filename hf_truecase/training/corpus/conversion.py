"""Bringing a tagged corpus to the types and span conventions of others, so that they can train one model."""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass

from ...corpora.sentences import Selection, Sentence
from ...corpora.tagged import read_tagged, write_jsonl
from ...errors import InputError
from ...models.letter_case import lower
from ...scripting import option
from ...text.tags import OUTSIDE, UNKNOWN_TYPE, Mention, mentions, tags_from_mentions, to_iob2


@dataclass
class ConversionArguments:
    input_files: list[str] = option(MISSING, "Tagged files.")
    output_file: str = option(MISSING, "Gets the sentences, as JSONL.")
    text_column: str | None = option(None, "The tokens' field, or column number from 1. Default: detected.")
    half: str | None = option(None, "Take only this half of each file's sentences.", choices=["first", "second"])
    rename: list[str] = option([], "OLD=NEW for types. NEW may be O, or ? to leave the words open. OLD may be *.")
    articles: list[str] = option([], "Words to take off the start of an entity, such as `the`.")
    handles: str | None = option(None, "Join each `@` to its name, or also leave them open.", choices=["join", "open"])

    def __post_init__(self) -> None:
        for rule in self.rename:
            if not all(rule.partition("=")):
                raise InputError(f"rename: expected OLD=NEW, not {rule!r}")


def _join_handles(sentence: Sentence) -> Sentence:
    tokens, tags = list[str](), list[str]()
    for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
        if tokens[-1:] == ["@"] and OUTSIDE not in (tags[-1], tag):
            tokens[-1] += token
        else:
            tokens.append(token)
            tags.append(tag)
    return Sentence(tokens, to_iob2(tags))


def _kept(sentence: Sentence, renamed: Mapping[str, str], arguments: ConversionArguments) -> Iterator[Mention]:
    for entity_type, start, end in mentions(sentence.tags):
        entity_type = renamed.get(entity_type, renamed.get("*", entity_type))
        start += end - start > 1 and lower(sentence.tokens[start]) in arguments.articles
        if entity_type != OUTSIDE:
            yield Mention(entity_type, start, end)


def convert_corpus(arguments: ConversionArguments) -> None:
    renamed, rows = dict(rule.split("=", 1) for rule in arguments.rename), []
    for path in arguments.input_files:
        sentences = read_tagged(path, Selection(text_column=arguments.text_column))
        middle = len(sentences) // 2
        for sentence in {None: sentences, "first": sentences[:middle], "second": sentences[middle:]}[arguments.half]:
            sentence = _join_handles(sentence) if arguments.handles else sentence
            tags = tags_from_mentions(_kept(sentence, renamed, arguments), len(sentence.tokens))
            if arguments.handles == "open":
                pairs = zip(sentence.tokens, tags, strict=True)
                tags = to_iob2([f"B-{UNKNOWN_TYPE}" if token.startswith("@") else tag for token, tag in pairs])
            rows.append({"tokens": sentence.tokens, "ner_tags": tags})
    write_jsonl(arguments.output_file, rows)
