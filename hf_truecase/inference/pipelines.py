"""The pipeline tasks `truecasing` and `robust-ner`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from transformers import AutoModelForTokenClassification, AutoTokenizer, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from ..api import as_texts
from ..bundled import DEFAULT_TAGGER, DEFAULT_TRUECASER, pretrained
from ..formats.word_list import load_terms
from .loading import check_kind, load_part
from .tagging import Tagger
from .torch_backend import torch_runtime
from .truecasing import Truecaser

_STREAMED_TEXTS = 64


class _WholeTextPipeline(Pipeline):
    """Takes a string, a list or a stream. The flow cuts and batches windows itself, so it is all one forward step."""

    # `pipeline` finds no tokenizer for a default model, so `__init__` loads it.
    _load_tokenizer = _load_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]
    flow_class: Any

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        check_kind(model.config.to_dict(), model.name_or_path, wants_truecaser=self.flow_class is Truecaser)
        if tokenizer is None or isinstance(tokenizer, str):
            tokenizer = load_part(AutoTokenizer, tokenizer or model.name_or_path)
        super().__init__(model.eval(), tokenizer, **kwargs)
        self.flow = self.flow_class(torch_runtime(self.model, tokenizer))

    def __call__(self, inputs: Any, *, batch_size: int | None = None, num_workers: None = None, **kwargs: Any) -> Any:  # type: ignore[override]
        options = self._forward_params | self._sanitize_parameters(**kwargs)[1]
        if isinstance(inputs, Iterator) or (
            hasattr(inputs, "__getitem__") and not isinstance(inputs, (Iterable, Sequence))
        ):
            return self._stream(iter(inputs), batch_size or self._batch_size or _STREAMED_TEXTS, options)
        results = self._forward(self.preprocess(inputs), **options)
        return results[0] if isinstance(inputs, str) else results

    def _stream(self, texts: Iterator[str], size: int, options: dict[str, Any]) -> Iterator[Any]:
        while batch := list(islice(texts, size)):
            yield from self._forward(self.preprocess(batch), **options)

    def preprocess(self, input_: Any, **options: Any) -> Any:
        return as_texts(input_)

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        return self.flow(input_tensors, **options)

    def postprocess(self, model_outputs: Any, **options: Any) -> Any:
        return model_outputs


class TruecasingPipeline(_WholeTextPipeline):
    """Gives what `hf_truecase.truecase` gives, and takes its `keep_case` and `words`."""

    flow_class = Truecaser

    def _sanitize_parameters(self, keep_case: bool | None = None, words: Any = None) -> Any:  # type: ignore[override]
        options = {"keep_case": keep_case, "terms": None if words is None else load_terms(words)}
        return {}, {name: value for name, value in options.items() if value is not None}, {}


class RobustNerPipeline(_WholeTextPipeline):
    """Gives what `hf_truecase.tag` gives, for any token-classification model."""

    flow_class = Tagger

    def _sanitize_parameters(self, aggregation_strategy: str | None = None) -> Any:  # type: ignore[override]
        if aggregation_strategy not in (None, "simple", "first"):
            raise ValueError("robust-ner always groups whole words, by their first piece: drop aggregation_strategy")
        return {}, {}, {}


def register_pipelines() -> None:
    for task, pipeline_class, default in (
        ("truecasing", TruecasingPipeline, DEFAULT_TRUECASER),
        ("robust-ner", RobustNerPipeline, DEFAULT_TAGGER),
    ):
        PIPELINE_REGISTRY.register_pipeline(
            task,
            pipeline_class,
            pt_model=AutoModelForTokenClassification,
            default={"model": (pretrained(default), "main")},
        )
