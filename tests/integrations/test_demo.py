"""The demo's results, and its page in a real browser."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from hf_truecase import punctuate, redact
from hf_truecase.integrations.previews import CUT_NOTE, Choices, preview_file, preview_text, table_columns

from ..browser import CHROMIUM, QUIET_FLAGS
from ..tiny import ROOT

SRT = "1\n00:00:01,000 --> 00:00:03,000\n{}\n"


def test_a_text_is_punctuated_tagged_and_redacted(stub_models):
    preview = preview_text("anna left oslo", Choices())
    assert (preview.punctuated, preview.redacted, preview.messages) == ("Anna left Oslo.", "[PER] left [LOC].", [])
    assert [entity["word"] for entity in preview.tagged[0][1]] == ["Anna", "Oslo"]


def test_the_controls_reach_the_punctuator(stub_models):
    choices = Choices(numbers=True, clean=True, replace="cooper netties, Kubernetes\n")
    assert preview_text("um we run twenty five cooper netties nodes", choices).punctuated == (
        "We run 25 Kubernetes nodes."
    )
    assert "needs a comma" in preview_text("hello", Choices(replace="cooper netties")).messages[0]


def test_a_refusal_is_a_message_and_stops_no_other_task(stub_models):
    preview = preview_text("wo ist der bahnhof ich weiß es nicht", Choices())
    assert preview.punctuated.startswith("Wo ist der Bahnhof?") and preview.redacted.startswith("Not redacted: ")
    assert ["German" in message for message in preview.messages] == [True, True]


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", b"\x00\x01\xff" * 9), ("a.py", "import os\n"), ("a.srt", "a\n")]
)
def test_no_message_names_a_flag(stub_models, write, tmp_path, name, content):
    messages = preview_file(write(name, content), "note", tmp_path, Choices()).messages
    assert messages and not any(" -" in message for message in messages)


def test_a_file_keeps_its_form(stub_models, write, tmp_path):
    preview = preview_file(write("a.srt", SRT.format("anna left oslo")), None, tmp_path, Choices())
    results = [SRT.format("Anna left Oslo."), SRT.format("[PER] left [LOC].")]
    files = {Path(file).name: Path(file).read_text() for file in preview.files}
    assert [preview.punctuated, preview.redacted] == [files["punctuated-a.srt"], files["redacted-a.srt"]] == results
    book = openpyxl.Workbook()
    for row in (["id", "note"], [1, "anna left oslo"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert table_columns(tmp_path / "a.xlsx") == (["id", "note"], "note")
    assert preview_file(tmp_path / "a.xlsx", "note", tmp_path, Choices()).redacted.strip() == "[PER] left [LOC]."


@pytest.mark.parametrize("port", ["70000", "-1", "0"])
def test_a_port_out_of_range_is_refused(cli, port):
    result = cli("demo", "--port", port)
    assert result.status == 2 and "from 1 to 65535" in result.errors


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Gives the address of a demo, and a browser. Once the demo has stopped, it must have left no file behind."""
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    temporary = tmp_path_factory.mktemp("temporary")
    command = [sys.executable, "-m", "hf_truecase", "demo", "--no-browser"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with sync_playwright() as playwright:
                yield address, playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_FLAGS)
        finally:
            server.send_signal(signal.SIGINT)
    assert not list(temporary.rglob("*.srt"))


@pytest.fixture
def page(served):
    """Gives the page, which must call no other host."""
    address, browser = served
    page, sent = browser.new_page(viewport={"width": 1280, "height": 800}), []
    expect.set_options(timeout=30_000)
    page.route(lambda url: not url.startswith(address), lambda route: (sent.append(route.request.url), route.abort()))
    page.goto(address)
    yield page
    page.close()
    assert sent == []


def box(page, name):
    return page.locator(f"#{name} textarea")


def drop(page, path):
    page.get_by_role("tab", name="File").click()
    clear = page.locator("#file-input").get_by_role("button", name="Clear")
    if clear.count():
        clear.click()
    page.locator("#file-input input[type=file]").set_input_files(path)


def test_the_server_answers_only_this_machine(served):
    address, _ = served
    assert httpx.get(f"{address}config", trust_env=False).json()["analytics_enabled"] is False
    assert httpx.get(address, headers={"host": "example.org"}, trust_env=False).status_code == 400


def test_pasted_text_stays_text_and_spanish_names_the_control_that_mends_it(page):
    text = "<img src=x onerror=alert(1)> maria lopez flew to lisbon"
    page.get_by_label("Your text").fill(text)
    page.locator("#text-run").click()
    expect(box(page, "text-redacted")).to_have_value(redact(punctuate(text)))
    expect(page.locator("#text-tagged")).to_contain_text("<img src=x")
    page.get_by_label("Your text").fill("me llamo carmen y vivo en sevilla desde hace muchos años")
    expect(box(page, "text-redacted")).to_have_value("")
    page.locator("#text-run").click()
    expect(box(page, "text-redacted")).to_have_value(re.compile("^Not redacted: .*Spanish.*tick “Accurate”"))


def test_a_recognisers_json_gives_readable_text_and_subtitles(page):
    path = ROOT / "docs" / "printing.json"
    drop(page, path)
    expect(box(page, "file-punctuated")).to_have_value(re.compile(r"^[^{]*[A-Z][a-z]+ [^{]*$"))
    for suffix in (".srt", ".vtt", ".txt"):
        expect(page.locator("#file-downloads")).to_contain_text(suffix)
    assert "fifteenth century" in box(page, "file-punctuated").input_value()
    for name in ("Digits", "Clean read"):
        page.get_by_role("checkbox", name=name).check()
    expect(box(page, "file-punctuated")).to_have_value("")
    page.locator("#file-run").click()
    expect(box(page, "file-punctuated")).to_have_value(re.compile("15th century"))


def test_a_table_lists_its_columns_and_the_next_file_forgets_them(page, write):
    drop(page, write("a.csv", "id,title,note\n1,a trip,we flew to oslo on monday\n"))
    column = page.get_by_label("Column with the text")
    expect(column).to_have_value("note")
    expect(box(page, "file-punctuated")).to_have_value(re.compile("a trip,We flew"))
    column.click()
    expect(page.get_by_role("option")).to_have_count(3)
    column.fill("title")
    page.locator("#file-run").click()
    expect(box(page, "file-punctuated")).to_have_value(re.compile("A trip.*we flew"))
    drop(page, write("a.srt", SRT.format("we left oslo")))
    expect(box(page, "file-punctuated")).to_have_value(SRT.format(punctuate("we left oslo")))
    expect(column).to_be_hidden()


def test_a_long_file_has_its_downloads_at_the_top_and_previews_that_say_that_they_are_cut(page, write):
    clock = [f"00:{second // 60:02}:{second % 60:02},000" for second in range(401)]
    cues = (
        f"{index + 1}\n{clock[index]} --> {clock[index + 1]}\nwe took the train to the coast\n\n"
        for index in range(400)
    )
    drop(page, write("long.srt", "".join(cues)))
    expect(box(page, "file-redacted")).to_have_value(re.compile(f"\n{re.escape(CUT_NOTE)}$"))
    expect(page.locator("#file-tagged")).to_contain_text(CUT_NOTE)
    assert page.locator("#file-downloads").bounding_box()["y"] < 300
    assert page.evaluate("document.documentElement.scrollHeight") < 1600
