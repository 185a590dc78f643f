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
from hf_truecase.integrations.previews import preview_file, preview_text

from ..browser import CHROMIUM, QUIET_FLAGS
from ..tiny import ROOT

SRT = "1\n00:00:01,000 --> 00:00:03,000\n{}\n"


def test_a_text_is_punctuated_tagged_and_redacted(stub_models):
    preview = preview_text("anna left oslo")
    assert (preview.punctuated, preview.redacted, preview.messages) == ("Anna left Oslo.", "[PER] left [LOC].", [])
    assert [part for part in preview.tagged if part[0]] == [
        ("Anna", "PER"),
        (" left ", None),
        ("Oslo", "LOC"),
        (".", None),
    ]


def test_a_refusal_is_a_message_and_stops_no_other_task(stub_models):
    preview = preview_text("wo ist der bahnhof ich weiß es nicht")
    assert preview.punctuated.startswith("Wo ist der Bahnhof?") and not preview.redacted
    assert ["German" in message for message in preview.messages] == [True, True]


def test_a_file_keeps_its_form(stub_models, write, tmp_path):
    preview = preview_file(write("a.srt", SRT.format("anna left oslo")), "", tmp_path)
    results = [SRT.format("Anna left Oslo."), SRT.format("[PER] left [LOC].")]
    assert [preview.punctuated, preview.redacted] == [Path(file).read_text() for file in preview.files] == results
    book = openpyxl.Workbook()
    for row in (["note"], ["anna left oslo"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert preview_file(tmp_path / "a.xlsx", "note", tmp_path).redacted.strip() == "[PER] left [LOC]."
    assert "the fields are: 'note'" in preview_file(tmp_path / "a.xlsx", "", tmp_path).messages[0]


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_works_in_a_browser_and_calls_no_other_host(write, tmp_path):
    (tmp_path / "temporary").mkdir()
    command = [sys.executable, "-m", "hf_truecase", "demo", "--no-browser"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            assert httpx.get(f"{address}config", trust_env=False).json()["analytics_enabled"] is False
            assert httpx.get(address, headers={"host": "example.org"}, trust_env=False).status_code == 400
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_FLAGS).new_page()
                sent = []
                page.route(lambda url: not url.startswith(address), lambda route: (sent.append(route), route.abort()))
                page.goto(address)
                text = "<img src=x onerror=alert(1)> maria lopez flew to lisbon"
                page.get_by_label("Text", exact=True).fill(text)
                page.get_by_role("button", name="Run").click()
                expect(page.get_by_label("Redacted")).to_have_value(redact(punctuate(text)), timeout=30_000)
                expect(page.locator("#tagged")).to_contain_text("<img src=x")
                page.locator("input[type=file]").first.set_input_files(write("a.srt", SRT.format("we left oslo")))
                written = SRT.format(punctuate("we left oslo"))
                expect(page.get_by_label("Punctuated", exact=True)).to_have_value(written, timeout=30_000)
                assert [route.request.url for route in sent] == []
        finally:
            server.send_signal(signal.SIGINT)
    assert not list((tmp_path / "temporary").rglob("*.srt"))
