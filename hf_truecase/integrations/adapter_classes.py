"""The classes through which Transformers' Auto classes open an adapter that this package trained."""

from pathlib import Path
from typing import Any

from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer, PreTrainedConfig

from ..runtime.adapters import ADAPTER_MODEL_TYPE, adapter_base, as_whole_config, is_adapter, pin_base
from ..runtime.checkpoints import locate, pinned
from ..runtime.identity import kind_of
from ..runtime.torch_models import load_adapter


class AdapterConfig(PreTrainedConfig):
    """The config of the whole model, under a model type that tells Transformers to load its base first."""

    model_type = ADAPTER_MODEL_TYPE


class AdapterForTokenClassification:
    """Loads an adapter's base and merges the adapter into it, which gives an ordinary model of the base's class."""

    config_class = AdapterConfig

    @classmethod
    def from_pretrained(cls, name: Any, *, config: AdapterConfig, **options: Any) -> Any:
        adapter = (options.pop("adapter_kwargs", None) or {}).get("_adapter_model_path") or name
        access = options.get("token"), options.get("cache_dir")
        folder = Path(locate(pinned(adapter, options.get("revision") if adapter == name else None, *access)))
        if not is_adapter(folder):  # The base itself, to which the caller will add the adapter with PEFT.
            options["config"] = AutoConfig.for_model(**as_whole_config(config.to_dict()))
            return AutoModelForTokenClassification.from_pretrained(name, **options)
        pin_base(folder, *access)
        dtype = options.get("dtype")
        return load_adapter(folder, kind_of(folder), "float32" if dtype in (None, "auto") else dtype)


class AdapterTokenizer:
    """Loads the base's tokenizer, for an adapter that holds none."""

    @classmethod
    def from_pretrained(cls, name: Any, *args: Any, **options: Any) -> Any:
        for key in ("revision", "_commit_hash", "_from_auto"):  # They describe the adapter, and not its base.
            options.pop(key, None)
        folder = Path(locate(pinned(name)))
        return AutoTokenizer.from_pretrained(locate(adapter_base(folder)), *args, **options)
