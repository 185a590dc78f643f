"""Each kind of protected span finds its own examples."""

import pytest

from hf_truecase.text.protected import KINDS, Protected, protected_spans

# What some kinds must follow.
BEFORE = {"unit": "5 "}
EXAMPLES = [
    pytest.param(name, example, id=f"{name}-{example[:20]}") for name in KINDS for example in KINDS[name].examples
]


@pytest.mark.parametrize(("kind", "example"), EXAMPLES)
def test_an_example_is_one_whole_span_of_its_kind(kind, example):
    before = BEFORE.get(kind, "")
    assert list(protected_spans(f"{before}{example} and so on")) == [
        Protected(len(before), len(before + example), kind)
    ]
