"""Redaction follows a conversation, and the format that holds it does not decide what leaks."""

import csv
import io
import json
import random
import re
import stat

import docx
import openpyxl
import pyarrow
import pysubs2
import pytest
from pyarrow import parquet

from ..tiny import ROOT

pytestmark = pytest.mark.usefixtures("stub_models")

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
FRAMES = ["What is your {}?", "Could you confirm your {} for me?", "And the {}, please?", "Can I have your {}?"]
LEAD_INS = ["{}.", "Sure, it's {}.", "Yes, {}.", "It is {}."]


def digits(rng, count):
    return "".join(rng.choices("123456789", k=count))


def spoken(number):
    return " ".join(DIGITS[int(digit)] for digit in number)


def rare_word(rng):
    return "".join(rng.choice("bdgkvz") + rng.choice("aiou") for _ in range(4))


ANSWERS = {
    "date of birth": lambda rng: f"{rng.choice(['March', 'July'])} {rng.randint(4, 20)}th, 19{digits(rng, 2)}",
    "account number": lambda rng: digits(rng, 6),
    "security code": lambda rng: spoken(digits(rng, 3)),
    "PIN": lambda rng: digits(rng, 4),
    "password": rare_word,
    "mother's maiden name": lambda rng: rng.choice(["Hope", "Long", rare_word(rng).title()]),
    "e-mail address": lambda rng: f"{rare_word(rng)} at {rare_word(rng)} dot com",
    "booking reference": lambda rng: f"ZK{digits(rng, 2)}Q{digits(rng, 1)}",
    "address": lambda rng: f"{digits(rng, 2)} {rare_word(rng).title()} Road",
}


def random_call(rng):
    """Returns the turns of a call, and the values that were planted in them."""
    turns, values = [], []
    for label in rng.sample(list(ANSWERS), 5):
        values.append(ANSWERS[label](rng))
        turns += [("Agent", rng.choice(FRAMES).format(label)), ("Caller", rng.choice(LEAD_INS).format(values[-1]))]
    values += [spoken(digits(rng, 5)), spoken(digits(rng, 2))]
    turns += [("Agent", "And the phone number?"), ("Caller", values[-2]), ("Agent", "Go on."), ("Caller", values[-1])]
    return [*turns, ("Agent", "Thank you, that is all.")], values


def rows(turns):
    return [{"call_id": "a", "speaker": speaker, "text": text} for speaker, text in turns]


def labelled(turns):
    return [f"{speaker}: {text}" for speaker, text in turns]


def unlabelled(lines):
    return [line.split(": ", 1)[1] for line in lines]


def saved(save):
    save(stored := io.BytesIO())
    return stored.getvalue()


def as_csv(turns):
    csv.writer(stored := io.StringIO()).writerows([rows(turns)[0], *(row.values() for row in rows(turns))])
    return stored.getvalue()


def as_xlsx(turns):
    book = openpyxl.Workbook()
    for row in [rows(turns)[0], *(row.values() for row in rows(turns))]:
        book.active.append(list(row))
    return saved(book.save)


def as_docx(turns):
    document = docx.Document()
    for line in labelled(turns):
        document.add_paragraph(line)
    return saved(document.save)


def as_cues(kind):
    def make(turns):
        cues = pysubs2.SSAFile()
        cues += [pysubs2.SSAEvent(at * 1000, at * 1000 + 900, text=line) for at, line in enumerate(labelled(turns))]
        return cues.to_string(kind)

    return make, lambda out: unlabelled(cue.plaintext for cue in pysubs2.SSAFile.from_string(out.decode()))


# For each format, how to write turns into it and how to read their texts back.
FORMATS = {
    "a.txt": (lambda turns: "\n".join(labelled(turns)), lambda out: unlabelled(out.decode().splitlines())),
    "a.md": (
        lambda turns: "\n\n".join(labelled(turns)),
        lambda out: unlabelled(out.decode().replace("\\", "").split("\n\n")),
    ),
    "a.html": (
        lambda turns: "".join(f"<p>{line}</p>\n" for line in labelled(turns)),
        lambda out: unlabelled(re.findall("<p>(.*)</p>", out.decode())),
    ),
    "a.srt": as_cues("srt"),
    "a.vtt": as_cues("vtt"),
    "a.ass": as_cues("ass"),
    "a.csv": (as_csv, lambda out: [row["text"] for row in csv.DictReader(out.decode().splitlines())]),
    "a.jsonl": (
        lambda turns: "\n".join(map(json.dumps, rows(turns))),
        lambda out: [json.loads(line)["text"] for line in out.splitlines()],
    ),
    "messages.json": (
        lambda turns: json.dumps({"messages": [{"role": speaker, "content": text} for speaker, text in turns]}),
        lambda out: [message["content"] for message in json.loads(out)["messages"]],
    ),
    "whisper.json": (
        lambda turns: json.dumps(
            {"segments": [row | {"start": at, "end": at + 1} for at, row in enumerate(rows(turns))]}
        ),
        lambda out: [segment["text"] for segment in json.loads(out)["segments"]],
    ),
    "a.parquet": (
        lambda turns: saved(lambda file: parquet.write_table(pyarrow.Table.from_pylist(rows(turns)), file)),
        lambda out: parquet.read_table(io.BytesIO(out))["text"].to_pylist(),
    ),
    "a.xlsx": (as_xlsx, lambda out: [cell.value for cell in openpyxl.load_workbook(io.BytesIO(out)).active["C"][1:]]),
    "a.docx": (as_docx, lambda out: unlabelled(own.text for own in docx.Document(io.BytesIO(out)).paragraphs)),
}


@pytest.mark.parametrize("seed", range(12))
def test_no_answer_of_a_random_call_survives_and_every_format_gives_the_same_words(cli, write, seed):
    turns, values = random_call(random.Random(seed))
    results = {}
    for name, (make, read) in FORMATS.items():
        done = cli("redact", write(name, make(turns)))
        assert (done.status, done.errors) == (0, ""), name
        results[name] = read(done.output)
    planted = {word for value in values for word in re.findall(r"\w+", value)} - {"at"}
    assert planted.isdisjoint(re.findall(r"\w+", " ".join(results["a.txt"]))), results["a.txt"]
    assert results["a.txt"][::2] == [text for _, text in turns[::2]]
    assert results == dict.fromkeys(FORMATS, results["a.txt"])


def test_rows_that_share_a_field_are_one_conversation(cli, write):
    table = write("a.csv", "batch,note\nx,What is your password?\ny,We met Omar.\nx,tulip\ny,Anna met Omar.\n")
    done = cli("redact", table, "--group-by", "batch", "--numbered")
    assert done.output.decode().splitlines()[2:] == ["y,We met [PER_1].", "x,[ID_1]", "y,[PER_2] met [PER_1]."]
    assert "no field is named 'call'" in cli("redact", table, "--group-by", "call").errors


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Please give the first name of the person who is insured,n\nHope,1\nWill,2\n"),
        ("form.csv", "First name,Hope\nDate of birth,3 May\nLast name,Will\n"),
        ("a.json", '{"customer": {"name": {"first": "Hope", "last": "Will"}}}'),
        ("a.md", "| First name | n |\n|---|---|\n| Hope | 1 |\n| Will | 2 |\n"),
        ("a.txt", "From: Hope Will\n"),
    ],
)
def test_a_label_makes_an_everyday_word_a_name(cli, write, name, content):
    done = cli("redact", write(name, content))
    assert done.status == 0 and b"PER" in done.output and not re.search(b"Hope|Will", done.output)


def test_the_word_list_of_an_unknown_service_is_read_as_running_text(cli, write):
    tokens = [{"w": word, "t": at} for at, word in enumerate(f"my pin is {spoken('4821')} thanks".split())]
    done = json.loads(cli("redact", write("a.json", json.dumps({"out": {"toks": tokens}}))).output)
    assert [token["w"] for token in done["out"]["toks"]] == ["my", "pin", "is", "[ID]", "", "", "", "thanks"]


@pytest.mark.parametrize(
    "row", ["Hola, yo quiero cambiar mi dirección porque ya no vivo allí", "我的名字是王小明，我住在北京市朝阳区"]
)
def test_a_row_in_another_language_is_refused_by_its_number(cli, write, row):
    english = ["we will call you about the order that you left with us"] * 9
    done = cli("redact", write("a.csv", "note\n" + "\n".join(f'"{text}"' for text in [*english, row, *english])))
    assert (done.status, done.output) == (1, b"") and "a.csv, row 11: it is in" in done.errors


def test_a_large_table_of_orders_keeps_its_quantities_prices_and_times(cli, write):
    rng, lines = random.Random(0), ["order_id,quantity,price,created_at"]
    for _ in range(3000):
        price, day = f"{rng.randint(1, 2000)}.{rng.randint(10, 99)}", f"2024-03-{rng.randint(10, 28)} 10:15:00"
        lines.append(f"{digits(rng, 5)},{rng.randint(1, 900)},{price},{day}")
    done = cli("redact", write("a.csv", "\n".join(lines)))
    assert done.output.decode().splitlines()[1:] == [f"[ID],{line.split(',', 1)[1]}" for line in lines[1:]]


def test_a_key_is_written_only_when_asked_for_and_only_its_owner_reads_it(cli, write, tmp_path):
    path = write("a.txt", "hello\ncall anna on +1 415 555 0132\n")
    assert cli("redact", path).status == 0 and list(tmp_path.iterdir()) == [path]
    cli("redact", path, "--key", tmp_path / "key.csv")
    found = [
        (row["place"], row["placeholder"], row["text"])
        for row in csv.DictReader((tmp_path / "key.csv").read_text().splitlines())
    ]
    assert found == [("line 2", "[PER]", "anna"), ("line 2", "[PHONE]", "'+1 415 555 0132")]
    assert stat.S_IMODE((tmp_path / "key.csv").stat().st_mode) == 0o600
    assert "would replace an input" in cli("redact", path, "--key", path).errors


def test_a_word_document_with_a_picture_is_refused(cli, write):
    document = docx.Document()
    document.add_picture(str(ROOT / "docs" / "demo.png"))
    done = cli("redact", write("a.docx", saved(document.save)))
    assert (done.status, done.output) == (1, b"") and "word/media" in done.errors
