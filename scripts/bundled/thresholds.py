"""Fitting a tagger's thresholds for redaction."""

from dataclasses import MISSING, asdict, dataclass, replace
from pathlib import Path

from hf_truecase import Redactor
from hf_truecase.corpora.sentences import Selection, split_documents
from hf_truecase.evaluation.scoring import read_sentences
from hf_truecase.runtime.checkpoints import locate
from hf_truecase.scripting import option
from hf_truecase.tasks.redaction.thresholds import SETTINGS, Thresholds
from hf_truecase.text.entities import NUMERIC_TYPES
from hf_truecase.text.finds import CONTACT_TYPES
from hf_truecase.training.runs import store_settings
from research.benchmark.redaction import NO_ENTITY, OTHER_ENTITY, PERSON, count_words

# What a word costs if it is left in or, outside any entity and once the text is unreadable, if it goes.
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
class FittingArguments:
    files: list[str] = option(MISSING, "The dev splits of NER corpora.")
    model: str = option(MISSING, "A tagger's folder or bundled name. The thresholds are written into its config.")
    language: str | None = option(None, "The corpora's language, for a model that knows several.")
    sentences: int | None = option(None, "Use only the first so many sentences.")


def fit_thresholds(arguments: FittingArguments) -> Thresholds:
    """Fit a tagger's thresholds for redaction on dev data, and store them in its checkpoint.

    One after the other takes the value that misses least, among any that leave the text readable. Of values that miss
    alike it keeps the first that it tried: dev holds too few names to show that a higher one is as safe.
    """
    found = [*Redactor.from_pretrained(arguments.model).tagger.types_found, *CONTACT_TYPES]
    # The corpora mark no dates or amounts.
    redactor = Redactor.from_pretrained(
        arguments.model, types=[kind for kind in found if kind not in NUMERIC_TYPES], language=arguments.language
    )
    corpus = read_sentences(arguments.files, Selection())[: arguments.sentences]
    # Also as one long file, in which a false name that spreads does the most harm.
    documents = [*split_documents(corpus), corpus]
    costs: dict[Thresholds, tuple[bool, int]] = {}
    best = Thresholds()
    for name, values in _CANDIDATES.items():
        for candidate in (replace(best, **{name: value}) for value in values):
            if candidate in costs:
                continue
            redactor.names.finder_for(arguments.language).thresholds = candidate
            words, replaced = count_words(redactor, documents)
            wrong = {kind: words[kind] - replaced[kind] for kind in _COSTS} | {NO_ENTITY: replaced[NO_ENTITY]}
            is_unreadable = replaced[NO_ENTITY] > _MOST_OTHER_WORDS * words[NO_ENTITY]
            counted = [kind for kind in _COSTS if is_unreadable or kind != NO_ENTITY]
            costs[candidate] = is_unreadable, sum(_COSTS[kind] * wrong[kind] for kind in counted)
            print(candidate, wrong, costs[candidate], flush=True)
        best = min(costs, key=costs.__getitem__)
    store_settings(Path(locate(arguments.model)), {SETTINGS: asdict(best)})
    return best
