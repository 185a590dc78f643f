"""What redaction covers of a tagged corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import MISSING, dataclass

from hf_truecase import Redactor
from hf_truecase.corpora.sentences import Selection, Sentence, split_documents
from hf_truecase.evaluation.scoring import read_sentences
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import joined_spans
from hf_truecase.scripting import option
from hf_truecase.text.edits import Passage
from hf_truecase.text.entities import PEOPLE
from hf_truecase.text.tags import OUTSIDE

PERSON, OTHER_ENTITY, NO_ENTITY = "people's names", "other entities", "no entity"


@dataclass
class RedactionArguments:
    files: list[str] = option(MISSING, "NER corpora. They are lower-cased, and redacted a document at a time.")
    model: str = option("ner-en", "The tagger.")
    types: list[str] = option([], "The types to redact. Default: all.")
    by_sentence: bool = option(False, "Take each sentence for a document.")


def _kind(tag: str) -> str:
    if tag == OUTSIDE:
        return NO_ENTITY
    return PERSON if tag[2:] in PEOPLE else OTHER_ENTITY


def count_words(redactor: Redactor, documents: Sequence[Sequence[Sentence]]) -> tuple[Counter[str], Counter[str]]:
    """For each kind of word, how many there are, and how many are wholly replaced."""
    words, replaced = Counter[str](), Counter[str]()
    for sentences in documents:
        passages = [Passage(lower(" ".join(sentence.tokens))) for sentence in sentences]
        redaction = redactor.start_file()
        redaction.read(passages)
        for sentence, edits in zip(sentences, redaction.edits(passages), strict=True):
            covered = {offset for start, end, _ in edits for offset in range(start, end)}
            for (start, _), token, tag in zip(
                joined_spans(sentence.tokens), sentence.tokens, sentence.tags, strict=True
            ):
                letters = {offset for offset, character in enumerate(token, start) if character.isalnum()}
                if letters:
                    words[_kind(tag)] += 1
                    replaced[_kind(tag)] += letters <= covered
    return words, replaced


def score_redaction(arguments: RedactionArguments) -> dict[str, float]:
    """The share of names that `redact` replaces, and of other words that go with them."""
    redactor = Redactor.from_pretrained(arguments.model, types=arguments.types or None)
    corpus = read_sentences(arguments.files, Selection())
    documents = [[sentence] for sentence in corpus] if arguments.by_sentence else split_documents(corpus)
    words, replaced = count_words(redactor, documents)
    for kind, count in sorted(words.items()):
        print(f"Words of {kind}: {replaced[kind] / count:.1%} of {count:,} replaced")
    return {kind: replaced[kind] / count for kind, count in words.items()}
