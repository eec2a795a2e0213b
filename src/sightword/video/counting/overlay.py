"""Draw a counter's lines, zones and running totals."""

import cv2
import numpy as np

from sightword.drawing import lettering
from sightword.video.counting.counter import Counter

_LINE, _ZONE, _PLAIN, _INK = (255, 214, 64), (96, 220, 255), (240, 240, 240), (16, 18, 24)
_TINT = 0.18  # the share of a zone's colour within it
_MOST_NAMES = 3  # with more, a row gives their sum alone

Colour = tuple[int, int, int]


def draw_counts(image: np.ndarray, counter: Counter) -> np.ndarray:
    """A copy of the uint8 RGB `image` with the lines, their forward arrows, zones and totals."""
    canvas = np.array(image, order="C")
    side = np.sqrt(canvas.shape[0] * canvas.shape[1])
    thickness, size = max(2, round(side / 260)), max(12, round(side / 36))
    totals = counter.totals()
    rows = [(f"seen {_spelt(totals['seen'])}", _PLAIN)]
    for number, (line, counts) in enumerate(zip(counter.lines, totals["lines"], strict=True)):
        # The middle of the part that shows, since a line may run far beyond the frame.
        shown = line.clipped(canvas.shape[1::-1])
        middle = (shown if len(shown) else line.points).mean(0)
        tip = middle + 2.5 * size * line.forward
        start, end, middle, tip = np.round([*line.points, middle, tip]).astype(int).tolist()
        for colour, extra in ((_INK, 2), (_LINE, 0)):
            cv2.line(canvas, start, end, colour, thickness + extra, cv2.LINE_AA)
            cv2.arrowedLine(canvas, middle, tip, colour, thickness + extra, cv2.LINE_AA, 0, 0.35)
        _tag(canvas, f"line {number}", _LINE, size, line.points[1])
        ways = f"forward {_spelt(counts['forward'])}, back {_spelt(counts['back'])}"
        rows.append((f"line {number}: {ways}", _LINE))
    for number, (zone, counts) in enumerate(zip(counter.zones, totals["zones"], strict=True)):
        corners = [zone.points.round().astype(np.int32)]
        filled = cv2.fillPoly(canvas.copy(), corners, _ZONE)
        canvas = cv2.addWeighted(filled, _TINT, canvas, 1 - _TINT, 0)
        cv2.polylines(canvas, corners, True, _ZONE, thickness, cv2.LINE_AA)
        _tag(canvas, f"zone {number}", _ZONE, size, max(zone.points, key=lambda p: p[1]))
        stays = f"inside {_spelt(counts['inside'])}, entered {_spelt(counts['entered'])}"
        rows.append((f"zone {number}: {stays}", _ZONE))
    top = 0
    for text, colour in rows:
        top += _tag(canvas, text, colour, size, np.array([0, top]))
    return canvas


def _spelt(counts: dict[str, int]) -> str:
    total = str(sum(counts.values()))
    if not 1 < len(counts) <= _MOST_NAMES:
        return total
    return f"{total} ({', '.join(f'{name} {count}' for name, count in counts.items())})"


def _tag(canvas: np.ndarray, text: str, colour: Colour, size: int, corner: np.ndarray) -> int:
    """Write on a dark ground, moved into the frame if need be. Gives the height."""
    letters = lettering(f" {text} ", size)[: canvas.shape[0], : canvas.shape[1], None] / 255
    height, width = letters.shape[:2]
    x, y = np.clip(corner, 0, np.subtract(canvas.shape[1::-1], (width, height))).astype(int)
    canvas[y : y + height, x : x + width] = letters * colour + (1 - letters) * _INK
    return height
