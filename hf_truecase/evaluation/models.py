"""From a model's name and files to its report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..corpora.sentences import Selection, Sentence
from ..corpora.transcripts import read_transcripts
from ..errors import InputError
from ..runtime.checkpoints import DEFAULT_TRUECASER
from ..runtime.identity import Kind, kind_of
from ..tasks.punctuator import Punctuator
from ..tasks.tagger import Tagger
from ..tasks.truecaser import Truecaser
from ..text.casings import EVALUATED_CASINGS
from .punctuators import evaluate_punctuator
from .scoring import Scores, read_sentences
from .taggers import TypeRules, evaluate_tagger
from .truecasers import evaluate_truecaser


@dataclass
class Evaluation:
    """The options of `hf-truecase evaluate`. Without a `task`, the model's own is taken."""

    task: str | None = None
    casings: Sequence[str] = EVALUATED_CASINGS
    columns: Selection = field(default_factory=Selection)
    rules: TypeRules = field(default_factory=TypeRules)
    robust: bool = False
    unpunctuated: bool = False
    backend: str | None = None
    device: str = "cpu"
    truecaser: str = DEFAULT_TRUECASER

    def _tagger(self, model: str) -> Tagger:
        return Tagger.from_pretrained(model, truecaser=self.truecaser, backend=self.backend, device=self.device)

    def task_of(self, model: str) -> str:
        """The one that was asked for, or else the model's own."""
        if self.task:
            return self.task
        kind = kind_of(model)
        if kind == Kind.TRUECASER:
            return "truecase"
        if kind == Kind.PUNCTUATOR:
            return "punctuation"
        return "ner" if self._tagger(model).marks_spans else "pos"

    def read(self, paths: Sequence[str], task: str) -> Sequence[Sentence]:
        if task == "punctuation":
            return [transcript for path in paths for transcript in read_transcripts(path)]
        return read_sentences(paths, replace(self.columns, task=None if task == "truecase" else task))

    def score(self, model: str, task: str, sentences: Sequence[Sentence]) -> Scores:
        if task == "truecase":
            truecaser = Truecaser.from_pretrained(model, backend=self.backend, device=self.device)
            report = evaluate_truecaser(truecaser, sentences, self.casings, self.unpunctuated)
        elif self.unpunctuated:
            raise InputError("--unpunctuated is for the task truecase")
        elif task == "punctuation":
            punctuator = Punctuator.from_pretrained(model, case=False, backend=self.backend, device=self.device)
            punctuator.truecaser = Truecaser.from_pretrained(self.truecaser, device=self.device)
            report = evaluate_punctuator(punctuator.answers, sentences, self.casings)
        else:
            report = evaluate_tagger(self._tagger(model), sentences, task, self.rules, self.robust, self.casings)
        return {"model": model} | report

    def compare(self, models: Sequence[str], paths: Sequence[str]) -> list[Scores]:
        """All models are scored on the first one's task."""
        task = self.task_of(models[0])
        sentences = self.read(paths, task)
        return [self.score(model, task, sentences) for model in models]
