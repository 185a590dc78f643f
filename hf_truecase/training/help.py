"""The short help of `train`: the flags that most runs need."""

from argparse import ArgumentParser
from typing import Any

from ..runtime.identity import Kind

_OWN_FLAGS = {
    Kind.TRUECASER: "train_files validation_files language init_from encoder_type hidden_size max_phrases unpunctuated",
    Kind.PUNCTUATOR: "train_files validation_files language encoder lora_rank timed_files spelled_numbers",
    Kind.TAGGER: (
        "train_files validation_files test_files dataset_name task language text_column tag_column labels "
        "init_from drop_unused_types encoder lora_rank stock_model scenario case_vectors"
    ),
}
_SHARED_FLAGS = "dev_share word_budget patience export"
# Transformers' own help for these runs to several lines, or is silent on what we add.
_TRAINER_FLAGS = {
    "num_train_epochs": "The most passes over the data.",
    "max_steps": "Train for just this many steps.",
    "learning_rate": "The peak learning rate.",
    "per_device_train_batch_size": "Rows in a batch.",
    "seed": "Seed of the weights and the draws.",
    "use_cpu": "Train on the CPU, even beside a GPU.",
    "resume_from_checkpoint": "A checkpoint's folder, or `last` for the newest whole one.",
    "push_to_hub": "Upload the model when it is done.",
    "hub_model_id": "USER/NAME for that upload.",
}


def short_help(kind: Kind, full: Any) -> str:
    """`full` has every flag, with the defaults that `train` chooses."""
    parser = ArgumentParser(full.prog, "%(prog)s [RECIPE.json] --train_files FILE ... -o DIR [flags]", full.description)
    parser.add_argument("--help-all", action="store_true", help="List every flag, with those of TrainingArguments.")
    parser.add_argument("-o", "--output_dir", metavar="DIR", help="The folder for the model.")
    for name in (*_OWN_FLAGS[kind].split(), *_SHARED_FLAGS.split(), *_TRAINER_FLAGS):
        action = full.actions[name]
        help = _TRAINER_FLAGS.get(name, str(action.help))
        if action.default not in (None, [], False, -1):
            help += f" (default: {action.default})"
        nargs = action.nargs or 1
        metavar = None if action.choices else name.split("_")[-1].upper()
        if action.const is True:
            metavar = "true|false"
        parser.add_argument(f"--{name}", nargs=nargs, choices=action.choices, metavar=metavar, help=help)
    return parser.format_help()
