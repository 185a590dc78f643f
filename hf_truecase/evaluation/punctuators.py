"""A punctuator's scores, and its commonest errors."""

from collections.abc import Callable, Container, Sequence

from ..corpora.sentences import Sentence
from ..corpora.transcripts import Transcript
from ..models.letter_case import lower
from ..text.casings import EVALUATED_CASINGS, LOWER_CASE
from ..text.edits import Passage
from ..text.marks import FULL_STOP, MARKS
from ..text.scores import set_scores, word_scores
from .scoring import Scores, commonest_errors, make_report, recase_all, rows_by_genre

_NAMES = {",": "comma", ".": "full stop", "?": "question mark"}

_Pairs = Sequence[tuple[Sentence, Sentence]]


def _as_written(output: str, gold: Sentence) -> Sentence:
    """A punctuator keeps the words, so what a word has gained is its mark."""
    words, marks = [], []
    for written, word in zip(output.replace(" ?", "?").split(), gold.tokens, strict=True):
        written = written if word.startswith("¿") else written.removeprefix("¿")
        words.append(written[: len(word)])
        marks.append(written[len(word) :])
    return Sentence(words, marks)


def _mark_scores(pairs: _Pairs, marks: Container[str] = MARKS[1:], as_one: bool = False) -> dict[str, float]:
    def places(text: Sentence) -> set[tuple[int, str]]:
        return {(index, "" if as_one else mark) for index, mark in enumerate(text.tags) if mark in marks}

    return set_scores((places(mine), places(gold)) for mine, gold in pairs)


def _scores(pairs: _Pairs) -> Scores:
    scores: Scores = _mark_scores(pairs)
    scores["ends"] = _mark_scores(pairs, MARKS[FULL_STOP:], as_one=True)
    cased = [" ".join(output.tokens) for output, _ in pairs]
    gold = [" ".join(text.tokens) for _, text in pairs]
    if any(text != lower(text) for text in gold):
        scores["case"] = word_scores(cased, gold)
    genres = rows_by_genre([text for _, text in pairs]).items()
    scores["by_type"] = {name: _mark_scores(pairs, [mark]) for mark, name in _NAMES.items()}
    return scores | {"by_genre": {name: _mark_scores([pairs[row] for row in rows]) for name, rows in genres}}


def evaluate_punctuator(
    punctuate: Callable[[list[Passage]], list[str]],
    texts: Sequence[Sentence],
    casings: Sequence[str] = EVALUATED_CASINGS,
) -> Scores:
    """The input is the words without their marks, with the times and speakers that a file has."""
    passages = [text.passage() if isinstance(text, Transcript) else Passage(" ".join(text.tokens)) for text in texts]

    def run(inputs: list[Passage]) -> _Pairs:
        return [(_as_written(output, gold), gold) for output, gold in zip(punctuate(inputs), texts, strict=True)]

    by_casing, outputs = {}, {}
    for casing in casings:
        recased = recase_all((passage.text for passage in passages), casing)
        inputs = [passage._replace(text=text) for passage, text in zip(passages, recased, strict=True)]
        outputs[casing] = run(inputs)
        by_casing[casing] = _scores(outputs[casing])
        if any(passage.times for passage in passages):
            by_casing[casing]["without_times"] = _mark_scores(run([passage._replace(times=()) for passage in inputs]))
    shown = LOWER_CASE if LOWER_CASE in outputs else casings[0]
    # Each word as the file spells it, so that only its mark can differ.
    mine, gold = [], []
    for output, text in outputs[shown]:
        mine.append(" ".join(map(str.__add__, text.tokens, output.tags)))
        gold.append(" ".join(map(str.__add__, text.tokens, text.tags)))
    errors = commonest_errors(mine, gold, [[True] * len(text.tokens) for text in texts])
    return make_report("punctuation", "f1", len(texts), by_casing, {"casing": shown, "errors": errors})
