"""Raw speech, through the bundled punctuator and through other libraries' models."""

import subprocess
import sys

import pytest

from hf_truecase import InputError, punctuate, tag
from hf_truecase.corpora.transcripts import read_transcripts
from hf_truecase.evaluation.punctuators import evaluate_punctuator
from hf_truecase.text.edits import Passage, Timed
from hf_truecase.text.pauses import pause_features

from ..tiny import ROOT

SPEECH = "thank you for coming today how was your flight it was fine but the train to london was late"


@pytest.mark.parametrize(
    "text",
    [
        "Our room is number 12.",
        "  She said: never again!",
        "Wait; the road (the old one) is shut. Is there another?",
        "A heading\n\nIt is followed by a sentence.",
    ],
)
@pytest.mark.usefixtures("stub_models")
def test_punctuated_text_comes_back_as_it_was(text):
    assert punctuate(text, case=False) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("it costs $1,200.50 or 3.5 % at 10:30", "it, costs, $1,200.50, or, 3.5 % at, 10:30."),
        ("call 555 123 4567 in 2020 2021", "call, 555 123 4567, in, 2020, 2021."),
        ("my son-in-law didn't see düsseldorf", "my, son-in-law, didn't, see, düsseldorf."),
        ("see http://a.org/b?c=d or `git add x`", "see, http://a.org/b?c=d, or, `git add x`"),
        ('<a href="x" id="y">go</a> <b>n</b>ow', '<a href="x" id="y">go,</a> <b>n</b>ow.'),
        ("yes , it 's fine: 12% up", "yes , it 's, fine: 12%, up."),
        ("we [door slams] left 😀", "we, [door slams] left. 😀"),
        ("SPEAKER_1: hello SPEAKER_2: hi there", "SPEAKER_1: hello. SPEAKER_2: hi, there."),
        ("one\ntwo\n\nthree\n- four", "one,\ntwo.\n\nthree.\n- four."),
    ],
)
def test_where_a_mark_may_go(models, text, expected):
    """The model wants a comma after every word, and cannot tell one sentence end from the other."""
    written = punctuate(text, model=models.punctuator(bias="COMMA"), case=False)
    assert written.replace("?", ".") == expected.replace("?", ".")


@pytest.mark.parametrize("song", ["♪ soft music ♪", "<i>♪♪ soft music ♪♪</i>", "- ♫ soft music ♫"])
def test_speech_ends_its_sentence_before_a_song(models, song):
    """The model wants no mark anywhere."""
    written = punctuate(f"we should go\n{song}\nit is late", model=models.punctuator(bias="O"), case=False)
    assert written.replace("?", ".") == f"we should go.\n{song}\nit is late."


@pytest.mark.parametrize(
    ("labels", "comma"),
    [
        (("0", ".", ",", "?", "-", ":"), ":"),
        (("OU", "OO", ".O", "!O", ",O", ".U", "'O", "?U"), ",O"),
        (("O", "I-COMMA", "I-PERIOD", "I-QUESTION_MARK"), "I-COMMA"),
        (("UPPER_O", "LOWER_COMMA", "UPPER_PERIOD"), "LOWER_COMMA"),
    ],
)
@pytest.mark.usefixtures("stub_models")
def test_other_libraries_labels(models, labels, comma):
    assert punctuate("we left oslo", model=models.punctuator(labels, comma)).startswith("We, left, Oslo")


def test_the_wrong_kind_of_model_is_named(models):
    with pytest.raises(InputError, match=r"not a punctuator, as its labels \(B-LOC, I-LOC, B-PER, I-PER\)"):
        punctuate("a", model=models.stock_tagger())
    with pytest.raises(InputError, match="not a punctuator, but a truecaser"):
        punctuate("a", model="truecaser-en")
    with pytest.raises(InputError, match="not a tagger, but a punctuator"):
        tag("a", model="punctuator-en")


def test_only_known_pauses_count():
    ends = [2, 5, 8, 11]
    assert pause_features([Timed(0, 2, 0, 1), Timed(3, 5, 2, 3), Timed(9, 11, 4, 5)], ends).any(1).tolist() == [
        1,
        0,
        0,
        0,
    ]
    cues = [Timed(0, 2, 0, 1, False), Timed(3, 8, 1, 2, False), Timed(9, 11, 4, 5, False)]
    assert pause_features(cues, ends).any(1).tolist() == [0, 0, 1, 0]


def test_a_live_pipe_is_answered_within_a_line():
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "hf_truecase", "punctuate", "--live"], cwd=ROOT, bufsize=0, **pipes
    ) as live:
        live.stdin.write(f"{SPEECH} at the caf".encode() + b"\xc3")
        assert live.stdout.read(5).lower() == b"thank"
        live.stdin.write(b"\xa9")
        live.stdin.close()
        assert live.stdout.read().decode().lower().endswith((" café.", " café?"))


def test_scores(write):
    gold = read_transcripts(write("a.txt", "Well: Anna left! Did she?\nYes, in Oslo.\n"))
    report = evaluate_punctuator(lambda _: ["Well, anna left? Did she?", "Yes in Oslo."], gold, ["lower"])["casings"][
        "lower"
    ]
    assert (report["precision"], report["recall"], report["ends"]["f1"]) == (3 / 4, 3 / 5, 1)
    assert report["case"]["recall"] == 4 / 5


def test_files_of_a_word_to_a_line(write):
    (talk,) = read_transcripts(write("talk", "it\tO\n's\tCOMMA\n\tO\nfine\tPERIOD\n"))
    assert (talk.tokens, talk.tags) == (["it's", "fine"], [",", "."])
    first, second = read_transcripts(
        write("timed.tsv", "Hi\t.\t0.0\t0.5\tA\nYes\t\t\t\tB\nno\t;\t1\t2\tB\n\nOk\t?\t0\t1\tA\n")
    )
    assert first.passage() == Passage("Hi Yes no", [3], [Timed(0, 2, 0, 0.5), Timed(7, 9, 1, 2)]) and second.tags == [
        "?"
    ]
    with pytest.raises(InputError, match="bad, line 2: 'NOUN' is not a mark"):
        read_transcripts(write("bad", "it\tO\nis\tNOUN\n"))
