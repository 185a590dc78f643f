"""Restore case, and tag text in any casing. Importing the package registers its models with Transformers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .api import tag, truecase
from .bundled import pretrained
from .errors import InputError
from .registration import register_with_transformers

if TYPE_CHECKING:
    from .inference.batch_calls import TagBatch, TruecaseBatch
    from .models.configuration_bert_with_truecaser import BertWithTruecaserConfig
    from .models.configuration_truecaser import TruecaserConfig
    from .models.modeling_bert_with_truecaser import BertWithTruecaserForTokenClassification
    from .models.modeling_truecaser import TruecaserForCharClassification
    from .models.tokenization_bert_with_truecaser import BertWithTruecaserTokenizer
    from .models.tokenization_truecaser import TruecaserTokenizer
    from .training.augmentation import augment_casing
    from .training.metrics import CharacterF1, SpanF1, WordF1

__version__ = "0.1.0"
__all__ = [
    "BertWithTruecaserConfig",
    "BertWithTruecaserForTokenClassification",
    "BertWithTruecaserTokenizer",
    "CharacterF1",
    "InputError",
    "SpanF1",
    "TagBatch",
    "TruecaseBatch",
    "TruecaserConfig",
    "TruecaserForCharClassification",
    "TruecaserTokenizer",
    "WordF1",
    "augment_casing",
    "pretrained",
    "tag",
    "truecase",
]

_LAZY_MODULES = {
    "TagBatch": "inference.batch_calls",
    "TruecaseBatch": "inference.batch_calls",
    "BertWithTruecaserConfig": "models.configuration_bert_with_truecaser",
    "BertWithTruecaserForTokenClassification": "models.modeling_bert_with_truecaser",
    "BertWithTruecaserTokenizer": "models.tokenization_bert_with_truecaser",
    "TruecaserConfig": "models.configuration_truecaser",
    "TruecaserForCharClassification": "models.modeling_truecaser",
    "TruecaserTokenizer": "models.tokenization_truecaser",
    "augment_casing": "training.augmentation",
    "CharacterF1": "training.metrics",
    "SpanF1": "training.metrics",
    "WordF1": "training.metrics",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f".{_LAZY_MODULES[name]}", __name__), name)
    except ModuleNotFoundError as error:
        if not _LAZY_MODULES[name].startswith("training"):
            raise
        raise ModuleNotFoundError(f"{name} needs {error.name}, which the train extra installs") from error


register_with_transformers()
