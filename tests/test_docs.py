import re

import pytest

from .tiny import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("model_cards/*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in re.findall(r"(?s)```python\n(.*?)```", page.read_text())
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_python_examples_run_and_hold(code, capsys):
    """An example states its result in an `assert`, or in a comment after a `print`."""
    exec(code, {})
    printed = re.findall(r"(?m)^print\(.*\)  # (.*)$", code)
    assert printed or "assert " in code
    assert capsys.readouterr().out.splitlines() == printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
