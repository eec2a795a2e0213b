"""How the first paper's system does on the test scenes: its figures 5 to 9."""

import common
import numpy as np
from scipy.stats import norm

import sightword
from papers.clutter_votes import Clutter, Variant
from papers.output import Output
from sightword.drawing import draw_detections
from sightword.evaluation.curves import FALSE_RATES, detection_rates
from sightword.io.images import write_image

_EXAMPLES = 4
_ROC_AXES = {"xlabel": "false-positive rate", "ylabel": "detection rate", "ylim": (0, 1.02)}


def rates(data: Clutter, output: Output) -> None:
    """Figures 5 and 6, and the objects that are recognised perfectly."""
    objects = data.evaluation.objects
    rows = [(o.name, o.detection_rate, o.false_positive_rate, o.roc_area) for o in objects]
    heading = "object", "detection rate", "false-positive rate", "ROC area"
    output.table("rates-by-object", heading, rows, show=False)
    found, false, areas = np.array([row[1:] for row in rows], float).T
    summary = {
        "objects": len(objects),
        "found in over 80%, falsely in under 5%": common.meeting_criterion(data.evaluation),
        "found in over 80%": (found > 0.8).sum(),
        "falsely in under 5%": (false < 0.05).sum(),
        "perfect at the learned threshold": ((found == 1) & (false == 0)).sum(),
        "perfect at some threshold": np.isclose(areas, 1).sum(),
        "mean detection rate": found.mean(),
        "mean false-positive rate": false.mean(),
    }
    output.table("rates", ["figure", "value"], summary.items())
    with output.plot("rates", 2) as (left, right):
        left.hist(found, np.linspace(0, 1, 21), edgecolor="white")
        right.hist(false, np.arange(0, max(false.max(), 0.1) + 0.011, 0.01), edgecolor="white")
        for panel, limit, label in (left, 0.8, heading[1]), (right, 0.05, heading[2]):
            panel.axvline(limit, color="C3", linestyle=":")
            panel.set(xlabel=label, ylabel="objects")
            panel.locator_params("y", integer=True)


def roc(data: Clutter, output: Output) -> None:
    """Figures 7 and 8. The densities are those that training fitted, over the test votes."""
    votes = data.votes(Variant())
    curves = np.array([detection_rates(*p) for p in zip(data.present.T, votes.T, strict=True)])
    areas = np.trapezoid(curves, FALSE_RATES)
    order = np.argsort(-areas, kind="stable")
    chosen = {"best": order[0], "median": order[len(order) // 2], "worst": order[-1]}
    with output.plot("roc-objects", 3, 2) as axes:
        for (top, bottom), (rank, k) in zip(axes.T, chosen.items(), strict=True):
            top.plot([0, *FALSE_RATES], [0, *curves[k]])
            top.set(title=f"{rank}: {data.names[k]}", **_ROC_AXES)
            threshold, *moments = data.voter.fits[k]
            span = np.linspace(0, 1.1 * max(votes[:, k].max(), threshold), 300)
            for there, (mean, deviation) in enumerate(np.reshape(moments, (2, 2))):
                own, colour = votes[data.present[:, k] == there, k], f"C{there}"
                bottom.hist(own, span[::8], density=True, color=colour, alpha=0.35)
                density = norm.pdf(span, mean, deviation)
                bottom.plot(span, density, color=colour, label=("absent", "present")[there])
            bottom.axvline(threshold, color="black", linestyle=":", label="threshold")
            bottom.set(xlabel="strongest vote", ylabel="density", yticks=[])
        axes[1, 0].legend()
    with output.plot("roc-mean") as axes:
        axes.plot(FALSE_RATES, curves.T, color="0.85", linewidth=0.6)
        axes.plot(FALSE_RATES, curves.mean(0), linewidth=2, label="mean of the objects")
        axes.set(**_ROC_AXES)
        axes.legend(loc="lower right")
    rows = [(rank, data.names[k], areas[k]) for rank, k in chosen.items()]
    output.table("roc", ["rank", "object", "ROC area"], [*rows, ("mean", "", areas.mean())])
    points = zip(FALSE_RATES, curves.mean(0), strict=True)
    output.table("roc-mean", ["false-positive rate", "detection rate"], points, show=False)


def examples(data: Clutter, output: Output) -> None:
    """Figure 9, from scenes drawn at random."""
    order = np.random.default_rng(data.seed).choice(len(data.test), _EXAMPLES, replace=False)
    for number, index in enumerate(order.tolist(), 1):
        rgb = sightword.read_image(data.test[index].path)
        path = output.folder / f"example-{number}.jpg"
        write_image(path, draw_detections(rgb, data.detector.detect(rgb)))
        print(path)
