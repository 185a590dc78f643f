"""Finish a trained model as a bundled one."""

from bundled.bundling import BundlingArguments, bundle
from bundled.calibration import CalibrationArguments, calibrate
from bundled.hint_weights import HintArguments, fit_hint_weights
from bundled.thresholds import FittingArguments, fit_thresholds
from hf_truecase.scripting import run_step

STEPS = {
    "calibrate": (calibrate, CalibrationArguments),
    "install": (bundle, BundlingArguments),
    "fit-redaction": (fit_thresholds, FittingArguments),
    "fit-hints": (fit_hint_weights, HintArguments),
}

if __name__ == "__main__":
    run_step(STEPS, __doc__)
