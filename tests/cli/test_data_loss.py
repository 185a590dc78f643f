"""No command loses or damages a file that the user has."""

import os
import signal
import subprocess
import sys
import time

import pytest

from hf_truecase import truecase

from ..tiny import ROOT

COMMAND = [sys.executable, "-m", "hf_truecase"]
BEFORE, AFTER = "we left oslo\n", "We left Oslo\n"


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], cwd=ROOT, stderr=subprocess.PIPE, text=True, **options)


def test_an_output_never_replaces_an_input_of_another_kind(cli, write, tmp_path):
    source, words = write("a.txt", BEFORE), write("words.txt", "Oslo\n")
    (tmp_path / "link.txt").hardlink_to(source)
    for target in (source, tmp_path / "link.txt"):
        assert "would replace its input" in cli("tag", source, "-o", target).errors
    for command in ("truecase", "punctuate"):
        assert "would replace the word list" in cli(command, source, "--words", words, "-o", words).errors
    assert (source.read_text(), words.read_text()) == (BEFORE, "Oslo\n")


def test_a_log_is_added_to_and_an_input_is_not(write):
    source, log = write("a.txt", BEFORE), write("log", "first\n")
    with open(log, "a") as appended:
        assert run("truecase", source, "-o", "/dev/stdout", stdout=appended).returncode == 0
    assert log.read_text() == f"first\n{truecase(BEFORE)}"
    with open(source, "a") as appended, open(source) as piped:
        for done in (run("truecase", source, stdout=appended), run("truecase", stdin=piped, stdout=appended)):
            assert done.returncode == 1 and "standard output goes into this input" in done.stderr
    assert source.read_text() == BEFORE


def test_a_folder_run_does_only_what_it_reads_and_says_so(cli, write, tmp_path, monkeypatch):
    for name in ("a.txt", "b.py", "c.yaml", "LICENSE", "locked/d.txt"):
        write(f"in/{name}", BEFORE)
    write("in/e.xml", "<a>b</a>")
    (tmp_path / "in" / "linked").symlink_to(write("elsewhere/f.txt", BEFORE).parent)
    scan = os.scandir

    def refuse_one(path):  # Permissions do not stop root.
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scan(path)

    monkeypatch.setattr(os, "scandir", refuse_one)
    result = cli("truecase", tmp_path / "in", "-o", tmp_path / "out")
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["a.txt"]
    fault, *passed_over = result.errors.replace(f"{tmp_path}/in/", "").splitlines()
    assert (result.status, fault) == (1, "hf-truecase: locked: Permission denied")
    assert [line.split()[3] for line in passed_over] == ["linked:", "LICENSE:", "b.py:", "c.yaml:", "e.xml:"]


@pytest.mark.usefixtures("stub_models")
def test_writing_in_place_keeps_links_and_obeys_read_only(cli, write, tmp_path):
    source = write("a.txt", BEFORE)
    (tmp_path / "b.txt").hardlink_to(source)
    assert cli("punctuate", source, "-o", source).status == 0
    assert (tmp_path / "b.txt").read_text() == "We left Oslo.\n" and len(list(tmp_path.iterdir())) == 2
    (locked := write("c.txt", BEFORE)).chmod(0o444)
    assert "c.txt: the file is read-only" in cli("truecase", locked, "-o", locked).errors
    assert locked.read_text() == BEFORE


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.usefixtures("stub_models")
def test_writing_in_place_keeps_the_owner(cli, write):
    os.chown(source := write("a.txt", BEFORE), 1234, 5678)
    cli("truecase", source, "-o", source)
    assert (source.read_text(), source.stat().st_uid, source.stat().st_gid) == (AFTER, 1234, 5678)


def test_a_hang_up_leaves_no_partial_file(tmp_path):
    options = {"stdin": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)}
    with subprocess.Popen([*COMMAND, "truecase", "-o", tmp_path / "a.txt"], cwd=ROOT, **options) as process:
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGHUP)
        assert process.wait() == 128 + signal.SIGHUP
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [["truecase"], ["tag", "--format", "html"], ["evaluate", "--task", "truecase"]])
def test_a_full_disk_is_named(write, arguments):
    with open("/dev/full", "w") as full:
        done = run(*arguments, write("a.txt", BEFORE), stdout=full)
    assert (done.returncode, done.stderr) == (1, "hf-truecase: cannot write: No space left on device\n")
