"""Where the threshold lies in one image, given all that was found there.

Most frames hold none of the objects, and some blob in them resembles a plain one. So the best row
must clear a bar. One sure copy shows that the camera is looking at the job. Then a miss costs as
much as a false alarm, and in a hard picture a copy is worth reporting at less than even odds.
"""

from dataclasses import replace

import numpy as np

from sightword.hypotheses import Hypotheses

_PRINT, _BARS = (0.15, 0.55), (1, 0.2)  # the more print an object has, the less resembles it
_FULL = 10  # objects; fewer have fewer chances of a false alarm, and a lower bar
_PORTRAIT = 0.4  # of the bar, since the network already doubts what only portraits have shown
_STEEPNESS = 3  # how fast the bars fall once one is cleared; a step would make video flicker


def in_context(found: Hypotheses, n_objects: int, height: float) -> Hypotheses:
    """Adds ``context`` to the log-odds of distinct rows, which come and go best first. A plain
    object's bar has this ``height``."""
    if not len(found):
        return found
    bars = np.interp(np.fmax(found.column("printed"), 0), _PRINT, _BARS)
    bars *= height * min(np.log1p(n_objects) / np.log1p(_FULL), 1)
    bars[found.column("portrait") > 0] *= _PORTRAIT
    surest = (found.log_odds - bars).max(initial=0)
    shifts = np.minimum(_STEEPNESS * surest - bars, _leniency(found.scores)).astype(np.float32)
    found = replace(found, log_odds=found.log_odds + shifts).with_evidence(context=shifts)
    return found[np.argsort(-found.log_odds, kind="stable")]


def _leniency(scores: np.ndarray) -> float:
    """The expected F1 is highest if all from a probability of half that F1 are reported (Lipton,
    Elkan and Narayanaswamy, 2014). Returns the log-odds by which that is less than even."""
    best = (2 * scores.cumsum() / (np.arange(1, len(scores) + 1) + scores.sum())).max()
    return float(np.log(2 / best - 1))
