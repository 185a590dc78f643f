"""Restore punctuation and case, and tag text in any casing. Importing it registers its models with Transformers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .api import adapt, punctuate, redact, tag, train, truecase
from .errors import InputError, missing_module, require_transformers
from .integrations.batches import PunctuateBatch, RedactBatch, TagBatch, TruecaseBatch
from .integrations.registration import register_with_transformers
from .runtime.checkpoints import pretrained
from .tasks.punctuator import Punctuator
from .tasks.tagger import Tagger
from .tasks.truecaser import Truecaser
from .version import __version__ as __version__

if TYPE_CHECKING:
    from .models.configuration_bert_with_truecaser import BertWithTruecaserConfig
    from .models.configuration_truecaser import TruecaserConfig
    from .models.modeling_bert_with_truecaser import BertWithTruecaserForTokenClassification
    from .models.modeling_truecaser import TruecaserForCharClassification
    from .models.tokenization_bert_with_truecaser import BertWithTruecaserTokenizer
    from .models.tokenization_truecaser import TruecaserTokenizer
    from .tasks.redaction.redactor import Redactor
    from .training.augmentation import augment_casing
    from .training.metrics import CharacterF1, SpanF1, WordF1
    from .training.preparing import prepare_dataset

# These are slow to import: Transformers and `datasets` take seconds.
_LAZY_MODULES = {
    "BertWithTruecaserConfig": "models.configuration_bert_with_truecaser",
    "BertWithTruecaserForTokenClassification": "models.modeling_bert_with_truecaser",
    "BertWithTruecaserTokenizer": "models.tokenization_bert_with_truecaser",
    "TruecaserConfig": "models.configuration_truecaser",
    "TruecaserForCharClassification": "models.modeling_truecaser",
    "TruecaserTokenizer": "models.tokenization_truecaser",
    "Redactor": "tasks.redaction.redactor",
    "augment_casing": "training.augmentation",
    "prepare_dataset": "training.preparing",
    **dict.fromkeys(("CharacterF1", "SpanF1", "WordF1"), "training.metrics"),
}

__all__ = ["InputError", "TagBatch", "Tagger", "TruecaseBatch", "Truecaser", "pretrained", "tag", "truecase"]
__all__ += ["PunctuateBatch", "Punctuator", "RedactBatch", "Redactor", "adapt", "punctuate", "redact", "train"]
__all__ += ["BertWithTruecaserConfig", "BertWithTruecaserForTokenClassification", "BertWithTruecaserTokenizer"]
__all__ += ["TruecaserConfig", "TruecaserForCharClassification", "TruecaserTokenizer"]
__all__ += ["CharacterF1", "SpanF1", "WordF1", "augment_casing", "prepare_dataset"]


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if _LAZY_MODULES[name].startswith("models"):
        require_transformers(name)
    try:
        return getattr(import_module(f".{_LAZY_MODULES[name]}", __name__), name)
    except ModuleNotFoundError as error:
        raise missing_module(error.name, name) from error


register_with_transformers()
