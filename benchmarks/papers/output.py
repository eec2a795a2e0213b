"""Where the experiments' tables and plots go."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import common
import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.markersize": 4,
}


class Output:
    """A folder of CSV tables and PNG plots."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def table(
        self, name: str, heading: Sequence[str], rows: Iterable[Sequence[Any]], show: bool = True
    ) -> None:
        cells = [[float(c) if isinstance(c, np.floating) else c for c in row] for row in rows]
        with (self.folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([heading, *cells])
        if show:
            common.print_heading(*heading)
            for row in cells:
                common.print_row(*row)

    @contextmanager
    def plot(self, name: str, columns: int = 1, rows: int = 1, **options: Any) -> Iterator[Any]:
        """Axes to draw on, which are then saved with a small palette."""
        with rc_context(_STYLE):
            size = min(9.0, 2 + 3.0 * columns), 0.6 + 2.4 * rows
            figure = Figure(size, dpi=100, layout="constrained")
            yield figure.subplots(rows, columns, **options)
            canvas = FigureCanvasAgg(figure)
            canvas.draw()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        small = picture.quantize(64, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        small.save(self.folder / f"{name}.png", optimize=True)
