"""Character spans, in the shapes that each tool's documentation gives."""

import json

import pytest
from datasets import Dataset
from transformers import AutoModelForTokenClassification, AutoTokenizer

import hf_truecase
from hf_truecase import InputError
from hf_truecase.corpora.sentences import Selection
from hf_truecase.corpora.tagged import read_cased, read_tagged

from ..tiny import TEXTS

TEXT = "omar left New York."
TAGGED = ["omar", "left", "New", "York", "."], ["B-PER", "O", "B-LOC", "I-LOC", "O"]
SPANS = [(0, 4, "PER"), (10, 18, "LOC")]
VALUES = [{"start": start, "end": end, "text": TEXT[start:end], "labels": [kind]} for start, end, kind in SPANS]
RESULT = [{"from_name": "label", "to_name": "text", "type": "labels", "value": value} for value in VALUES]
CHOICE = {"from_name": "mood", "to_name": "text", "type": "choices", "value": {"choices": ["good"]}}
ROWS = {
    "doccano": {"id": 1, "text": TEXT, "label": SPANS, "Comments": []},
    "doccano, earlier": {"id": 1, "data": TEXT, "label": SPANS},
    "doccano, with relations": {
        "text": TEXT,
        "entities": [{"id": 7, "label": kind, "start_offset": start, "end_offset": end} for start, end, kind in SPANS],
        "relations": [],
    },
    "Label Studio": {
        "data": {"review": TEXT},
        "annotations": [
            {"result": RESULT[:1], "was_cancelled": False, "updated_at": "2026-01-01T10:00:00Z"},
            {"result": [*RESULT, CHOICE], "was_cancelled": False, "updated_at": "2026-01-02T10:00:00Z"},
            {"result": [], "was_cancelled": True, "updated_at": "2026-01-03T10:00:00Z"},
        ],
        "predictions": [{"result": []}],
    },
    "Label Studio, JSON-MIN": {"text": TEXT, "names": VALUES, "annotator": 1, "annotation_id": 3},
    "Prodigy": {
        "text": TEXT,
        "tokens": [{"text": "omar", "start": 0, "end": 4, "id": 0}],
        "spans": [{"start": start, "end": end, "label": kind, "token_start": 0} for start, end, kind in SPANS],
        "answer": "accept",
        "_view_id": "ner_manual",
    },
}


@pytest.fixture
def read(write):
    def read_rows(*rows, dump=lambda rows: "\n".join(map(json.dumps, rows)), **selection):
        sentences = read_tagged(write("rows.json", dump(rows)), Selection(**selection))
        return [(sentence.tokens, sentence.tags) for sentence in sentences]

    return read_rows


@pytest.mark.parametrize("tool", ROWS)
def test_each_tools_export_is_read_as_lines_or_as_an_array(tool, read):
    assert read(ROWS[tool]) == read(ROWS[tool], dump=lambda rows: json.dumps(rows, indent=2)) == [TAGGED]


def test_a_text_without_spans_is_kept_and_a_skipped_one_is_not(read):
    empty = [{"text": "hi", "label": []}, {"text": "hi", "answer": "accept"}, {"text": "hi", "annotation_id": 4}]
    skipped = [ROWS["Prodigy"] | {"answer": answer} for answer in ("reject", "ignore")]
    skipped += [{"data": {"text": "hi"}, "annotations": each} for each in ([], [{"result": [], "was_cancelled": True}])]
    assert read(*skipped, *empty) == [(["hi"], ["O"])] * 3


@pytest.mark.parametrize("span", [[8, 12, "LOC"], [10, 14, "LOC"]])
def test_offsets_after_emoji_are_pythons_or_a_browsers(span, read):
    assert read({"text": "😀😀 left oslo ok", "label": [span]})[0][1] == ["O", "O", "O", "B-LOC", "O"]


def test_a_span_takes_whole_words_and_not_its_spaces(read):
    assert read({"text": TEXT, "label": [[0, 5, "PER"], [11, 17, "LOC"], [10, 18, "LOC"]]}) == [TAGGED]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"label": [[10, 18, "LOC"], [14, 18, "PER"]]}, "a LOC and a PER overlap at 'York'"),
        ({"label": [[10, 99, "LOC"]]}, "covers no word"),
        ({"label": ["positive"]}, "is not a span"),
        ({"entities": [{"entity_group": "LOC", "word": "York", "start": 10, "end": 18}]}, "'New York', not 'York'"),
        ({"spans": [], "answer": "accept", "_view_id": "ner"}, "yes-or-no"),
    ],
)
def test_a_fault_names_its_line(row, cause, read):
    with pytest.raises(InputError, match=f"rows.json, line 2: .*{cause}"):
        read(ROWS["doccano"], {"text": TEXT} | row)


def test_what_tag_writes_is_scored_and_trained_on(cli, write, models, tmp_path, stub_models):
    tagged = tmp_path / "tagged.jsonl"
    assert cli("tag", write("a.txt", "\n".join([*TEXTS, "", "nothing here"])), "-o", tagged).status == 0
    assert json.loads(cli("evaluate", tagged, "--json").output)["casings"]["lower"]["f1"] == 1
    assert read_cased(tagged)[0].tokens == [TEXTS[0]]
    trainer, _ = models.trainer(tmp_path / "own", train_files=tagged, max_steps=1)
    assert {"B-PER", "I-LOC", "B-ORG"} < set(trainer.model.config.labels)
    assert len(trainer.train_dataset) == len(TEXTS) + 1


def test_a_data_set_of_spans_is_prepared(models):
    model = AutoModelForTokenClassification.from_pretrained(models.tagger())
    data = Dataset.from_list([ROWS["Prodigy"], ROWS["Prodigy"] | {"answer": "ignore"}])
    (row,) = hf_truecase.prepare_dataset(data, model, AutoTokenizer.from_pretrained(models.tagger()))
    assert [model.config.id2label[label] for label in row["labels"] if label >= 0] == TAGGED[1]


def test_a_label_studio_task_that_nobody_annotated_is_skipped(read):
    unannotated = {"text": "hi", "id": 2, "annotator": {}, "annotation_id": None, "created_at": None}
    assert read(ROWS["Label Studio, JSON-MIN"], unannotated) == [TAGGED]


def test_label_studios_taxonomy_spans_are_read(read):
    values = [{"start": start, "end": end, "taxonomy": [[kind]]} for start, end, kind in SPANS]
    result = [{"type": "taxonomy", "from_name": "label", "value": value} for value in values]
    assert read({"data": {"text": TEXT}, "annotations": [{"result": result, "was_cancelled": False}]}) == [TAGGED]
