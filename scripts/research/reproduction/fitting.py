"""Training a small model until its dev score stops rising.

The `Trainer` makes each batch anew, and saves frozen weights too. Over stored vectors that would be much of a run.
"""

import json
import logging
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn
from transformers import set_seed

from hf_truecase.storage.writing import atomic_write
from hf_truecase.training.optimisers import MuonWithAdamW, weight_groups
from hf_truecase.training.runs import moved

from .experiments import Schedule

logger = logging.getLogger(__name__)

Batch = Mapping[str, Tensor]
_MAX_GRADIENT_NORM = 1.0
_WARMUP_STEPS = 30
_SLOWDOWN = 0.2
_MUON_DECAY = 0.03


@dataclass
class Progress:
    dev_scores: list[float] = field(default_factory=list)
    steps: int = 0
    seconds: float = 0.0


def _stalls(scores: list[float], schedule: Schedule) -> int:
    """How often `patience` rounds have added too little. A model that still finds nothing has not begun to rise."""
    count, start = 0, max(schedule.annealing, 1)
    while start + schedule.patience <= len(scores):
        best = max(scores[:start])
        has_stalled = best > 0 and max(scores[start : start + schedule.patience]) < best + schedule.min_gain
        count += has_stalled
        start += schedule.patience if has_stalled else 1
    return count


def has_stopped_rising(scores: list[float], schedule: Schedule) -> bool:
    return _stalls(scores, schedule) > schedule.slowdowns


def next_learning_rate(scores: list[float], schedule: Schedule) -> float:
    annealed = max(schedule.annealing - len(scores), 1) / max(schedule.annealing, 1)
    return schedule.learning_rate * annealed * _SLOWDOWN ** _stalls(scores, schedule)


class _Learner:
    """A model's trainable weights, with their optimiser, their moving average and the best average so far."""

    def __init__(self, model: nn.Module, schedule: Schedule, muon: bool) -> None:
        self.model, self.schedule, self.progress = model, schedule, Progress()
        self.weights: list[Tensor] = [weight for weight in model.train().parameters() if weight.requires_grad]
        self.average, self.best = self.copy(), self.copy()
        self.optimizer = (
            MuonWithAdamW(weight_groups(model, lambda _: schedule.learning_rate, _MUON_DECAY, muon))
            if muon
            else torch.optim.Adam(self.weights, schedule.learning_rate, fused=True)
        )

    def copy(self) -> list[Tensor]:
        return [weight.detach().clone() for weight in self.weights]

    @torch.no_grad()
    def use(self, values: list[Tensor]) -> None:
        for weight, value in zip(self.weights, values, strict=True):
            weight.copy_(value)

    def step(self, batch: Batch, learning_rate: float) -> None:
        steps = self.progress.steps = self.progress.steps + 1
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate * min(steps / _WARMUP_STEPS, 1)
        self.model(**moved(batch, self.weights[0].device)).loss.backward()
        nn.utils.clip_grad_norm_(self.weights, _MAX_GRADIENT_NORM)
        self.optimizer.step()
        self.optimizer.zero_grad()
        # The average is short at first, so that the random start soon leaves it.
        share = max(1 - self.schedule.averaging, 9 / (steps + 10))
        for average, weight in zip(self.average, self.weights, strict=True):
            average.lerp_(weight.detach(), share)

    @torch.no_grad()
    def judge(self, dev_score: Callable[[], float]) -> None:
        current, scores = self.copy(), self.progress.dev_scores
        self.use(self.average)
        self.model.eval()
        scores.append(dev_score())
        if scores[-1] >= max(scores):
            self.best = self.copy()
        self.use(current)
        self.model.train()

    def save(self, path: Path) -> None:
        tensors: dict[str, Tensor] = {}
        for index, weight in enumerate(self.weights):
            own = {"weight": weight.detach(), "average": self.average[index], "best": self.best[index]}
            tensors |= {f"{index} {name}": value for name, value in (own | self.optimizer.state[weight]).items()}
        with atomic_write(path) as file:
            file.write(save(tensors, {"progress": json.dumps(asdict(self.progress))}))

    def load(self, path: Path) -> None:
        with safe_open(path, "pt") as stored:
            self.progress = Progress(**json.loads(stored.metadata()["progress"]))
            states: list[dict[str, Tensor]] = [{} for _ in self.weights]
            for key in stored.offset_keys():
                index, name = key.split()
                states[int(index)][name] = stored.get_tensor(key).to(self.weights[0].device, copy=True)
        current, self.average, self.best = ([own.pop(name) for own in states] for name in ("weight", "average", "best"))
        self.use(current)
        self.optimizer.state.update(zip(self.weights, states, strict=True))


def fit(
    model: nn.Module,
    batches_of_round: Callable[[int], Iterable[Batch]],
    dev_score: Callable[[], float],
    schedule: Schedule,
    seed: int,
    checkpoint: Path,
    muon: bool = False,
) -> Progress:
    """Leave `model` with its best weights, in eval mode. A run goes on from `checkpoint` as if it had never stopped."""
    learner = _Learner(model, schedule, muon)
    if checkpoint.exists():
        learner.load(checkpoint)
    progress = learner.progress
    while (done := len(progress.dev_scores)) < schedule.max_rounds:
        if has_stopped_rising(progress.dev_scores, schedule):
            break
        started = time.process_time()
        set_seed(seed * schedule.max_rounds + done)
        learning_rate = next_learning_rate(progress.dev_scores, schedule)
        for batch in batches_of_round(done):
            learner.step(batch, learning_rate)
        learner.judge(dev_score)
        progress.seconds += time.process_time() - started
        learner.save(checkpoint)
        logger.info("%s: round %d, dev %.2f", checkpoint.stem, done + 1, progress.dev_scores[-1])
    learner.use(learner.best)
    model.eval()
    return progress


def round_share(count: int, words: int, schedule: Schedule, seed: int, number: int) -> list[int]:
    """Which of `count` items, of `words` words in all, a round reads. Each epoch has its own order."""
    rounds_in_epoch = min(-(-words // schedule.round_words), count)
    epoch, part = divmod(number, rounds_in_epoch)
    order = torch.randperm(count, generator=torch.Generator().manual_seed(seed * schedule.max_rounds + epoch))
    return order[part::rounds_in_epoch].tolist()
