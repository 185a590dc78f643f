"""The component, through spaCy's own interface."""

import shutil

import pytest
import spacy
from spacy.training import Example

from hf_truecase import InputError
from hf_truecase.runtime.exporting import export
from hf_truecase.tasks.tagger import Tagger

from ..tiny import python

TEXTS = ["omar flew to new york .", "", "anna berg went to lima ."]
ENTITIES = [[("omar", "PER"), ("new york", "LOC")], [], [("anna berg", "PER"), ("lima", "LOC")]]


def entities(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


def made(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("hf_truecase_ner", config=config)
    return nlp


def test_it_sets_entities_in_batches(stub_models, monkeypatch):
    nlp, sizes, answers = made(), [], Tagger.answers
    assert [entities(nlp(text)) for text in TEXTS] == ENTITIES
    monkeypatch.setattr(Tagger, "answers", lambda tagger, texts: sizes.append(len(texts)) or answers(tagger, texts))
    docs = list(nlp.pipe(TEXTS, batch_size=2))
    assert list(map(entities, docs)) == ENTITIES and sizes == [2, 1]
    assert [token.ent_iob_ for token in docs[0]] == ["B", "O", "O", "B", "I", "O"]


def test_a_rulers_entities_stay_and_one_within_a_token_takes_the_token(stub_models):
    nlp = made(terms={"zyrtec": "DRUG"}, contacts=True)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "TEAM", "pattern": "york city"}])
    found = entities(nlp("new york city and #oslo_x zyrtec a@b.org"))
    assert found == [("york city", "TEAM"), ("oslo_x", "LOC"), ("zyrtec", "DRUG"), ("a@b.org", "EMAIL")]


def test_it_has_labels_keeps_scores_and_respects_blocked_tokens(stub_models):
    nlp = made(terms={"zyrtec": "DRUG"})
    assert nlp.get_pipe("hf_truecase_ner").labels == ("DRUG", "LOC", "MISC", "ORG", "PER")
    doc = nlp.make_doc("omar flew to oslo")
    doc.set_ents([], blocked=[doc[:1]], default="missing")
    (entity,) = nlp(doc).ents
    assert (entity.text, doc[0].ent_iob_, doc[0].ent_type_) == ("oslo", "B", "")
    assert entity._.score == Tagger.from_pretrained()(doc.text)[-1]["score"]


def test_spacy_scores_it(stub_models):
    nlp = made()
    example = Example.from_dict(nlp.make_doc("omar met bo"), {"entities": [(0, 4, "PER"), (9, 11, "PER")]})
    scores = nlp.evaluate([example])
    assert (scores["ents_p"], scores["ents_r"]) == (1, 0.5)


def test_a_saved_pipeline_holds_its_model_and_runs_in_two_processes_without_our_import(models, tmp_path):
    export(models.trained_tagger(scenario="uncased"), tmp_path / "tagger", int8=False)
    made(model=str(tmp_path / "tagger")).to_disk(tmp_path / "nlp")
    shutil.rmtree(tmp_path / "tagger")
    spacy.load(tmp_path / "nlp").to_disk(tmp_path / "nlp")
    code = f"""import spacy
docs = spacy.load({str(tmp_path / "nlp")!r}).pipe({TEXTS}, n_process=2, batch_size=1)
print([[(entity.text, entity.label_) for entity in doc.ents] for doc in docs])"""
    assert python("-c", code).stdout.strip() == str(ENTITIES)


def test_a_pos_model_is_refused(models):
    with pytest.raises(InputError, match="marks no entities"):
        made(model=models.trained_tagger(task="pos", max_steps=1))("omar flew")
