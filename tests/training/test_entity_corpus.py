import json
import tracemalloc

import pytest

from bundled.records import RecordArguments, write_records
from hf_truecase.corpora.vectors import read_vectors
from hf_truecase.training.truecaser.entity_corpus import CorpusArguments, commonest_spellings, prepare_corpus
from research.reproduction.vectors import VectorArguments, export_vectors

from ..tiny import flags, python

RAW = """The boat left Oslo at the break of day. Oslo was cold, as the crew had feared it would be.

"We met Senator Ito on Monday at 9 AM," they said, and we all went home early in May.
Markets Fall As Storm Nears Coast
IPhone sales rose when the new iPhone came out in the spring.
"""


def test_the_three_rules_and_their_report(write, tmp_path):
    output = tmp_path / "corpus.txt"
    done = python(
        "scripts/prepare_data.py", "entity-biased", *flags(text_files=write("raw.txt", RAW), output_file=output)
    )
    assert output.read_text().splitlines() == [
        "the boat left Oslo at the break of day.",
        "Oslo was cold, as the crew had feared it would be.",
        '"we met senator Ito on monday at 9 am," they said, and we all went home early in May.',
        "iPhone sales rose when the new iPhone came out in the spring.",
    ]
    assert json.loads(done.stdout) == {
        "sentences_read": 5,
        "first_words_recased": 3,
        "conventional_words_lowered": 3,
        "sentences_dropped": 1,
        "sentences_written": 4,
        "words_written": 51,
    }


@pytest.mark.parametrize(("threshold", "is_kept"), [(0.2, True), (0.19, False)])
def test_the_word_list_and_the_threshold_are_options(write, tmp_path, threshold, is_kept):
    raw, words = write("raw.txt", "so Lord Mayor came Monday .\n"), write("words.txt", "lord mayor\n")
    prepare_corpus(CorpusArguments([str(raw)], str(tmp_path / "out.txt"), str(words), threshold))
    assert (tmp_path / "out.txt").read_text() == "so lord mayor came Monday .\n" * is_kept


def test_counting_stays_within_its_bound():
    tracemalloc.start()
    spellings = commonest_spellings((f"in Oslo word{number}" for number in range(20_000)), limit=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert spellings["oslo"] == "Oslo"
    assert peak < 500_000


def test_stand_in_vectors_hold_whole_words(models, tmp_path):
    export_vectors(VectorArguments(str(tmp_path / "vectors.txt"), models.encoder(), size=4))
    vectors = read_vectors(tmp_path / "vectors.txt", lambda word: True)
    assert vectors["oslo"].shape == (4,)
    assert not any(word.startswith(("##", "[")) for word in vectors)


def test_records_are_made_up_from_lists_of_names(tmp_path, write):
    templates = write("templates.txt", "{given_names} {surnames}, {number} Oak St\n")
    lists = [write("given_names.txt", "Ada\n"), write("surnames.txt", "McNair\nde Vries\n")]
    target = tmp_path / "records.txt"
    write_records(RecordArguments(str(target), list(map(str, lists)), templates=str(templates), lines=20))
    lines = list(filter(None, target.read_text().splitlines()))
    assert len(lines) == 20 and {line.partition(",")[0] for line in lines} == {"Ada McNair", "Ada de Vries"}
