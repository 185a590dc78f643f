"""Encodings, output files, pipes and errors."""

import errno
import io
import json
import os
import pty
import shutil
import subprocess
import sys
import termios

import pytest
from safetensors.torch import load_file, save_file

from hf_truecase import truecase
from hf_truecase.storage.reading import Source
from hf_truecase.tasks.truecaser import Truecaser

from ..tiny import ROOT

BEFORE, AFTER = "we met in paris.\nthe café wasn’t open.", "We met in Paris.\nThe café wasn’t open."
COMMAND = [sys.executable, "-m", "hf_truecase"]


def assert_one_line(result, cause):
    assert result.status != 0 and result.output == b""
    assert cause in result.errors and result.errors.count("\n") == 1


@pytest.mark.parametrize("last", ["", "\n"], ids=["open", "closed"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.usefixtures("stub_models")
def test_output_keeps_the_encoding_and_line_ends(cli, encoding, line_end, last):
    for mark in [""] if encoding == "cp1252" else ["", "\ufeff"]:
        before, after = ((mark + text + last).replace("\n", line_end).encode(encoding) for text in (BEFORE, AFTER))
        assert cli("truecase", stdin=before).output == after
        assert json.loads(cli("tag", stdin=before).output.splitlines()[1])["text"] == "the café wasn’t open."


def test_a_named_encoding(cli):
    text = "we read привет today\n".encode("koi8-r")
    assert_one_line(cli("truecase", stdin=text), "name its --encoding")
    assert cli("truecase", "--encoding", "koi8-r", stdin=text).output.decode("koi8-r").lower() == text.decode("koi8-r")
    assert_one_line(cli("truecase", "--encoding", "klingon"), "unknown encoding 'klingon'")


def test_a_capital_that_the_encoding_lacks_stays_small(cli, write):
    result = cli("truecase", "--encoding", "latin-1", "--words", write("words", "ŸVES"), stdin=b"\xffves")
    assert result.output == b"\xffVES"


def test_a_pipe_that_gives_a_byte_at_a_time_is_read_as_a_file_is():
    class Trickle(io.BytesIO):
        def read1(self, size):
            return super().read1(1)

    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        assert list(Source(Trickle("a\r\ncafé\rb\n".encode(encoding)), "pipe")) == ["a\r\n", "café\r", "b\n"]


@pytest.mark.parametrize("content", [b"", b"\n\n", b"\xef\xbb\xbf", b"123"])
def test_nothing_to_do(cli, content):
    assert cli("truecase", stdin=content) == (0, content, "")


@pytest.mark.usefixtures("stub_models")
def test_a_folder_goes_to_a_folder_and_a_bad_file_stops_no_other(cli, write, tmp_path):
    write("in/a.txt", b"\x00\x01\x02\x00\x00\xff")
    write("in/deep/b.txt", BEFORE)
    result = cli("truecase", tmp_path / "in", tmp_path / "gone.txt", write("c.txt", BEFORE), "-o", tmp_path / "out")
    assert result.status == 1
    binary, missing = result.errors.splitlines()
    assert "a.txt" in binary and "binary file" in binary and "gone.txt: No such file" in missing
    written = {str(file.relative_to(tmp_path / "out")): file.read_text() for file in tmp_path.glob("out/**/*.*")}
    assert written == {"deep/b.txt": AFTER, "c.txt": AFTER}
    assert cli("tag", tmp_path / "in/deep", "-o", tmp_path / "tags").status == 0
    assert [file.name for file in (tmp_path / "tags").iterdir()] == ["b.txt.jsonl"]


def test_outputs_that_would_collide_are_refused(cli, write, tmp_path):
    result = cli("truecase", write("a/x.txt", "a"), write("b/x.txt", "b"), "-o", tmp_path / "out")
    assert_one_line(result, "would both be written to")
    assert_one_line(cli("truecase", tmp_path), "a folder needs -o DIR")


@pytest.mark.usefixtures("stub_models")
def test_the_output_may_be_the_input(cli, write, tmp_path):
    path = write("a.txt", BEFORE)
    path.chmod(0o640)
    assert cli("truecase", path, "-o", path).status == 0
    assert (path.read_text(), path.stat().st_mode & 0o777) == (AFTER, 0o640)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("fault", ["interrupt", "full disk"])
def test_a_broken_run_loses_nothing(cli, write, tmp_path, monkeypatch, fault):
    def fail(*arguments):
        raise KeyboardInterrupt if fault == "interrupt" else OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(*((Truecaser, "edits") if fault == "interrupt" else (os, "fsync")), fail)
    path = write("a.txt", BEFORE)
    result = cli("truecase", path, "-o", path)
    assert (result.status, "a.txt: No space left" in result.errors) == (
        (130, False) if fault == "interrupt" else (1, True)
    )
    assert path.read_text() == BEFORE and list(tmp_path.iterdir()) == [path]


def test_a_live_pipe_is_answered_and_a_closed_one_ends_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "truecase"], cwd=ROOT, bufsize=0, **pipes) as process:
        for line in ("we met in paris.\n", "it was cold.\n"):
            process.stdin.write(line.encode())
            assert process.stdout.readline().decode() == truecase(line)
        process.stdout.close()
        process.stdin.write(b"nobody reads this\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_gets_a_progress_bar(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_truecase.cli.progress._DELAY_SECONDS", 0)
    arguments = "truecase", write("a.txt", BEFORE), "-o", tmp_path / "b.txt"
    assert cli(*arguments).errors == ""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with open(terminal, "w") as errors, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", errors)
        assert cli(*arguments).status == 0
        assert b"%|" in os.read(screen, 4096)
    os.close(screen)


def test_a_text_past_the_limit_is_refused(cli, monkeypatch):
    monkeypatch.setattr("hf_truecase.storage.reading.MAX_TEXT_LENGTH", 100)
    assert_one_line(cli("truecase", stdin=b"a " * 100), "line 1: longer than the limit of 100 characters")
    assert_one_line(cli("truecase", "--lines", "joined", stdin=b"a\n" * 100), "limit of 100 characters")


def test_a_wrong_model_gets_one_line(cli, models):
    assert_one_line(cli("truecase", "--model", "nobody/nothing"), "nobody/nothing: not a folder, a bundled model")
    assert_one_line(cli("truecase", "--model", "ner-en"), "not a truecaser")
    assert_one_line(cli("tag", "--model", "truecaser-en"), "not a tagger, but a truecaser")
    assert_one_line(cli("tag", "--model", models.encoder()), "not a tagger, but a BertModel")
    assert_one_line(cli("tag", "--min-score", "7"), "between 0 and 1")


@pytest.fixture(params=["truecase", "tag"])
def copied(request, models, tmp_path):
    shutil.copytree(models.truecaser() if request.param == "truecase" else models.tagger(), tmp_path / "copy")
    return request.param, tmp_path / "copy"


@pytest.mark.parametrize("damage", ["cut", "gone"])
@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "featuriser.json", "tokenizer.json"])
def test_a_damaged_checkpoint_gets_one_line(cli, copied, name, damage):
    command, folder = copied
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage == "cut":
        (folder / name).write_bytes(content[: len(content) // 2])
    assert_one_line(cli(command, "--model", folder, stdin=b"hi\n"), f"{folder}: cannot load this checkpoint")


def test_missing_weights_are_never_made_up(cli, copied):
    command, folder = copied
    weights = load_file(folder / "model.safetensors")
    weights.popitem()
    save_file(weights, folder / "model.safetensors")
    result = cli(command, "--model", folder, stdin=b"hi\n")
    assert result.status == 1 and "lacks 1 of its weights" in result.errors


def test_a_newer_format_version_gets_one_line(cli, copied):
    command, folder = copied
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    assert_one_line(cli(command, "--model", folder, stdin=b"hi\n"), "format version 99")
