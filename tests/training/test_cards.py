import json

import pytest
from huggingface_hub import ModelCard

from hf_truecase import InputError
from hf_truecase.runtime.checkpoints import BUNDLED
from hf_truecase.training.tagger.run import train_tagger

from ..tiny import CONLL, ROOT, run_truecaser


def test_a_card_holds_the_scores_that_evaluate_gives(models, tmp_path, write, cli):
    shard = write("private/model-labelled-00000.jsonl", '{"tokens": ["Oslo"], "ner_tags": ["B-LOC"]}\n')
    files = [write("private/<b>a|b.conll", CONLL), shard]
    options = {"train_files": files, "test_files": models.conll, "max_steps": 30, "learning_rate": 0.02}
    train_tagger(*models.tagger_arguments(tmp_path / "out", **options))
    card = ModelCard.load(tmp_path / "out" / "README.md")
    measured = json.loads(cli("evaluate", models.conll, "--model", tmp_path / "out", "--json").output)["casings"]
    stated = {result.metric_name: result.metric_value for result in card.data.eval_results}
    assert stated == {f"span F1, {name.replace('_', ' ')}": round(row["f1"], 4) for name, row in measured.items()}
    assert f"| Test | {100 * measured['as_written']['f1']:.1f} | {100 * measured['lower']['f1']:.1f} |" in card.text
    assert r"| \<b\>a\|b.conll | Not stated | Not stated | Not stated |" in card.text
    assert "| model-labelled-00000.jsonl | Not stated | Not stated | Model-labelled |" in card.text
    assert str(tmp_path) not in card.content


def test_a_card_takes_its_makers_facts(models, tmp_path, write):
    data = [{"name": "Travel notes", "credit": "Our archive", "licence": "CC0"}]
    facts = {"language": "en", "license": "mit", "data": data, "limits": "Trips only.", "tests": {"Trips": models.text}}
    path = write("facts.json", json.dumps(facts, default=str))
    run_truecaser(train_files=models.text, output_dir=tmp_path / "out", max_steps=1, card_facts=path)
    card = ModelCard.load(tmp_path / "out" / "README.md")
    assert (card.data.language, card.data.license, card.data.eval_results[0].dataset_name) == ("en", "mit", "Trips")
    assert "| Travel notes | Our archive | CC0 |" in card.text and "Trips only." in card.text


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ('{"licence": "mit"}', "unknown field licence"),
        ('{"data": [{"credit": "x"}]}', "each entry of data has a name"),
        ('{"data": "x"}', "data must be a list"),
        ('{"tests": {"A": "gone.txt"}}', "gone.txt does not exist"),
        ("{\n,", "line 2"),
    ],
)
def test_bad_facts_are_refused_before_training(models, tmp_path, write, facts, cause):
    with pytest.raises(InputError, match=f"facts.json.*{cause}"):
        run_truecaser(train_files=models.text, output_dir=tmp_path / "out", card_facts=write("facts.json", facts))
    assert not (tmp_path / "out" / "model.safetensors").exists()


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_card_agrees_with_its_facts(name):
    card = ModelCard.load(ROOT / "model_cards" / f"{name}.md")
    facts = json.loads((ROOT / "model_cards" / f"{name}.json").read_text())
    assert {result.dataset_name for result in card.data.eval_results} == facts["tests"].keys()
    assert facts["limits"] in card.text and all(entry["credit"] in card.text for entry in facts["data"])
