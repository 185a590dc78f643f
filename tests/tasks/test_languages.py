"""Each text goes to the model for its language, and is written by that language's rules."""

import json
import re
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

from hf_truecase import InputError, PunctuateBatch, Punctuator, pretrained, punctuate, redact, tag, truecase

pytestmark = pytest.mark.usefixtures("stub_models")

GERMAN, SWEDISH = "wo ist der bahnhof ich weiß es nicht", "jag vet inte när tåget kommer till OSLO"
GERMAN_WRITTEN = "Wo ist der Bahnhof? Ich weiß es nicht."


@pytest.mark.parametrize(
    ("language", "raw", "written"),
    [
        ("de", GERMAN, GERMAN_WRITTEN),
        (
            "de",
            "die gmbh zieht am 3. oktober um, z. b. nach berlin",
            "Die GmbH zieht am 3. Oktober um, z. b. nach Berlin.",
        ),
        ("de", "sie kam am 3. tag. dann nicht mehr", "Sie kam am 3. tag. Dann nicht mehr."),
        ("de", "„wo ist sie?“ fragte er", "„Wo ist sie?“ fragte er."),
        ("es", "dónde está madrid yo no lo sé", "¿Dónde está Madrid? Yo no lo sé."),
        ("es", "y tú dónde vives ahora", "Y tú, ¿dónde vives ahora?"),
        ("es", "¿vives ahora en madrid", "¿Vives ahora en Madrid?"),
        ("es", "vives ahora en madrid?", "¿Vives ahora en Madrid?"),
        ("fr", "où va l'europe je ne sais pas", "Où va l'Europe ? Je ne sais pas."),
        ("fr", "l'europe est là ? oui elle est là", "L'Europe est là ? Oui elle est là."),
        ("nl", "ijs ligt op de ijssel bij 's-hertogenbosch", "IJs ligt op de IJssel bij 's-Hertogenbosch."),
        ("nl", "'t is koud ik ga 's ochtends niet", "'t Is koud. Ik ga 's ochtends niet."),
        ("it", "non so se i b m vanno con mcdonald", "Non so se i b m vanno con mcdonald."),
        ("pt", "o sr. silva não está aqui", "O sr. Silva não está aqui."),
    ],
)
def test_each_language_is_written_by_its_rules(language, raw, written):
    assert punctuate(raw, language=language) == written
    assert punctuate(written, language=language) == written
    assert truecase(written.lower(), language=language) == written


def test_a_call_judges_each_text_and_leaves_an_unknown_language_with_one_message():
    texts = [GERMAN, "we left oslo", SWEDISH, "ok", SWEDISH]
    with pytest.warns(UserWarning, match="Swedish, which no small model knows.*accurate") as caught:
        assert punctuate(texts) == [GERMAN_WRITTEN, "We left Oslo.", SWEDISH, "Ok.", SWEDISH]
    assert len(caught) == 1
    with pytest.warns(UserWarning, match="Swedish"):
        assert truecase(texts[1:3]) == ["We left Oslo", SWEDISH]


def test_a_named_language_or_model_is_always_used():
    assert punctuate("berlin", language="German") == "Berlin."
    assert punctuate(SWEDISH.lower(), language="en").endswith("till Oslo.")
    assert truecase(GERMAN, model="truecaser-en") == "Wo ist der bahnhof ich weiß es nicht"
    assert punctuate(GERMAN, model="punctuator-en") == "Wo ist der Bahnhof ich weiß es nicht."
    assert punctuate(["où ça", GERMAN], model="punctuator-multi") == ["Où ça ?", GERMAN_WRITTEN]
    with pytest.warns(UserWarning, match="Swedish"):
        assert punctuate("we left oslo", language="sv") == "we left oslo"


def test_options_hold_in_other_languages():
    assert punctuate(GERMAN, case=False) == "wo ist der bahnhof? ich weiß es nicht."
    assert punctuate(GERMAN, words=["NICHT"]).endswith("es NICHT.")
    assert truecase("ich mag das neue iphone nicht", hints=["iPhone"]) == "Ich mag das neue iPhone nicht"
    assert truecase("ich mag die katze nicht", style="title") == "Ich mag die Katze nicht"
    assert truecase("ich kenne Frau Müller nicht") == "Ich kenne Frau Müller nicht"
    marked = "<i>k</i>atze ist nicht hier, siehe https://example.org/eu/Berlin"
    assert truecase(marked) == marked.replace(">k", ">K")


def test_the_clean_read_is_english():
    with pytest.warns(UserWarning, match="German, and clean is for English only"):
        assert punctuate([GERMAN, "um we left"], clean=True) == [GERMAN_WRITTEN, "We left."]
    for options in ({"language": "de"}, {"model": "punctuator-multi"}):
        with pytest.raises(InputError, match="English only"):
            punctuate(GERMAN, clean=True, **options)


@given(
    st.lists(
        st.sampled_from(
            [
                "dónde",
                "yo",
                "où",
                "je",
                "eu",
                "madrid",
                "l'europe",
                "¿",
                "?",
                ",",
                ".",
                "3",
                "<b>",
                "'s",
                "ß",
                "İ",
                "é",
                "é",
                "\n",
            ]
        ),
        max_size=12,
    )
)
@pytest.mark.parametrize("language", ["es", "fr", "nl"])
def test_only_marks_and_case_change(language, words):
    text = " ".join(words)

    def bare(written):
        return re.sub(r" ?\?|[,.¿]", "", written.replace("İ", "i").lower())

    assert bare(punctuate(text, language=language)) == bare(text)
    assert len(truecase(text, language=language)) == len(text)


def test_a_file_is_judged_as_a_whole_and_a_table_by_its_column(cli, write):
    assert cli("punctuate", write("a.txt", f"berlin\n{GERMAN}\n")).output.decode() == f"Berlin.\n{GERMAN_WRITTEN}\n"
    table = write("a.csv", f"de,en,sv\n{GERMAN},we left oslo and it was cold,{SWEDISH}\nkatze,paris,paris\n")
    with pytest.warns(UserWarning, match=r"a\.csv, field 'sv': it is in Swedish"):
        done = cli("truecase", table, "--field", "de", "--field", "en", "--field", "sv")
    assert done.output.decode().splitlines()[1:] == [
        f"Wo ist der Bahnhof ich weiß es nicht,We left Oslo and it was cold,{SWEDISH}",
        "Katze,Paris,paris",
    ]
    assert cli("punctuate", "--language", "fr", stdin="où ça".encode()).output.decode() == "Où ça ?"


def timed(text):
    return [{"word": f" {word}", "start": at, "end": at + 0.9} for at, word in enumerate(text.split())]


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        ("y tú dónde vives ahora", [" Y", " tú,", " ¿dónde", " vives", " ahora?"]),
        ("dónde vives tú ahora", [" ¿Dónde", " vives", " tú", " ahora?"]),
        ("où est la gare je cherche", [" Où", " est", " la", " gare ?", " Je", " cherche."]),
    ],
)
def test_timed_words_keep_their_own_marks(raw, words, cli, write):
    result = {"text": f" {raw}", "segments": [{"start": 0, "end": 9, "text": f" {raw}", "words": timed(raw)}]}
    written = punctuate(result)
    assert [word["word"] for word in written["segments"][0]["words"]] == words
    assert written["text"] == written["segments"][0]["text"] == "".join(words)
    cues = cli("punctuate", write("a.json", json.dumps(result)), "--to", "srt", "--line-length", 8).output.decode()
    assert not re.search(r"(?m)^\?", cues) and all(word.strip() in cues for word in words)
    ctm = "".join(f"a 1 {word['start']} 0.9{word['word']}\n" for word in timed(raw))
    rows = cli("punctuate", write("a.ctm", ctm)).output.decode().splitlines()
    assert [row.split()[4:] for row in rows] == [[word.replace(" ", "")] for word in words]


def test_a_stream_follows_the_language():
    stream = Punctuator.from_pretrained().stream()
    text = f"{GERMAN} ich sehe die katze nicht weil es dunkel ist"
    assert "".join(map(stream.feed, text)) + stream.finish() == punctuate(text)
    assert stream.feed("yo no sé nada de eso") + stream.flush() == "Yo no sé nada de eso."
    assert stream.feed("dónde está madrid") + stream.finish() == "¿Dónde está Madrid?"


def test_a_stream_closes_a_question_that_it_has_opened():
    stream = Punctuator.from_pretrained(language="es").stream()
    written = "".join(map(stream.feed, "dónde " + "vives " * 80 + "yo aquí")) + stream.finish()
    assert written.startswith("¿Dónde") and (written.count("¿"), written.count("?")) == (1, 1)


def test_pipelines_and_batches_follow_the_language():
    assert pipeline("punctuation")([GERMAN, "we left oslo"]) == [GERMAN_WRITTEN, "We left Oslo."]
    for name in (None, pretrained("punctuator-multi"), pretrained("truecaser-en")):
        assert pipeline("truecasing", name)(GERMAN) == truecase(GERMAN)
    assert "Bahnhof" not in pipeline("truecasing")(GERMAN, language="en")
    assert PunctuateBatch()({"text": [GERMAN, None]})["text"] == [GERMAN_WRITTEN, None]


def test_tag_gives_nothing_and_redact_refuses(cli, write, tmp_path):
    text = "ich habe anna gestern nicht gesehen, a@b.org"
    with pytest.warns(UserWarning, match="German, which ner-en does not know, so it is not tagged.*accurate"):
        assert tag(text) == []
    with pytest.raises(InputError, match="German, which ner-en does not know, so it would miss names"):
        redact(["we left oslo", text])
    done = cli("redact", write("a.csv", f"id,note\n1,{text[:-9]}\n"), "-o", tmp_path / "b.csv")
    assert done.status == 1 and "field 'note': it is in German" in done.errors and not (tmp_path / "b.csv").exists()
    with warnings.catch_warnings(action="error"):
        assert redact(text, types=["EMAIL"]).endswith("[EMAIL]")
        assert "[PER]" in redact(text, language="en") and tag(text, language="en")


def test_evaluate_reads_spanish_and_french_marks(cli, write):
    for gold in ("Y tú, ¿dónde vives ahora? Yo vivo en Madrid.", "Où va l'Europe ? Je ne sais pas."):
        report = json.loads(cli("evaluate", write("a.txt", gold), "--task", "punctuation", "--json").output)
        scores = report["casings"]["lower"]
        assert (report["model"], scores["f1"], scores["case"]["f1"]) == ("punctuator-multi", 1, 1)
