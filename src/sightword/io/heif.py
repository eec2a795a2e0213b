"""HEIC photos: the container (ISO 23008-12) is read here, and PyAV decodes its HEVC pictures.

FFmpeg reads the container too, but PyAV does not tell how a phone's tiles fit together.
"""

from __future__ import annotations

import io
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

import numpy as np

_ALPHA = (b"urn:mpeg:hevc:2015:auxid:1", b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha")
_MATRICES = {1: 1, 9: 9}  # from H.273's numbers to swscale's; the rest are BT.601
_BT601 = 5


class _Fields(io.BytesIO):
    def number(self, size: int) -> int:
        if len(content := self.read(size)) < size:
            raise ValueError("the HEIC file is cut short or damaged")
        return int.from_bytes(content)


@dataclass
class _Item:
    kind: bytes = b""
    pieces: list[memoryview] = field(default_factory=list)
    properties: list[tuple[bytes, bytes]] = field(default_factory=list)
    tiles: list[_Item] = field(default_factory=list)
    layers: list[_Item] = field(default_factory=list)

    def get(self, kind: bytes, start: bytes = b"") -> bytes:
        return next((v for k, v in self.properties if k == kind and v.startswith(start)), b"")

    @property
    def size(self) -> tuple[int, int]:
        fields = _Fields(self.get(b"ispe")[4:])
        return fields.number(4), fields.number(4)


class Heif:
    """The main picture of a file. Its crop, turns and mirrors make it upright; EXIF does not."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._main = _main_item(memoryview(stream.read()))
        layers = self._main.layers
        self._alpha = next((a for a in layers if a.get(b"auxC")[4:].startswith(_ALPHA)), None)
        self.has_alpha = self._alpha is not None
        self.stored_size = width, height = self._main.size
        blank = np.broadcast_to(np.uint8(0), (height, width))
        height, width = _transformed(blank, self._main).shape
        self.size = width, height

    def decode(self) -> np.ndarray:
        """uint8 RGB or RGBA."""
        pixels = _pixels(self._main)
        if self._alpha and self._alpha.size == self._main.size:
            pixels = np.dstack([pixels, _pixels(self._alpha)[..., 1]])
        return _transformed(pixels, self._main)


def _boxes(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(content) >= 8:
        (size, kind), start = struct.unpack_from(">I4s", content), 8
        if size == 1:
            size, start = int.from_bytes(content[8:16]), 16
        size = max(size or len(content), start)
        yield kind, content[start:size]
        content = content[size:]


def _main_item(file: memoryview) -> _Item:
    meta = dict(_boxes(next((v for k, v in _boxes(file) if k == b"meta"), file[:0])[4:]))
    if not {b"pitm", b"iinf", b"iloc", b"iprp"} <= set(meta):
        raise ValueError("it is a video, or a HEIC file that is cut short or damaged")
    items: dict[int, _Item] = defaultdict(_Item)
    for _, entry in _boxes(meta[b"iinf"][8 if meta[b"iinf"][0] else 6 :]):
        end = 8 if entry[0] == 3 else 6
        items[int.from_bytes(entry[4:end])].kind = bytes(entry[end + 2 : end + 6])
    _locate(items, _Fields(meta[b"iloc"]), (file, meta.get(b"idat", file[:0])))
    _describe(items, meta[b"iprp"])
    references = meta.get(b"iref", file[:0])
    for kind, content in _boxes(references[4:]):
        fields, size = _Fields(content), 4 if references[0] else 2
        item = items[fields.number(size)]
        for other in [items[fields.number(size)] for _ in range(fields.number(2))]:
            if kind == b"dimg":
                item.tiles.append(other)
            elif kind == b"auxl":
                other.layers.append(item)
    return items[int.from_bytes(meta[b"pitm"][4:])]


def _locate(items: dict[int, _Item], fields: _Fields, stores: tuple[memoryview, ...]) -> None:
    version, sizes = fields.number(4) >> 24, fields.number(2)
    offset, length, base, index = (sizes >> shift & 15 for shift in (12, 8, 4, 0))
    wide = 4 if version == 2 else 2
    for _ in range(fields.number(wide)):
        item = items[fields.number(wide)]
        store = stores[fields.number(2) & 1 if version else 0]
        fields.number(2)
        origin, count = fields.number(base), fields.number(2)
        for _ in range(count if length else 1):
            fields.number(index if version else 0)
            start, size = origin + fields.number(offset), fields.number(length)
            if start + size > len(store):
                raise ValueError("the HEIC file is cut short or damaged")
            item.pieces.append(store[start : start + size if size else None])
        if sum(map(len, item.pieces)) > len(store):
            raise ValueError("the HEIC file is damaged")


def _describe(items: dict[int, _Item], content: memoryview) -> None:
    listed = [(kind, bytes(value)) for kind, value in _boxes(dict(_boxes(content))[b"ipco"])]
    for fields in (_Fields(value) for kind, value in _boxes(content) if kind == b"ipma"):
        version, flags = fields.number(1), fields.number(3)
        for _ in range(fields.number(4)):
            item = items[fields.number(4 if version else 2)]
            for _ in range(fields.number(1)):
                if place := fields.number(2) & 0x7FFF if flags & 1 else fields.number(1) & 0x7F:
                    item.properties.append(listed[place - 1])


def _pixels(item: _Item) -> np.ndarray:
    if item.kind != b"grid":
        return _picture(item, item.get(b"colr", b"nclx"))
    (width, height), (across, down) = item.size, item.tiles[0].size
    rows, columns = -(-height // down), -(-width // across)
    if tuple(b"".join(item.pieces)[2:4]) != (rows - 1, columns - 1) or (
        len(item.tiles) != rows * columns
        or any(tile.size != (across, down) for tile in item.tiles)
        or across * down > max(4 * width * height, 2**22)
    ):
        raise ValueError("the HEIC file's tiles do not fit its size")
    canvas = np.empty((height, width, 3), np.uint8)
    for number, tile in enumerate(item.tiles):
        room = canvas[number // columns * down :, number % columns * across :][:down, :across]
        picture = _picture(tile, tile.get(b"colr", b"nclx") or item.get(b"colr", b"nclx"))
        room[:] = picture[: room.shape[0], : room.shape[1]]
    return canvas


def _picture(item: _Item, colours: bytes) -> np.ndarray:
    import av

    if item.kind != b"hvc1":
        raise ValueError(f"HEIF pictures of type {item.kind.decode('latin-1')!r} are not supported")
    width, height = item.size
    decoder = av.CodecContext.create("hevc", "r")
    decoder.extradata, decoder.thread_count = item.get(b"hvcC"), 1
    # The coded picture states a size of its own, which must not get round our limit.
    decoder.options = {"max_pixels": str((width + 256) * (height + 256)), "err_detect": "explode"}
    frames = [*decoder.decode(av.Packet(b"".join(item.pieces))), *decoder.decode(None)]
    if not frames or frames[0].width < width or frames[0].height < height:
        raise ValueError("the HEIC file is damaged")
    frame = frames[0]
    if colours:
        frame.colorspace, frame.color_range = int.from_bytes(colours[8:10]), 1 + (colours[10] >> 7)
    rgb = frame.to_ndarray(
        format="rgb24",
        src_colorspace=_MATRICES.get(frame.colorspace, _BT601),
        src_color_range=frame.color_range,
        dst_color_range=2,
    )
    return rgb[:height, :width]


def _transformed(pixels: np.ndarray, item: _Item) -> np.ndarray:
    for kind, value in item.properties:
        if kind == b"irot":
            pixels = np.rot90(pixels, value[0] & 3)
        elif kind == b"imir":
            pixels = np.flip(pixels, value[0] & 1)
        elif kind == b"clap":  # four fractions: the size, and the offset from the centre
            parts = struct.unpack(">4IiIiI", value)
            width, height, x, y = (a / b for a, b in zip(parts[::2], parts[1::2], strict=True))
            left = max(0, int((pixels.shape[1] - width) / 2 + x))
            top = max(0, int((pixels.shape[0] - height) / 2 + y))
            pixels = pixels[top : top + round(height), left : left + round(width)]
    return pixels
