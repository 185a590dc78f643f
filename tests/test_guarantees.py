"""The guarantees on text, over arbitrary Unicode."""

import json
import sys
import unicodedata
from itertools import pairwise

import pytest
import regex
from hypothesis import example, given
from hypothesis import strategies as st

from hf_truecase import Punctuator, Redactor, punctuate, tag, truecase
from hf_truecase.models.letter_case import apply_case, lower, upper
from hf_truecase.models.words import WORD_PATTERN, split_with_gaps, split_words
from hf_truecase.text.edits import Passage, apply_edits

AWKWARD = [
    *"İıßẞﬁǅǆŉµÿſΣσςᾳᾼΐKÅⅷⓐ\u0345\u0301\u200b\u200d\u00a0\u00ad\ufeff\u202e\u2028\x00\x1c\x85\r\n\t😀中שა𐐀\ud800",
    *[" ", " ", " ", ". ", "\n\n", "'s", "n't", "`", "[", "]", "@", "#", "http://", "[SEP]", "<s>", "SPEAKER_1: "],
    *["paris", "LONDON", "anna berg", "İstanbul", "ΟΔΟΣ", "straße", "rene\u0301e", "iphone", "u.s."],
]
# Some of these texts are taken for other languages.
pytestmark = pytest.mark.filterwarnings("ignore:a text is in")
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=30).map("".join)


def differs_in_case_alone(before, after):
    return len(before) == len(after) and all(
        old == new or (old.upper() == new.upper() and len(old.upper()) == 1)
        for old, new in zip(before, after, strict=True)
    )


def spans(entities):
    return [(entity["entity_group"], entity["start"], entity["end"]) for entity in entities]


@pytest.fixture(params=["bundled", "char", "word"])
def truecaser(request, models):
    """Random weights put capitals everywhere, which tries the code harder than good weights do."""
    return "truecaser-en" if request.param == "bundled" else models.truecaser(request.param)


@pytest.fixture(params=["bundled", "ours", "bert-cased", "roberta", "xlm-roberta"])
def tagger(request, models):
    if request.param == "bundled":
        return "ner-en"
    return models.tagger() if request.param == "ours" else models.stock_tagger(request.param)


def test_every_character_keeps_its_identity_in_either_case():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    cased = "".join(char for char in everything if char.lower() != char or char.upper() != char)
    for changed in (lower(cased), upper(cased), apply_case(cased, [True] * len(cased))):
        assert differs_in_case_alone(cased, changed)
    assert (lower("İẞ"), upper("ßﬁıµ")) == ("İẞ", "ßﬁıµ")


@given(text=texts, keep_case=st.booleans(), words=st.lists(texts, max_size=2))
@example(text="straße ﬁn İzmir", keep_case=False, words=["STRASSE", "FIN", "izmir"])
def test_only_case_changes(truecaser, text, keep_case, words):
    assert differs_in_case_alone(text, truecase(text, model=truecaser, keep_case=keep_case, words=words))


@given(text=texts)
@example(text="anna \ud800 berg")
def test_offsets_point_into_the_text(tagger, text):
    position = 0
    for entity in tag(text, model=tagger):
        assert position <= entity["start"] < entity["end"]
        assert entity["word"] == text[entity["start"] : entity["end"]]
        assert 0 <= entity["score"] <= 1
        position = json.loads(json.dumps(entity))["end"]


@given(batch=st.lists(texts, max_size=4))
def test_casing_does_not_depend_on_neighbours(truecaser, batch):
    assert truecase(batch, model=truecaser) == [truecase(text, model=truecaser) for text in batch]


@given(batch=st.lists(texts, max_size=3))
def test_spans_do_not_depend_on_neighbours(tagger, batch):
    assert list(map(spans, tag(batch, model=tagger))) == [spans(tag(text, model=tagger)) for text in batch]


@given(batch=st.lists(texts, max_size=3), numbered=st.booleans())
def test_redaction_is_final_and_does_not_depend_on_neighbours(batch, numbered):
    redactor = Redactor.from_pretrained(numbered=numbered, language="en")
    redacted = redactor(batch)
    assert redacted == list(map(redactor, batch)) == redactor(redacted)


@pytest.fixture(params=["bundled", "commas"])
def punctuator(request, models):
    return "punctuator-en" if request.param == "bundled" else models.punctuator(bias="COMMA")


@given(text=texts)
@example(text="see <b>h</b>ello , at&amp;t &nbsp; 3.5 and a\u0301 [x] \ud800 so")
def test_punctuate_only_adds_marks_at_the_ends_of_words(punctuator, text):
    marks = Punctuator.from_pretrained(punctuator, case=False).edits([Passage(text)])[0]
    for start, end, mark in marks:
        assert start == end and mark in (",", ".", "?")
        assert not regex.match(r"[\s,.?!;:]", text[start - 1]) and not regex.match(r"\w|\s*[,.?!;:]", text[end:])
    assert punctuate(text, model=punctuator, case=False) == apply_edits(text, marks)
    assert differs_in_case_alone(apply_edits(text, marks), punctuate(text, model=punctuator, language="en"))


@given(text=texts, language=st.sampled_from(["de", "es", "fr", "nl"]))
def test_other_languages_get_only_marks_and_case(text, language):
    assert differs_in_case_alone(text, truecase(text, language=language))
    written = punctuate(text, language=language)
    assert differs_in_case_alone(*(regex.sub(r" ?\?|[,.¿]", "", side) for side in (text, written)))


@given(batch=st.lists(texts, max_size=3))
def test_marks_do_not_depend_on_neighbours(batch):
    assert punctuate(batch) == list(map(punctuate, batch))


@given(text=texts, cuts=st.lists(st.integers(0, 200), max_size=20))
def test_a_stream_does_not_depend_on_its_chunks(text, cuts):
    text, stream = (
        f"so where did you {text} go and then we left for rome {text} it was late",
        Punctuator.from_pretrained().stream(),
    )
    whole = stream.feed(text) + stream.finish()
    chunks = [text[start:end] for start, end in pairwise([0, *sorted(cuts), 10_000])]
    assert "".join(map(stream.feed, chunks)) + stream.finish() == whole
    assert differs_in_case_alone(*(regex.sub("[,.?]", "", side) for side in (text, whole)))


accented = st.lists(st.sampled_from(["renée", "zoë", "são paulo", "école", "ångström", "việt nam", "in", "met"]))


@given(words=accented)
def test_composed_and_decomposed_accents_agree(truecaser, words):
    composed = " ".join(words)
    result = truecase(unicodedata.normalize("NFD", composed), model=truecaser)
    assert result == unicodedata.normalize("NFD", truecase(composed, model=truecaser))


@given(words=accented)
def test_composed_and_decomposed_accents_give_the_same_entities(tagger, words):
    composed, decomposed = tag([unicodedata.normalize(form, " ".join(words)) for form in ("NFC", "NFD")], model=tagger)
    assert [entity["word"] for entity in composed] == [unicodedata.normalize("NFC", e["word"]) for e in decomposed]


@pytest.mark.usefixtures("stub_models")
def test_a_transcript_of_50000_words_is_truecased_alike_throughout():
    # Eleven words, which no window's length is a multiple of.
    phrase = "and then we flew to london and met maria there again "
    result = truecase(phrase * 4600)
    assert result[len(phrase) :] == "and then we flew to London and met Maria there again " * 4599


@pytest.mark.usefixtures("stub_models")
def test_a_long_transcript_is_tagged_alike_throughout():
    entities = tag("and then we flew to new york and met maria lopez there again " * 300)
    assert [entity["word"] for entity in entities] == ["new york", "maria lopez"] * 300


@pytest.mark.parametrize("stock", [False, True], ids=["ours", "stock"])
def test_every_word_is_read_by_a_model_with_short_windows(models, stock):
    text = "Li Wei flew to New York . " * 60 + "x" * 200 + " . Omar went to Lima ."
    words = tag(text, model=models.trained_tagger(task="pos", stock_model=stock))
    assert "".join(word["word"] for word in words) == text.replace(" ", "")


@pytest.mark.usefixtures("stub_models")
def test_a_word_of_ten_megabytes_is_passed_over():
    blob = "ab" * 5_000_000
    assert truecase(f"we left paris {blob} for london") == f"We left Paris {blob} for London"
    assert [entity["word"] for entity in tag(f"we left paris {blob} for london")] == ["paris", "london"]


@given(text=texts | st.text("anNtT'’ .é×9_\t–") | st.text("ab", min_size=60))
def test_the_quick_word_pattern_finds_the_same_words(text):
    assert split_words(text) == split_with_gaps(text)[1::2] == regex.findall(WORD_PATTERN, text)
