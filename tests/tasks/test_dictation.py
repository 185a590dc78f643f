"""Spoken commands and a user's replacements, in calls, files and streams."""

import json

import pysubs2
import pytest

from hf_truecase import InputError, Punctuator, punctuate

from ..samples import content_of

pytestmark = pytest.mark.usefixtures("stub_models")

SPELLINGS = {"cooper netties": "Kubernetes", "you know": "", "[music]": ""}


def srt(*texts):
    cues = pysubs2.SSAFile()
    cues += [pysubs2.SSAEvent(at * 1000, at * 1000 + 900, text=text) for at, text in enumerate(texts)]
    return cues.to_string("srt")


def cues_of(done):
    return [(cue.start, cue.end, cue.plaintext) for cue in pysubs2.SSAFile.from_string(done.output.decode())]


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("dear anna comma new line thanks", "Dear Anna,\nThanks."),
        ("she left full stop we went too exclamation mark", "She left. We went too!"),
        ("she said open quote hello close quote and left", 'She said "hello" and left.'),
        ("call open bracket in may close bracket comma please", "Call (in may), please."),
        ("she left new paragraph we went too question mark", "She left.\n\nWe went too?"),
        ("she left, comma, and so did he. full stop.", "She left, and so did he."),
        ("there is a comma in the line", "There is a comma in the line."),
    ],
)
def test_commands_become_punctuation_and_no_mark_is_doubled(spoken, expected):
    assert punctuate(spoken, commands=True) == expected


def test_commands_are_words_unless_they_are_asked_for():
    assert punctuate("dear anna comma thanks") == "Dear Anna comma thanks."


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("she runs COOPER  Netties there", "She runs Kubernetes there."),
        ("you know she left [music] for oslo", "She left for Oslo."),
        ("she met cooper nettiesen", "She met cooper nettiesen."),
    ],
)
def test_replacements_match_whole_words_in_any_case(spoken, expected):
    assert punctuate(spoken, replace=SPELLINGS) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "heard,spelling\ncooper netties,Kubernetes\nyou know,\n"),
        ("a.txt", "cooper netties\tKubernetes\r\n\r\nyou know\t\r\n"),
        ("a.json", json.dumps(SPELLINGS)),
    ],
)
def test_replacements_are_read_from_a_path_and_never_from_a_string(write, name, content):
    path = write(name, content)
    assert punctuate("she runs you know cooper netties", replace=path) == "She runs Kubernetes."
    with pytest.raises(InputError, match=r"pathlib\.Path"):
        punctuate("hello", replace=str(path))


def test_both_work_across_cues_and_keep_their_times(cli, write):
    path = write("a.srt", srt("she runs cooper", "netties there", "comma", "and likes that"))
    done = cli("punctuate", path, "--commands", "--replace", write("a.json", json.dumps(SPELLINGS)))
    assert cues_of(done) == [(0, 900, "She runs Kubernetes"), (1000, 1900, "there,"), (3000, 3900, "and likes that.")]


def test_a_command_leaves_no_timed_word_behind(cli, write):
    done = cli("punctuate", write("a.json", content_of("openai.json", "hello comma anna")), "--commands")
    assert [tuple(word.values()) for word in json.loads(done.output)["words"]] == [("Hello,", 0, 1), ("Anna.", 2, 3)]


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_stream_gives_what_the_whole_text_gives(size):
    text = "she runs cooper netties there comma and you know likes that question mark new line " * 5 + "thanks"
    punctuator = Punctuator.from_pretrained(commands=True, replace=SPELLINGS)
    stream = punctuator.stream()
    given = [stream.feed(text[start : start + size]) for start in range(0, len(text), size)]
    assert "".join(given) + stream.finish() == punctuator(text)


@pytest.mark.parametrize("most", [1, 3])
def test_short_cues_keep_every_word_and_stay_with_the_speech(cli, write, most):
    text = "she took the train to oslo and then the boat to sweden"
    cues = cues_of(cli("punctuate", write("a.json", content_of("openai.json", text)), "--max-words", most))
    assert " ".join(words for *_, words in cues).split() == punctuate(text).split()
    said = 0  # Each word takes a second.
    for start, _, words in cues:
        assert len(words.split()) <= most and abs(start - 1000 * said) <= 500
        said += len(words.split())
