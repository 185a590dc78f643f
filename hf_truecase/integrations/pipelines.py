"""The pipeline tasks."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, ClassVar

from transformers import AutoModelForTokenClassification, AutoTokenizer, Pipeline, PreTrainedModel
from transformers.pipelines import PIPELINE_REGISTRY

from ..runtime.checkpoints import (
    DEFAULT_PUNCTUATOR,
    DEFAULT_TAGGER,
    DEFAULT_TRUECASER,
    Kind,
    ModelName,
    check_kind,
    load_part,
    pretrained,
)
from ..runtime.torch_backend import torch_classifier, torch_truecaser
from ..tasks.base import as_texts
from ..tasks.punctuator import Punctuator
from ..tasks.tagger import KnownNames, Tagger, load_typed_terms
from ..tasks.truecaser import Truecaser, Words, load_terms

_STREAMED_TEXTS = 64

# For `preprocess`, `_forward` and `postprocess`. Those of `_forward` are fields of the task.
_Parameters = tuple[dict[str, object], dict[str, object], dict[str, object]]


def _given(**options: object) -> _Parameters:
    return {}, {name: value for name, value in options.items() if value is not None}, {}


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

    def __init__(self, model: PreTrainedModel, tokenizer: Any = None, **kwargs: Any) -> None:
        check_kind(model.config.to_dict(), model.name_or_path, self.kind)
        if tokenizer is None or isinstance(tokenizer, str):
            source = getattr(model, "source_folder", None) or model.name_or_path
            tokenizer = load_part(AutoTokenizer, tokenizer or str(source))
        super().__init__(model.eval(), tokenizer, **kwargs)
        self._task = self._make_task()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_task"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._task = self._make_task()

    def _make_task(self) -> Truecaser | Tagger | Punctuator:
        raise NotImplementedError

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
        return replace(self._task, **options)(input_tensors)

    def postprocess(self, model_outputs: object, **options: object) -> object:
        return model_outputs


class TruecasingPipeline(_WholeTextPipeline):
    """Gives what `hf_truecase.truecase` gives, and takes its `keep_case`, `words`, `style` and `hints`."""

    kind = Kind.TRUECASER

    def _make_task(self) -> Truecaser:
        return Truecaser(torch_truecaser(self.model, self.tokenizer))

    def _sanitize_parameters(  # type: ignore[override]
        self, keep_case: bool | None = None, words: Words = None, style: str | None = None, hints: Words = None
    ) -> _Parameters:
        certain, likely = (None if terms is None else load_terms(terms) for terms in (words, hints))
        return _given(keep_case=keep_case, terms=certain, style=style, hints=likely)


class PunctuationPipeline(_WholeTextPipeline):
    """Gives what `hf_truecase.punctuate` gives, and takes its `truecaser`, `case` and `words`."""

    kind = Kind.PUNCTUATOR

    def _make_task(self) -> Punctuator:
        return Punctuator(torch_classifier(self.model, self.tokenizer))

    def _sanitize_parameters(  # type: ignore[override]
        self, truecaser: ModelName | None = None, case: bool | None = None, words: Words = None
    ) -> _Parameters:
        return _given(model=truecaser, case=case, words=None if words is None else load_terms(words))

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        case = options.pop("case", True)
        truecaser = Truecaser.from_pretrained(device=str(self.device), **options) if case else None
        return super()._forward(input_tensors, truecaser=truecaser)


class RobustNerPipeline(_WholeTextPipeline):
    """Gives what `hf_truecase.tag` gives, for any token-classification model."""

    kind = Kind.TAGGER

    def _make_task(self) -> Tagger:
        return Tagger(torch_classifier(self.model, self.tokenizer))

    def _sanitize_parameters(  # type: ignore[override]
        self,
        aggregation_strategy: str | None = None,
        stride: int | None = None,
        ignore_labels: Sequence[str] | None = None,
        terms: KnownNames = None,
        contacts: bool | None = None,
    ) -> _Parameters:
        """`stride` is taken and not needed: a long text is always read in windows that overlap."""
        if aggregation_strategy not in (None, "simple", "first"):
            raise ValueError("robust-ner always groups whole words, by their first piece: drop aggregation_strategy")
        if ignore_labels is not None and not ignore_labels:
            raise ValueError("robust-ner lists entities alone, so an empty ignore_labels cannot add the words tagged O")
        known = None if terms is None else load_typed_terms(terms)
        return _given(ignore_labels=ignore_labels, terms=known, contacts=contacts)

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        ignored = options.pop("ignore_labels", ())
        found = super()._forward(input_tensors, **options)
        for entities in [found] if isinstance(input_tensors, str) else found:
            if isinstance(entities, list):  # A pandas Series keeps its missing values.
                entities[:] = (entity for entity in entities if entity["entity_group"] not in ignored)
        return found


def register_pipelines() -> None:
    for task, pipeline_class, default in (
        ("truecasing", TruecasingPipeline, DEFAULT_TRUECASER),
        ("punctuation", PunctuationPipeline, DEFAULT_PUNCTUATOR),
        ("robust-ner", RobustNerPipeline, DEFAULT_TAGGER),
    ):
        model = {"model": (pretrained(default), "main")}
        PIPELINE_REGISTRY.register_pipeline(task, pipeline_class, AutoModelForTokenClassification, model)
        # With this, `save_pretrained` would copy the class's file as remote code, which cannot run outside the package.
        delattr(pipeline_class, "_registered_impl")
