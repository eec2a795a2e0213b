"""The kinds of file that commands write, and how each is told from a user's own file."""

import os
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# Picture formats allow bytes after their end, and to an MP4 these are an empty box. An editor that
# saves the picture drops them, as it would not a tag, and so makes the picture the user's.
_DRAWN = b"\0\0\0\x1afreeDrawn by Sightword"
_HEAD = 2**16


class Kind(NamedTuple):
    """``mark`` is put after the content, where that does not itself show who wrote it."""

    name: str
    recognises: Callable[[Path], bool]
    mark: bytes = b""


def _starts(*patterns: str) -> Callable[[Path], bool]:
    def starts(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_HEAD).decode("latin-1")
        return any(re.match(pattern, head) for pattern in patterns)

    return starts


def _model(kind: str) -> Callable[[Path], bool]:
    return _starts(rf'(?s:.{{8}})\{{"__metadata__":\{{"sightword":"[^}}]*?kind\\":\\"{kind}\\"')


def _is_drawing(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(_DRAWN)))
        return file.read() == _DRAWN


def _holds_features(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist() == ["features.npy", "names.npy"]
    except zipfile.BadZipFile:
        return _starts(r"source(,c2_\d+)+(\r?\n|,?c?2?_?\Z)")(path)


DETECTOR = Kind("detector", _model("detector"))
HMAX_MODEL = Kind("HMAX model", _model("hmax"))
DRAWING = Kind("drawing", _is_drawing, _DRAWN)
FEATURES = Kind("feature file", _holds_features)
LABELS = Kind("label file", lambda path: False)  # what is there may be hours of corrections
DETECTIONS = Kind(
    "list of detections",
    _starts(
        r".+: (\d+|nothing) found\r?\n",
        r'\{"source": ".*", "frame": .*?, "height": \d+, "detections": \[',
        r"source,frame,time,name,(count|score,x0,y0,x1,y1,angle(,track)?(,centre_x,.*)?)\r?\n",
        r'\[\r?\n\{"image_id": .*, "score": .*, "file_name": .*, "category_name": ',
        r"\[\]\r?\n\Z",
    ),
)
PREDICTIONS = Kind(
    "list of predictions",
    _starts(r"source[ ,]+rank[ ,]+name[ ,]+score\s", r'\{"source": ".*", "predictions": \['),
)
MATRIX = Kind("confusion matrix", _starts(r'truth,("[^"]*"|[^,\r]*).*\r\n\1(,\d+)+\r\n'))
REPORT = Kind(
    "report",
    _starts(
        r'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        r"<meta .*\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    ),
)
