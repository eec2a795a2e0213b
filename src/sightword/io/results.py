"""Write detections as they are found: a table, JSON Lines, CSV or COCO results."""

from __future__ import annotations

import csv
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import count as count_from
from typing import IO, Any, Literal

import numpy as np

from sightword.detections import Detections
from sightword.errors import DataError
from sightword.io.dataset import Dataset
from sightword.io.text import printable, spreadsheet_text

# The CSV columns that each key of a detection's record fills.
_COLUMNS = {
    "score": ["score"],
    "xyxy": ["x0", "y0", "x1", "y1"],
    "angle": ["angle"],
    "track": ["track"],
    "centre": ["centre_x", "centre_y"],
    "cut": ["cut"],
    "fit": ["fit"],
    "reference": ["reference"],
    "outline": [f"outline_{axis}{corner}" for corner in range(4) for axis in "xy"],
    "position": [f"position_{axis}" for axis in "xyz"],
    "rotation": [f"rotation_{axis}" for axis in "xyzw"],
    "ambiguous": ["ambiguous"],
    "polygons": ["polygons"],
}
_IN_SPACE = ("position", "rotation", "ambiguous")
_YES_NO = {True: "yes", False: "no", None: "-"}


class ResultWriter(ABC):
    """Writes one image or frame at a time, and flushes it, so that a pipe sees it at once."""

    def __init__(self, stream: IO[str], names: Sequence[str], count: bool = False) -> None:
        self._stream = stream
        self._names = list(names)
        self._count = count

    def write(
        self, source: str, found: Detections, frame: int | None = None, time: float | None = None
    ) -> None:
        """Write what was found in one image, or in the frame of a video at ``time`` seconds."""
        self._write(str(source), found, frame, None if time is None else round(float(time), 3))
        self._stream.flush()

    def close(self) -> None:
        """Finish the output. The stream stays open."""
        self._stream.flush()

    @abstractmethod
    def _write(
        self, source: str, found: Detections, frame: int | None, time: float | None
    ) -> None: ...

    def _counts(self, found: Detections) -> dict[str, int]:
        return dict.fromkeys(self._names, 0) | found.counts()


def result_writer(
    format: Literal["table", "jsonl", "csv", "coco"],
    stream: IO[str],
    names: Sequence[str],
    ground_truth: Dataset | None = None,
    count: bool = False,
    tracks: bool = False,
    masks: bool = False,
    camera: bool = False,
) -> ResultWriter:
    """Make the writer of a format, for a model that knows ``names``.

    ``count`` gives the number of each object per image, except in COCO results. Those take their
    ids from ``ground_truth``, if it is given. ``tracks``, ``masks`` and ``camera`` add CSV
    columns for track ids, polygons and 3-D poses.
    """
    if format == "table":
        return _Table(stream, names, count)
    if format == "jsonl":
        return _JsonLines(stream, names, count)
    if format == "csv":
        asked = {"track": tracks, "polygons": masks} | dict.fromkeys(_IN_SPACE, camera)
        return _Csv(stream, names, count, [key for key in _COLUMNS if asked.get(key, True)])
    return _Coco(stream, names, ground_truth)


class _Table(ResultWriter):
    """A heading per image, since the widths of later paths are unknown while streaming."""

    def _write(self, source: str, found: Detections, frame: int | None, time: float | None) -> None:
        heading = printable(source)
        heading += "" if frame is None else f", frame {frame}"
        heading += "" if time is None else f", {time:.2f} s"
        lines = [f"{heading}: {len(found) or 'nothing'} found"]
        width = max(len(printable(name)) for name in ["object", *self._names])
        if self._count:
            lines += [f"  {printable(name):{width}}  {n:5}" for name, n in found.counts().items()]
        elif len(found):
            rows = [self._cells(record) for record in found.to_dicts()]
            widths = [max(6, len(key), *(len(row[key]) for row in rows)) for key in rows[0]]
            names = ["object", *map(printable, found.names.tolist())]
            table = [list(rows[0]), *(list(row.values()) for row in rows)]
            for name, cells in zip(names, table, strict=True):
                lines.append(f"  {name:{width}} " + " ".join(map(str.rjust, cells, widths)))
        self._stream.write("\n".join(lines) + "\n")

    @staticmethod
    def _cells(record: dict[str, Any]) -> dict[str, str]:
        """By heading. Outlines and polygons are too long to read in a table."""

        def shown(key: str, form: str) -> str:
            if record.get(key) is None:
                return "-"
            return ",".join(format(value, form) for value in np.ravel(record[key]).tolist())

        cells = {"score": shown("score", ".2f")}
        cells |= zip(_COLUMNS["xyxy"], shown("xyxy", ".0f").split(","), strict=True)
        cells["angle"] = shown("angle", "z.1f")
        if "track" in record:
            cells["track"] = shown("track", "d")
        cells |= {"centre": shown("centre", ".1f"), "cut": _YES_NO[record["cut"]]}
        cells |= {"fit": shown("fit", ".2f"), "reference": record.get("reference", "-")}
        if "position" in record:
            cells |= {"position": shown("position", ".4g"), "rotation": shown("rotation", "z.3f")}
            cells["ambiguous"] = _YES_NO[record["ambiguous"]]
        return cells


class _JsonLines(ResultWriter):
    def _write(self, source: str, found: Detections, frame: int | None, time: float | None) -> None:
        line: dict[str, Any] = {"source": source, "frame": None if frame is None else int(frame)}
        if time is not None:
            line["time"] = time
        line["width"], line["height"] = map(int, found.image_size)
        line["detections"] = found.to_dicts()
        if self._count:
            line["counts"] = self._counts(found)
        self._stream.write(json.dumps(line) + "\n")


class _Csv(ResultWriter):
    def __init__(self, stream: IO[str], names: Sequence[str], count: bool, keys: list[str]) -> None:
        super().__init__(stream, names, count)
        self._keys = keys
        self._rows = csv.writer(stream, lineterminator="\n")
        columns = ["count"] if count else [column for key in keys for column in _COLUMNS[key]]
        self._rows.writerow(["source", "frame", "time", "name", *columns])

    def _write(self, source: str, found: Detections, frame: int | None, time: float | None) -> None:
        rows: list[tuple] = (
            list(self._counts(found).items())
            if self._count
            else [self._row(record) for record in found.to_dicts()]
        )
        for name, *values in rows:
            self._rows.writerow(
                [spreadsheet_text(source), frame, time, spreadsheet_text(name), *values]
            )

    def _row(self, record: dict[str, Any]) -> tuple:
        cells = [record["name"]]
        for key in self._keys:
            value = record.get(key)
            if value is None:
                cells += [None] * len(_COLUMNS[key])
            elif key == "polygons" or isinstance(value, bool):
                cells.append(json.dumps(value, separators=(",", ":")))
            else:
                cells += np.ravel(value).tolist()
        return tuple(cells)


class _Coco(ResultWriter):
    def __init__(self, stream: IO[str], names: Sequence[str], truth: Dataset | None) -> None:
        super().__init__(stream, names)
        self._numbers = count_from(1)
        self._written = 0
        self._image_ids: dict[str, int | str] | None = None
        self._category_ids: dict[str, int] = {}
        if truth is not None:
            self._category_ids.update(truth.category_ids)
            self._image_ids = {
                os.path.realpath(sample.path): n if sample.image_id is None else sample.image_id
                for n, sample in enumerate(truth, 1)
                if sample.path
            }
        # Objects that the ground truth lacks get ids that it does not use.
        spare = count_from(max(self._category_ids.values(), default=0) + 1)
        self._category_ids |= {n: next(spare) for n in names if n not in self._category_ids}

    def _write(self, source: str, found: Detections, frame: int | None, time: float | None) -> None:
        image_id = self._image_id(source)
        rows = zip(found.names.tolist(), found.scores.tolist(), found.xyxy.tolist(), strict=True)
        for record, (name, score, (x0, y0, x1, y1)) in zip(found.to_dicts(), rows, strict=True):
            result = {
                "image_id": image_id,
                "category_id": self._category_ids[name],
                "bbox": [round(value, 2) for value in (x0, y0, x1 - x0, y1 - y0)],
                "score": round(score, 6),  # finer than elsewhere: ties would change the AP
                "file_name": source,
                "category_name": name,
            }
            if frame is not None:
                result["frame"] = int(frame)
            if time is not None:
                result["time"] = time
            if "polygons" in record:
                result["segmentation"] = _segmentation(record.pop("polygons"), *found.image_size)
            result |= {k: v for k, v in record.items() if k not in ("name", "score", "xyxy")}
            self._stream.write((",\n" if self._written else "[\n") + json.dumps(result))
            self._written += 1

    def close(self) -> None:
        self._stream.write("\n]\n" if self._written else "[]\n")
        super().close()

    def _image_id(self, source: str) -> int | str:
        if self._image_ids is None:
            return next(self._numbers)
        file = os.path.realpath(source)
        if file not in self._image_ids:
            raise DataError(f"{source}: not an image of the ground truth, so it has no COCO id")
        return self._image_ids[file]


def _segmentation(polygons: list, width: int, height: int) -> list | dict[str, Any]:
    """pycocotools fails on a list of no polygons, so an empty mask is one run of background."""
    flat = [np.ravel(polygon).tolist() for polygon in polygons]
    return flat or {"size": [height, width], "counts": [height * width]}
