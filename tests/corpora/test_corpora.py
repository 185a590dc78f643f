"""Readers of tagged corpora and of word vectors."""

import gzip
import json

import pytest

from hf_truecase import InputError
from hf_truecase.corpora.sentences import Selection
from hf_truecase.corpora.tagged import read_cased, read_cased_lines, read_tagged
from hf_truecase.corpora.vectors import read_vectors

CONLLU = """# newdoc id = email-enron-1
# text = Ann's here
1-2\tAnn's\t_\t_\t_\t_\t_\t_\t_\t_
1\tAnn\tAnn\tPROPN\tNNP\t_\t3\tnsubj\t_\t_
2\t's\tbe\tAUX\tVBZ\t_\t3\tcop\t_\t_
2.1\tis\tbe\tAUX\tVBZ\t_\t_\t_\t_\t_
3\there\there\tADV\tRB\t_\t0\troot\t_\t_
"""
ONTONOTES = """#begin document (bc/cnn/00/cnn_0001); part 000
bc/cnn/00/cnn_0001  0  0  New   NNP (TOP(NP* -  - - Ann (GPE*  (ARG0* (1
bc/cnn/00/cnn_0001  0  1  York  NNP *)       -  - - Ann *)     *)     1)
bc/cnn/00/cnn_0001  0  2  won   VBD (VP*))   win 01 - Ann *    (V*)   -

bc/cnn/00/cnn_0001  0  0  Ann   NNP (TOP*)   -  - - Ann (PERSON) -

#end document
"""
# Each file, with its task and its sentences as token/tag.
CORPORA = {
    "conll-2003 in iob1": (
        "-DOCSTART- -X- O O\n\nAnn NNP I-NP I-PER\nLee NNP I-NP I-PER\nBob NNP B-NP B-PER\nran VBD I-VP O\n",
        "ner",
        ["Ann/B-PER Lee/I-PER Bob/B-PER ran/O"],
    ),
    "conll-2003 pos": ("Ann NNP I-NP I-PER\nran VBD I-VP O\n", "pos", ["Ann/NNP ran/VBD"]),
    "bioes": ("Ann B-PER\nLee E-PER\nBob S-PER\nran O\n", "ner", ["Ann/B-PER Lee/I-PER Bob/B-PER ran/O"]),
    "tab as separator, hashtags and a lone selector": (
        "#win\tO\n\ufe0f\tO\n\t\n#\tO\nUp\tB-creative-work\n",
        "ner",
        ["#win/O \ufe0f/O", "#/O Up/B-creative-work"],
    ),
    "blank tokens and spaces": ("a b\tO\n\tO\n \tO\n@\tB-PER\nann\tB-PER\n", "ner", ["a b/O /O  /O @/B-PER ann/B-PER"]),
    "universal ner": (
        "# sent_id = a-1\n1\tAnn\tB-PER\t-\tsam\n2\tsaw\tO\n3\tUp\tB-OTH\t-\tsam\n4\tit\tB-O\t-\tsam\n",
        "ner",
        ["Ann/B-PER saw/O Up/O it/O"],
    ),
    "germeval": (
        "#\thttp://example.org\t[2010]\t\n1\tUni\tB-ORG\tO\n2\tBonn\tI-ORG\tB-LOC\n3\tFaust\tB-OTH\tO\n",
        "ner",
        ["Uni/B-ORG Bonn/I-ORG Faust/B-OTH"],
    ),
    "conll-u": (CONLLU, "pos", ["Ann/PROPN 's/AUX here/ADV"]),
    "ontonotes": (ONTONOTES, "ner", ["New/B-GPE York/I-GPE won/O", "Ann/B-PERSON"]),
    "ontonotes pos": (ONTONOTES, "pos", ["New/NNP York/NNP won/VBD", "Ann/NNP"]),
    "penn": ("Ann/NNP ate/VBD 1\\/2/CD ./.\nGo/VB\n", "pos", ["Ann/NNP ate/VBD 1/2/CD ./.", "Go/VB"]),
    "penn with rules": (
        "======\n\n[ Ann/NNP ]\nran/VBD|VBN ./.\n[ She/PRP ]\nwon/VBD\n\n======\n",
        "pos",
        ["Ann/NNP ran/VBD ./.", "She/PRP won/VBD"],
    ),
    "jsonl": ('{"tokens": ["Ann", "ran"], "ner_tags": ["I-PER", "O"]}\n\n', "ner", ["Ann/B-PER ran/O"]),
    "character spans": (
        'id\traw_text\traw_ner\n1\t"New York, then\t[["GPE", 1, 8]]\n2\t\tNone\n3\tno\tNone\n',
        "ner",
        ['"/O New/B-GPE York/I-GPE ,/O then/O', "no/O"],
    ),
}


def shown(sentences):
    return [" ".join(map("/".join, zip(sentence.tokens, sentence.tags, strict=True))) for sentence in sentences]


@pytest.mark.parametrize("name", CORPORA)
def test_corpora_are_read_as_they_are(write, name):
    content, task, expected = CORPORA[name]
    windows = content.replace("\n", "\r\n")
    for path in (
        write("a", content),
        write("b", windows.encode("utf-16")),
        write("c.gz", gzip.compress(content.encode())),
    ):
        assert shown(read_tagged(path, Selection(task))) == expected


def test_columns_can_be_chosen(write):
    (sentence,) = read_tagged(write("a", CONLLU), Selection("pos", "3", "xpos"))
    assert (shown([sentence]), sentence.genre) == (["Ann/NNP be/VBZ here/RB"], "email")
    numbered = write("b", '{"mots": ["Ann"], "y": [1]}\n')
    assert shown(read_tagged(numbered, Selection("ner", "mots", "y", ["O", "B-PER"]))) == ["Ann/B-PER"]


def test_cased_text_comes_from_plain_or_tagged_files(write):
    assert [sentence.tokens for sentence in read_cased(write("a", "Ann ran .\n\nSo did I\n"))] == [
        ["Ann ran ."],
        ["So did I"],
    ]
    assert read_cased(write("b", CONLLU))[0].tokens == ["Ann", "'s", "here"]
    assert list(read_cased_lines(write("b", CONLLU))) == ["Ann 's here"]
    assert list(read_cased_lines(write("a", "Ann ran .\n\nSo did I\n"))) == ["Ann ran .", "", "So did I"]


@pytest.mark.parametrize(
    ("content", "task", "cause"),
    [
        ("\n", "ner", "a: holds no text"),
        ("Ann\tB-PER\nran\tO\nfar\n", "ner", "a, line 3: expected 2 columns and found 1"),
        ("Ann B-PER\nran O\nfar X\n", "ner", "a, line 3: 'X' is not an entity tag"),
        ("Ann NNP\nran VBD\n", "ner", "a, line 1: no column holds entity tags"),
        ("Ann B-PER\nran O\n", "pos", "a, line 1: no column holds POS tags"),
        ("1\tAnn\tB-PER\t-\n2\tran\tO\t-\n", "pos", "column 4 holds no POS tags"),
        (CONLLU, "ner", "has no entity tags"),
        ('{"tokens": ["a"], "ner_tags": []}\n', "ner", "a, line 1: expected a list of 1 tags"),
        ('{"tokens": ["a"], "ner_tags": [0]}\n', "ner", "a, line 1: .* need --labels"),
        ('raw_text\traw_ner\nab\t[["X", 7, 1]]\n', "ner", "a, line 2: raw_ner is not a list"),
    ],
)
def test_faults_name_the_file_the_line_and_the_cause(write, content, task, cause):
    with pytest.raises(InputError, match=cause):
        read_tagged(write("a", content), Selection(task))


@pytest.mark.parametrize(
    "content",
    ["the 1 -2.5\n. . . 3 4\nof 5e-1 6\n", "3 2\nthe 1 -2.5 \n. . . 3 4 \nof 0.5 6 \n"],
    ids=["glove", "word2vec and fasttext"],
)
def test_vector_files(write, content):
    vectors = read_vectors(write("a", content), lambda word: True)
    assert {word: vector.tolist() for word, vector in vectors.items()} == {
        "the": [1, -2.5],
        ". . .": [3, 4],
        "of": [0.5, 6],
    }


@pytest.mark.parametrize("line", ["of 1.0", "of 1.0 x", "of 1.0 nan", "of 1.0 2.0 3.0"])
def test_a_bad_vector_is_named(write, line):
    with pytest.raises(InputError, match="a, line 2: expected a word and 2 numbers"):
        read_vectors(write("a", f"the 1.0 2.0\n{line}\n"), lambda word: True)


def test_declared_columns_are_obeyed(write):
    path = write("a.conllup", "# global.columns = ID LEMMA FORM XPOS UPOS MY:NE\n1\toslo\tOslo\tNNP\tPROPN\tB-LOC\n")
    selections = Selection("pos"), Selection("pos", tag_column="xpos"), Selection("ner")
    read = [read_tagged(path, selection)[0] for selection in selections]
    assert [(*sentence.tokens, *sentence.tags) for sentence in read] == [
        ("Oslo", "PROPN"),
        ("Oslo", "NNP"),
        ("Oslo", "B-LOC"),
    ]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_read(write, indent):
    rows = [{"tokens": ["to", "Oslo"], "ner_tags": ["O", "B-LOC"]}] * 2
    assert [row.tags for row in read_tagged(write("a.json", json.dumps(rows, indent=indent)), Selection())] == [
        ["O", "B-LOC"]
    ] * 2
    with pytest.raises(InputError, match=r"b\.json: item 2: expected a list of 2 tags"):
        read_tagged(write("b.json", json.dumps([rows[0], rows[0] | {"ner_tags": []}], indent=indent)), Selection())


def test_a_comment_may_hold_a_tab_where_rows_have_spaces(write):
    path = write("multiconer.conll", "# id 30-9f\tdomain=en\nrobert _ _ B-Artist\n# _ _ O\n")
    assert [(row.tokens, row.tags) for row in read_tagged(path, Selection())] == [(["robert", "#"], ["B-Artist", "O"])]
