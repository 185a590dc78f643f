"""Fitting a tagger's thresholds for redaction."""

import json
import shutil
from collections import Counter

from bundled import thresholds
from research.benchmark.redaction import NO_ENTITY, PERSON


def test_the_most_cautious_threshold_that_leaves_text_readable_is_stored(models, tmp_path, write, monkeypatch):
    def count_words(redactor, documents):
        other_words = {0.01: 90, 0.02: 60, 0.05: 40, 0.1: 27, 0.2: 10}[redactor.names.main.thresholds.person]
        return Counter({PERSON: 10, NO_ENTITY: 1000}), Counter({PERSON: 9, NO_ENTITY: other_words})

    monkeypatch.setattr(thresholds, "count_words", count_words)
    tagger, dev = shutil.copytree(models.tagger(), tmp_path / "tagger"), write("dev.conll", "Omar\tB-PER\nleft\tO\n")
    thresholds.fit_thresholds(thresholds.FittingArguments([str(dev)], str(tagger)))
    assert json.loads((tagger / "config.json").read_text())["redaction"]["person"] == 0.1
