"""Tell training, validation and test splits by their names."""

import re
from pathlib import Path

_TRAINING = re.compile(r"train(ing)?([-_ ]?(set|data|images))?\d*", re.IGNORECASE)
_HELD_OUT = re.compile(
    r"(test(ing)?|val(id(ation)?)?|eval)([-_ ]?(set|data|images|dev))?\d*", re.IGNORECASE
)


def is_training_name(name: str) -> bool:
    """Whether a folder is named like ``train`` or ``train2017``."""
    return bool(_TRAINING.fullmatch(name))


def is_held_out_name(name: str) -> bool:
    """Whether a folder is named like ``test``, ``valid`` or ``val2017``."""
    return bool(_HELD_OUT.fullmatch(name))


def is_held_out(label_file: Path) -> bool:
    """Whether a relative path is like ``test/labels.json`` or ``instances_val.json``."""
    return any(map(is_held_out_name, re.split(r"[\W_]+", str(label_file))))
