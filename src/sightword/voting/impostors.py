"""Impostors: things that a user has said are *not* an object.

Each object's impostor is learned like any other object, under a name that no label can have. It is
never reported, and competes with that one object only.
"""

from collections.abc import Sequence

import numpy as np

_MARK = "\0"


def impostor_of(name: str) -> str:
    return _MARK + name


def is_impostor(name: str) -> bool:
    return name.startswith(_MARK)


def opposed_objects(names: Sequence[str]) -> np.ndarray:
    """For each impostor, the number of its object; -1 for real objects."""
    numbers = {impostor_of(name): number for number, name in enumerate(names)}
    return np.array([numbers.get(name, -1) for name in names], int)
