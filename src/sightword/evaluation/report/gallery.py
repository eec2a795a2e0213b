"""Pictures of the worst mistakes."""

import base64
import io
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from sightword import boxes
from sightword.errors import ImageError
from sightword.evaluation.mistakes import MATCH, Mistake
from sightword.evaluation.report.markup import note, text

_MOST = 12
_SIDE = 260
_CONTEXT = 1.6  # the picture's side, over that of the boxes
_LABEL, _DETECTION = "#2bd96b", "#ff4538"


def misses(listed: Sequence[Mistake]) -> str:
    return _gallery(listed, "furthest from being found", _why_missed, (_LABEL, _DETECTION))


def false_alarms(listed: Sequence[Mistake]) -> str:
    return _gallery(listed, "most confident", _why_false, (_DETECTION, _LABEL))


def _why_missed(miss: Mistake) -> str:
    if miss.other is None:
        return f"scored only {_short(miss.score)}" if miss.score else "no candidate here"
    if miss.other != miss.name:
        return f"taken for {text(miss.other)}"
    if miss.overlap >= MATCH:
        return "shares a detection with another copy"
    return f"the nearest box has IoU {_short(miss.overlap)}"


def _why_false(alarm: Mistake) -> str:
    if alarm.other is None:
        cause = "matches no label"
    elif alarm.other != alarm.name:
        cause = f"labelled {text(alarm.other)}"
    else:
        cause = "a second box" if alarm.overlap >= MATCH else f"IoU only {_short(alarm.overlap)}"
    return f"score {alarm.score:.2f}, {cause}"


def _short(value: float) -> str:
    """A figure that fell short of 0.5 must not be rounded up to it."""
    return f"{min(value, 0.49):.2f}"


def _gallery(
    listed: Sequence[Mistake], worst: str, why: Callable[[Mistake], str], colours: tuple[str, str]
) -> str:
    if not listed:
        return "<p>None.</p>"
    figures = [
        f"<figure>{_picture(mistake, colours)}<figcaption><b>{text(mistake.name)}</b><br>"
        f"{why(mistake)}<br><small>{text(Path(mistake.sample.title).name)}</small></figcaption></figure>"
        for mistake in _varied(listed)
    ]
    return (
        note(
            f"{len(figures)} of {len(listed):,}: the {worst}, with each object taking its turn. "
            "Labels are green and detections are red."
        )
        + f'<div class="gallery">{"".join(figures)}</div>'
    )


def _varied(listed: Sequence[Mistake]) -> list[Mistake]:
    """Each object's worst before any second worst, or one object would fill the page."""
    seen: Counter[str] = Counter()
    turns = []
    for mistake in listed:
        turns.append(seen[mistake.name])
        seen[mistake.name] += 1
    return [listed[i] for i in sorted(np.argsort(turns, kind="stable")[:_MOST])]


def _picture(mistake: Mistake, colours: tuple[str, str]) -> str:
    try:
        image = Image.fromarray(mistake.sample.read())
    except ImageError:  # moved since it was measured; the figures still stand
        return '<div class="gone">The image can no longer be read.</div>'
    drawn = np.array([box for box in (mistake.xyxy, mistake.other_xyxy) if box is not None], float)
    both = boxes.bounds(drawn.reshape(-1, 2))
    side = max(_CONTEXT * boxes.sizes(both).max(), 64)
    size = np.minimum(side, image.size)
    corner = np.clip(boxes.centres(both) - size / 2, 0, image.size - size)
    zoom = _SIDE / size.max()
    width, height = np.rint(size * zoom).clip(1).astype(int).tolist()
    window = (*corner, *np.minimum(corner + size, image.size))
    crop = image.resize((width, height), box=window)
    for box, colour in reversed(list(zip(drawn, colours, strict=False))):
        shown = boxes.clipped((box - np.tile(corner, 2)) * zoom, (width - 1, height - 1))
        ImageDraw.Draw(crop).rectangle(shown.tolist(), outline=colour, width=3)
    encoded = io.BytesIO()
    crop.save(encoded, "JPEG", quality=80, subsampling=0)
    source = base64.b64encode(encoded.getvalue()).decode()
    return f'<img alt="The place of the mistake" src="data:image/jpeg;base64,{source}">'
