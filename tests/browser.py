"""Headless Chromium, which reports what a page has become once it has loaded."""

import html
import json
import os
import re
import shutil
import subprocess

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"),
    *("--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
]
_FLAGS = [
    *("--headless", *QUIET_FLAGS),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),  # It does not start as root otherwise.
]
# A page of ours may run no script, so another page holds it in a frame and looks at it from outside.
_PROBE = """<!DOCTYPE html><meta charset="utf-8"><pre></pre><iframe width="900" src="%s" onload="
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
document.querySelector('pre').textContent = JSON.stringify({
  text: page.body.innerText,
  elements: [...new Set(all('body *').map(element => element.localName))],
  attributes: [...new Set(all('body *').flatMap(element => element.getAttributeNames()))],
  marks: all('mark').map(mark => [...mark.childNodes].map(node => node.textContent)),
  borders: all('mark').map(mark => parseFloat(getComputedStyle(mark).borderTopWidth)),
  bars: all('rect').map(bar => bar.getBBox().width),
  overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
})"></iframe>"""


def inspect_page(page):
    probe = page.with_name("probe.html")
    probe.write_text(_PROBE % page.name)
    command = [CHROMIUM, *_FLAGS, f"--user-data-dir={page.parent / 'profile'}", "--allow-file-access-from-files"]
    done = subprocess.run([*command, "--dump-dom", probe.as_uri()], capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr
    return json.loads(html.unescape(re.search(r"(?s)<pre>(.*?)</pre>", done.stdout)[1]))
