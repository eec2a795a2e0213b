"""The page that holds the sections."""

from __future__ import annotations

from importlib.resources import files

from sightword.evaluation import mistakes
from sightword.evaluation.figures import Figures
from sightword.evaluation.report import charts, gallery, tables
from sightword.evaluation.report.markup import note, number, plain, text

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render(result: Figures, title: str) -> str:
    rows = result.objects
    order = sorted(range(len(rows)), key=lambda k: (rows[k].ap50 is None, rows[k].ap50))
    sections = {
        "Objects": tables.objects(result, order),
        "Curves": charts.curves(result, order),
        "Confusions": tables.confusions(result),
        "Misses": gallery.misses(mistakes.misses(result)),
        "False alarms": gallery.false_alarms(mistakes.false_alarms(result)),
    }
    links = "".join(f'<a href="#s{i}">{name}</a>' for i, name in enumerate(sections))
    body = "\n".join(
        f'<section id="s{i}"><h2>{name}</h2>{html}</section>'
        for i, (name, html) in enumerate(sections.items())
    )
    style = files("sightword.evaluation.report").joinpath("page.css").read_text("utf-8")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{plain(title)}</title>
<style>{style}</style>
</head>
<body>
<h1>{text(title)}</h1>
<nav>{links}</nav>
{_totals(result)}
{body}
</body>
</html>
"""


def _totals(result: Figures) -> str:
    totals = {
        "AP50": result.ap50,
        "AP": result.ap,
        "precision": result.precision,
        "recall": result.recall,
        "F1": result.f1,
        "images": len(result.data),
        "boxes": int(result.labelled.sum()),
        "objects": len(result.names),
    }
    tiles = "".join(f"<div><dt>{k}</dt><dd>{number(v)}</dd></div>" for k, v in totals.items())
    unknown = (
        f" The model does not know {len(result.unknown):,} of the labelled objects;"
        " they count as missed."
    )
    return f"<dl>{tiles}</dl>" + note(
        "AP50 and AP are COCO's, from every candidate. Precision, recall, F1 and the mistakes "
        f"are at the learned thresholds and IoU 0.5.{unknown if result.unknown else ''}"
    )
