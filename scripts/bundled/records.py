"""Made-up lines that bring lists of names into the training text."""

import random
from collections.abc import Iterator
from dataclasses import MISSING, dataclass
from pathlib import Path

from hf_truecase.languages.en.postal import ZIP_RANGES
from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_lines
from hf_truecase.storage.writing import atomic_write
from preparation.templates import Fillers, fill_templates


@dataclass
class RecordArguments:
    output_file: str = option(MISSING, "Gets the lines.")
    name_files: list[str] = option([], "A name on each line. `cities.txt` fills the slot `{cities}`.")
    templates: str = option("scripts/recipes/inputs/records.txt", "One on each line.")
    lines: int = option(100_000, "How many lines to make.")
    seed: int = option(0, "Seed of the draws.")


def _in_turn(names: list[str], rng: random.Random) -> Iterator[str]:
    """Every name is used once before any is used again."""
    while names:
        yield from rng.sample(names, len(names))


def write_records(arguments: RecordArguments) -> None:
    """Make up well-cased lines, such as records and addresses, from templates and lists of names."""
    rng = random.Random(arguments.seed)

    def state_and_zip() -> str:
        state, ranges = rng.choice(list(ZIP_RANGES.items()))
        return f"{state} {rng.randint(*map(int, rng.choice(ranges).split('-'))):03}{rng.randrange(100):02}"

    fillers: Fillers = {"state and zip": state_and_zip}
    for path in arguments.name_files:
        names = [name for name in read_lines(path) if name.strip() and {*"{}|"}.isdisjoint(name)]
        fillers[Path(path).name.split(".")[0]] = _in_turn(names, rng).__next__
    templates = list(filter(str.strip, read_lines(arguments.templates)))
    with atomic_write(arguments.output_file) as output:
        output.writelines(f"{line}\n".encode() for line in fill_templates(templates, fillers, arguments.lines, rng))
