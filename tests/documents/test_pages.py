"""The web pages of `tag` and `evaluate`."""

import json
from html.parser import HTMLParser

import pytest

from ..browser import CHROMIUM, inspect_page
from ..tiny import CONLL

HOSTILE = "</p><script>document.body.remove()</script><img src=x onerror='alert(1)'> &amp; \"-->"
TEXT_ELEMENTS = {"h1", "h2", "h3", "p", "mark", "small", "time", "table", "tbody", "tr", "th", "td"}
CHART_ELEMENTS = {"svg", "text", "rect"}
in_browser = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(markup.decode())

    def handle_starttag(self, tag, attributes):
        self.elements.append(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def tag_page(cli, write, tmp_path):
    source = write("<i>talk.txt", f"we flew  to paris with anna {HOSTILE}\n{'x' * 500}\n")
    assert cli("tag", source, "--format", "html", "-o", tmp_path / "page.html").status == 0
    return tmp_path / "page.html"


@pytest.fixture
def tagger_report(cli, models, write, tmp_path):
    """Gives the page and the scores, for a model that leans on case and one that does not."""
    hostile = f"Omar\tPROPN\tB-PER\n{HOSTILE}\tX\tB-<img>\nOslo\tPROPN\tB-LOC\n\n"
    cased = models.trained_tagger(stock_model=True, encoder=models.encoder("bert-cased"))
    options = "--model", cased, "--model", models.trained_tagger(stock_model=True), "--report", tmp_path / "page.html"
    files = write("<i>trips.conll", hostile + CONLL), write("more.conll", CONLL)
    return tmp_path / "page.html", json.loads(cli("evaluate", *files, *options, "--json").output)


@pytest.fixture
def truecaser_report(cli, write, tmp_path):
    source = write("a.txt", f"We met in PARIS {HOSTILE}\n" * 3 + "It was a <b>x</b> DAY.\n")
    assert cli("evaluate", source, "--task", "truecase", "--report", tmp_path / "page.html").status == 0
    return tmp_path / "page.html"


@pytest.mark.usefixtures("stub_models")
def test_users_text_stays_text(tag_page):
    page = Parsed(tag_page.read_bytes())
    assert HOSTILE in page.text and "<i>talk.txt" in page.text
    assert not {"script", "img", "i"} & set(page.elements)


def test_a_report_keeps_users_text_as_text(tagger_report):
    page = Parsed(tagger_report[0].read_bytes())
    assert "type <img>" in page.text and "genre <i>trips" in page.text
    assert not {"script", "img", "i"} & set(page.elements)


def test_standard_output_gets_one_page_and_a_folder_one_for_each_file(cli, write, tmp_path):
    files = write("a.txt", "hello anna\n"), write("b.srt", "1\n01:02:03,900 --> 01:02:05,000\nwe left oslo\n")
    together = cli("tag", *files, "--format", "html").output
    assert Parsed(together).elements.count("html") == 1 and together.endswith(b"</html>\n")
    assert b"<time>01:02:03</time>" in together
    assert cli("tag", *files, write("empty.txt", ""), "--format", "html", "-o", tmp_path / "out").status == 0
    pages = {file.name: Parsed(file.read_bytes()).elements.count("body") for file in (tmp_path / "out").iterdir()}
    assert pages == {"a.txt.html": 1, "b.srt.html": 1, "empty.txt.html": 1}


def test_a_report_never_replaces_its_data(cli, write):
    source = write("a.txt", "We met.\n")
    assert cli("evaluate", source, "--task", "truecase", "--report", source).status == 1
    assert source.read_text() == "We met.\n"


@in_browser
def test_entities_show_with_a_box_and_a_label(tag_page):
    page = inspect_page(tag_page)
    assert page["marks"][:2] == [["paris", "LOC"], ["anna", "PER"]] and min(page["borders"]) >= 1
    assert "we flew  to paris" in page["text"] and HOSTILE in page["text"]
    assert set(page["elements"]) <= TEXT_ELEMENTS and set(page["attributes"]) <= {"class", "dir", "style", "title"}
    assert not page["overflows"]


@in_browser
def test_a_taggers_report_draws_its_scores(tagger_report):
    path, reports = tagger_report
    page = inspect_page(path)
    tracks, bars = page["bars"][::2], page["bars"][1::2]
    scores = [row["f1"] for report in reports for row in report["casings"].values()]
    assert [bar / track for bar, track in zip(bars, tracks, strict=True)] == pytest.approx(scores, abs=0.001)
    assert ["Omar", "PER"] in page["marks"] and "\n0 of 65." in page["text"]
    assert set(page["elements"]) <= TEXT_ELEMENTS | CHART_ELEMENTS and not page["overflows"]


@in_browser
def test_a_truecasers_report_shows_its_commonest_errors(truecaser_report):
    page = inspect_page(truecaser_report)
    assert "3\tPARIS\tParis" in page["text"] and page["marks"][0] == ["Paris"]
    assert "</p><script>document.body.remove()</script>" in page["text"]
    assert set(page["elements"]) <= TEXT_ELEMENTS | CHART_ELEMENTS
