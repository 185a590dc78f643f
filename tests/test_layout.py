import re

import pytest

from .tiny import ROOT

# Each may import only those before it. `api` belongs with `inference`.
LAYERS = ["models", "text", "formats", "inference", "evaluation", "sharing", "training", "reproduction", "benchmark"]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    source = "".join(file.read_text() for file in (ROOT / "hf_truecase" / layer).glob("*.py"))
    imported = {"inference" if name == "api" else name for name in re.findall(r"from \.\.(\w*)", source)}
    assert not imported & {*LAYERS[LAYERS.index(layer) + 1 :], "cli", "cli_parser"}
    assert layer != "models" or not imported  # A checkpoint carries that folder's files alone.


def test_the_wheel_lists_every_package():
    listed = set(re.findall(r'"hf_truecase\.(\w+)"', (ROOT / "pyproject.toml").read_text()))
    assert {file.parent.name for file in ROOT.glob("hf_truecase/*/__init__.py")} == set(LAYERS) <= listed
