"""Makes the models and pipelines known to Transformers, without importing it before the user does.

Importing Transformers' model code takes seconds, so the package waits for the import of `transformers` to end.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import ModuleType

from ..errors import require_transformers
from ..runtime.checkpoints import DEFAULT_TRUECASER, pretrained

_MODEL_TYPES, _TASKS = ("truecaser", "bert-with-truecaser"), ("truecasing", "punctuation", "robust-ner")


def _register_models() -> None:
    require_transformers("this model")
    from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification, AutoTokenizer

    from ..models.modeling_bert_with_truecaser import BertWithTruecaserForTokenClassification
    from ..models.modeling_truecaser import TruecaserForCharClassification
    from ..models.tokenization_bert_with_truecaser import BertWithTruecaserTokenizer
    from ..models.tokenization_truecaser import TruecaserTokenizer
    from .adapter_classes import AdapterConfig, AdapterForTokenClassification, AdapterTokenizer
    from .pipelines import register_pipelines

    for model, tokenizer in (
        (TruecaserForCharClassification, TruecaserTokenizer),
        (BertWithTruecaserForTokenClassification, BertWithTruecaserTokenizer),
    ):
        config = model.config_class
        AutoConfig.register(config.model_type, config, exist_ok=True)
        AutoTokenizer.register(config, tokenizer, exist_ok=True)
        AutoModel.register(config, model, exist_ok=True)
        AutoModelForTokenClassification.register(config, model, exist_ok=True)
    AutoConfig.register(AdapterConfig.model_type, AdapterConfig, exist_ok=True)
    AutoTokenizer.register(AdapterConfig, AdapterTokenizer, exist_ok=True)
    for auto_class in (AutoModel, AutoModelForTokenClassification):
        auto_class.register(AdapterConfig, AdapterForTokenClassification, exist_ok=True)
    register_pipelines()


def _register_refusals(cause: Exception) -> None:
    """Stand-ins, so that asking for one of our models says why there is none."""
    from transformers import AutoConfig, PretrainedConfig

    def refuse(*arguments: object, **options: object) -> None:
        raise ImportError(f"hf_truecase: {cause}") from cause

    for name in _MODEL_TYPES:
        stand_in = type("Unusable", (PretrainedConfig,), {"model_type": name, "from_dict": refuse})
        AutoConfig.register(name, stand_in, exist_ok=True)
    from transformers.pipelines import PIPELINE_REGISTRY

    for task in _TASKS:
        PIPELINE_REGISTRY.register_pipeline(task, refuse, default={"model": (pretrained(DEFAULT_TRUECASER), "main")})  # type: ignore[arg-type]


def register() -> None:
    """It runs within another library's import, so it never raises."""
    try:
        _register_models()
    except Exception as error:
        with suppress(Exception):
            _register_refusals(error)


class _ImportWatcher:
    """Registers once `transformers` is imported and none of this package's modules is still half imported."""

    def __init__(self) -> None:
        self.depth = 0

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "transformers" and not name.startswith("hf_truecase."):
            return None
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_register(module: ModuleType) -> None:
            self.depth += 1
            try:
                execute(module)
            finally:
                self.depth -= 1
            if not self.depth and "transformers" in sys.modules and self in sys.meta_path:
                sys.meta_path.remove(self)
                register()

        spec.loader.exec_module = execute_and_register  # type: ignore[method-assign]
        return spec


def register_with_transformers() -> None:
    """Register our models and pipelines now, or else as soon as Transformers is imported."""
    if "transformers" in sys.modules:
        register()
    else:
        sys.meta_path.insert(0, _ImportWatcher())
