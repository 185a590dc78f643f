"""Users' terms, and redaction."""

import json
import pickle
import re
import shutil
from dataclasses import asdict

import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import pipeline

from hf_truecase import InputError, RedactBatch, Redactor, TagBatch, redact, tag
from hf_truecase.corpora.term_lists import read_typed_terms
from hf_truecase.tasks.redaction.thresholds import Thresholds
from hf_truecase.text.alignment import follow, match_words
from hf_truecase.text.edits import Edit, apply_edits


def found(entities):
    return [(entity["word"], entity["entity_group"]) for entity in entities]


@pytest.mark.usefixtures("stub_models")
def test_terms_are_found_in_any_casing_by_every_way_in(cli, write):
    text, terms = "anna took ZYRTEC in oslo", {"Zyrtec": "PRODUCT", "oslo": "org"}
    expected = [("anna", "PER"), ("ZYRTEC", "PRODUCT"), ("oslo", "ORG")]
    printed = cli("tag", "--terms", write("terms.json", json.dumps(terms)), stdin=text.encode()).output
    batch = TagBatch(terms=terms)({"text": [text]})["entities"][0]
    ways = tag(text, terms=terms), pipeline("robust-ner")(text, terms=terms), batch, json.loads(printed)["entities"]
    assert list(map(found, ways)) == [expected] * 4


@pytest.mark.usefixtures("stub_models")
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


@pytest.mark.usefixtures("stub_models")
def test_types_choose_what_goes():
    assert redact("call anna in oslo", types=["PER"]) == "call [PER] in oslo"
    assert redact(["call anna in oslo", ""]) == ["call [PER] in [LOC]", ""]
    assert redact("she took zyrtec", terms={"zyrtec": "DRUG"}, types=["drug"]) == "she took [DRUG]"
    with pytest.raises(InputError, match=r"'NAME' is not found.*PER"):
        redact("a", types=["NAME"])


@pytest.mark.usefixtures("stub_models")
def test_a_name_over_two_cues_leaves_both_valid(cli, write):
    cues = "1\n00:00:01,000 --> 00:00:02,000\ni spoke to anna\n\n2\n00:00:02,000 --> 00:00:03,000\n<i>lindqvist</i>\n"
    output = cli("redact", write("a.srt", cues)).output.decode()
    assert [cue.plaintext for cue in pysubs2.SSAFile.from_string(output)] == ["i spoke to [PER]", "[PER]"]


@pytest.mark.usefixtures("stub_models")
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
    assert [(token["text"], token["id"]) for token in tokens] == [(" call", 0), (" [PER]", 0), (",[ID]", 0)]


def test_a_copy_that_spells_a_name_differently_loses_all_of_it():
    text, copy = "call anna berg", "call anna burke"
    matches, _ = match_words(text, 0, len(text), copy)
    edits = follow(text, [Edit(5, 14, "[PER]")], copy, matches, [Edit(5, 15, "[PER]")], recases=False)
    assert apply_edits(copy, edits) == "call [PER]"


def test_an_abbreviation_is_not_found_again_as_a_word():
    text = "the U.S. told us so"
    assert redact(text, terms={"U.S.": "LAND"}, types=["LAND"]) == "the [LAND] told us so"


@pytest.mark.usefixtures("stub_models")
def test_a_field_for_a_name_goes_whole_but_a_role_stays(cli, write):
    table = write("a.csv", "sep=,\nname,speaker,first_name\n넴왝띌 꽜됩,Speaker 2,Will\n")
    assert cli("redact", table, "--types", "PER").output == b"sep=,\nname,speaker,first_name\n[PER],Speaker 2,[PER]\n"


@pytest.mark.usefixtures("stub_models")
def test_words_to_keep_stay_but_not_within_an_address(cli, write):
    text = "anna berg of ACME wrote from anna@acme.com"
    assert redact(text, keep=["Acme"]) == "[PER] of ACME wrote from [EMAIL]"
    assert redact(text, keep=["Acme", "anna", "anna@acme.com"]) == "anna [PER] of ACME wrote from anna@acme.com"
    done = cli(
        "redact", "--keep", write("keep.txt", "New York Times\n"), stdin=b"we left new york\nthe new york times\n"
    )
    assert done == (0, b"we left [LOC]\nthe new york times\n", "")


@pytest.mark.usefixtures("stub_models")
def test_each_person_and_number_has_one_number_in_a_document():
    text = "anna berg paid omar lopez. berg called 415 555 0132, that is four one five five five five oh one three two"
    assert redact(text, numbered=True) == "[PER_1] paid [PER_2]. [PER_1] called [PHONE_1], that is [PHONE_1]"
    assert redact(["[PER_4] paid omar lopez", "omar lopez paid"], numbered=True) == [
        "[PER_4] paid [PER_5]",
        "[PER_1] paid",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my last name is spelled q o r v a t h", "my last name is spelled [PER]"),
        ("the name is L-I-N-D, as I said", "the name is [PER], as I said"),
        ("it is spelled b as in boy, e, double r, g", "it is spelled [PER]"),
        ("my name is bravo echo romeo golf", "my name is [PER]"),
        ("maria_lopez92: it is broken", "[PER]: it is broken"),
        ("[09:15] <qorv> it is broken", "[09:15] <[PER]> it is broken"),
        ("ask @qorv about it", "ask @[PER] about it"),
        ("it is in /home/qorv/notes", "it is in /home/[PER]/notes"),
        ("see https://example.com/staff/Maria%20Lopez?a=1", "see https://example.com/staff/[PER]?a=1"),
        ("maria lopez made the page mlopez.html", "[PER] made the page [PER].html"),
        ("\x1b[32mMaria Lopez\x1b[0m and <b>Omar</b> Berg", "\x1b[32m[PER]\x1b[0m and <b>[PER]</b> [PER]"),
        ("ask Maria Lo\u200bpez", "ask [PER]"),
    ],
)
@pytest.mark.usefixtures("stub_models")
def test_a_name_goes_however_it_is_written(text, expected):
    assert redact(text, types=["PER"]) == expected


@given(
    parts=st.lists(
        st.sampled_from(
            [
                "anna berg",
                "dr",
                "oslo",
                "the",
                "of",
                "bank",
                "said",
                "415 555 0132",
                "12",
                "a@b.org",
                ",",
                "\n",
                "[PER]",
            ]
        ),
        max_size=120,
    ),
    numbered=st.booleans(),
)
@settings(max_examples=20)
def test_redacting_twice_changes_nothing(parts, numbered):
    once = redact(" ".join(parts), numbered=numbered)
    assert redact(once, numbered=numbered) == once


def test_the_object_and_the_batch_give_what_the_call_gives():
    options = {"terms": {"zyrtec": "DRUG"}, "types": ["DRUG", "ID"], "numbered": True}
    text, expected = "zyrtec for account 99812", "[DRUG_1] for account [ID_1]"
    batch = pickle.loads(pickle.dumps(RedactBatch("text", **options)))
    assert batch({"text": [text, None]})["text"] == [expected, None]
    assert Redactor.from_pretrained(**options)(text) == redact(text, **options) == expected


@pytest.mark.usefixtures("stub_models")
def test_tag_gives_the_contacts_by_every_way_in(cli):
    text = "my ssn is 536-90-4399 or write to a%40b.org"
    printed = json.loads(cli("tag", "--contacts", stdin=text.encode()).output)["entities"]
    batch = TagBatch(contacts=True)({"text": [text]})["entities"][0]
    for entities in (tag(text, contacts=True), pipeline("robust-ner")(text, contacts=True), batch, printed):
        assert found(entities)[-2:] == [("536-90-4399", "ID"), ("a%40b.org", "EMAIL")]
    assert "ID" not in dict(found(tag(text))).values()


def test_the_thresholds_are_the_checkpoints_own(models, tmp_path):
    config = shutil.copytree(models.trained_tagger(scenario="uncased"), tmp_path / "model") / "config.json"
    stored = json.loads(config.read_text())
    results = []
    for probability in (1e-30, 1):
        config.write_text(json.dumps(stored | {"redaction": dict.fromkeys(asdict(Thresholds()), probability)}))
        results.append(redact("went", model=config.parent))
    assert results[0].startswith("[") and results[1] == "went"
    config.write_text(json.dumps(stored | {"redaction": {"person": "low"}}))
    with pytest.raises(InputError, match="thresholds are not valid"):
        redact("went", model=config.parent)


@given(st.lists(st.sampled_from(["anna", "oslo", "in", "<b>", "é", "4111", "a@b.org", " ", " ", "\n", ".", "’s"])))
def test_all_but_what_is_replaced_stays(parts):
    text = "".join(parts)
    kept = re.split(r"\[[A-Z]+\]", redact(text, language="en"))
    assert re.fullmatch("[^\n]+".join(map(re.escape, kept)), text)
