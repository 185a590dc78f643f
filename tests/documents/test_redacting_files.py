"""Guarantee 6: `redact` reads the whole file, or refuses it. The names are terms, so that no model need find them."""

import datetime
import io
import json
import random
import re
import sys
import zipfile

import openpyxl
import pyarrow
import pytest
from openpyxl.worksheet.table import Table
from pyarrow import parquet

from hf_truecase.cli import main
from hf_truecase.documents.registry import FORMATS
from hf_truecase.tasks.redaction.document import Redaction

from ..whole_files import WHOLE_FILES

NAMES = ["anna kowalski", "omar lindqvist", "maría okafor"]


@pytest.fixture
def redact_file(cli, write):
    terms = write(
        "terms.json", json.dumps({form: "STAFF" for name in NAMES for form in (name, name.replace(" ", "-"))})
    )

    def run(name, content, *options):
        return cli("redact", write(name, content), "--terms", terms, "--types", "STAFF,EMAIL,PHONE,CARD,ID", *options)

    return run


def planted_file(name, rng):
    """Each string has a name, an address and a number of its own. Gives the file, and what must not be left of them."""
    secrets = []

    def fill(kind):
        person, user = rng.choice(NAMES), "".join(rng.choices("bcdfghjklm", k=7))
        number = f"{rng.randint(201, 299)}-555-{rng.randint(1000, 9999)}"
        secrets.extend([person.split()[1], user, number[4:]])
        if kind == "text":
            return f"ask {person} via {user}@example.com or {number} today"
        return f"{person.replace(' ', '-')}/{user}@example.com/{number}"

    return WHOLE_FILES[name].make(fill), secrets


def test_every_format_has_a_whole_file():
    assert {file.format for file in WHOLE_FILES.values()} == FORMATS.keys()


@pytest.mark.parametrize("name", WHOLE_FILES)
@pytest.mark.parametrize("seed", range(3))
def test_nothing_that_is_planted_in_any_string_is_left(redact_file, name, seed):
    form, _, parse = WHOLE_FILES[name]
    content, secrets = planted_file(name, random.Random(seed))
    before = "\n".join(parse(content))
    assert [secret for secret in secrets if secret not in before] == []
    options = ["--as", form, *["--numbered"] * (seed == 2)]
    status, output, errors = redact_file(name, content, *options)
    assert (status, errors) == (0, "")
    after = "\n".join(parse(output))
    assert [secret for secret in secrets if secret in after] == []
    assert parse(redact_file(name, output, *options).output) == parse(output)


@pytest.mark.parametrize("name", WHOLE_FILES)
def test_a_file_with_nothing_to_replace_stays_as_it_is(redact_file, name):
    form, make, parse = WHOLE_FILES[name]
    content = make(lambda kind: "it is late" if kind == "text" else "late")
    output = redact_file(name, content, "--as", form).output
    assert sorted(parse(output)) == sorted(parse(content)) if form in ("xlsx", "docx", "parquet") else output == content


def test_a_leak_that_a_format_lets_through_is_refused(redact_file, monkeypatch, tmp_path):
    edits = Redaction.edits
    monkeypatch.setattr(Redaction, "edits", lambda self, passages: [*edits(self, passages)[:-1], []])
    content = "ask maría okafor\nit is late\nask Mar%C3%ADa_Okafor\n"
    for options in ([], ["-o", tmp_path / "out.txt"]):
        status, output, errors = redact_file("a.txt", content, *options)
        assert (status, output) == (1, b"") and "a.txt, line 3: something that was replaced as STAFF" in errors
    assert not (tmp_path / "out.txt").exists()


def test_a_name_that_is_also_the_formats_own_word_leaves_the_markup_whole(cli, write):
    terms = write("terms.txt", "li,STAFF\nvar,STAFF\n")
    page = write("a.html", "<ul><li>ask li <var>and var</var></li></ul>")
    done = cli("redact", page, "--terms", terms, "--types", "STAFF")
    assert done == (0, b"<ul><li>ask [STAFF] <var>and [STAFF]</var></li></ul>", "")


def test_each_row_is_a_document(redact_file):
    table = "who,note\nanna kowalski,paid omar lindqvist\nomar lindqvist,account 99812\n99812,none\n"
    expected = b"who,note\n[STAFF_1],paid [STAFF_2]\n[STAFF_1],account [ID_1]\n[ID_1],none\n"
    assert redact_file("a.csv", table, "--numbered") == (0, expected, "")


def test_a_columns_name_labels_its_cells(redact_file):
    table = "DOB;cvv;phoneNumber;created_at;amount;joined\n03/14/1987;123;5550132;1700000123;12345678;03/15/1987\n"
    assert redact_file("a.csv", table).output.endswith(b"\n[ID];[ID];[PHONE];1700000123;12345678;03/15/1987\n")
    row = '{"phone": 4155552671, "ts": 1700000123, "password": "sunshine"}\n'
    assert json.loads(redact_file("a.jsonl", row).output) == {"phone": "[PHONE]", "ts": 1700000123, "password": "[ID]"}


def test_keys_stay_distinct_and_token_ids_go(redact_file):
    row = {"a@example.com": 1, "b@example.com": 2, "tokens": ["anna", "ko", "##wal", "##ski"], "input_ids": [7, 8]}
    done = json.loads(redact_file("a.jsonl", json.dumps(row)).output)
    assert done == {"EMAIL_1": 1, "EMAIL_2": 2, "tokens": ["[STAFF]", "", "##", "##"], "input_ids": [0, 0]}
    twice = '{"note": "a@example.com", "note": "none"}\n'
    assert redact_file("a.jsonl", twice).output == b'{"note": "[EMAIL]", "note": "none"}\n'


def workbook_of(rows, change=lambda workbook: None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    change(workbook)
    workbook.save(stored := io.BytesIO())
    return stored.getvalue()


def with_parts(content, parts):
    """`parts` maps a name to its new content, or to a function of the old."""
    old = zipfile.ZipFile(io.BytesIO(content))
    stored = {name: old.read(name).decode() for name in old.namelist()}
    with zipfile.ZipFile(result := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in (stored | parts).items():
            archive.writestr(name, part(stored[name]) if callable(part) else part)
    return result.getvalue()


def related(kind, target):
    schemas = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    return lambda old: old.replace("</Rel", f'<Relationship Id="more" Type="{schemas}/{kind}" Target="{target}"/></Rel')


def shared_strings_workbook(strings, sheet_rows, part="xl/sharedStrings.xml"):
    """As Excel stores text."""
    items = "".join(f"<si><t>{text}</t></si>" for text in strings)
    content_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    parts = {
        part: f'<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">{items}</sst>',
        "xl/worksheets/sheet1.xml": lambda old: re.sub(
            "<sheetData.*</sheetData>", lambda _: f"<sheetData>{sheet_rows}</sheetData>", old
        ),
        "xl/_rels/workbook.xml.rels": related("sharedStrings", f"/{part}"),
        "[Content_Types].xml": lambda old: old.replace(
            "</Types>", f'<Override PartName="/{part}" ContentType="{content_type}"/></Types>'
        ),
    }
    return with_parts(workbook_of([["a"]]), parts)


def cell_values(content, **options):
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(content), **options).active.values]


def test_a_workbook_keeps_no_shared_string_number_or_stored_result(redact_file):
    rows = '<row><c t="s"><v>0</v></c></row><row><c t="s"><v>1</v></c></row><row><c><v>4155552671</v></c></row>'
    rows += '<row><c t="str"><f>A2</f><v>ask anna kowalski</v></c></row><row><c><f>A3</f><v>4155552671</v></c></row>'
    content = shared_strings_workbook(["note", "ask anna kowalski", "left over from omar lindqvist"], rows)
    output = redact_file("a.xlsx", content).output
    assert cell_values(output, data_only=True) == [["note"], ["ask [STAFF]"], ["[PHONE]"], ["ask [STAFF]"], ["[PHONE]"]]
    assert cell_values(output)[3:] == [["=A2"], ["=A3"]]
    archive = zipfile.ZipFile(io.BytesIO(output))
    assert not re.search(b"kowalski|lindqvist|4155552671", b"".join(map(archive.read, archive.namelist())))


def test_a_sheet_or_a_column_that_is_renamed_is_renamed_wherever_it_is_named(redact_file):
    def change(workbook):
        workbook.create_sheet("Anna Kowalski").append([5])
        workbook.active.add_table(Table(displayName="Hours", ref="A1:B2"))

    content = workbook_of([["day", "Omar Lindqvist"], ["='Anna Kowalski'!A1", "=SUM(Hours[Omar Lindqvist])"]], change)
    workbook = openpyxl.load_workbook(io.BytesIO(redact_file("a.xlsx", content).output))
    sheet, column = workbook.sheetnames[1], workbook.active.tables["Hours"].column_names[1]
    assert {sheet, column} == {"STAFF_1", "STAFF_2"}
    assert list(workbook.active.values) == [("day", column), (f"='{sheet}'!A1", f"=SUM(Hours[{column}])")]


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("pivotCacheDefinition", "a pivot cache"),
        ("oleObject", "an embedded object"),
        ("new", "unknown"),
        ("", "unknown"),
    ],
)
def test_a_part_that_cannot_be_rewritten_is_refused_by_name(redact_file, kind, cause):
    parts = {"xl/more.xml": "<a/>"} | ({"xl/_rels/workbook.xml.rels": related(kind, "more.xml")} if kind else {})
    status, output, errors = redact_file("a.xlsx", with_parts(workbook_of([["a"]]), parts))
    assert (status, output) == (1, b"") and f"a.xlsx: its part xl/more.xml is {cause}" in errors


def test_a_workbooks_thumbnail_is_dropped(redact_file):
    parts = {"docProps/thumbnail.jpeg": "a picture", "_rels/.rels": related("thumbnail", "docProps/thumbnail.jpeg")}
    output = redact_file("a.xlsx", with_parts(workbook_of([["a"]]), parts)).output
    archive = zipfile.ZipFile(io.BytesIO(output))
    assert "thumbnail" not in f"{archive.namelist()}{archive.read('_rels/.rels')}" and cell_values(output) == [["a"]]


def parquet_of(columns, **options):
    parquet.write_table(pyarrow.table(columns), stored := io.BytesIO(), **options)
    return stored.getvalue()


def test_a_parquet_column_keeps_its_type_and_loses_the_value(redact_file):
    day = datetime.date(1987, 3, 14)
    content = parquet_of({"phone": [4155552671, 12], "dob": [day, None], "joined": [day.replace(day=15)] * 2})
    table = parquet.read_table(io.BytesIO(redact_file("a.parquet", content).output))
    assert table.to_pydict() == {"phone": [None, 12], "dob": [None, None], "joined": [day.replace(day=15)] * 2}
    assert table.schema == parquet.read_schema(io.BytesIO(content))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.parquet", parquet_of({"audio": [b"\xff\xfe"]}), "its column 'audio' holds bytes that are not text"),
        ("a.parquet", parquet_of({"a@example.com": [1]}), "the name of its column"),
        ("a.ass", "[Events]\n[Graphics]\nfilename: a.png\n", "line 3: a file is embedded in [Graphics]"),
        ("a.ttml", "<tt><head><image>AAAA</image></head></tt>", "embedded in <image>"),
    ],
    ids=["bytes", "column", "ass", "ttml"],
)
def test_what_is_embedded_is_refused(redact_file, name, content, cause):
    status, output, errors = redact_file(name, content)
    assert (status, output) == (1, b"") and cause in errors


LEFT_OUT = {
    "a.csv": "who,note,more\nAnna Kowalski,ask anna kowalski,omar lindqvist\n",
    "a.jsonl": '{"who": "Anna \\u004bowalski", "note": "ask anna kowalski", "more": "omar lindqvist"}\n',
    "a.parquet": parquet_of({"who": ["Anna Kowalski"], "note": ["ask anna kowalski"], "more": ["omar lindqvist"]}),
    "a.xlsx": workbook_of([["who", "note", "more"], ["Anna Kowalski", "ask anna kowalski", "omar lindqvist"]]),
}
FIRST_ROW = {
    "a.csv": lambda content: content.decode().splitlines()[1].split(","),
    "a.jsonl": lambda content: list(json.loads(content).values()),
    "a.parquet": lambda content: list(parquet.read_table(io.BytesIO(content)).to_pylist()[0].values()),
    "a.xlsx": lambda content: cell_values(content)[1],
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_a_field_that_is_left_out_stays_and_is_named_if_it_holds_what_was_replaced(redact_file, name):
    with pytest.warns(UserWarning) as warned:
        status, output, _ = redact_file(name, LEFT_OUT[name], "--field", "note")
    assert (status, FIRST_ROW[name](output)) == (0, ["Anna Kowalski", "ask [STAFF]", "omar lindqvist"])
    assert [re.search("field '(.*)'", str(warning.message))[1] for warning in warned] == ["who"]
    assert "no field is named 'body'" in redact_file(name, LEFT_OUT[name], "--field", "body").errors


def test_a_number_that_opens_a_line_is_no_kaldi_id(redact_file):
    assert redact_file("a.txt", "212-555-0134 rang\nanna kowalski left\n").output == b"[PHONE] rang\n[STAFF] left\n"
    assert redact_file("a.txt", "1089-134686-0000 anna kowalski left\n").output == b"1089-134686-0000 [STAFF] left\n"


def test_a_pipe_that_says_that_it_is_seekable_is_read_once(monkeypatch, capsysbinary):
    class WindowsPipe(io.BytesIO):
        def seek(self, *_):
            return 0

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(WindowsPipe(b"write to a@example.com\n")))
    assert main(["redact", "--types", "EMAIL"]) == 0
    assert capsysbinary.readouterr().out == b"write to [EMAIL]\n"
