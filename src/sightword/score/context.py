"""Where the threshold lies in one image, given all that was found there.

Most frames hold none of the objects, and some blob in them resembles a plain one. So the best row
must clear a bar. One sure copy shows that the camera is looking at the job. Then a doubtful row is
worth reporting if the picture is hard, and is likely a look-alike if all else there is clear.
"""

from dataclasses import replace

import numpy as np

from sightword.hypotheses import Hypotheses

_PRINT, _BARS = (0.15, 0.55), (1, 0.2)  # the more print an object has, the less resembles it
_FULL = 10  # objects; fewer have fewer chances of a false alarm, and a lower bar
_PORTRAIT = 0.4  # of the bar, since the network already doubts what only portraits have shown
_STEEPNESS = 3  # how fast the bars fall once one is cleared; a step would make video flicker
_BEND = 4  # the most that log-odds are stretched or squeezed around the threshold
_FEW, _MANY = 3, 30  # objects; the real fitting jobs lie between
_CLEAREST = 8  # log-odds; past that, a picture gets no easier


def in_context(
    found: Hypotheses, n_objects: int, height: float, leniency: np.ndarray
) -> Hypotheses:
    """Adds ``context`` to the log-odds of distinct rows, which come and go best first. A plain
    object's bar has this ``height``, and ``leniency`` weighs the `signs` of a hard picture."""
    if not len(found):
        return found
    shifts = np.minimum(most_gain(found, n_objects, height), signs(found, n_objects) @ leniency)
    margins = found.log_odds + shifts
    # Only as far as its side of the threshold needs, so that scores still rank across images.
    limits = margins / _BEND, margins * _BEND
    log_odds = found.log_odds.clip(np.minimum(*limits), np.maximum(*limits)).astype(np.float32)
    found = replace(found, log_odds=log_odds).with_evidence(context=log_odds - found.log_odds)
    return found[np.argsort(-found.log_odds, kind="stable")]


def most_gain(found: Hypotheses, n_objects: int, height: float) -> np.ndarray:
    """What the bars allow each row: a loss, until one is cleared."""
    bars = np.interp(np.fmax(found.column("printed"), 0), _PRINT, _BARS)
    bars *= height * min(np.log1p(n_objects) / np.log1p(_FULL), 1)
    bars[found.column("portrait") > 0] *= _PORTRAIT
    return _STEEPNESS * (found.log_odds - bars).max(initial=0) - bars


def signs(found: Hypotheses, n_objects: int) -> np.ndarray:
    """One; how much is in doubt here, from 0 to 1; the usual log-odds of the copies here; and the
    log of the objects taught, since the more there are, the fewer things here are none of them."""
    chances = found.scores
    doubt, say = 1 - np.exp(-(chances * (1 - chances)).sum() / 2), chances * chances + 1e-12
    usual = (found.log_odds.clip(0, _CLEAREST) * say).sum() / say.sum()
    return np.array([1, doubt, usual, np.log(min(max(n_objects, _FEW), _MANY))])
