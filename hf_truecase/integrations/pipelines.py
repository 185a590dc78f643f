"""The pipeline tasks."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

from transformers import AutoModelForTokenClassification, Pipeline, PreTrainedModel
from transformers.pipelines import PIPELINE_REGISTRY

from ..runtime.checkpoints import (
    DEFAULT_PUNCTUATOR,
    DEFAULT_TAGGER,
    DEFAULT_TRUECASER,
    bundled_name,
    local_folder,
    pretrained,
)
from ..runtime.identity import Kind, check_kind, has_case_head
from ..runtime.torch_backend import torch_classifier, torch_truecaser
from ..runtime.torch_models import load_tokenizer
from ..tasks.base import Task, as_texts
from ..tasks.casing.opening import caser_of
from ..tasks.casing.word_caser import WordCaser
from ..tasks.options import Options, PunctuateOptions, TagOptions, TruecaseOptions
from ..tasks.punctuator import Punctuator
from ..tasks.tagger import Tagger
from ..tasks.truecaser import Truecaser

_STREAMED_TEXTS = 64

_SET_BY_THE_PIPELINE = {"model", "backend", "device"}

# For `preprocess`, `_forward` and `postprocess`. The task's options go to `_forward`.
_Parameters = tuple[dict[str, object], dict[str, object], dict[str, object]]


@dataclass
class _CountedStream(Iterator[object]):
    """The results for a data set, with the length that a progress bar asks for."""

    results: Iterator[object]
    count: int

    def __next__(self) -> object:
        return next(self.results)

    def __len__(self) -> int:
        return self.count


class _WholeTextPipeline(Pipeline):
    """Takes a string, a list or a stream. The task cuts and batches windows itself, so it is all one forward step."""

    # `pipeline` loads the tokenizer if it can, with the model's revision and token. Otherwise `__init__` does.
    _load_tokenizer = None
    _load_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]
    kind: ClassVar[Kind]
    task_class: ClassVar[Any]
    english_model: ClassVar[str | None] = None
    options_class: ClassVar[type[Options]]

    def __init__(self, model: PreTrainedModel, tokenizer: Any = None, **kwargs: Any) -> None:
        self._has_case_head = has_case_head(model.config.to_dict(), model.name_or_path)
        if not (self.kind == Kind.TRUECASER and self._has_case_head):
            check_kind(model.config.to_dict(), model.name_or_path, self.kind)
        # With the task's own English model, text in another language goes to the bundled model for that.
        self._by_language = bundled_name(str(model.name_or_path)) == self.english_model
        if tokenizer is None or isinstance(tokenizer, str):
            source = getattr(model, "source_folder", None) or model.name_or_path
            tokenizer = load_tokenizer(local_folder(tokenizer or str(source)))
        super().__init__(model.eval(), tokenizer, **kwargs)
        self._network = self._wrap_model()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_network": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._network = self._wrap_model()

    def _wrap_model(self) -> Any:
        if self.kind == Kind.TRUECASER and not self._has_case_head:
            return torch_truecaser(self.model, self.tokenizer)
        return torch_classifier(self.model, self.tokenizer)

    def _sanitize_parameters(self, **options: Any) -> _Parameters:
        """Word lists are read here, once. None leaves an option as it was."""
        for name in options.keys() & _SET_BY_THE_PIPELINE:
            raise TypeError(f"a pipeline runs its own model on torch, and takes no {name!r}")
        given = {name: value for name, value in options.items() if value is not None}
        loaded = self.options_class(**given)
        return {}, {name: getattr(loaded, name) for name in given}, {}

    def __call__(self, inputs: Any, *, batch_size: int | None = None, num_workers: None = None, **kwargs: Any) -> Any:  # type: ignore[override]
        options = self._forward_params | self._sanitize_parameters(**kwargs)[1]
        if isinstance(inputs, Iterator) or (
            hasattr(inputs, "__getitem__") and not isinstance(inputs, (Iterable, Sequence))
        ):
            results = self._stream(iter(inputs), batch_size or self._batch_size or _STREAMED_TEXTS, options)
            return _CountedStream(results, len(inputs)) if isinstance(inputs, Sized) else results
        return self._forward(inputs, **options)

    def _stream(self, texts: Iterator[str], size: int, options: dict[str, object]) -> Iterator[object]:
        while batch := list(islice(texts, size)):
            yield from self._forward(batch, **options)

    def preprocess(self, input_: object, **options: object) -> Any:
        return as_texts(input_)

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        named = None if self._by_language else bundled_name(str(self.model.name_or_path))
        return self._task(self.options_class(model=named, device=str(self.device), **options))(input_tensors)

    def _task(self, options: Any) -> Task:
        return self.task_class.with_model(self._network, options)

    def postprocess(self, model_outputs: object, **options: object) -> object:
        return model_outputs


class TruecasingPipeline(_WholeTextPipeline):
    """Gives what `hf_truecase.truecase` gives, and takes its options."""

    kind, task_class, options_class = Kind.TRUECASER, Truecaser, TruecaseOptions
    english_model = DEFAULT_TRUECASER

    def _task(self, options: Any) -> Task:
        caser = caser_of(self._network, options) if self._has_case_head else WordCaser(self._network)
        return Truecaser.with_caser(caser, options)


class PunctuationPipeline(_WholeTextPipeline):
    """Gives what `hf_truecase.punctuate` gives, and takes its options."""

    kind, task_class, options_class = Kind.PUNCTUATOR, Punctuator, PunctuateOptions
    english_model = DEFAULT_PUNCTUATOR


class RobustNerPipeline(_WholeTextPipeline):
    """Gives what `hf_truecase.tag` gives, for any token-classification model, and takes its options."""

    kind, task_class, options_class = Kind.TAGGER, Tagger, TagOptions

    def _sanitize_parameters(
        self,
        aggregation_strategy: str | None = None,
        stride: int | None = None,
        ignore_labels: Sequence[str] | None = None,
        **options: Any,
    ) -> _Parameters:
        """`stride` is taken and not needed: a long text is always read in windows that overlap."""
        if aggregation_strategy not in (None, "simple", "first"):
            raise ValueError("robust-ner always groups whole words, by their first piece: drop aggregation_strategy")
        if ignore_labels is not None and not ignore_labels:
            raise ValueError("robust-ner lists entities alone, so an empty ignore_labels cannot add the words tagged O")
        _, forward, _ = super()._sanitize_parameters(**options)
        if ignore_labels:
            forward["ignore_labels"] = ignore_labels
        return {}, forward, {}

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        ignored = options.pop("ignore_labels", ())
        found = super()._forward(input_tensors, **options)
        for entities in [found] if isinstance(input_tensors, str) else found:
            if isinstance(entities, list):  # A pandas Series keeps its missing values.
                entities[:] = (entity for entity in entities if entity["entity_group"] not in ignored)
        return found


_TASKS = {
    "truecasing": (TruecasingPipeline, DEFAULT_TRUECASER),
    "punctuation": (PunctuationPipeline, DEFAULT_PUNCTUATOR),
    "robust-ner": (RobustNerPipeline, DEFAULT_TAGGER),
}


def register_pipelines() -> None:
    """Make our three tasks known to `pipeline`, each with its bundled model."""
    for task, (pipeline_class, default) in _TASKS.items():
        model = {"model": (pretrained(default), "main")}
        PIPELINE_REGISTRY.register_pipeline(task, pipeline_class, AutoModelForTokenClassification, model)
        # With this, `save_pretrained` would copy the class's file as remote code, which cannot run outside the package.
        delattr(pipeline_class, "_registered_impl")
