"""Users' terms, and redaction."""

import json
import re

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

from hf_truecase import InputError, TagBatch, redact, tag
from hf_truecase.corpora.term_lists import read_typed_terms
from hf_truecase.text.alignment import follow, match_words
from hf_truecase.text.edits import Edit, apply_edits

CONTACTS = ["EMAIL", "PHONE", "CARD"]


def found(entities):
    return [(entity["word"], entity["entity_group"]) for entity in entities]


def test_terms_are_found_in_any_casing_by_every_way_in(cli, write):
    text, terms = "anna said that she took ZYRTEC in oslo", {"Zyrtec": "PRODUCT", "oslo": "org"}
    expected = [("anna", "PER"), ("ZYRTEC", "PRODUCT"), ("oslo", "ORG")]
    printed = cli("tag", "--terms", write("terms.json", json.dumps(terms)), stdin=text.encode()).output
    batch = TagBatch(terms=terms)({"text": [text]})["entities"][0]
    ways = tag(text, terms=terms), pipeline("robust-ner")(text, terms=terms), batch, json.loads(printed)["entities"]
    assert list(map(found, ways)) == [expected] * 4


def test_a_term_is_whole_words_and_cuts_no_longer_name_of_its_type():
    entities = tag("anna berg said that annals matter", terms={"anna": "PER"})
    assert found(entities) == [("anna berg", "PER")]


@pytest.mark.parametrize(
    "content",
    [
        'zyrtec,PRODUCT\n"acme, inc.",ORG\n',
        "\ufeffZyrtec\tproduct\r\n\r\n\t\r\nAcme, Inc.\tOrg\t\r\n",
        "My terms\n\nType; Term; Note\nPRODUCT; zyrtec; a drug\n;;\nORG; acme, inc.;\n",
        "zyrtec = PRODUCT\nacme, inc. = ORG",
        '{"zyrtec": "product", "acme, inc.": "ORG"}',
    ],
)
def test_a_list_of_terms_as_people_save_it(write, content):
    assert read_typed_terms(write("terms.txt", content)) == {"zyrtec": "PRODUCT", "acme, inc.": "ORG"}


def test_a_type_is_one_type_however_its_accent_is_stored(write):
    assert read_typed_terms(write("terms.csv", "a,cafe\u0301\nb,caf\xe9")) == {"a": "CAF\xc9", "b": "CAF\xc9"}


@pytest.mark.parametrize(
    ("content", "cause"), [("a,ORG\n\nb\n", "line 3: expected"), ("a,ORG\nA,PER", "line 2: A is PER")]
)
def test_a_bad_list_of_terms_is_named(write, content, cause):
    with pytest.raises(InputError, match=f"terms.csv, {cause}"):
        tag("a", terms=write("terms.csv", content))


def test_types_choose_what_goes():
    assert redact("call anna in oslo", types=["PER"]) == "call [PER] in oslo"
    assert redact(["call anna in oslo", ""]) == ["call [PER] in [LOC]", ""]
    assert redact("she took zyrtec", terms={"zyrtec": "DRUG"}, types=["drug"]) == "she took [DRUG]"
    with pytest.raises(InputError, match=r"'NAME' is not found.*PER"):
        redact("a", types=["NAME"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("write to a.o'neil+x@mail.example.org.", "write to [EMAIL]."),
        ("or to ops@corp.local", "or to [EMAIL]"),
        ("it is jo dot lee at example dot com okay", "it is [EMAIL] okay"),
        ("call (212) 555-0134 or +44 20 7946 0958", "call [PHONE] or [PHONE]"),
        ("ring 020 7946 0958", "ring [PHONE]"),
        ("it's two one two double five five oh one three four thanks", "it's [PHONE] thanks"),
        ("2125550134\n2125550135", "[PHONE]\n[PHONE]"),
        ("card 4111 1111 1111 1111 12 28", "card [CARD] 12 28"),
        ("amex 3782-822463-10005.", "amex [CARD]."),
        ("4111 1111\n1111 1111", "[CARD]\n[CARD]"),
        ("we sold 1500000 for 1,200,300.50 in 2019-2020, on 2021-03-04 at 10:30", None),
        ("one or two of them are at home", None),
    ],
)
def test_contact_details(text, expected):
    assert redact(text, types=CONTACTS) == (expected or text)


def test_a_name_found_once_goes_throughout_its_file(cli):
    lines = "see the qorvath file\n" + "nothing here\n" * 2500 + "my name is anna qorvath\n"
    assert cli("redact", "--types", "PER", stdin=lines.encode()).output.decode() == re.sub(
        "(anna )?qorvath", "[PER]", lines
    )


def test_a_name_that_is_a_common_word_stays_where_it_is_that_word():
    assert redact("i met will smith. we will see.", types=["PER"]) == "i met [PER]. we will see."


def test_a_name_over_two_cues_leaves_both_valid(cli, write):
    cues = "1\n00:00:01,000 --> 00:00:02,000\ni spoke to anna\n\n2\n00:00:02,000 --> 00:00:03,000\n<i>lindqvist</i>\n"
    output = cli("redact", write("a.srt", cues)).output.decode()
    assert [cue.plaintext for cue in pysubs2.SSAFile.from_string(output)] == ["i spoke to [PER]", "[PER]"]


def test_no_copy_in_a_recognisers_file_keeps_a_name(cli, write):
    words = [{"word": f" {word}", "start": at, "end": at + 1} for at, word in enumerate(["call", "anna", "berg"])]
    first = {"id": 7, "text": " call anna berg", "tokens": [818, 12899], "words": words}
    stored = {"text": " call anna berg right now", "segments": [first, {"text": " right now", "tokens": [558, 586]}]}
    done = json.loads(cli("redact", write("a.json", json.dumps(stored))).output)
    assert done["text"] == " call [PER] right now" and not re.search("anna|berg", json.dumps(done))
    assert [segment["tokens"] for segment in done["segments"]] == [[0, 0], [558, 586]] and done["segments"][0][
        "id"
    ] == 7

    tokens = [{"text": text, "id": 50 + at} for at, text in enumerate([" call", " an", "na", ",000"])]
    stored = {"transcription": [{"text": " call anna,000", "tokens": tokens}]}
    tokens = json.loads(cli("redact", write("b.json", json.dumps(stored))).output)["transcription"][0]["tokens"]
    assert [(token["text"], token["id"]) for token in tokens] == [(" call", 0), (" [PER]", 0), ("", 0), (",000", 0)]


def test_a_copy_that_spells_a_name_differently_loses_all_of_it():
    text, copy = "call anna berg", "call anna burke"
    matches, _ = match_words(text, 0, len(text), copy)
    edits = follow(text, [Edit(5, 14, "[PER]")], copy, matches, [Edit(5, 15, "[PER]")])
    assert apply_edits(copy, edits) == "call [PER]"


def test_a_name_outside_the_chosen_field_is_warned_of(cli, write):
    with pytest.warns(UserWarning, match="still stands outside"):
        done = cli("redact", write("a.csv", "who,note\nLindqvist,i called anna lindqvist\n"), "--field", "note")
    assert done.output == b"who,note\nLindqvist,i called [PER]\n"


@given(st.lists(st.sampled_from(["anna", "oslo", "in", "<b>", "é", "4111", "a@b.org", " ", " ", "\n", ".", "’s"])))
def test_all_but_what_is_replaced_stays(parts):
    text = "".join(parts)
    kept = re.split(r"\[[A-Z]+\]", redact(text))
    assert re.fullmatch("[^\n]+".join(map(re.escape, kept)), text)
