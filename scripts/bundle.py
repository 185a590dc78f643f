"""The steps that make a bundled model. `make` runs them in order."""

from bundled.blending import BlendingArguments, blend
from bundled.bundling import BundlingArguments, bundle
from bundled.calibration import CalibrationArguments, calibrate
from bundled.encoder.counting import CountingArguments, count_corpus
from bundled.encoder.extracting import ExtractingArguments, TaggerEncoderArguments, extract_encoder, extract_head
from bundled.encoder.finishing import FinishingArguments, finish_punctuator
from bundled.encoder.names import NameArguments, collect_names
from bundled.encoder.sampling import SamplingArguments, write_sample
from bundled.encoder.vocabulary import VocabularyArguments, start_encoder
from bundled.hint_weights import HintArguments, fit_hint_weights
from bundled.labelling.choosing import ChoosingArguments, choose_text
from bundled.labelling.run import LabellingArguments, label_text
from bundled.labelling.spacy_model import SpacyArguments, import_spacy
from bundled.manifest import GatheringArguments, gather_text
from bundled.thresholds import FittingArguments, fit_thresholds
from hf_truecase.scripting import run_step

STEPS = {
    "gather": (gather_text, GatheringArguments),
    "import-spacy": (import_spacy, SpacyArguments),
    "choose": (choose_text, ChoosingArguments),
    "label": (label_text, LabellingArguments),
    "names": (collect_names, NameArguments),
    "start": (start_encoder, VocabularyArguments),
    "count": (count_corpus, CountingArguments),
    "extract-encoder": (extract_encoder, TaggerEncoderArguments),
    "extract-head": (extract_head, ExtractingArguments),
    "blend": (blend, BlendingArguments),
    "sample": (write_sample, SamplingArguments),
    "finish": (finish_punctuator, FinishingArguments),
    "calibrate": (calibrate, CalibrationArguments),
    "install": (bundle, BundlingArguments),
    "fit-redaction": (fit_thresholds, FittingArguments),
    "fit-hints": (fit_hint_weights, HintArguments),
}

if __name__ == "__main__":
    run_step(STEPS, __doc__)
