"""Making a trained word truecaser slower to give a capital, in its own weights."""

import math
from dataclasses import MISSING, dataclass

import torch

from hf_truecase.errors import InputError
from hf_truecase.models.case_counts import LOWER_WORD, MIXED_WORD, UPPER_WORD, WORD_CLASSES
from hf_truecase.models.modeling_truecaser import LOG_SHARE_SCALE, TruecaserForCharClassification, WordEncoder
from hf_truecase.models.tokenization_truecaser import TruecaserTokenizer
from hf_truecase.scripting import option


@dataclass
class CalibrationArguments:
    model: str = option(MISSING, "The folder of a word truecaser.")
    output_dir: str = option(MISSING, "Where the result goes, in fp16.")
    lower_odds: float = option(1.0, "The probability of lower case is multiplied by this.")
    share_power: float = option(0.0, "That of an UPPER or mixed spelling, by its share of the counts to this power.")


@torch.no_grad()
def calibrate(arguments: CalibrationArguments) -> None:
    """Make a trained word truecaser slower to give a capital.

    Headlines and records in the training text leave a model too ready with capitals in short sentences.
    """
    model = TruecaserForCharClassification.from_pretrained(arguments.model)
    if not isinstance(model.encoder, WordEncoder):
        raise InputError(f"{arguments.model}: only a word truecaser can be calibrated")
    classifier = model.encoder.classifier
    classifier.bias[LOWER_WORD] += math.log(arguments.lower_odds)
    # The classifier reads both directions' states and their input, then the counts' sizes, shares and log shares.
    log_shares = 3 * model.config.hidden_size + 2 * WORD_CLASSES
    for kind in (UPPER_WORD, MIXED_WORD):
        classifier.weight[kind, log_shares + kind] += LOG_SHARE_SCALE * arguments.share_power
    halved = {name: weights.half() for name, weights in model.state_dict().items()}
    model.save_pretrained(arguments.output_dir, state_dict=halved)
    TruecaserTokenizer.from_pretrained(arguments.model).save_pretrained(arguments.output_dir)
