"""Precision-recall and ROC curves, as SVG. The browser sets the names, so any script shows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from sightword.evaluation.curves import FALSE_RATES, detection_rates
from sightword.evaluation.figures import Figures
from sightword.evaluation.report.markup import note, number, plain, text

_MOST_LINES = 60
_MOST_CARDS = 24
_SIDE = 300
_FRAME = f'<rect class="frame" width="{_SIDE}" height="{_SIDE}"/>'


def curves(result: Figures, order: Sequence[int]) -> str:
    """``order`` numbers the objects, weakest first."""
    rows = result.objects
    precisions = {k: result.curves[:, k] for k in order if rows[k].ap50 is not None}
    rocs = {
        k: detection_rates(result.labelled[:, k] > 0, result.best_scores[:, k])
        for k in order
        if rows[k].roc_area is not None
    }
    charts = [_chart("Precision and recall, at IoU 0.5", "recall", "precision", precisions, result)]
    if rocs:
        charts += [_chart("ROC of presence", "false-positive rate", "detection rate", rocs, result)]
    parts = [f'<div class="charts">{"".join(charts)}</div>']
    if not rocs:
        parts.append(note("There is no ROC curve: it needs images with an object and without it."))
    if len(precisions) > 1:
        shown = list(precisions)[:_MOST_CARDS]
        which = "Each object" if len(shown) == len(precisions) else f"The weakest {len(shown)}"
        cards = (
            f'<figure><svg viewBox="-6 -6 {_SIDE + 12} {_SIDE + 12}">{_FRAME}'
            + (_line(rocs[k], "roc") if k in rocs else "")
            + f"{_line(precisions[k], 'mean')}</svg><figcaption><b>{text(rows[k].name)}</b><br>"
            f"AP50 {number(rows[k].ap50)}</figcaption></figure>"
            for k in shown
        )
        parts += [
            note("Thick lines are means over all objects. Point at a thin line for its name."),
            f"<h3>{which}</h3>",
            note("Precision against recall is solid and ROC is dashed, on the axes above."),
            f'<div class="cards">{"".join(cards)}</div>',
        ]
    return "".join(parts)


def _chart(title: str, x: str, y: str, lines: Mapping[int, np.ndarray], result: Figures) -> str:
    parts = [_FRAME]
    for tick in np.linspace(0, 1, 6):
        at = round(tick * _SIDE)
        parts += [
            f'<path class="grid" d="M{at} 0V{_SIDE}M0 {at}H{_SIDE}"/>',
            f'<text x="{at}" y="{_SIDE + 16}">{tick:.1f}</text>',
            f'<text x="-16" y="{_SIDE - at + 4}">{tick:.1f}</text>',
        ]
    numbers = list(lines)
    # Evenly through the ranks, so that the thin lines show the true spread.
    ranks = np.linspace(0, len(numbers) - 1, min(len(numbers), _MOST_LINES)).round().astype(int)
    parts += [_line(lines[numbers[i]], "one", result.names[numbers[i]]) for i in ranks]
    parts += [
        _line(np.mean(list(lines.values()), 0), "mean"),
        f'<text x="{_SIDE // 2}" y="{_SIDE + 34}">{x}</text>',
        f'<text transform="translate(-36 {_SIDE // 2}) rotate(-90)">{y}</text>',
    ]
    return (
        f'<figure><figcaption>{title}</figcaption><svg role="img" aria-label="{title}" '
        f'viewBox="-50 -10 {_SIDE + 64} {_SIDE + 52}">{"".join(parts)}</svg></figure>'
    )


def _line(values: np.ndarray, style: str, name: str = "") -> str:
    """A curve sampled evenly from 0 to 1. A ROC curve rises from the origin."""
    points = np.rint(_SIDE * np.stack([np.linspace(0, 1, len(values)), 1 - values], 1)).astype(int)
    level = np.diff(points[:, 1]) == 0
    points = points[~np.r_[False, level[:-1] & level[1:], False]]
    start = f"0,{_SIDE} " if len(values) == len(FALSE_RATES) else ""
    listed = start + " ".join(f"{x},{y}" for x, y in points)
    title = f"<title>{plain(name)}</title>" if name else ""
    return f'<polyline class="{style}" points="{listed}">{title}</polyline>'
