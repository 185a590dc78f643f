"""The entity-biased corpus of Mayhew et al. (2020), in which little but names keeps its capitals."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, asdict, dataclass

from ...errors import InputError
from ...models.letter_case import lower
from ...models.words import word_spans
from ...scripting import option
from ...storage.reading import read_lines
from ...storage.writing import atomic_write
from ...text.terms import Terms
from ..passages import mid_sentence_words, split_sentences

# Titles, days, months and times. April and May are left out, as they are names too.
_SINGLE_WORDS = """
    Mr Mrs Ms Miss Mx Dr Doctor Prof Professor Sir Dame Madam Lord Lady King Queen Prince Princess Emperor Empress
    President Chancellor Premier Minister Secretary Senator Sen Representative Rep Congressman Congresswoman Governor
    Gov Mayor Councillor Ambassador Commissioner Chairman Chairwoman Judge Sheriff Detective Inspector Admiral General
    Gen Colonel Col Captain Capt Commander Lieutenant Lt Sergeant Sgt Pope Cardinal Archbishop Bishop Reverend Rev
    Pastor Rabbi Imam Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March June July August
    September October November December GMT AM PM
"""
CONVENTIONAL_WORDS = (*_SINGLE_WORDS.split(), "Prime Minister", "Vice President", "A.M.", "P.M.")


@dataclass
class CorpusArguments:
    """The input and the rules of an entity-biased corpus."""

    text_files: list[str] = option(MISSING, "Raw text, a paragraph a line. Each file is read twice.")
    output_file: str = option(MISSING, "Gets a sentence a line.")
    words_file: str | None = option(None, "Words to lower-case, one a line. Default: English titles, days and months.")
    max_capitalised: float = option(0.2, "Drop a sentence if more than this share of its words hold a capital.")
    language: str = option("en", "Language code, for splitting sentences.")
    max_spellings: int = option(2_000_000, "Count at most this many spellings at a time, which bounds the memory.")

    def __post_init__(self) -> None:
        if not 0 <= self.max_capitalised <= 1:
            raise InputError("max_capitalised must be between 0 and 1")
        if self.max_spellings < 2:
            raise InputError("max_spellings must be at least 2")


@dataclass
class CorpusReport:
    """What each rule changed."""

    sentences_read: int = 0
    first_words_recased: int = 0
    conventional_words_lowered: int = 0
    sentences_dropped: int = 0
    sentences_written: int = 0
    words_written: int = 0


def commonest_spellings(sentences: Iterable[str], limit: int) -> dict[str, str]:
    """Each word's commonest spelling in the middle of a sentence. Past `limit` spellings, the rarer half is dropped."""
    counts: Counter[str] = Counter()
    for sentence in sentences:
        counts.update(mid_sentence_words(sentence))
        if len(counts) > limit:
            counts = Counter(dict(counts.most_common(limit // 2)))
    return {lower(spelling): spelling for spelling, _ in reversed(counts.most_common())}


def _recase_first_word(sentence: str, spellings: dict[str, str]) -> str:
    start, end = next((span for span in word_spans(sentence) if sentence[span[0]].isalnum()), (0, 0))
    word = sentence[start:end]
    return sentence[:start] + spellings.get(lower(word), word) + sentence[end:]


def bias_to_entities(
    sentences: Iterable[str], spellings: dict[str, str], conventional: Terms, threshold: float, report: CorpusReport
) -> Iterator[str]:
    """Recase first words, lower conventional capitals, and drop sentences that have too many capitals."""
    for original in sentences:
        report.sentences_read += 1
        sentence = _recase_first_word(original, spellings)
        report.first_words_recased += sentence != original
        for start, end, _ in list(conventional.find(sentence, [])):
            word = sentence[start:end]
            report.conventional_words_lowered += word != lower(word)
            sentence = sentence[:start] + lower(word) + sentence[end:]
        words = [word for word in sentence.split() if any(map(str.isalnum, word))]
        if sum(word != lower(word) for word in words) / max(len(words), 1) > threshold:
            report.sentences_dropped += 1
        else:
            report.sentences_written += 1
            report.words_written += len(words)
            yield sentence


def prepare_corpus(arguments: CorpusArguments) -> CorpusReport:
    """Make the entity-biased corpus of Mayhew et al. (2020) from raw text, and print what each rule changed."""

    def sentences() -> Iterator[str]:
        for path in arguments.text_files:
            for line in read_lines(path):
                yield from split_sentences(line, arguments.language)

    conventional = Terms(read_lines(arguments.words_file) if arguments.words_file else CONVENTIONAL_WORDS)
    spellings = commonest_spellings(sentences(), arguments.max_spellings)
    report = CorpusReport()
    with atomic_write(arguments.output_file) as output:
        for sentence in bias_to_entities(sentences(), spellings, conventional, arguments.max_capitalised, report):
            output.write(f"{sentence}\n".encode())
    print(json.dumps(asdict(report), indent=2))
    return report
