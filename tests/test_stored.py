"""What users stored with a release opens in every later one. The fixtures are never written again."""

import json

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

import hf_truecase

from .tiny import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
CASES = [
    pytest.param(file.parent, case, id=f"{file.parent.name}-{case['checkpoint']}-{case['backend']}")
    for file in sorted(FIXTURES.glob("*/expected.json"))
    for case in json.loads(file.read_text())
]


@pytest.mark.parametrize(("folder", "case"), CASES)
@pytest.mark.usefixtures("stub_models")
def test_a_stored_checkpoint_gives_what_it_gave(folder, case):
    path, text = folder / case["checkpoint"], case["text"]
    if "cased" in case:
        assert hf_truecase.truecase(text, model=path, backend=case["backend"]) == case["cased"]
    elif "punctuated" in case:
        assert hf_truecase.punctuate(text, model=path, backend=case["backend"], case=False) == case["punctuated"]
    else:
        found = hf_truecase.tag(text, model=path, backend=case["backend"])
        assert found == [entity | {"score": pytest.approx(entity["score"], abs=0.01)} for entity in case["entities"]]
    if "logits" in case:
        logits = AutoModel.from_pretrained(path)(
            **AutoTokenizer.from_pretrained(path)(text, return_tensors="pt")
        ).logits
        torch.testing.assert_close(logits[0].softmax(-1), torch.tensor(case["logits"]).softmax(-1), atol=1e-3, rtol=0)


@pytest.mark.usefixtures("stub_models")
def test_a_stored_word_list_is_read():
    cased = hf_truecase.truecase("we use grpc at acme cloud", words=FIXTURES / "format-1" / "words.txt")
    assert cased == "We use gRPC at Acme Cloud"
