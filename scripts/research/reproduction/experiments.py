"""What defines a run, and the JSON file that it leaves. Tables share a run by naming the same settings."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hf_truecase.errors import InputError
from hf_truecase.storage.reading import read_json_object
from hf_truecase.storage.writing import atomic_write

STATIC, BERT, ELMO = "static", "bert", "elmo"
BIASED = "biased"
# Wiki, with raw Wikipedia added to its train split.
LARGE_WIKI = "large_wiki"
# For WNUT17 the paper joins vectors of 100 and of 300.
LARGEST_STATIC_SIZE = 400


@dataclass(frozen=True)
class Schedule:
    """A run is scored on dev after each round, and stops once `patience` rounds have not added `min_gain` points.

    Attributes:
        round_words: The most words in a round. A smaller corpus has a round for each epoch.
        averaging: Decay, for each step, of the moving average of the weights. The average is what is scored.
        slowdowns: How often such a stall cuts the learning rate to a fifth, before one stops the run.
        annealing: Rounds over which the learning rate falls in equal steps. Stalls count from the last of them.
    """

    learning_rate: float
    batch_words: int
    round_words: int
    min_gain: float = 0.1
    patience: int = 3
    averaging: float = 0.996
    max_rounds: int = 200
    slowdowns: int = 0
    annealing: int = 0

    def settings(self) -> dict[str, Any]:
        """A result is matched to its run by these, and those of runs without annealing do not name it."""
        return {name: value for name, value in asdict(self).items() if name != "annealing" or value}


@dataclass(frozen=True)
class TruecaserRun:
    """The 2020 paper's character BiLSTM or, with two layers, the 2019 paper's."""

    corpus: str
    layers: int = 1
    seed: int = 1
    encoders = ()

    @property
    def name(self) -> str:
        return f"truecaser-{self.corpus}" + ("-2019" if self.is_2019 else "")

    @property
    def is_2019(self) -> bool:
        return self.layers == 2

    @property
    def tested_on(self) -> tuple[str, ...]:
        if self.is_2019:
            return self.corpus, "conll", "pos"
        return (self.corpus, "genres", "conll", "wnut") if self.corpus in ("wiki", BIASED) else (self.corpus,)

    @property
    def corpora(self) -> tuple[str, ...]:
        made_from = {BIASED: ["raw_text"], LARGE_WIKI: ["wikipedia", "wiki"]}
        return tuple(source for corpus in self.tested_on for source in made_from.get(corpus, [corpus]))

    def settings(self) -> dict[str, Any]:
        model = {"char_embedding_size": 50, "hidden_size": 100, "num_hidden_layers": self.layers, "dropout": 0.25}
        schedule = Schedule(learning_rate=6e-3, batch_words=600, round_words=500_000, averaging=0.998, slowdowns=1)
        pass_through = 0.0 if self.is_2019 else 0.2
        settings = {
            "corpus": self.corpus,
            "pass_through": pass_through,
            "model": model,
            "schedule": schedule.settings(),
        }
        if self.corpus != LARGE_WIKI:
            return settings
        # Few sentences are read twice, so there is nothing for dropout to prevent.
        model |= {"hidden_size": 160, "dropout": 0.0}
        schedule = Schedule(2.5e-3, batch_words=1400, round_words=500_000, patience=2, averaging=0.997, annealing=45)
        return settings | {"model": model, "schedule": schedule.settings(), "muon": True}


@dataclass(frozen=True)
class TaggerRun:
    """A BiLSTM-CRF over frozen word vectors and characters.

    Attributes:
        vectors: `static`; `bert`; or `elmo`, which is a cased encoder beside the static vectors.
        truecaser: Where the case vectors come from or, without them, what truecases the input.
    """

    corpus: str
    vectors: str
    scenario: str
    case_vectors: str = "none"
    truecaser: TruecaserRun | None = None
    seed: int = 1

    @property
    def name(self) -> str:
        source = [self.truecaser.corpus] if self.truecaser and self.case_vectors != "none" else []
        return "-".join([self.corpus, self.vectors, self.scenario, self.case_vectors, *source, str(self.seed)])

    @property
    def task(self) -> str:
        return "pos" if self.corpus == "pos" else "ner"

    @property
    def reads_tweets(self) -> bool:
        return (self.corpus, self.vectors) == ("conll", ELMO)

    @property
    def corpora(self) -> tuple[str, ...]:
        return (self.corpus, "tweets") if self.reads_tweets else (self.corpus,)

    @property
    def encoders(self) -> tuple[str, ...]:
        return ("uncased_encoder", "cased_encoder") if self.vectors == ELMO else ("uncased_encoder",)

    def settings(self) -> dict[str, Any]:
        model = {"char_embedding_size": 16, "char_filters": 64, "lstm_hidden_size": 256, "lstm_layers": 1}
        gain = 0.03 if self.task == "pos" else 0.1
        # Over static vectors dev scores rise slowly and unevenly, and three flat rounds come well before the top.
        rate, patience = (4e-3, 6) if self.vectors == STATIC else (2e-3, 3)
        schedule = Schedule(rate, batch_words=400, round_words=125_000, min_gain=gain, patience=patience)
        return {
            "corpus": self.corpus,
            "scenario": self.scenario,
            "case_vectors": self.case_vectors,
            "truecaser": self.truecaser and self.truecaser.name,
            "static_size": 0 if self.vectors == BERT else LARGEST_STATIC_SIZE if self.corpus == "wnut" else 100,
            "encoder_layers": {STATIC: [], BERT: [9, 10, 11, 12], ELMO: [3, 4]}[self.vectors],
            "model": model | {"dropout": 0.35},
            "schedule": schedule.settings(),
        }


@dataclass(frozen=True)
class RecipeRun:
    """A fine-tuned encoder with the bundled truecaser. Its settings are a recipe of `run_tagger.py`."""

    corpus: str
    seed: int = 1
    opens_handles: bool = False
    encoders = ("uncased_encoder",)

    @property
    def recipe(self) -> str:
        return f"{self.corpus}-finetuned.json"

    @property
    def name(self) -> str:
        return "-".join([self.corpus, "finetuned", *(["open"] if self.opens_handles else []), str(self.seed)])

    @property
    def corpora(self) -> tuple[str, ...]:
        return (self.corpus,)


Run = TruecaserRun | TaggerRun | RecipeRun


@dataclass
class Result:
    """Scores are in points.

    Attributes:
        data: A digest of each corpus that was read, and the name of each encoder.
        dev_scores: The score after each round. The test scores are those of the best round's weights.
        stopped_rising: Whether the run ended because its dev score did, and not at a limit.
        seconds: Processor time spent in training. A process that drives a GPU is busy for about all of its run.
        device: `cpu`, or the GPU's name.
    """

    settings: dict[str, Any]
    seed: int
    data: dict[str, str]
    dev_scores: list[float]
    stopped_rising: bool
    seconds: int
    scores: dict[str, float]
    device: str = "cpu"


def rounded(scores: Mapping[str, float]) -> dict[str, float]:
    return {name: round(score, 2) for name, score in scores.items()}


def read_result(path: Path) -> Result:
    try:
        return Result(**read_json_object(str(path)))
    except TypeError:
        raise InputError(f"{path}: not the result of a run; move it away") from None


def read_results(folder: Path) -> dict[str, Result]:
    return {path.stem: read_result(path) for path in sorted(folder.glob("*.json"))}


def write_result(path: Path, result: Result) -> None:
    lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in asdict(result).items())
    with atomic_write(path) as file:
        file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())
