"""What redaction covers of a tagged corpus, and fitting a tagger's thresholds to that."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import MISSING, asdict, dataclass, replace
from pathlib import Path

from hf_truecase import Redactor
from hf_truecase.corpora.sentences import Selection, Sentence, split_documents
from hf_truecase.evaluation.scoring import read_sentences
from hf_truecase.models.checkpoint_files import CONFIG_FILE, MANIFEST_FILE
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import joined_spans
from hf_truecase.runtime.checkpoints import locate
from hf_truecase.runtime.onnx_backend import digest
from hf_truecase.scripting import option
from hf_truecase.tasks.redaction.thresholds import SETTINGS, Thresholds
from hf_truecase.text.edits import Passage
from hf_truecase.text.entities import NUMERIC_TYPES, PEOPLE
from hf_truecase.text.finds import CONTACT_TYPES
from hf_truecase.text.tags import OUTSIDE

PERSON, OTHER_ENTITY, NO_ENTITY = "people's names", "other entities", "no entity"
# What a word costs if it is left in or, outside any entity, if it goes.
_COSTS = {PERSON: 50, OTHER_ENTITY: 2, NO_ENTITY: 1}
_MOST_OTHER_WORDS = 0.028  # Past this share of the words in no entity, a text is hard to read.
_CANDIDATES = {
    "other": (0.2, 0.3, 0.5, 0.7),
    "common_other": (0.3, 0.5, 0.7),
    "person": (0.01, 0.02, 0.05, 0.1, 0.2),
    "common_person": (0.1, 0.2, 0.3, 0.5),
    "sure": (0.6, 0.7, 0.8),
}


@dataclass
class RedactionArguments:
    files: list[str] = option(MISSING, "NER corpora. They are lower-cased, and redacted a document at a time.")
    model: str = option("ner-en", "The tagger.")
    types: list[str] = option([], "The types to redact. Default: all.")
    by_sentence: bool = option(False, "Take each sentence for a document.")


@dataclass
class FittingArguments:
    files: list[str] = option(MISSING, "The dev splits of NER corpora.")
    model: str = option(MISSING, "A tagger's folder or bundled name. The thresholds are written into its config.")


def _kind(tag: str) -> str:
    if tag == OUTSIDE:
        return NO_ENTITY
    return PERSON if tag[2:] in PEOPLE else OTHER_ENTITY


def _count_words(redactor: Redactor, documents: Sequence[Sequence[Sentence]]) -> tuple[Counter[str], Counter[str]]:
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
    redactor = Redactor.from_pretrained(arguments.model, types=arguments.types or None)
    corpus = read_sentences(arguments.files, Selection())
    documents = [[sentence] for sentence in corpus] if arguments.by_sentence else split_documents(corpus)
    words, replaced = _count_words(redactor, documents)
    for kind, count in sorted(words.items()):
        print(f"Words of {kind}: {replaced[kind] / count:.1%} of {count:,} replaced")
    return {kind: replaced[kind] / count for kind, count in words.items()}


def _store(folder: Path, thresholds: Thresholds) -> None:
    """An export's graphs do not depend on the thresholds, so its manifest is told of the new config."""
    config = json.loads((folder / CONFIG_FILE).read_bytes()) | {SETTINGS: asdict(thresholds)}
    content = (json.dumps(config, indent=2, sort_keys=True) + "\n").encode()
    old_digest = digest(CONFIG_FILE, (folder / CONFIG_FILE).read_bytes())
    (folder / CONFIG_FILE).write_bytes(content)
    if (folder / MANIFEST_FILE).is_file():
        manifest = (folder / MANIFEST_FILE).read_text(encoding="utf-8")
        (folder / MANIFEST_FILE).write_text(
            manifest.replace(old_digest, digest(CONFIG_FILE, content)), encoding="utf-8"
        )


def fit_thresholds(arguments: FittingArguments) -> Thresholds:
    """One threshold after the other takes the value that costs least, among any that leave the text readable."""
    found = [*Redactor.from_pretrained(arguments.model).tagger.types_found, *CONTACT_TYPES]
    # The corpora mark no dates or amounts.
    redactor = Redactor.from_pretrained(arguments.model, types=[kind for kind in found if kind not in NUMERIC_TYPES])
    corpus = read_sentences(arguments.files, Selection())
    # Also as one long file, in which a false name that spreads does the most harm.
    documents = [*split_documents(corpus), corpus]
    costs: dict[Thresholds, tuple[bool, int]] = {}
    best = Thresholds()
    for name, values in _CANDIDATES.items():
        for candidate in (replace(best, **{name: value}) for value in values):
            if candidate in costs:
                continue
            redactor.names.thresholds = candidate
            words, replaced = _count_words(redactor, documents)
            wrong = {kind: words[kind] - replaced[kind] for kind in _COSTS} | {NO_ENTITY: replaced[NO_ENTITY]}
            is_unreadable = replaced[NO_ENTITY] > _MOST_OTHER_WORDS * words[NO_ENTITY]
            costs[candidate] = is_unreadable, sum(_COSTS[kind] * count for kind, count in wrong.items())
            print(candidate, wrong, costs[candidate], flush=True)
        best = min(costs, key=costs.__getitem__)
    _store(Path(locate(arguments.model)), best)
    return best
