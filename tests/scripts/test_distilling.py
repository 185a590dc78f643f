"""The chain that makes the English models, at a tiny size: labelling, a teacher, a student, and the models it gives."""

import hashlib
import json
import random
import subprocess
from functools import partial

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import save_file
from tokenizers import ByteLevelBPETokenizer

from bundled.encoder.corpus import Source, read_sources
from bundled.encoder.counting import CountingArguments, count_corpus
from bundled.encoder.distilling import Student, Teacher
from bundled.encoder.extracting import ExtractingArguments, extract_head
from bundled.encoder.finishing import FinishingArguments, finish_punctuator
from bundled.encoder.fitting import rows_beside_truecaser
from bundled.encoder.heads import CLASSES, EIGHTEEN_TYPES, FOUR_TYPES
from bundled.encoder.labels import Labeller
from bundled.encoder.names import NameArguments, NameSwapper, collect_names
from bundled.encoder.noise import RAW_WITHOUT_NOISE, Noise
from bundled.encoder.passages import TrainingPassage, paragraph_words
from bundled.encoder.pieces import WordEncoder
from bundled.encoder.rows import Rows
from bundled.encoder.sampling import SamplingArguments, write_sample
from bundled.encoder.tags import allowed_tags, by_character, code_of
from bundled.encoder.training import EncoderArguments, train_encoder
from bundled.gold import read_gold
from bundled.labelling.choosing import ChoosingArguments
from bundled.labelling.conventions import joined_codes
from bundled.labelling.run import LabellingArguments, label_text
from bundled.labelling.spacy_model import DECODER_FILE, Decoder, SpacyArguments, import_spacy
from bundled.labelling.windows import NO_TOKEN, WINDOW_PIECES, BlockReader
from bundled.manifest import GatheringArguments, gather_text
from hf_truecase import InputError, punctuate, tag, truecase
from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.models.words import word_spans
from hf_truecase.runtime.identity import Kind
from hf_truecase.runtime.loading import open_truecaser
from hf_truecase.runtime.torch_backend import open_with_torch
from hf_truecase.scripting import parse_arguments
from hf_truecase.tasks.run_scores import RunScorer
from hf_truecase.text.edits import Passage
from hf_truecase.text.marks import FULL_STOP, NO_MARK
from hf_truecase.training.tagger.run import train_tagger

from ..tiny import QUIET, ROOT, TAGGER_ARGUMENTS, flags

RECIPES = ROOT / "scripts" / "recipes" / "en"
PEOPLE, PLACES = ["Omar", "Anna"], ["Oslo", "Lima"]
LINES = [f"Well, {who} flew to {where}. Did we see the Table?" for who in PEOPLE for where in PLACES]
MOVES = ["B-PERSON", "I-PERSON", "L-PERSON", "U-PERSON", "U-GPE", "U-", "O"]
NER_EN_STEPS = [" blend --model runs/en/released/ner-en ", "run_tagger.py scripts/recipes/en/cpu/ner-en.json"]
WIDTH = 32
SIZES = {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": WIDTH}
NO_COUNTS = {"en": CaseCounts()}


def bert_tokenizer(is_cased):
    words = {word if is_cased else word.lower() for line in LINES for word in line[:-1].replace(",", "").split()}
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *".,?", *letters, *(f"##{letter}" for letter in letters)]
    pieces += sorted(word.strip(".") for word in words)
    vocabulary = {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}
    return transformers.BertTokenizer(vocab=vocabulary, do_lower_case=not is_cased)


def roberta_tokenizer():
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(LINES * 9, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False)
    stored = json.loads(trained.to_str())["model"]
    return transformers.RobertaTokenizer(vocab=stored["vocab"], merges=list(map(tuple, stored["merges"])))


def save(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


def word_vectors(tokenizer):
    """The first three dimensions say: no name, a person, a place."""
    vectors = torch.randn(len(tokenizer), WIDTH) / 10
    for piece, index in tokenizer.get_vocab().items():
        vectors[index, (piece.strip("Ġ") in PEOPLE) + 2 * (piece.strip("Ġ") in PLACES)] = 1
    return vectors


@torch.no_grad()
def conll_model(folder):
    tokenizer, labels = bert_tokenizer(is_cased=True), dict(enumerate(["O", "B-PER", "B-LOC"]))
    config = transformers.BertConfig(vocab_size=len(tokenizer), id2label=labels, **SIZES)
    model = transformers.BertForTokenClassification(config)
    model.get_input_embeddings().weight.copy_(word_vectors(tokenizer))
    model.classifier.weight.copy_(torch.eye(3, WIDTH))
    return save(folder, model, tokenizer)


def spacy_arguments(folder):
    """A stand-in Python exports weights under spaCy's names."""
    tokenizer = roberta_tokenizer()
    base = save(folder / "base", transformers.RobertaConfig(vocab_size=len(tokenizer), **SIZES), tokenizer)
    encoder = {"embeddings.inner.word_embeddings.weight": word_vectors(tokenizer).numpy()}
    for name, rows in (("position", 512), ("token_type", 2)):
        encoder[f"embeddings.inner.{name}_embeddings.weight"] = np.zeros((rows, WIDTH), np.float32)
    for name in ("embeddings.inner.layer_norm", "layers.0.attn_output_layernorm", "layers.0.ffn_output_layernorm"):
        encoder |= {f"{name}.weight": np.ones(WIDTH, np.float32), f"{name}.bias": np.zeros(WIDTH, np.float32)}
    for name, rows in (("mha.input", 3), ("mha.output", 1), ("ffn.intermediate", 1), ("ffn.output", 1)):
        encoder[f"layers.0.{name}.weight"] = torch.randn(rows * WIDTH, WIDTH).numpy() / 50
        encoder[f"layers.0.{name}.bias"] = np.zeros(rows * WIDTH, np.float32)
    arrays = {f"curated_encoder.{name}": values for name, values in encoder.items()}
    np.savez(folder / "spacy.npz", moves=np.array(MOVES), **arrays, **decoder_weights(["O", "U-PERSON", "U-GPE"]))
    (folder / "python").write_text(f'#!/bin/sh\ncp {folder / "spacy.npz"} "$3"\n')
    (folder / "python").chmod(0o755)
    return SpacyArguments(str(folder / "python"), str(folder / "spacy"), base)


def decoder_weights(moves):
    """Each of `moves` is scored by one dimension of the current token."""
    weight = np.zeros((3, len(MOVES), 2, WIDTH), np.float32)
    for dimension, move in enumerate(moves):
        weight[0, MOVES.index(move), :, dimension] = 1
    return {
        "linear.W": np.eye(WIDTH, dtype=np.float32),
        "linear.b": np.zeros(WIDTH, np.float32),
        "precomputable_affine.W": weight,
        "precomputable_affine.b": np.zeros((len(MOVES), 2), np.float32),
        "precomputable_affine.pad": np.zeros((1, 3, len(MOVES), 2), np.float32),
    }


def gathering_arguments(folder):
    files = {
        "en-own.txt": ("train", "\n".join(LINES * 20), {}),
        "en-dev.txt": ("dev", "\n".join(reversed(LINES)), {}),
        "en-gold.conll": ("train", "Anna\tB-PER\nflew\tO\n.\tO\n\n" * 5, {"tagged": {"lacks": ["MISC"]}}),
    }
    entries = {}
    for name, (use, text, more) in files.items():
        (folder / name).write_text(text)
        source = {"sha256": hashlib.sha256(text.encode()).hexdigest(), "credit": "", "licence": "", "origin": ""}
        entries[name.partition(".")[0]] = {"use": use, "path": name, "is_train_split": True, **source, **more}
    (folder / "manifest.json").write_text(json.dumps(entries))
    return GatheringArguments(str(folder / "manifest.json"), str(folder / "text"), str(folder))


def train(folder, stage, **options):
    paths = {"text_dir": "text", "counts_dir": "counts", "names_file": "names.json", "output_dir": stage}
    options |= {name: folder / path for name, path in paths.items()}
    options |= {"bf16": False, "compile_layers": False, "dataloader_num_workers": 0, "save_strategy": "no"}
    options |= {"row_length": 48, "dev_rows": 2, "per_device_train_batch_size": 8, "warmup_steps": 2}
    options |= {"learning_rate": 0.01, "head_learning_rate": 0.02, "misheard": 0, "chat": 0}
    given = [str(RECIPES / "gpu" / f"{stage}.json"), *QUIET, *flags(**options | {"mix": ["en-gold=5"]})]
    train_encoder(*parse_arguments([EncoderArguments, Noise, transformers.TrainingArguments], given))


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("distilling")
    text, student = folder / "text", bert_tokenizer(is_cased=False)
    gather_text(gathering_arguments(folder))
    count_corpus(CountingArguments(str(text / "train"), str(folder / "counts")))
    import_spacy(spacy_arguments(folder))
    texts, spacy = [str(text / "train"), str(text / "dev")], str(folder / "spacy")
    in_parts = {"block_characters": 1500, "batch_size": 2, "workers": 0}
    label_text(LabellingArguments(texts, spacy, conll_model(folder / "conll"), **in_parts))
    given = flags(text_dir=texts[0], output_file=folder / "names.json", lists=[f"ORG={folder / 'en-dev.txt'}"])
    collect_names(*parse_arguments([NameArguments], [str(RECIPES / "name-lists.json"), *given]))
    start = transformers.BertModel(transformers.BertConfig(vocab_size=len(student), **SIZES))
    start = save(folder / "start", start, student)
    train(folder, "teacher", encoder=spacy, student=start, max_steps=100)
    train(folder, "shared", encoder=start, teacher=folder / "teacher", intermediate_size=24, max_steps=50)
    for stage in ("speech", "names"):
        train(folder, stage, encoder=folder / "shared", teacher=folder / "teacher", max_steps=30)
    return folder


def written_tags(text, codes, head):
    """Each word that may be in an entity, with its allowed tags."""
    found = []
    for start, end in word_spans(text):
        allowed = allowed_tags(int(codes[start]))[head]
        if allowed != 1:
            found.append(f"{text[start:end]}:{names_of(head, allowed)}")
    return " ".join(found)


def names_of(head, allowed):
    names = [name for index, name in enumerate(CLASSES[head]) if allowed >> index & 1]
    return "any" if len(names) == len(CLASSES[head]) else "/".join(names)


def test_both_labellers_tag_every_block_and_gold_tags_stand(work):
    gold, own = read_sources(work / "text" / "train")
    for head, (person, place) in {FOUR_TYPES: ("PER", "LOC"), EIGHTEEN_TYPES: ("PERSON", "GPE")}.items():
        expected = [f"{who}:B-{person} {where}:B-{place}" for who in PEOPLE for where in PLACES]
        assert written_tags(own.text, own.tags, head) == " ".join(expected * 20)
    assert written_tags(gold.lines[0], gold.tags, FOUR_TYPES) == "Anna:B-PER flew:O/B-MISC/I-MISC .:O/B-MISC/I-MISC"
    counted = json.loads((work / "names.json").read_text())["counted"]
    assert (counted["PER"], counted["LOC"]) == (dict.fromkeys(PEOPLE, 40), dict.fromkeys(PLACES, 40))


def test_text_that_changed_after_it_was_labelled_is_refused():
    with pytest.raises(InputError, match="en-own: its text has changed"):
        Source("en-own", "Omar flew", np.zeros(4, np.uint16))


def test_the_student_becomes_a_punctuator_whose_case_joins_the_truecasers(work, tmp_path):
    finish_punctuator(FinishingArguments(str(work / "speech"), str(work / "text" / "dev"), str(tmp_path)))
    config = json.loads((tmp_path / "config.json").read_text())
    settings = config["punctuation"]
    assert config["intermediate_size"] == 24
    assert settings["joins_truecaser"] and settings["case_weights"][0] > 0
    # Only this text writes `Table`, so no truecaser would.
    raw = "well omar flew to lima did we see the table"
    assert punctuate(raw, model=tmp_path, language="en") == LINES[1]
    assert truecase(LINES[1].lower(), model=tmp_path) == LINES[1]
    assert punctuate(raw, model=tmp_path, truecaser="truecaser-en").endswith("table?")
    stock = transformers.pipeline("token-classification", str(tmp_path))(raw)
    assert [entry["entity"] for entry in stock] == ["COMMA", "PERIOD", "QUESTION"]

    # The case head's weight is not fitted on the first words of sentences whose start the model missed.
    scorer, passage = RunScorer(open_with_torch(str(tmp_path), Kind.PUNCTUATOR, "cpu")), Passage(raw)
    (scored,) = scorer.score([passage], None)
    rows = partial(rows_beside_truecaser, open_truecaser("truecaser-en"), scorer, scored, passage)
    unmarked = [NO_MARK] * len(raw.split())
    assert len(list(rows([NO_MARK, FULL_STOP, *unmarked[2:]]))) == len(list(rows(unmarked))) - 1


@pytest.mark.parametrize(("name", "head"), [("ner-en", FOUR_TYPES), ("entities-en", EIGHTEEN_TYPES)])
def test_a_tagger_starts_as_the_students_head(work, models, tmp_path, name, head):
    extract_head(ExtractingArguments(str(work / "names"), head, str(tmp_path / "start")))
    sample = [
        str(RECIPES / "gpu" / f"{name}-sample.json"),
        "--head",
        head,
        "--output_file",
        str(tmp_path / "rows.jsonl"),
    ]
    write_sample(*parse_arguments([SamplingArguments], [*sample, *flags(text_dir=work / "text" / "train", rows=9)]))
    options = {
        "train_files": tmp_path / "rows.jsonl",
        "validation_files": tmp_path / "rows.jsonl",
        "export": False,
        "frozen_layers": 1,
    }
    options |= {"encoder": tmp_path / "start", "truecaser": models.truecaser(), "output_dir": tmp_path / "tagger"}
    given = [str(RECIPES / "gpu" / f"{name}.json"), *QUIET, *flags(max_steps=1, learning_rate=0, **options)]
    train_tagger(*parse_arguments(TAGGER_ARGUMENTS, given))
    found = tag("well omar flew to lima", model=tmp_path / "tagger")
    types = ["PER", "LOC"] if head == FOUR_TYPES else ["PERSON", "GPE"]
    assert [(entity["word"], entity["entity_group"]) for entity in found] == [("omar", types[0]), ("lima", types[1])]


def test_a_student_learns_from_its_teacher_where_the_labels_are_open(work):
    heads = dict.fromkeys(["marks", "case", FOUR_TYPES, EIGHTEEN_TYPES], 1.0)
    tokenizers = bert_tokenizer(is_cased=False), transformers.AutoTokenizer.from_pretrained(work / "teacher")
    encoder = WordEncoder(list(heads), *(tokenizer.backend_tokenizer for tokenizer in tokenizers))
    source, labeller = Source("en-own", "\n".join(LINES), is_tokenised=True), Labeller(RAW_WITHOUT_NOISE, NO_COUNTS)
    batch = torch.utils.data.default_collate([Rows([source], [1], labeller, encoder, 48, 48, 1, 0)[0]])
    losses = []
    for start in ("start", "shared"):
        student = Student(str(work / start), heads, 0.0)
        student.learn_from(Teacher(str(work / "teacher"), heads, 0.0), vector_weight=0)
        assert student.label_loss(student.answer(batch).logits, batch["labels"]).item() == pytest.approx(0, abs=1e-5)
        losses.append(student(**batch)["loss"].item())
    assert losses[0] > 2 * losses[1]
    assert not any("teacher" in name for name in student.state_dict())


def test_a_rows_pieces_point_at_the_teachers_pieces_of_the_same_letters():
    own, teacher = bert_tokenizer(is_cased=False), roberta_tokenizer()
    encoder = WordEncoder(["marks"], own.backend_tokenizer, teacher.backend_tokenizer)
    source = Source("en-own", "Zebras flew to Oslo. We did see quokkas.\n")
    row = Rows([source], [1], Labeller(RAW_WITHOUT_NOISE, NO_COUNTS), encoder, 64, 64, 1, 0)[0]
    pieces, taught = own.convert_ids_to_tokens(row["input_ids"]), teacher.convert_ids_to_tokens(row["teacher_ids"])
    labelled = row["labels"][:, 0].nonzero().flatten().tolist()
    assert len(labelled) > 10
    for place in labelled:
        assert pieces[place].lstrip("#")[0] in taught[row["teacher_pieces"][place]]
        assert row["passage_ids"][place] == row["teacher_passage_ids"][row["teacher_pieces"][place]]
        if (last := row["teacher_word_ends"][place]) >= 0:
            assert pieces[place][-1] == taught[last][-1]


def test_the_decoder_makes_only_valid_moves(tmp_path):
    wanted = ["O", "B-PERSON", "I-PERSON", "L-PERSON", "U-GPE"]
    save_file(decoder_weights(wanted), tmp_path / DECODER_FILE, {"moves": json.dumps(MOVES)})
    tokens = torch.eye(WIDTH)[torch.tensor([[0, 1, 2, 3, 4, 4], [1, 4, 3, 0, 0, 0]])]
    tags = Decoder(str(tmp_path), torch.device("cpu")).decode(tokens).tolist()
    assert [" ".join(CLASSES[EIGHTEEN_TYPES][index] for index in row) for row in tags] == [
        "O B-PERSON I-PERSON I-PERSON B-GPE B-GPE",
        "B-PERSON I-PERSON I-PERSON O O O",
    ]


def test_windows_hold_every_token_once_and_end_with_sentences():
    block = BlockReader([bert_tokenizer(is_cased=True).backend_tokenizer]).read(
        "Omar flew to Oslo. " * 99 + "zz " * 200
    )
    ((ids, tokens),) = block.readings
    assert ids.shape[1] == WINDOW_PIECES and block.window_sizes.sum() == len(block.tokens.starts) == 695
    assert [len({*row} - {NO_TOKEN}) for row in tokens.tolist()] == block.window_sizes.tolist()
    assert block.window_sizes[:3].tolist() == [155] * 3


def test_the_four_types_allow_what_either_labeller_says_by_conlls_conventions():
    text = "the Acme Bank's Lima\nOslo"
    tokens = BlockReader([bert_tokenizer(is_cased=True).backend_tokenizer]).read(text).tokens
    four = np.array(list(map(CLASSES[FOUR_TYPES].index, ["O", "B-ORG", "I-ORG", "O", "B-PER", "I-LOC"])))
    eighteen = np.array(list(map(CLASSES[EIGHTEEN_TYPES].index, ["B-ORG", *["I-ORG"] * 3, "B-GPE", "I-GPE"])))
    codes = by_character(joined_codes(four, eighteen, tokens), tokens.starts, len(text))
    assert written_tags(text, codes, FOUR_TYPES) == "Acme:B-ORG Bank:I-ORG Lima:B-LOC/B-PER Oslo:B-LOC"


def test_spacy_alone_gives_the_four_types_too():
    text = "the Acme Bank's Lima"
    tokens = BlockReader([bert_tokenizer(is_cased=True).backend_tokenizer]).read(text).tokens
    eighteen = np.array(list(map(CLASSES[EIGHTEEN_TYPES].index, ["B-ORG", *["I-ORG"] * 3, "B-GPE"])))
    codes = by_character(joined_codes(None, eighteen, tokens), tokens.starts, len(text))
    assert written_tags(text, codes, FOUR_TYPES) == "Acme:B-ORG Bank:I-ORG Lima:B-LOC"


def test_gold_tokens_are_joined_as_they_are_written(write):
    rows = "We\tO\ndo\tO\nn't\tO\n(\tO\nU.S.\tB-GPE\n)\tO\nx\tB-?\n"
    ((text, codes),) = read_gold(str(write("a.conll", rows)), EIGHTEEN_TYPES)
    assert text == "We don't (U.S.) x"
    assert written_tags(text, codes, EIGHTEEN_TYPES) == "U:B-GPE .:I-GPE S:I-GPE .:I-GPE x:any"


def labelled(text, entities, noise, names=None, seed=0):
    """`entities` has, by a word's number, its tag of the four types and of the 18."""
    starts = np.array([0, *(index + 1 for index, character in enumerate(text) if character == " ")])
    codes = np.array([code_of(*entities.get(index, ("O", "O"))) for index in range(len(starts))])
    source = Source("en-own", text, by_character(codes, starts, len(text)))
    passage = TrainingPassage(paragraph_words(text, source.tags.tolist()), source, False, False)
    found = []
    for word in Labeller(noise, NO_COUNTS, names).label(passage, random.Random(seed)):
        shown = [names_of(head, bits) for head, _, bits in word.labels if bits != 1 and head != FOUR_TYPES]
        found.append(" ".join([word.text, *shown]))
    return found


def only(**shares):
    return Noise(**vars(RAW_WITHOUT_NOISE) | shares)


def test_noise_keeps_each_words_labels():
    money = {1: ("O", "B-MONEY"), 2: ("O", "I-MONEY")}
    assert labelled("paid $25 million, then", money, only(spelled_numbers=1)) == [
        "paid",
        "twenty five B-MONEY I-MONEY",
        "million dollars COMMA I-MONEY I-MONEY",
        "then any",
    ]
    assert labelled("so, um, we did, uh. Go.", {}, only(fluent=1))[:3] == ["so O/COMMA", "we", "did PERIOD"]
    assert labelled("we don't.", {}, only(chat=1)) == ["we", "dont PERIOD"]


def test_a_swapped_name_brings_its_own_case_and_is_swapped_alike_twice(write):
    stored = {"counted": {"ORG": {"IBM Europe": 1}}, "listed": {}}
    names, company = NameSwapper(str(write("names.json", json.dumps(stored)))), ("B-ORG", "B-ORG")
    entities = {1: company, 2: ("I-ORG", "I-ORG"), 4: company, 5: ("I-ORG", "I-ORG")}
    found = {
        tuple(labelled("at Acme Bank or Acme Bank now.", entities, only(swapped_names=1), names, seed))
        for seed in range(9)
    }
    kept, swapped = ("acme TITLE B-ORG", "bank TITLE I-ORG"), ("ibm UPPER B-ORG", "europe TITLE I-ORG")
    assert found == {("at", *name, "or", *name, "now PERIOD") for name in (kept, swapped)}


@pytest.mark.parametrize(
    ("route", "model", "steps"),
    [
        ("gpu", "punctuator-en", [" label ", "teacher.json", "shared.json", "speech.json", " finish "]),
        ("gpu", "entities-en", [" label ", "shared.json", "names.json\n", " extract-head ", "run_tagger"]),
        ("cpu", "punctuator-en", [" count ", "cpu/speech.json", " finish "]),
        ("cpu", "ner-en", [" choose ", " label ", "cpu/names.json", "cpu/entities-en.json", *NER_EN_STEPS]),
        ("cpu", "entities-en", ["cpu/names.json", " blend ", "cpu/entities-en.json"]),
    ],
)
def test_make_knows_each_step(route, model, steps):
    command = ["make", "--dry-run", "--always-make", model, f"ROUTE={route}"]
    planned = subprocess.check_output(command, cwd=ROOT, text=True)
    places = list(map(planned.index, [" gather ", *steps, ".py install "]))
    assert places == sorted(places)
    assert ("teacher.json" in planned) == (route == "gpu")


@pytest.mark.parametrize(
    ("recipe", "job"),
    [
        ("punctuator-en", FinishingArguments),
        ("cpu/chosen", ChoosingArguments),
        ("cpu/labels", LabellingArguments),
        ("gpu/labels", LabellingArguments),
    ],
)
def test_the_other_recipes_are_valid(recipe, job):
    (arguments,) = parse_arguments([job], [str(RECIPES / f"{recipe}.json")])
    assert json.loads((RECIPES / f"{recipe}.json").read_text()).items() <= vars(arguments).items()
