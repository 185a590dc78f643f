"""Make a trained word truecaser slower to give a capital."""

from hf_truecase.scripting import run_script
from hf_truecase.training.truecaser.calibration import CalibrationArguments, calibrate

if __name__ == "__main__":
    run_script(calibrate, CalibrationArguments, description=__doc__)
