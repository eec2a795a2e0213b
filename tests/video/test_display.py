"""A frame looks as it does in a player."""

import numpy as np
import pytest
from clips import tagged_clip

import sightword
from sightword.video.tone_mapping import HLG, PQ, tone_map

COLOURS = np.array([(200, 40, 40), (40, 160, 60), (50, 70, 190), (118, 118, 118), (25, 25, 25)])
SRGB_TO_BT2020 = np.array(
    [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
)
LUMINANCE = np.array([0.2627, 0.6780, 0.0593])


def bars(colours):
    return np.repeat(np.repeat(colours[None], 16, 0), 16, 1)


def read_bars(path):
    (frame,) = sightword.Video(path)
    return frame.image[8, 8::16].astype(int)


def hdr_signal(light, curve):
    """BT.2100's encodings of linear sRGB light, with white at 203 cd/m²."""
    nits = 203 * light @ SRGB_TO_BT2020.T
    if curve == PQ:
        y = (nits / 10_000) ** (2610 / 16384)
        return ((3424 + 2413 * 32 * y) / (4096 + 2392 * 32 * y)) ** (2523 / 32)
    scene = nits / 1000 * (nits @ LUMINANCE / 1000)[..., None] ** (-0.2 / 1.2)
    high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)


@pytest.mark.parametrize("full_range", [False, True])
@pytest.mark.parametrize("matrix", ["smpte170m", "bt709", "bt2020nc"])
def test_the_colour_tags_are_honoured(tmp_path, matrix, full_range):
    path = tagged_clip(tmp_path / "a.mp4", bars(COLOURS / 255), matrix, full_range)
    assert np.abs(read_bars(path) - COLOURS).max() <= 3


@pytest.mark.parametrize(("curve", "name"), [(HLG, "arib-std-b67"), (PQ, "smpte2084")])
def test_hdr_has_the_colours_of_a_photo(tmp_path, curve, name):
    signal = hdr_signal(((COLOURS / 255 + 0.055) / 1.055) ** 2.4, curve)
    tags = {"transfer": name, "colorprim": "bt2020"}
    path = tagged_clip(tmp_path / "a.mp4", bars(signal), "bt2020nc", bits=10, **tags)
    assert np.abs(read_bars(path) - COLOURS).max() <= 4


@pytest.mark.parametrize("curve", [HLG, PQ])
def test_tone_mapping_equals_its_plain_twin(curve, rng):
    light = rng.uniform(0.01, 1, (40, 50, 3)) * rng.uniform(0.1, 3, (40, 50, 1))
    peak = light.max(2, keepdims=True)
    squeezed = light * np.where(peak > 0.7, (1 - 0.09 / np.maximum(peak - 0.4, 0.3)) / peak, 1)
    srgb = np.where(squeezed < 0.0031308, 12.92 * squeezed, 1.055 * squeezed ** (1 / 2.4) - 0.055)
    signal = np.rint(65535 * hdr_signal(light, curve)).astype(np.uint16)
    assert np.abs(tone_map(signal, curve) - 255 * srgb).max() < 3


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda image: np.rot90(image, -1)),  # a phone held upright
        ((-1, 0, 0, -1), lambda image: np.rot90(image, 2)),
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), np.transpose),
        ((0, -1, -1, 0), lambda image: np.rot90(image.T, 2)),
    ],
)
@pytest.mark.parametrize(("aspect", "width"), [("1/1", 64), ("3/2", 96), ("3/4", 48)])
def test_turns_mirrors_and_oblong_pixels_are_honoured(tmp_path, matrix, shown, aspect, width):
    image, square = np.zeros((32, 64, 3)), np.zeros((32, width), bool)
    image[:16, :16] = square[:16, : width // 4] = 1
    path = tagged_clip(tmp_path / "phone.mp4", image, sar=aspect)
    data = bytearray(path.read_bytes())
    start = data.index(b"tkhd") + 44
    a, b, c, d = (value << 16 for value in matrix)
    data[start : start + 20] = np.array([a, b, 0, c, d], ">i4").tobytes()
    path.write_bytes(data)
    (frame,) = sightword.Video(path)
    assert np.array_equal(frame.image[..., 1] > 128, shown(square))
