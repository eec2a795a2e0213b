"""Doubt of an image in which nothing is sure.

Most frames hold none of the objects, and some blob in them resembles a plain one. One sure copy
shows that the camera is looking at the job, and then fair ones are believed too.
"""

import numpy as np

from sightword.hypotheses import Hypotheses

_PRINT, _BARS = (0.15, 0.55), (1, 0.2)  # the more print an object has, the less resembles it
_FULL = 10  # objects; fewer have fewer chances of a false alarm, and a lower bar
_PORTRAIT = 0.4  # of the bar, since the network already doubts what only portraits have shown


def doubts(found: Hypotheses, log_odds: np.ndarray, height: float) -> np.ndarray:
    """What each row's log-odds lose: its bar, until some row is above its own, and then less.

    A plain object's bar has this ``height``.
    """
    bars = height * np.interp(np.fmax(found.column("printed"), 0), _PRINT, _BARS).astype(np.float32)
    bars *= np.minimum(np.log1p(found.column("objects_taught")) / np.log1p(_FULL), 1)
    bars[found.column("portrait") > 0] *= _PORTRAIT
    surest = (log_odds - bars)[found.column("rejected") == 0].max(initial=0)
    return np.maximum(bars - surest, 0)
