"""A small monotone network from evidence to log-odds. `benchmarks/fit_scorer.py` fits it."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sightword.compute.products import Linear
from sightword.hypotheses import Hypotheses
from sightword.score.context import in_context
from sightword.score.inputs import INPUTS, inputs_of

WEIGHTS = Path(__file__).with_name("weights.json")
GREY_WEIGHTS = WEIGHTS.with_name("grey_weights.json")  # where every colour matches, none is proof
# Many patches that agree on one pose prove a printed thing, even where another camera, blur or a
# slant spoils every other measure. Composed scenes are kinder to the pixels than real ones, so the
# network is too timid there: over this range of pose votes, the log-odds gain up to this much. An
# object that was seen in several photos gains nothing, since a poor match with them all is likely
# another flavour. Nor does one whose very colours are there, as on a screen or a page: no camera is
# to blame then, and any text shares its letters.
_STRONG_VOTES = (4, 10)
_STRONG_VOTES_GAIN = 2.2
_SAME_COLOURS = (2.8, 3.8)  # of its palette


class Weights(NamedTuple):
    """``relu((x - doubtful) @ hidden + biases) @ outputs + (x - doubtful) @ direct + bias``

    ``doubtful`` is the mean evidence of hypotheses near the threshold. ``bar`` and ``leniency``
    are for `in_context`.
    """

    doubtful: np.ndarray
    direct: np.ndarray
    hidden: np.ndarray
    biases: np.ndarray
    outputs: np.ndarray
    bias: float
    bar: float = 0.0
    leniency: np.ndarray = np.zeros(4)

    @classmethod
    def read(cls, path: Path) -> Weights:
        """A new input has no weight until the next fit, which itself searches with these."""
        content = json.loads(path.read_text("utf-8"))
        unfitted = [0] * (2 + len(content["biases"]))
        rows = np.array([content["inputs"].get(name, unfitted) for name in INPUTS], np.float32)
        units = np.array(content["biases"], np.float32), np.array(content["outputs"], np.float32)
        context = content["bar"], np.array(content["leniency"])
        return cls(rows[:, 0], rows[:, 1], rows[:, 2:], *units, content["bias"], *context)


class FittedScorer:
    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def weights(self) -> Weights:
        return Weights.read(self._path)

    @cached_property
    def _layer(self) -> Linear:
        weights = self.weights
        return Linear(
            np.column_stack([weights.hidden, weights.direct]),
            np.append(weights.biases, weights.bias),
        )

    def log_odds(self, found: Hypotheses) -> np.ndarray:
        """From each row's evidence alone."""
        sums = self._layer(inputs_of(found) - self.weights.doubtful)
        fitted = (sums[:, :-1].clip(0) * self.weights.outputs).sum(1) + sums[:, -1]
        return fitted + _strong_votes_gain(found)

    def in_context(self, found: Hypotheses, n_objects: int) -> Hypotheses:
        return in_context(found, n_objects, self.weights.bar, self.weights.leniency)

    def contributions(self, found: Hypotheses) -> dict[str, np.ndarray]:
        """Against a doubtful hypothesis: each unit's change, shared between its inputs."""
        weights = self.weights
        changes = inputs_of(found) - weights.doubtful
        sums = changes @ weights.hidden
        passed = ((sums + weights.biases).clip(0) - weights.biases.clip(0)) / (sums + 1e-9)
        shares = changes * ((passed * weights.outputs) @ weights.hidden.T + weights.direct)
        by_input = dict(zip(INPUTS, shares.T, strict=True))
        by_input["pose_votes"] += _strong_votes_gain(found)
        return by_input | {"context": found.column("context")}


def _strong_votes_gain(found: Hypotheses) -> np.ndarray:
    votes = np.fmax(found.column("pose_votes") * found.column("seen_once"), 0)  # NaN too becomes 0
    other_camera = np.interp(np.fmax(found.column("palette"), 0), _SAME_COLOURS, (1, 0))
    return (np.interp(votes, _STRONG_VOTES, (0, _STRONG_VOTES_GAIN)) * other_camera).astype("f4")
