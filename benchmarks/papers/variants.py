"""The first paper's system with one choice changed, compared without thresholds."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import roc_auc_score

from papers.clutter_votes import MOST_JETS, Clutter, Variant
from papers.output import Output
from sightword.evaluation.curves import detection_rates

_BIN_SIZES = 4, 8, 12, 16, 24, 32, 64
_MEASURES = "ROC area", "detection rate at 5% false positives"


def bin_size(data: Clutter, output: Output) -> None:
    """Figure 4. The area under the averaged curve is the mean of the objects' areas."""
    figures = [_figures(data, data.votes(Variant(size))) for size in _BIN_SIZES]
    rows = [(size, *row) for size, row in zip(_BIN_SIZES, figures, strict=True)]
    output.table("bin-size", ["bin size", *_MEASURES], rows)
    with output.plot("bin-size", 2) as axes:
        for panel in axes:
            panel.set_xscale("log")
            panel.minorticks_off()
        _draw(axes, _BIN_SIZES, figures, "bin size in pixels")


def size_per_object(data: Clutter, output: Output) -> None:
    """Footnote 5. Sizes are chosen on left-out training scenes, and measured on the test scenes."""
    variants = [Variant(size) for size in _BIN_SIZES]
    areas = np.array([_areas(data.present_in_training, data.left_out_votes(v)) for v in variants])
    shared = int(areas.mean(1).argmax())
    # Many objects are perfect at several sizes; they take the one nearest to the shared choice.
    preference = np.argsort(abs(np.arange(len(variants)) - shared), kind="stable")
    own = preference[areas[preference].argmax(0)]
    votes = np.array([data.votes(variant) for variant in variants])
    mixed = np.take_along_axis(votes, own[None, None], 0)[0]
    rows = [
        (f"the paper's {Variant().bin_size} px", *_figures(data, data.votes(Variant()))),
        (f"one for all: {_BIN_SIZES[shared]} px", *_figures(data, votes[shared])),
        ("one per object", *_figures(data, mixed)),
    ]
    output.table("size-per-object", ["bin size", *_MEASURES], rows)
    chosen = zip(data.names, np.take(_BIN_SIZES, own), strict=True)
    output.table("chosen-sizes", ["object", "bin size"], chosen, show=False)


def neighbours(data: Clutter, output: Output) -> None:
    """How many nearest jets fire, in training and detection alike."""
    counts = range(1, MOST_JETS + 1)
    figures = [_figures(data, data.votes(Variant(jets=k))) for k in counts]
    rows = [(k, *row) for k, row in zip(counts, figures, strict=True)]
    output.table("neighbours", ["nearest jets", *_MEASURES], rows)
    with output.plot("neighbours", 2) as axes:
        _draw(axes, counts, figures, "nearest jets that fire")


def feature_types(data: Clutter, output: Output) -> None:
    variants = {"colour": Variant(jets=0), "jets": Variant(colour=0), "both": Variant()}
    rows = [(name, *_figures(data, data.votes(variant))) for name, variant in variants.items()]
    output.table("feature-types", ["features", *_MEASURES], rows)


def _areas(present: np.ndarray, votes: np.ndarray) -> np.ndarray:
    return np.array([roc_auc_score(*pair) for pair in zip(present.T, votes.T, strict=True)])


def _figures(data: Clutter, votes: np.ndarray) -> tuple[float, float]:
    pairs = zip(data.present.T, votes.T, strict=True)
    found = [detection_rates(*pair, np.array([0.05])) for pair in pairs]
    return float(_areas(data.present, votes).mean()), float(np.mean(found))


def _draw(
    axes: Sequence[Axes], values: Sequence[int], figures: Sequence[Sequence[float]], label: str
) -> None:
    for panel, measure, column in zip(axes, _MEASURES, np.transpose(figures), strict=True):
        panel.plot(values, column, "o-")
        panel.set_xticks(values, map(str, values))
        panel.set(xlabel=label, title=measure)
