"""The tagger's settings."""

from collections.abc import Sequence
from typing import Any

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from .checkpoint_files import FORMAT_VERSION, check_format_version
from .configuration_truecaser import TruecaserConfig

CASE_VECTORS = ("none", "gold", "fixed", "finetuned", "scratch")
WITH_TRUECASER = ("fixed", "finetuned", "scratch")
_UNSCORED_OUTPUTS = "emissions", "marginals", "tags", "case_vectors", "hidden_states", "attentions", "last_hidden_state"
WITH_CASE_LOSS = ("finetuned", "scratch")


class BertWithTruecaserConfig(PreTrainedConfig):
    """Settings of `BertWithTruecaserForTokenClassification`. `id2label` holds IOB2 tags or POS tags.

    Args:
        encoder_config: A BERT-family encoder's config, or None for static word vectors alone.
        truecaser_config: The truecaser's config, where `case_vectors` needs one.
        case_vectors: `"none"`, `"gold"`, `"fixed"`, `"finetuned"` or `"scratch"`. By default `"fixed"` if there is a
            truecaser, else `"none"`.
        truecaser_loss_weight: Weight of the truecaser's own loss, in `"finetuned"` and `"scratch"`.
        static_vocab_size: Rows of the static vector table; 0 for no table.
        lstm_hidden_size: Size of each direction of the BiLSTM over words; 0 for none.

    Example:
        `BertWithTruecaserConfig(encoder_config=BertConfig(), id2label={0: "O", 1: "B-PER", 2: "I-PER"})`
    """

    model_type = "bert-with-truecaser"
    sub_configs_defaults = {  # noqa: RUF012
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert", optional=True),
        "truecaser_config": SubConfigSpec(config_class=TruecaserConfig, optional=True),
    }
    keys_to_ignore_at_inference = list(_UNSCORED_OUTPUTS)  # noqa: RUF012

    encoder_config: Any = None
    freeze_encoder: bool = False
    static_vocab_size: int = 0
    static_vector_size: int = 0
    freeze_static_vectors: bool = True
    truecaser_config: Any = None
    case_vectors: str | None = None
    truecaser_loss_weight: float = 1.0
    char_vocab_size: int = 256
    char_embedding_size: int = 16
    char_filters: int = 64
    lstm_hidden_size: int = 256
    lstm_layers: int = 1
    dropout: float = 0.25
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        check_format_version(self.format_version)
        super().__post_init__(**kwargs)
        self.case_vectors = self.case_vectors or ("none" if self.truecaser_config is None else "fixed")
        if self.case_vectors not in CASE_VECTORS:
            raise ValueError(f"case_vectors must be one of {', '.join(CASE_VECTORS)}, not {self.case_vectors!r}")
        if (self.case_vectors in WITH_TRUECASER) != (self.truecaser_config is not None):
            raise ValueError(f"a truecaser_config goes with case_vectors {', '.join(WITH_TRUECASER)}, and no other")
        for part in (self.encoder_config, self.truecaser_config):
            if part is not None:
                part._name_or_path = ""  # It may be a path on the trainer's machine.
                vars(part).pop("auto_map", None)

    def to_dict(self) -> dict[str, Any]:
        """Without a training run's own choice of outputs to score."""
        return {name: value for name, value in super().to_dict().items() if name != "keys_to_ignore_at_inference"}

    @property
    def labels(self) -> list[str]:
        return [label for _, label in sorted((self.id2label or {}).items(), key=lambda entry: int(entry[0]))]

    def set_labels(self, labels: Sequence[str]) -> None:
        self.id2label = dict(enumerate(labels))
        self.label2id = {label: index for index, label in enumerate(labels)}


BertWithTruecaserConfig.register_for_auto_class()
