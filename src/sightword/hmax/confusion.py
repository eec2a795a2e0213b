"""How often each category is taken for each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np


class Confusion:
    """``counts[i, j]`` images of ``names[i]`` were called ``names[j]``."""

    def __init__(self, truth: Sequence[str], predicted: Sequence[str]) -> None:
        names, numbers = np.unique([*truth, *predicted], return_inverse=True)
        self.names: list[str] = names.tolist()
        self.counts = np.zeros((len(names), len(names)), np.int64)
        np.add.at(self.counts, tuple(numbers.reshape(2, -1)), 1)

    @property
    def rates(self) -> dict[str, float]:
        """The share of each category's images that were named rightly."""
        rows = zip(self.names, self.counts.diagonal(), self.counts.sum(1), strict=True)
        return {name: float(right / total) for name, right, total in rows if total}

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    @property
    def balanced_accuracy(self) -> float:
        return float(np.mean(list(self.rates.values())))

    def mistaken_for(self, name: str) -> str | None:
        """The commonest wrong answer for a category."""
        index = self.names.index(name)
        wrong = np.where(np.arange(len(self.names)) == index, 0, self.counts[index])
        return self.names[wrong.argmax()] if wrong.any() else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "images": int(self.counts.sum()),
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "rates": self.rates,
            "names": self.names,
            "confusion": self.counts.tolist(),
        }
