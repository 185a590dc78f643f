"""Makes the models and pipelines known to Transformers, without importing it before the user does.

Importing Transformers' model code takes seconds, so the package waits for the import of `transformers` to end.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


def register() -> None:
    from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification, AutoTokenizer

    from .inference.pipelines import register_pipelines
    from .models.modeling_bert_with_truecaser import BertWithTruecaserForTokenClassification
    from .models.modeling_truecaser import TruecaserForCharClassification
    from .models.tokenization_bert_with_truecaser import BertWithTruecaserTokenizer
    from .models.tokenization_truecaser import TruecaserTokenizer

    for model, tokenizer in (
        (TruecaserForCharClassification, TruecaserTokenizer),
        (BertWithTruecaserForTokenClassification, BertWithTruecaserTokenizer),
    ):
        config = model.config_class
        AutoConfig.register(config.model_type, config, exist_ok=True)
        AutoTokenizer.register(config, tokenizer, exist_ok=True)
        AutoModel.register(config, model, exist_ok=True)
        AutoModelForTokenClassification.register(config, model, exist_ok=True)
    register_pipelines()


class _ImportWatcher:
    """Registers once `transformers` is imported and none of this package's modules is still half imported."""

    def __init__(self) -> None:
        self.depth = 0

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "transformers" and not name.startswith(f"{__package__}."):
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
    if "transformers" in sys.modules:
        register()
    else:
        sys.meta_path.insert(0, _ImportWatcher())
