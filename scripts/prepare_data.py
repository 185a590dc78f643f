"""Make training data. Each step takes flags, or a JSON recipe and then flags."""

from bundled.records import RecordArguments, write_records
from hf_truecase.scripting import run_step
from hf_truecase.training.truecaser.entity_corpus import CorpusArguments, prepare_corpus
from preparation.conversion import ConversionArguments, convert_corpus
from preparation.name_vectors import NameVectorArguments, write_name_vectors
from preparation.teacher import LabellingArguments, label_corpus
from research.reproduction.vectors import VectorArguments, export_vectors

STEPS = {
    "label": (label_corpus, LabellingArguments),
    "convert": (convert_corpus, ConversionArguments),
    "name-vectors": (write_name_vectors, NameVectorArguments),
    "records": (write_records, RecordArguments),
    "entity-biased": (prepare_corpus, CorpusArguments),
    "bert-vectors": (export_vectors, VectorArguments),
}

if __name__ == "__main__":
    run_step(STEPS, __doc__)
