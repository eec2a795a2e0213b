"""What the HMAX benchmarks share: Caltech-101, its splits, and C1 computed once."""

from pathlib import Path

import numpy as np

import sightword
from sightword.compute.parallel import stream

BACKGROUND = "BACKGROUND_Google"


def read_caltech(folder: Path) -> tuple[list[Path], np.ndarray]:
    data = sightword.load_dataset(folder)
    return [sample.path for sample in data], np.array([sample.names[0] for sample in data])


def split(labels: np.ndarray, counts: dict[str, int], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices of `counts[name]` random training images of each category, and of its others."""
    order = np.random.default_rng(seed).permutation(len(labels))
    members = {name: order[labels[order] == name] for name in counts}
    train = np.concatenate([members[name][:count] for name, count in counts.items()])
    return train, np.concatenate([members[name][count:] for name, count in counts.items()])


def c1_layers(preset: str, paths: list[Path]) -> list:
    """Stand-ins for the images, which the estimators accept without filtering them again."""
    return list(stream(sightword.HMAX(preset).c1, paths))
