"""Accuracy over all of Caltech-101's categories: the second paper's figure 4, and the standard."""

import numpy as np
from hmax_data import BACKGROUND

from papers.caltech import Caltech
from papers.output import Output
from sightword.hmax.confusion import Confusion
from sightword.hmax.readout import per_category

_PERCENTAGES = 5, 10, 15, 20, 30, 40
_READINGS = (
    "yes/no against the other categories, raw",
    "yes/no against the other categories, balanced",
    "named among all categories",
    "yes/no against background, raw",
    "yes/no against background, balanced",
    "yes/no against the other categories, always saying no",
    "yes/no against background, always saying no",
)


def training_shares(data: Caltech, output: Output) -> None:
    """Figure 4, under each reading of the paper's "correct recognition ratio"."""
    rates = np.array([_rates(data, percent / 100) for percent in _PERCENTAGES])
    rows = [
        (percent, name, *row)
        for percent, table in zip(_PERCENTAGES, rates, strict=True)
        for name, row in zip(data.names, table, strict=True)
    ]
    output.table("shares-by-category", ["training %", "category", *_READINGS], rows, show=False)
    means = [(name, *row) for name, row in zip(_READINGS, rates.mean(1).T, strict=True)]
    output.table("shares", ["mean over categories", *(f"{p}%" for p in _PERCENTAGES)], means)
    with output.plot("shares", 3, 2, sharey=True) as axes:
        for k, panel in enumerate(axes.flat[:5]):
            panel.boxplot(rates[..., k].T, flierprops={"markersize": 2})
            panel.set_xticks(range(1, len(_PERCENTAGES) + 1), _PERCENTAGES)
            panel.axhline(0.9, color="C3", linestyle=":", label="the paper's 90%")
            panel.set(title=_READINGS[k].replace(", ", ",\n"), xlabel="% for training")
        for panel in axes[:, 0]:
            panel.set(ylabel="accuracy of each category", ylim=(-0.03, 1.03))
        axes[1, 2].axis("off")
        axes[1, 2].legend(*axes[0, 0].get_legend_handles_labels(), loc="center")


def standard(data: Caltech, output: Output) -> None:
    """The mean of the per-class rates from 15 and 30 training images."""
    rows = []
    with output.plot("standard") as axes:
        for preset in data.presets:
            rates = np.array(
                [
                    [
                        _confusion(data, preset, dict.fromkeys(data.names, n), k).balanced_accuracy
                        for k in range(data.splits)
                    ]
                    for n in (15, 30)
                ]
            )
            rows += [
                (preset, n, r.mean(), r.min(), r.max())
                for n, r in zip((15, 30), rates, strict=True)
            ]
            (line,) = axes.plot((15, 30), rates.mean(1), label=preset)
            axes.plot((15, 30), rates, "o", color=line.get_color())
        axes.set(xlabel="training images per class", ylabel="mean of the per-class rates")
        axes.set(xticks=(15, 30), ylim=(0, 1))
        axes.legend(ncols=3, loc="upper left")
    output.table("standard", ["preset", "per class", "mean", "lowest", "highest"], rows)


def _confusion(data: Caltech, preset: str, counts: dict[str, int], repeat: int = 0) -> Confusion:
    train, test = data.split(counts, repeat)
    model = data.classifier(preset, train)
    named = model.classes_[model.proba_of_features(data.c2(preset, test)).argmax(1)]
    return Confusion(data.labels[test].tolist(), named.tolist())


def _rates(data: Caltech, share: float) -> np.ndarray:
    """Shape (categories, readings)."""
    counts = {n: round(share * (data.labels == n).sum()) for n in [*data.names, BACKGROUND]}
    train, test = data.split({name: counts[name] for name in data.names})
    model = data.classifier("paper", train)
    # The paper's network has an output for each category, and 0 divides yes from no.
    outputs = per_category(model.readout_.outputs(data.c2("paper", test)))
    rows = []
    for k, name in enumerate(data.names):
        truth = data.labels[test] == name
        right = (outputs[:, k] > 0) == truth
        pair = _confusion(data, "paper", {name: counts[name], BACKGROUND: counts[BACKGROUND]})
        rows.append(
            [
                right.mean(),
                (right[truth].mean() + right[~truth].mean()) / 2,
                (outputs[truth].argmax(1) == k).mean(),
                pair.accuracy,
                pair.balanced_accuracy,
                1 - truth.mean(),
                pair.counts[pair.names.index(BACKGROUND)].sum() / pair.counts.sum(),
            ]
        )
    return np.array(rows)
