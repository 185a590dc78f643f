"""Whether `punctuate` leaves alone what it should: edited text, words that were meant, and nouns like `period`."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass
from difflib import SequenceMatcher
from typing import Any

from hf_truecase import Punctuator, Truecaser
from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_lines
from hf_truecase.text.marks import FULL_STOP, mark_of, strip_punctuation, written_words

_FILLER = re.compile(r"u+[hm]+|e+r+m?|a+h+|eh|h?m+")
_LONGEST_REPEAT = 3
_SPOKEN = {",": "comma", ".": "period", "?": "question mark", "!": "exclamation mark", ":": "colon"}
_SPOKEN |= {"(": "open bracket", ")": "close bracket", "“": "open quote", "”": "close quote"}
_COMMAND_WORDS = re.compile(
    r"(?i)\b(?:comma|period|full stop|question mark|colon|new line|new paragraph|quote)\b(?![-'’])"
)


@dataclass
class TextArguments:
    files: list[str] = option(MISSING, "Edited text, with a paragraph on each line.")
    words: int = option(20_000, "Take about this many words of each file, from all over it.")
    language: str = option("en", "The text's language.")
    accurate: bool = option(False, "Use the accurate models.")
    show_errors: bool = option(False, "List what went wrong.")


def _paragraphs(path: str, words: int) -> list[str]:
    """Headings are left out, since they are meant to have no full stop and would be given one."""
    lines = [line.strip() for line in read_lines(path) if re.search(r"[.?!]\W{0,3}$", line)]
    return lines[:: max(sum(len(line.split()) for line in lines) // words, 1)]


def _changes(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Give each stretch of `before` that differs in `after`, with a line that shows it."""
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            context = " ".join(before[max(start - 4, 0) : end + 3])
            yield start, end, f"{context}  ->  {' '.join(after[new_start:new_end])}"


def _bare_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def score_edited(arguments: TextArguments) -> None:
    """Count the words in 10,000 of edited text that `punctuate` and `truecase` change, and that `clean` deletes."""
    options: dict[str, Any] = {"language": arguments.language, "accurate": arguments.accurate}
    tasks = {
        "punctuate": Punctuator.from_pretrained(None, **options),
        "truecase": Truecaser.from_pretrained(None, **options),
    }
    for path in arguments.files:
        paragraphs = _paragraphs(path, arguments.words)
        total = sum(len(paragraph.split()) for paragraph in paragraphs)
        for name, task in tasks.items():
            changed = 0
            for paragraph, written in zip(paragraphs, task(paragraphs), strict=True):
                for start, end, shown in _changes(paragraph.split(), written.split()):
                    changed += max(end - start, 1)
                    if arguments.show_errors:
                        print(f"    {shown}")
            print(f"{path}: {name} changes {10_000 * changed / total:.1f} words in 10,000, of {total:,}")


def score_deletions(arguments: TextArguments) -> None:
    """Count the words that the clean read deletes from edited text, where none should be."""
    punctuator = Punctuator.from_pretrained(clean=True, case=False, language="en", accurate=arguments.accurate)
    for path in arguments.files:
        paragraphs, deleted = _paragraphs(path, arguments.words), 0
        for paragraph, written in zip(paragraphs, punctuator(paragraphs), strict=True):
            before, after = _bare_words(paragraph), _bare_words(written)
            if "".join(before) != "".join(after):  # Joining spelled letters deletes nothing.
                deleted += len(before) - len(after)
                if arguments.show_errors:
                    print(*(f"    {shown}" for *_, shown in _changes(before, after)), sep="\n")
        print(f"{path}: {deleted} of {sum(len(paragraph.split()) for paragraph in paragraphs):,} words deleted")


def fluent_words(turn: str) -> list[str]:
    """Return a verbatim turn without what its transcriber marked as fillers, broken-off words and repeats."""
    words = [word for word in written_words(turn.lower()) if not _FILLER.fullmatch(word.word)]
    words = [word for word in words if not word.after.startswith("-")]
    kept, index = [], 0
    while index < len(words):
        for size in range(_LONGEST_REPEAT, 0, -1):
            first, second = words[index : index + size], words[index + size : index + 2 * size]
            is_repeat = [word.word for word in first] == [word.word for word in second]
            if is_repeat and all(mark_of(word.after) < FULL_STOP for word in first):
                index += size
                break
        else:
            kept.append(words[index].word)
            index += 1
    return kept


def score_clean_read(arguments: TextArguments) -> None:
    """Score the clean read's deletions on verbatim transcripts, which are given without case or punctuation."""
    punctuator = Punctuator.from_pretrained(clean=True, case=False, language="en", accurate=arguments.accurate)
    turns = [turn for path in arguments.files for turn in _paragraphs(path, arguments.words)]
    spoken = [" ".join(word.word for word in written_words(turn.lower())) for turn in turns]
    deleted = wanted = lost = 0
    for turn, said, written in zip(turns, spoken, punctuator(spoken), strict=True):
        raw, ours, fluent = _bare_words(said), _bare_words(written), _bare_words(" ".join(fluent_words(turn)))
        shared = sum(block.size for block in SequenceMatcher(None, fluent, ours, autojunk=False).get_matching_blocks())
        deleted, wanted, lost = (
            deleted + len(raw) - len(ours),
            wanted + len(raw) - len(fluent),
            lost + len(fluent) - shared,
        )
    right = deleted - lost
    print(f"precision {right / deleted:.1%}, recall {right / wanted:.1%}, F1 {2 * right / (deleted + wanted):.1%}")
    print(f"of {wanted:,} disfluent words in {sum(len(said.split()) for said in spoken):,}")


def _dictated(sentences: Sequence[str], rng: random.Random) -> tuple[str, str]:
    """Return some sentences as they would be dictated, and as they should then be written, in lower case."""
    line_break, spoken_break = rng.choice([(" ", " "), (" ", " "), ("\n", " new line "), ("\n\n", " new paragraph ")])
    names = _SPOKEN | {".": rng.choice(["period", "period", "full stop"])}
    spoken = re.sub(f"[{''.join(names)}]", lambda sign: f" {names[sign[0]]} ", spoken_break.join(sentences))
    return " ".join(spoken.lower().split()), re.sub("[“”]", '"', line_break.join(sentences).lower())


def _signs_after_words(text: str) -> list[str]:
    return [f"{word}{signs.replace(' ', '')}" for word, signs in re.findall(r"(\w+|^)(\W*)", text.lower())]


def score_commands(arguments: TextArguments) -> None:
    """Dictate 200 sentences, two at a time, and then read every ordinary use of a command's words without commands."""
    punctuator = Punctuator.from_pretrained(commands=True, language="en", accurate=arguments.accurate)
    sentences, rng = list[str](), random.Random(0)
    for path in arguments.files:
        for line in read_lines(path):
            sentences += re.split(
                r"(?<=[a-z]{3}[.?!]) (?=[A-Z])", re.sub(r" (?=[,.?!:)]|'s\b)|(?<=\() ", "", line.strip())
            )
    plain = [own for own in sentences if re.fullmatch(r"[A-Z](?:[A-Za-z '()“”]|[,:] ){20,200}[.?!]", own)]
    chosen = rng.sample([own for own in plain if not _COMMAND_WORDS.search(own)], 200)
    obeyed = given = 0
    for pair in zip(chosen[::2], chosen[1::2], strict=True):
        spoken, expected = _dictated(pair, rng)
        wanted, written = _signs_after_words(expected), _signs_after_words(punctuator(spoken))
        missed = [index for start, end, _ in _changes(wanted, written) for index in range(start, end)]
        extra_words = len(written) - len(wanted)
        commands = [len(re.findall(r'[,.?!:()"]|\n+', word)) for word in wanted]
        wrong = max(sum(commands[index] for index in missed), extra_words)
        given, obeyed = given + sum(commands), obeyed + sum(commands) - wrong
        if wrong and arguments.show_errors:
            print(f"    {spoken}\n    {punctuator(spoken)!r}")
    print(f"{obeyed / given:.1%} of {given} commands obeyed")
    taken = uses = 0
    for sentence in filter(_COMMAND_WORDS.search, sentences):
        spoken = strip_punctuation(sentence).lower()
        count, left = (len(_COMMAND_WORDS.findall(text)) for text in (spoken, punctuator(spoken)))
        taken, uses = taken + count - left, uses + count
        if count != left and arguments.show_errors:
            print(f"    {sentence}")
    print(f"{taken} of {uses} ordinary uses taken for commands")
