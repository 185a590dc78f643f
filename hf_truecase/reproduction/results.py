"""The JSON file that each finished run leaves."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.atomic import atomic_write
from ..formats.plain import read_json_object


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
