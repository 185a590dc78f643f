"""What the bundled tagger redacts."""

import re

from hf_truecase import redact


def test_a_name_found_once_goes_throughout_its_file(cli):
    lines = "see the qorvath file\n" + "nothing here\n" * 2500 + "my name is anna qorvath\n"
    assert cli("redact", "--types", "PER", stdin=lines.encode()).output.decode() == re.sub(
        "(anna )?qorvath", "[PER]", lines
    )


def test_a_false_or_common_name_does_not_spread():
    text = "the zorblat is here. we saw the other one, and mark it down."
    assert redact(text, terms={"the zorblat": "STAFF"}, types=["STAFF"]) == text.replace("the zorblat", "[STAFF]")
    assert (
        redact("i met will smith. we will see. smith left.", types=["PER"]) == "i met [PER]. we will see. [PER] left."
    )
