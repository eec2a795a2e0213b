"""The figures of each object, and the confusions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple

from sightword.evaluation import mistakes
from sightword.evaluation.figures import HEADINGS, Figures
from sightword.evaluation.report.markup import note, number, text

_MOST_ROWS = 1000
_MOST_IN_MATRIX = 20
_MOST_PAIRS = 15


def objects(result: Figures, order: Sequence[int]) -> str:
    unknown, rows = set(result.unknown), []
    for k in order[:_MOST_ROWS]:
        name, *figures = astuple(result.objects[k])
        mark = " <small>not in the model</small>" if name in unknown else ""
        rows.append((text(name) + mark, *map(number, figures)))
    shown = "Weakest first" if len(rows) == len(order) else f"The weakest {len(rows):,}"
    return note(
        f"{shown}. The rates and the ROC area ask only whether the object is reported somewhere in "
        "an image. Count error is the mean per image. A dash is undefined on this data."
    ) + _table(HEADINGS, rows)


def confusions(result: Figures) -> str:
    counts = mistakes.confusions(result)
    pairs = [(a, b, n) for (a, b), n in counts.most_common() if a and b and a != b]
    wrong: Counter[str | None] = Counter()
    for (labelled, reported), count in counts.items():
        if labelled != reported:
            wrong.update({labelled: count, reported: count})
    # Both sides of the commonest confusions, then whichever objects have the most mistakes.
    ranked = [name for pair in pairs for name in pair[:2]]
    ranked += sorted(result.names, key=lambda name: -wrong[name])
    names = sorted(list(dict.fromkeys(ranked))[:_MOST_IN_MATRIX])
    cut = "" if len(names) == len(result.names) else f"The {len(names)} most confused objects. "
    parts = [
        note(
            f"{cut}Rows are labels and columns are detections. One label can be both missed and "
            "taken for another. The last row has the false alarms that lie on no other object."
        ),
        _matrix(names, counts),
    ]
    if pairs:
        rows = [(text(a), text(b), number(n)) for a, b, n in pairs[:_MOST_PAIRS]]
        parts += ["<h3>The commonest</h3>", _table(("label", "taken for", "times"), rows, "pairs")]
    return "".join(parts)


def _matrix(names: Sequence[str], counts: Counter[tuple[str | None, str | None]]) -> str:
    keys = [*names, None]
    most = max(1, *(counts[a, b] for a in keys for b in keys))

    def cell(labelled: str | None, reported: str | None) -> str:
        if not (count := counts[labelled, reported]):
            return "<td></td>"
        hue, depth = 150 if labelled == reported else 12, 0.12 + 0.5 * (count / most) ** 0.5
        return f'<td style="background:hsl({hue} 70% 50%/{depth:.2f})">{count}</td>'

    top = "".join(f"<th><span>{name}</span></th>" for name in [*map(text, names), "<i>missed</i>"])
    rows = (
        f"<tr><th>{text(a) if a else '<i>other</i>'}</th>{''.join(cell(a, b) for b in keys)}</tr>"
        for a in keys
    )
    return (
        f'<div class="wide"><table class="matrix"><thead><tr><th></th>{top}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], style: str = "figures") -> str:
    top = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "\n".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return (
        f'<div class="long"><table class="{style}"><thead><tr>{top}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )
