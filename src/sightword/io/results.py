"""Write detections as they are found: a table, JSON Lines, CSV or COCO results."""

from __future__ import annotations

import csv
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import count as count_from
from typing import IO, Any

from sightword.detections import Detections
from sightword.errors import DataError, SettingError
from sightword.io.dataset import Dataset
from sightword.io.text import printable, spreadsheet_text

RESULT_FORMATS = ("table", "jsonl", "csv", "coco")


class ResultWriter(ABC):
    """Writes one image or frame at a time, and flushes it, so that a pipe sees it at once."""

    def __init__(
        self, stream: IO[str], names: Sequence[str], count: bool = False, tracks: bool = False
    ) -> None:
        self._stream = stream
        self._names = list(names)
        self._count = count
        self._tracks = tracks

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
    format: str,
    stream: IO[str],
    names: Sequence[str],
    ground_truth: Dataset | None = None,
    count: bool = False,
    tracks: bool = False,
) -> ResultWriter:
    """Make the writer of a format, for a model that knows ``names``.

    ``count`` gives the number of each object per image. COCO results take their image and
    category ids from ``ground_truth``, if it is given. ``tracks`` adds a column for track ids.
    """
    if format not in RESULT_FORMATS:
        raise SettingError(f"unknown format {format!r}; choose from {', '.join(RESULT_FORMATS)}")
    if format == "table":
        return _Table(stream, names, count, tracks)
    if format == "jsonl":
        return _JsonLines(stream, names, count)
    if format == "csv":
        return _Csv(stream, names, count, tracks)
    if count:
        raise SettingError("COCO results cannot hold counts; use table, jsonl or csv")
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
            row = f"  {{:{width}}}" + " {:>6}" * (7 if self._tracks else 6)
            lines.append(row.format("object", "score", "x0", "y0", "x1", "y1", "angle", "track"))
            for record in found.to_dicts():
                angle = "-" if record["angle"] is None else round(record["angle"])
                name, score = printable(record["name"]), f"{record['score']:.2f}"
                box, track = map(round, record["xyxy"]), record.get("track", "-")
                lines.append(row.format(name, score, *box, angle, track))
        self._stream.write("\n".join(lines) + "\n")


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
    def __init__(
        self, stream: IO[str], names: Sequence[str], count: bool = False, tracks: bool = False
    ) -> None:
        super().__init__(stream, names, count, tracks)
        self._rows = csv.writer(stream, lineterminator="\n")
        columns = ["count"] if count else ["score", "x0", "y0", "x1", "y1", "angle"]
        columns += ["track"] if tracks and not count else []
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
        track = [record.get("track")] if self._tracks else []
        return record["name"], record["score"], *record["xyxy"], record["angle"], *track


class _Coco(ResultWriter):
    def __init__(self, stream: IO[str], names: Sequence[str], truth: Dataset | None) -> None:
        super().__init__(stream, names)
        self._numbers = count_from(1)
        self._written = 0
        self._closed = False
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
        for i, (name, score, (x0, y0, x1, y1)) in enumerate(rows):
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
            if found.tracks is not None:
                result["track"] = int(found.tracks[i])
            self._stream.write((",\n" if self._written else "[\n") + json.dumps(result))
            self._written += 1

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._stream.write("\n]\n" if self._written else "[]\n")
            super().close()

    def _image_id(self, source: str) -> int | str:
        if self._image_ids is None:
            return next(self._numbers)
        file = os.path.realpath(source)
        if file not in self._image_ids:
            raise DataError(f"{source}: not an image of the ground truth, so it has no COCO id")
        return self._image_ids[file]
