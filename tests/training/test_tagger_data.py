"""What adds to a tagger's training data, and going on from a trained tagger."""

import json
import random
import sys

import numpy as np
import pytest
import torch
from datasets import Dataset
from transformers import AutoModel, AutoTokenizer

import hf_truecase
from hf_truecase import InputError
from hf_truecase.corpora.sentences import Selection, Sentence, with_context
from hf_truecase.corpora.tagged import read_tagged
from hf_truecase.corpora.vectors import read_vectors
from hf_truecase.training.initialising import freeze_lowest_layers
from hf_truecase.training.tagger.data import TaggerCollator
from hf_truecase.training.tagger.run import train_tagger
from hf_truecase.training.tagger.swapping import with_swapped_names
from hf_truecase.training.truecaser.embeddings import embedding_table
from preparation.conversion import ConversionArguments, convert_corpus
from preparation.name_vectors import NameVectorArguments, write_name_vectors
from preparation.sampling import richest_in_names
from preparation.teacher import LabellingArguments, Teacher, fix_boundaries, label_corpus
from preparation.templates import count_names, entity_fillers, fill_templates
from research.reproduction.vectors import VectorArguments, export_vectors

from ..tiny import LABELS, ROOT, TEXTS

NAMES = Sentence(["Li", "Wei", "Oslo", "Acme", "Thai"], ["B-PER", "I-PER", "B-LOC", "B-ORG", "B-MISC"])


def test_passages_with_new_names_are_chosen_first():
    pool = ["it rained all day", "we saw Oslo today", "we saw Oslo again", "we saw Lima today"]
    assert list(richest_in_names([pool], [8])) == ["we saw Oslo again", "we saw Lima today"]


def test_templates_are_filled_with_names():
    names = entity_fillers(count_names([NAMES]), rng := random.Random(0))
    lines = set(fill_templates(["{{LOC}|{PER last}} v {PER full}"], names, 40, rng))
    assert lines == {"Oslo v Li Wei", "Wei v Li Wei"}
    with pytest.raises(InputError, match=r"\{TEAM\}"):
        list(fill_templates(["{TEAM}"], names, 1, rng))
    committed = (ROOT / "scripts" / "recipes" / "inputs" / "listings.txt").read_text().splitlines()
    assert not set("{|}") & set("".join(fill_templates(committed, names, 2000, rng)))


def test_a_name_may_start_with_any_capital():
    names = entity_fillers({"PER": {"Émile Zola": 1, "van Gogh": 9}}, rng := random.Random(0))
    assert set(fill_templates(["{PER}"], names, 9, rng)) == {"Émile Zola"}


def test_a_teacher_labels_listings_and_leaves_its_doubts_open(models, tmp_path, write):
    arguments = LabellingArguments([str(models.text)], [10_000], str(tmp_path / "sure"))
    arguments.teacher, arguments.listings = models.trained_tagger(stock_model=True), 5
    arguments.listing_templates = str(write("templates.txt", "Omar flew to {LOC} .\n"))
    label_corpus(arguments)
    listings = read_tagged(tmp_path / "sure" / "model-labelled-listings-00000.jsonl", Selection())
    assert [sentence.tags[3] for sentence in listings] == ["B-LOC"] * 5
    options = {"teacher": arguments.teacher, "min_confidence": 1.1, "keep_unsure": True}
    label_corpus(LabellingArguments([str(models.text)], [1], str(tmp_path / "unsure"), **options))
    (sentence,) = read_tagged(tmp_path / "unsure" / "model-labelled-00000.jsonl", Selection())
    assert set(sentence.tags) == {"B-?", "I-?"}


@pytest.mark.parametrize(
    ("text", "tags", "mended"),
    [
        ("2 . Li Wei !", "O B-PER I-PER I-PER B-LOC", "O O B-PER I-PER O"),
        ("D . Wei", "B-PER B-PER I-PER", "B-PER I-PER I-PER"),
        ("Li - Wei", "B-PER B-PER I-PER", "B-? I-? I-?"),
        ("Oslo . Lima - Omar", "B-LOC O B-LOC O B-PER", "B-LOC O B-LOC O B-PER"),
    ],
)
def test_a_teachers_edges_are_mended(text, tags, mended):
    assert fix_boundaries(text.split(), tags.split()) == mended.split()


def test_words_of_an_unknown_type_are_left_open(models, tmp_path, write):
    data = write("open.conll", "Li\tB-?\nWei\tI-?\nto\tO\nOslo\tB-LOC\n")
    trainer, _ = models.trainer(tmp_path, train_files=data)
    assert trainer.model.config.labels == ["O", "B-LOC", "I-LOC"]
    labels = trainer.data_collator([trainer.train_dataset[0]])["labels"]
    assert labels[labels >= 0].tolist() == [0, 1]


def test_names_are_swapped_within_their_type():
    rows = [(["to", place, "with", "Omar"], ["O", "B-LOC", "O", "B-PER"]) for place in ("Oslo", "Lima", "@rome") * 9]
    dataset = Dataset.from_list([{"tokens": tokens, "tags": tags} for tokens, tags in rows])
    swapped = with_swapped_names(dataset, ["LOC"], seed=0).to_list()
    assert swapped[:27] == dataset.to_list()
    assert {" ".join(row["tokens"]) for row in swapped[27:]} == {"to Oslo with Omar", "to Lima with Omar"}


def test_a_corpus_is_converted(write, tmp_path):
    first = "@\tB-PERSON\nann\tB-PERSON\nThe\tB-GPE\nAlps\tI-GPE\nnow\tB-DATE\nRule\tB-LAW\n\n"
    arguments = ConversionArguments([str(write("a.conll", first + "later\tO\n"))], str(tmp_path / "a.jsonl"))
    arguments.rename, arguments.articles, arguments.half = ["PERSON=PER", "GPE=LOC", "LAW=?", "*=O"], ["the"], "first"
    for arguments.handles, handle_tag in (("join", "B-PER"), ("open", "B-?")):
        convert_corpus(arguments)
        assert json.loads((tmp_path / "a.jsonl").read_text()) == {
            "tokens": ["@ann", "The", "Alps", "now", "Rule"],
            "ner_tags": [handle_tag, "O", "B-LOC", "O", "B-?"],
        }


def test_names_that_keep_the_same_company_get_like_vectors(write, tmp_path):
    lines = [f"we live in {place} by the sea now" for place in ("Oslo", "Lima")]
    lines += [f"so then {person} said it was late" for person in ("Omar", "Anna")]
    text = write("text.txt", "\n".join(lines * 20 + ["a rare Bird sang"]))
    write_name_vectors(NameVectorArguments([str(text)], str(tmp_path / "vectors.txt"), size=2))
    vectors = read_vectors(tmp_path / "vectors.txt", bool)
    assert vectors.keys() == {"oslo", "lima", "omar", "anna"}
    np.testing.assert_allclose(vectors["oslo"], vectors["lima"], atol=0.01)
    assert np.linalg.norm(vectors["oslo"] - vectors["omar"]) > 0.5


def test_going_on_with_static_vectors_starts_from_the_same_model(models, tmp_path, write):
    options = {"init_from": models.tagger(), "encoder": None, "static_vectors": models.vectors}
    train_tagger(*models.tagger_arguments(tmp_path, max_steps=1, learning_rate=0, **options))
    inputs = AutoTokenizer.from_pretrained(tmp_path)(TEXTS[0], return_tensors="pt")
    assert inputs["static_ids"].min() > 1
    after, before = (AutoModel.from_pretrained(path)(**inputs).emissions for path in (tmp_path, models.tagger()))
    torch.testing.assert_close(after, before)
    trainer, _ = models.trainer(tmp_path, train_files=write("new.conll", "Acme\tB-ORG\nis\tO\n"), **options)
    assert {"B-ORG", "B-PER"} <= trainer.model.config.label2id.keys()


def test_a_share_of_the_starting_weights_is_kept(models, tmp_path):
    options = {"init_from": models.tagger(), "encoder": None, "max_steps": 2}
    for share in (0, 0.25):
        train_tagger(*models.tagger_arguments(tmp_path / str(share), start_share=share, **options))
    paths = models.tagger(), tmp_path / "0", tmp_path / "0.25"
    start, trained, blended = (AutoModel.from_pretrained(path).classifier.weight for path in paths)
    assert not start.equal(trained)
    torch.testing.assert_close(blended, 0.25 * start + 0.75 * trained)


def test_going_on_can_drop_or_replace_the_truecaser(models, tmp_path):
    options = {"init_from": models.tagger(), "encoder": None, "max_steps": 1, "learning_rate": 0}
    train_tagger(*models.tagger_arguments(tmp_path, case_vectors="none", **options))
    after, before = (AutoModel.from_pretrained(path) for path in (tmp_path, models.tagger()))
    assert after.truecaser is None and "truecaser_input_ids" not in AutoTokenizer.from_pretrained(tmp_path)("hi")
    torch.testing.assert_close(after.char_cnn.convolution.weight, before.char_cnn.convolution.weight[:, :-2])
    options |= {"case_vectors": "fixed", "truecaser": models.truecaser("char")}
    train_tagger(*models.tagger_arguments(tmp_path / "other", **options))
    replaced, source = (AutoModel.from_pretrained(path) for path in (tmp_path / "other", models.truecaser("char")))
    torch.testing.assert_close(replaced.truecaser.state_dict(), source.state_dict())
    assert models.truecaser("char") not in (tmp_path / "other" / "config.json").read_text()


def test_a_temperature_lowers_scores_and_keeps_entities(models, tmp_path):
    options = {"init_from": models.trained_tagger(), "encoder": None, "max_steps": 1, "learning_rate": 0}
    train_tagger(*models.tagger_arguments(tmp_path, temperature=4, **options))
    before, after = (hf_truecase.tag(TEXTS[0], model=path) for path in (models.trained_tagger(), tmp_path))
    assert len(before) == 2
    for old, new in zip(before, after, strict=True):
        assert new["score"] < old["score"] and new | {"score": 0} == old | {"score": 0}


def test_context_joins_sentences_evenly_and_within_documents():
    lengths = [(4, True), (3, False), (3, False), (2, False), (9, True), (1, True), (1, False)]
    sentences = [
        Sentence([str(n)] * size, ["B-X"] * size, starts_document=starts) for n, (size, starts) in enumerate(lengths)
    ]
    joined = list(with_context(sentences, 8))
    assert ["".join(row.tokens) for row in joined] == ["0000111", "22233", "444444444", "56"]
    assert all(row.tags == ["B-X"] * len(row.tokens) for row in joined)


def test_context_reaches_the_train_and_held_out_rows(models, tmp_path):
    trainer, held_out = models.trainer(tmp_path, context_words=1000, validation_files=models.conll)
    for split in (trainer.train_dataset, held_out["eval"]):
        assert len(split) < len(TEXTS) and " ".join(" ".join(row["tokens"]) for row in split) == " ".join(TEXTS)


@pytest.mark.parametrize("options", [{}, {"stock_model": True}])
def test_frozen_layers_stay_as_they_are(models, tmp_path, options):
    trainer, _ = models.trainer(tmp_path, frozen_layers=1, max_steps=2, **options)
    before = {name: weight.clone() for name, weight in trainer.model.named_parameters()}
    trainer.train()
    changed = {name for name, weight in trainer.model.named_parameters() if not torch.equal(weight, before[name])}
    assert "classifier.weight" in changed and not any(".embeddings." in name or ".layer.0." in name for name in changed)


def test_the_layers_above_the_frozen_ones_train(models):
    encoder = AutoModel.from_pretrained(models.encoder(), num_hidden_layers=3)
    freeze_lowest_layers(encoder, 2)
    training = {name for name, weight in encoder.encoder.named_parameters() if weight.requires_grad}
    assert training == {f"layer.2.{name}" for name, _ in encoder.encoder.layer[2].named_parameters()}


@pytest.mark.parametrize(
    ("token", "tag", "opens", "expected"),
    [
        ("@li_wei", "O", True, ["O"]),
        ("@li_wei", "O", False, ["O"] * 4),
        ("@li_wei", "B-PER", True, ["B-PER", *["I-PER"] * 3]),
        ("li@oslo", "O", True, ["O"] * 3),
    ],
)
def test_only_the_name_of_an_unmarked_handle_is_left_open(models, token, tag, opens, expected):
    label_ids = {label: index for index, label in enumerate(LABELS)}
    collate = TaggerCollator(AutoTokenizer.from_pretrained(models.encoder()), label_ids, open_handles=opens)
    (labels,) = collate([{"tokens": [token], "tags": [tag], "row": 0}])["labels"].tolist()
    assert [LABELS[label] for label in labels if label >= 0] == expected


def test_tuning_recall_wins_back_names_that_a_timid_tagger_misses(models, tmp_path):
    timid = AutoModel.from_pretrained(models.trained_tagger())
    with torch.no_grad():
        for weight in (*timid.classifier.parameters(), *timid.crf.parameters()):
            weight /= 5
        timid.classifier.bias[0] += 5
    timid.save_pretrained(tmp_path / "timid")
    options = {"init_from": tmp_path / "timid", "encoder": None, "validation_files": models.conll}
    plain, tuned = (
        train_tagger(
            *models.tagger_arguments(tmp_path / "out", tune_recall=tunes, max_steps=1, learning_rate=0, **options)
        )
        for tunes in (False, True)
    )
    assert plain["eval_recall"] < 0.5 and tuned["eval_f1"] == 1


def test_stand_in_vectors_for_a_corpus_are_the_means_of_pieces(models, tmp_path, write):
    export_vectors(VectorArguments(tmp_path / "own.txt", models.encoder(), 4, [write("text.txt", "Oslo, Li ☃\n")]))
    found, (ids, table) = read_vectors(tmp_path / "own.txt", bool), embedding_table(models.encoder(), 4)
    assert set(found) == {"oslo", ",", "li"}
    assert found["li"] == pytest.approx((table[ids["l"]] + table[ids["##i"]]).numpy() / 2, abs=1e-4)


def test_a_teacher_labels_all_of_a_passage_that_is_longer_than_it_reads(models, tmp_path):
    arguments = LabellingArguments([], [], str(tmp_path), models.trained_tagger(stock_model=True), min_confidence=0)
    (row,) = Teacher(arguments).label(["Omar flew to Oslo . " * 40])
    assert len(row["tokens"]) == 200 and set(row["ner_tags"][-10:]) != {"O"}


def converted(write, tmp_path, rows, **options):
    lines = (json.dumps({"tokens": text.split(), "ner_tags": tags.split()}) for text, tags in rows)
    target = tmp_path / "converted.jsonl"
    convert_corpus(ConversionArguments([str(write("in.jsonl", "\n".join(lines)))], str(target), **options))
    return [
        (" ".join(row["tokens"]), " ".join(row["ner_tags"])) for row in map(json.loads, target.read_text().splitlines())
    ]


def test_a_corpus_becomes_raw_speech_and_keeps_its_entities(write, tmp_path):
    rows = [("Yes , Acme made 25 , in Oslo .", "O O B-ORG O B-CARDINAL O O B-GPE O")]
    [(text, tags)] = converted(write, tmp_path, rows, unpunctuated=1, spelled_numbers=1)
    assert text.replace("-", " ") == "Yes Acme made twenty five in Oslo"
    assert tags.replace(" I-CARDINAL", "") == "O B-ORG O B-CARDINAL O B-GPE"


def test_what_two_teachers_differ_on_is_left_open(write, tmp_path):
    other = write("other.jsonl", json.dumps({"tokens": ["Omar", "left", "Lima"], "ner_tags": ["B-PER", "O", "B-ORG"]}))
    rows = [("Omar left Lima", "B-person_actor O B-LOC")]
    options = {"agree_with": [str(other)], "rename": ["person_*=PER"]}
    assert converted(write, tmp_path, rows, **options) == [("Omar left Lima", "B-PER O B-?")]


def test_handles_are_split_as_wnuts_test_set_splits_them(write, tmp_path):
    assert converted(write, tmp_path, [("@al @bo hi", "B-PER O O")], handles="split") == [
        ("@ al @ bo hi", "O B-PER O B-? O")
    ]


def test_a_spacy_pipeline_labels_in_a_process_of_its_own(write, tmp_path):
    """A stand-in Python answers as the worker does."""
    answer = "[[(t.index('5'), t.index('5') + 3, 'MONEY')] for t in json.loads(line)]"
    program = f"#!{sys.executable}\nimport json, sys\nfor line in sys.stdin: print(json.dumps({answer}), flush=True)"
    write("python", program).chmod(0o755)
    text = write("a.txt", "We don't pay $5.3 today.")
    label_corpus(LabellingArguments([str(text)], [0], str(tmp_path / "out"), spacy_python=str(tmp_path / "python")))
    row = json.loads((tmp_path / "out" / "model-labelled-00000.jsonl").read_text())
    assert row == {"tokens": ["We", "don't", "pay", "$", "5.3", "today", "."], "ner_tags": [*"OOOO", "B-MONEY", *"OO"]}
