"""What redaction covers of a tagged corpus and of addresses, and what it leaves of harmless numbers."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import MISSING, dataclass

from hf_truecase import Redactor
from hf_truecase.corpora.sentences import Selection, Sentence, split_documents
from hf_truecase.evaluation.scoring import read_sentences
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import joined_spans
from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_lines
from hf_truecase.text.edits import Passage
from hf_truecase.text.entities import PEOPLE
from hf_truecase.text.tags import OUTSIDE

PERSON, OTHER_ENTITY, NO_ENTITY = "people's names", "other entities", "no entity"
_LOCALES = ["en_US", "en_GB", "en_AU", "en_CA", "en_IN", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL"]
_AROUND_ADDRESSES = (
    "Please send the parcel to {} before Friday.",
    "She has lived at {} since the spring.",
    "The invoice lists {} as the place of delivery.",
    "I went to {} and nobody opened the door.",
    "Our new office is\n{}\nand you are welcome to visit.",
)


@dataclass
class RedactionArguments:
    files: list[str] = option(MISSING, "NER corpora. They are lower-cased, and redacted a document at a time.")
    model: str = option("ner-en", "The tagger.")
    types: list[str] = option([], "The types to redact. Default: all.")
    language: str | None = option(None, "The corpora's language. Default: English.")
    accurate: bool = option(False, "Use the multilingual tagger for other languages.")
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
                if letters and not (tag == OUTSIDE and any(map(str.isdigit, token))):  # Numbers are hidden by rule.
                    words[_kind(tag)] += 1
                    replaced[_kind(tag)] += letters <= covered
    return words, replaced


def score_redaction(arguments: RedactionArguments) -> dict[str, float]:
    """The share of names that `redact` replaces, and of other words that go with them."""
    redactor = Redactor.from_pretrained(
        arguments.model, types=arguments.types or None, language=arguments.language or "en", accurate=arguments.accurate
    )
    corpus = read_sentences(arguments.files, Selection())
    documents = [[sentence] for sentence in corpus] if arguments.by_sentence else split_documents(corpus)
    words, replaced = count_words(redactor, documents)
    for kind, count in sorted(words.items()):
        print(f"Words of {kind}: {replaced[kind] / count:.1%} of {count:,} replaced")
    return {kind: replaced[kind] / count for kind, count in words.items()}


@dataclass
class AddressArguments:
    locales: list[str] = option(_LOCALES, "Faker's locales.")
    count: int = option(50, "Addresses from each.")
    seed: int = option(0, "Seed of the addresses.")
    show_errors: bool = option(False, "List the sentences that keep a word of their address.")


def _covered(redactor: Redactor, texts: Sequence[str]) -> list[set[int]]:
    """Return the offsets that are redacted in each text."""
    all_edits = redactor.edits(list(map(Passage, texts)))
    return [{offset for start, end, _ in edits for offset in range(start, end)} for edits in all_edits]


def score_addresses(arguments: AddressArguments) -> float:
    """Print the share of the words of Faker's addresses that are redacted. A third of them are in lower case."""
    from faker import Faker

    redactor, rng = Redactor.from_pretrained(language="en"), random.Random(arguments.seed)
    words, hidden = Counter[str](), Counter[str]()
    for locale in arguments.locales:
        faker = Faker(locale)
        faker.seed_instance(arguments.seed)
        for index in range(arguments.count):
            sentence = rng.choice(_AROUND_ADDRESSES)
            address = faker.address() if "\n" in sentence else faker.address().replace("\n", ", ")
            text, start = sentence.format(address), sentence.index("{}")
            text = lower(text) if index % 3 == 0 else text
            (covered,) = _covered(redactor, [text])
            found = [start + word.start() in covered for word in re.finditer(r"\w+", address)]
            words[locale] += len(found)
            hidden[locale] += sum(found)
            if arguments.show_errors and not all(found):
                print(f"    {text!r}\n    {redactor(text)!r}")
        print(f"{locale}: {hidden[locale] / words[locale]:.1%}")
    print(f"{hidden.total() / words.total():.1%} of {words.total():,} words redacted")
    return hidden.total() / words.total()


@dataclass
class KeptNumberArguments:
    file: str = option(MISSING, "Text whose numbers are harmless, such as earnings calls, with a turn on each line.")


def score_kept_numbers(arguments: KeptNumberArguments) -> None:
    """Print the share of the words with a digit that `redact` leaves as they are."""
    turns = [line for line in read_lines(arguments.file) if re.search(r"\d", line)]
    kept = []
    for turn, covered in zip(turns, _covered(Redactor.from_pretrained(language="en"), turns), strict=True):
        kept += [number.start() not in covered for number in re.finditer(r"\d(?:\S*\d)?", turn)]
    print(f"{sum(kept) / len(kept):.1%} of {len(kept):,} numbers stay")
