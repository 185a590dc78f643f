"""Each source of case vectors and of word vectors, by its effect in training."""

import pytest
import torch
from transformers import AutoModel

import hf_truecase

TRUECASER = "truecaser."


def train(models, output, **options):
    """The trainer after a few steps, and the names of the weights that moved."""
    trainer, _ = models.trainer(output, **{"max_steps": 3, "learning_rate": 0.01, "weight_decay": 0.1} | options)
    before = {name: value.clone() for name, value in trainer.model.state_dict().items()}
    trainer.train()
    return trainer, {name for name, value in trainer.model.state_dict().items() if not value.equal(before[name])}


def case_vectors(trainer, text, original):
    inputs = trainer.processing_class(text, original=original, return_tensors="pt")
    return trainer.model.eval()(**inputs).case_vectors


def has(names, prefix):
    return any(name.startswith(prefix) for name in names)


def test_none_has_no_case_vectors(models, tmp_path):
    trainer, moved = train(models, tmp_path, case_vectors="none")
    assert case_vectors(trainer, "to oslo", "to Oslo") is None
    assert not has(trainer.model.state_dict(), TRUECASER)
    assert has(moved, "char_cnn.")


def test_gold_holds_the_true_case_of_lower_cased_input(models, tmp_path):
    trainer, _ = train(models, tmp_path, case_vectors="gold", scenario="uncased")
    row = trainer.train_dataset[0]
    assert row["tokens"][:2] == ["anna", "berg"]
    vectors = trainer.model(**trainer.data_collator([row])).case_vectors[0, :6]
    assert vectors.tolist() == [[0, 1], [1, 0], [1, 0], [1, 0], [1, 0], [0, 1]]


@pytest.mark.parametrize("kind", ["word", "char"])
def test_fixed_holds_the_pretrained_truecasers_probabilities(models, tmp_path, kind):
    path = models.truecaser(kind)
    trainer, moved = train(models, tmp_path, case_vectors="fixed", truecaser=path)
    assert has(moved, "encoder.") and not has(moved, TRUECASER)
    inputs = hf_truecase.TruecaserTokenizer.from_pretrained(path)("to oslo", return_tensors="pt")
    expected = AutoModel.from_pretrained(path)(**inputs).logits.softmax(-1)
    torch.testing.assert_close(case_vectors(trainer, "to oslo", "to Oslo"), expected)

    trainer.model.save_pretrained(tmp_path / "saved")
    reloaded = AutoModel.from_pretrained(tmp_path / "saved").train()
    assert not reloaded.truecaser.training
    assert not any(parameter.requires_grad for parameter in reloaded.truecaser.parameters())


@pytest.mark.parametrize("regime", ["finetuned", "scratch"])
def test_a_training_truecaser_learns_the_original_case(models, tmp_path, regime):
    options = {"scenario": "uncased", "validation_files": models.conll, "max_steps": 50, "learning_rate": 0.02}
    trainer, moved = train(models, tmp_path, case_vectors=regime, **options)
    assert has(moved, TRUECASER)
    capitals = case_vectors(trainer, "omar flew to oslo .", "omar flew to oslo .")[0].argmax(-1)
    assert capitals.nonzero().flatten().tolist() == [0, 13]
    scores = trainer.evaluate()
    assert scores["eval_char_f1"] > 0.9 and scores["eval_f1"] > 0.5


@pytest.mark.parametrize("regime", ["finetuned", "scratch"])
def test_only_its_own_loss_moves_the_truecaser(models, tmp_path, regime):
    _, moved = train(models, tmp_path, case_vectors=regime, truecaser_loss_weight=0, weight_decay=0)
    assert has(moved, "lstm.") and not has(moved, TRUECASER)


def test_the_truecasers_loss_is_weighted(models, tmp_path):
    trainer, _ = models.trainer(tmp_path, case_vectors="finetuned")
    batch, losses = trainer.data_collator([trainer.train_dataset[0]]), []
    for weight in (0.0, 1.0, 3.0):
        trainer.model.config.truecaser_loss_weight = weight
        losses.append(trainer.model.eval()(**batch).loss.item())
    assert losses[1] > losses[0]
    assert losses[2] - losses[0] == pytest.approx(3 * (losses[1] - losses[0]), rel=1e-4)


@pytest.mark.parametrize(("regime", "is_pretrained"), [("finetuned", True), ("scratch", False)])
def test_where_the_truecaser_starts(models, tmp_path, regime, is_pretrained):
    trainer, _ = models.trainer(tmp_path, case_vectors=regime, truecaser=models.truecaser("char"))
    pretrained = AutoModel.from_pretrained(models.truecaser("char"))
    assert (
        trainer.model.truecaser.encoder.classifier.weight.equal(pretrained.encoder.classifier.weight) == is_pretrained
    )


@pytest.mark.parametrize("is_frozen", [True, False])
@pytest.mark.parametrize("stock", [True, False])
def test_the_encoder_moves_unless_frozen(models, tmp_path, is_frozen, stock):
    options = {"freeze_encoder": is_frozen, "stock_model": stock, "encoder": models.encoder("bert-cased")}
    _, moved = train(models, tmp_path, head_learning_rate=0.02, **options)
    assert has(moved, "bert." if stock else "encoder.") != is_frozen
    assert has(moved, "classifier.")


def test_the_encoder_starts_from_its_pretrained_weights(models, tmp_path):
    trainer, _ = models.trainer(tmp_path)
    pretrained = AutoModel.from_pretrained(models.encoder()).state_dict()
    assert all(value.equal(pretrained[name]) for name, value in trainer.model.encoder.state_dict().items())


@pytest.mark.parametrize("with_encoder", [True, False])
@pytest.mark.parametrize("is_frozen", [True, False])
def test_static_vectors_are_joined_and_saved(models, tmp_path, write, with_encoder, is_frozen):
    second = write("fasttext.vec", "2 2\nOslo 7 8 \nquito 5 6 \n")
    options = {"static_vectors": [models.vectors, second], "freeze_static_vectors": is_frozen}
    trainer, moved = train(models, tmp_path, encoder=models.encoder() if with_encoder else None, **options)
    assert has(moved, "static_vectors.") != is_frozen
    assert has(moved, "encoder.") == with_encoder
    trainer.save_model(tmp_path / "saved")
    model = AutoModel.from_pretrained(tmp_path / "saved")
    ids = hf_truecase.BertWithTruecaserTokenizer.from_pretrained(tmp_path / "saved")("Oslo QUITO")["static_ids"]
    oslo, quito = model.static_vectors.weight[ids]
    assert oslo[:6].abs().min() > 0 and quito[:6].tolist() == [0] * 6
    assert [*oslo[6:].tolist(), *quito[6:].tolist()] == pytest.approx([7, 8, 5, 6], abs=0.2)
