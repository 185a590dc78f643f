"""What a checkpoint is: its task, its language and its heads, as its config states them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ..errors import InputError
from ..languages.codes import ENGLISH, SEVERAL_LANGUAGES, base_code
from ..models.case_counts import LOWER_WORD, CaseCounts
from ..models.checkpoint_files import CONFIG_FILE
from ..storage.reading import read_json_object
from ..text.marks import are_mark_labels, mark_of_label
from .adapters import adapter_base, is_adapter, own_settings, whole_config
from .checkpoints import ModelName, local_folder

Config = Mapping[str, Any]

# Keys of a config. Only our own punctuators have the second.
IDENTITY, PUNCTUATION_SETTINGS = "hf_truecase", "punctuation"
# Keys of a punctuator's settings: whether its case head was fitted beside the bundled truecaser, and the bundled model
# whose casing counts it shares.
JOINS_TRUECASER, COUNTS_FROM = "joins_truecaser", "counts_from"
# The key of what a stock tagger's config adds to the score of a word that is outside every entity.
OUTSIDE_BIAS = "outside_bias"
CASE_HEAD, MARKS_HEAD, OPENER_HEAD, TAGS_HEAD = "case", "marks", "opener", "tags"
_WELL_KNOWN_LEVEL = 16  # Some hundreds of times.


class Kind(StrEnum):
    """The task that a model was trained for."""

    TRUECASER = "truecaser"
    TAGGER = "tagger"
    PUNCTUATOR = "punctuator"


MAIN_HEADS = {Kind.TRUECASER: CASE_HEAD, Kind.TAGGER: TAGS_HEAD, Kind.PUNCTUATOR: MARKS_HEAD}


def labels_of(config: Config) -> list[str]:
    """In the order of their ids, which JSON stores as strings."""
    by_id = config.get("id2label") or {}
    return [by_id[index] for index in sorted(by_id, key=int)]


@dataclass(frozen=True)
class Identity:
    """What a checkpoint says of itself.

    Attributes:
        language: A code such as `en`, or None if it is not known.
        heads: The name and labels of each of the model's outputs, in order. The first is the task's own.
        languages: Those of a model that knows several, and so has no one `language`.
    """

    task: Kind
    language: str | None
    heads: Mapping[str, list[str]]
    languages: tuple[str, ...] = ()

    @property
    def known_languages(self) -> tuple[str, ...]:
        """Their codes without a region. It is empty if the model does not say."""
        return (base_code(self.language),) if self.language else self.languages

    @classmethod
    def with_one_head(cls, task: Kind, language: str | None, config: Config) -> "Identity":
        """For a model whose only output has the labels of its config."""
        return cls(task, language, {MAIN_HEADS[task]: labels_of(config)})

    def to_dict(self) -> dict[str, Any]:
        """Heads are stored as a list, since Transformers sorts a config's keys."""
        heads = [{"name": name, "labels": labels} for name, labels in self.heads.items()]
        stored: dict[str, Any] = {"task": self.task.value, "language": self.language, "heads": heads}
        if self.languages:
            stored["languages"] = list(self.languages)
        return stored


def infer_language(counts: CaseCounts) -> str | None:
    """For a truecaser that was not told its language: English, if it has often seen an English auxiliary."""
    return ENGLISH if counts.levels_of("would")[LOWER_WORD] >= _WELL_KNOWN_LEVEL else None


def _migrate(config: Config, language: str | None) -> Identity:
    """For a config that states no identity: one from releases 5856c62 and 9a849b2, or from another library."""
    if config.get("model_type") == "truecaser":
        return Identity.with_one_head(Kind.TRUECASER, language, config)
    if are_mark_labels(labels_of(config)):
        return Identity.with_one_head(Kind.PUNCTUATOR, language, config)
    return Identity.with_one_head(Kind.TAGGER, language, config)


def identity_of(config: Config, name: object, read_counts: Callable[[], CaseCounts] = CaseCounts) -> Identity:
    """`name` is for messages. A truecaser's counts are read only if it does not state its language."""
    stored = config.get(IDENTITY)
    if stored is None:
        return _migrate(config, infer_language(read_counts()))
    try:
        heads = {head["name"]: head["labels"] for head in stored["heads"]}
        language, languages = stored["language"] and str(stored["language"]), map(str, stored.get("languages", ()))
        identity = Identity(Kind(stored["task"]), language, heads, tuple(languages))
        main, *others = heads
        if main != MAIN_HEADS[identity.task]:
            raise ValueError(main)
        labels = [label for head in (main, *others) for label in heads[head]]
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"{name}: cannot load this checkpoint: {IDENTITY} in its config is not valid") from None
    # Transformers carries a config's keys over into a model that is fine-tuned on other labels.
    if labels != labels_of(config):
        return _migrate(config, identity.language)
    return identity


def state_identity(config: Any, task: Kind, language: str | None) -> None:
    """Write it into the Transformers config of a model that is to be trained. Without `language`, it keeps its own."""
    settings = config.to_dict()
    language = language or identity_of(settings, config.name_or_path).language
    if language == SEVERAL_LANGUAGES:
        language = None
    setattr(config, IDENTITY, Identity.with_one_head(task, language, settings).to_dict())


def read_config(name: ModelName) -> Config:
    """Read a checkpoint's config. For an adapter, it is that of the whole model that the adapter gives."""
    folder = local_folder(name)
    if is_adapter(folder):
        return whole_config(folder) or {**read_config(adapter_base(folder)), **own_settings(folder)}
    if not (folder / CONFIG_FILE).is_file():
        raise InputError(f"{name}: cannot load this checkpoint: it has no {CONFIG_FILE}")
    try:
        return read_json_object(folder / CONFIG_FILE)
    except InputError as error:
        raise InputError(f"{name}: cannot load this checkpoint: {error}") from None


def kind_of(name: ModelName) -> Kind:
    """Without loading the model."""
    return identity_of(read_config(name), name).task


def has_token_head(config: Config) -> bool:
    """False for a plain encoder, or a model for another task."""
    return any("TokenClassification" in kind for kind in config.get("architectures") or ["TokenClassification"])


def check_kind(config: Config, name: object, wanted: Kind) -> None:
    """Refuse a model that cannot do the wanted task."""
    found = identity_of(config, name).task
    if (wanted, found) == (Kind.PUNCTUATOR, Kind.TAGGER):
        labels = labels_of(config)
        unknown = ", ".join([label for label in labels if mark_of_label(label) is None][:5] or labels)
        raise InputError(f"{name}: not a punctuator, as its labels ({unknown}) are not marks such as O, COMMA or ?")
    # Another library's punctuator is a token classifier like any other, so it may tag.
    may_tag = (wanted, found) == (Kind.TAGGER, Kind.PUNCTUATOR) and PUNCTUATION_SETTINGS not in config
    if found != wanted and not may_tag:
        raise InputError(f"{name}: not a {wanted}, but a {found}")
    if wanted != Kind.TRUECASER and not has_token_head(config):
        raise InputError(f"{name}: not a {wanted}, but a {config['architectures'][0]}")


def has_case_head(config: Config, name: object) -> bool:
    """Whether it is a punctuator that also gives case."""
    identity = identity_of(config, name)
    return identity.task == Kind.PUNCTUATOR and CASE_HEAD in identity.heads
