"""The optimisers that a `Trainer` does not offer: Muon for weight matrices, and a rate of its own for new layers."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from transformers import Trainer, TrainingArguments

from ..errors import InputError
from .lora import cpu_has_bfloat16

_MIN_MATRIX_SIDE = 16

Group = dict[str, Any]


class _WithoutBfloat16(TorchFunctionMode):
    """Muon always works in bfloat16, which a CPU may have to emulate, at more than the cost of the rest of a step."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].clone() if func is Tensor.bfloat16 and args[0].is_cpu else func(*args, **kwargs or {})


class MuonWithAdamW(torch.optim.Optimizer):
    """Muon for the groups that have `muon` set, and AdamW for the rest."""

    def __init__(self, groups: Iterable[Group]) -> None:
        if not hasattr(torch.optim, "Muon"):
            raise InputError(f"muon needs torch 2.9 or later, but {torch.__version__} is installed")
        self.parts: list[torch.optim.Optimizer] = []
        for group in groups:
            if group["muon"]:
                self.parts.append(torch.optim.Muon([group], momentum=0.9, adjust_lr_fn="match_rms_adamw"))
            else:
                self.parts.append(torch.optim.AdamW([group], fused=True))
        super().__init__([part.param_groups[0] for part in self.parts], {})

    def step(self, closure: Callable[[], float] | None = None) -> Any:
        # The schedule and a resumed checkpoint change this object's groups and state, so the parts are lent them.
        for part, group in zip(self.parts, self.param_groups, strict=True):
            part.param_groups, part.state = [group], self.state
            with nullcontext() if cpu_has_bfloat16() else _WithoutBfloat16():
                part.step()


def weight_groups(
    model: nn.Module, rate_of: Callable[[nn.Parameter], float], weight_decay: float, muon: bool
) -> Sequence[Group]:
    """The weights that train, by their rate, their decay and whether Muon takes them. Only matrices decay."""
    matrices = set()
    for layer in model.modules():
        if isinstance(layer, nn.Linear | nn.LSTM):
            for weight in layer.parameters():
                if weight.ndim == 2 and min(weight.shape) >= _MIN_MATRIX_SIDE:
                    matrices.add(weight)
    groups: dict[tuple[float, float, bool], list[nn.Parameter]] = {}
    for weight in model.parameters():
        if weight.requires_grad:
            decays = weight in matrices if muon else weight.ndim > 1
            settings = rate_of(weight), weight_decay if decays else 0.0, muon and weight in matrices
            groups.setdefault(settings, []).append(weight)
    return [
        {"params": group, "lr": rate, "weight_decay": decay, "muon": is_muon}
        for (rate, decay, is_muon), group in groups.items()
    ]


def make_optimiser(
    model: Any,
    training: TrainingArguments,
    muon: bool,
    head_rate: float | None = None,
    encoder: nn.Module | None = None,
) -> torch.optim.Optimizer | None:
    """All but `encoder` trains at `head_rate`. None stands for the Trainer's usual optimiser."""
    if head_rate is None and not muon:
        return None
    model.to(training.device)
    pretrained = set(encoder.parameters()) if encoder is not None else set()

    def rate_of(weight: nn.Parameter) -> float:
        return training.learning_rate if head_rate is None or weight in pretrained else head_rate

    groups = weight_groups(model, rate_of, training.weight_decay, muon)
    if muon:
        return MuonWithAdamW(groups)
    optimiser_class, options = Trainer.get_optimizer_cls_and_kwargs(training, model)
    return optimiser_class(groups, **options)
