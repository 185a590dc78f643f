"""The steps that make a bundled model. `make` runs them in order."""

from bundled.bundling import BundlingArguments, CardArguments, bundle, write_bundled_card
from bundled.calibration import CalibrationArguments, calibrate
from bundled.hint_weights import HintArguments, fit_hint_weights
from bundled.manifest import GatheringArguments, gather_text
from bundled.thresholds import FittingArguments, fit_thresholds
from bundled.vocabulary import VocabularyArguments, start_encoder
from hf_truecase.scripting import run_step

STEPS = {
    "gather": (gather_text, GatheringArguments),
    "start": (start_encoder, VocabularyArguments),
    "calibrate": (calibrate, CalibrationArguments),
    "install": (bundle, BundlingArguments),
    "card": (write_bundled_card, CardArguments),
    "fit-redaction": (fit_thresholds, FittingArguments),
    "fit-hints": (fit_hint_weights, HintArguments),
}

if __name__ == "__main__":
    run_step(STEPS, __doc__)
