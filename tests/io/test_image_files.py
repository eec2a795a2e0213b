import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps, TiffImagePlugin

from sightword.errors import ImageError, OutputError
from sightword.io.images import (
    image_size,
    list_images,
    read_image,
    read_image_and_alpha,
    write_image,
)
from sightword.io.pixels import BACKDROP

RGB = np.random.default_rng(0).integers(0, 256, (6, 10, 3), np.uint8)
GREY = RGB[..., 0]


def png_header(width, height):
    """A PNG that states its size and has no pixels."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    size = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + size) + chunk(b"IDAT")


@pytest.mark.parametrize("suffix", [".png", ".TIF", ".bmp"])
def test_path_pil_and_array_agree(tmp_path, suffix):
    path = tmp_path / "new" / f"tässä{suffix}"
    write_image(path, RGB)
    with Image.open(path) as opened:
        for source in (path, str(path), opened, np.asfortranarray(RGB)):
            rgb = read_image(source)
            assert_array_equal(rgb, RGB)
            assert rgb.dtype == np.uint8 and rgb.flags.c_contiguous and rgb.flags.writeable


def test_a_ready_array_is_not_copied():
    assert read_image(RGB) is RGB


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg", ".webp", ".avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_matches_pillow(tmp_path, suffix, orientation):
    path = tmp_path / f"a{suffix}"
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(RGB).save(path, exif=exif)
    with Image.open(path) as opened:
        expected = np.array(ImageOps.exif_transpose(opened))
    assert image_size(path) == ((6, 10) if orientation > 4 else (10, 6))
    assert_array_equal(read_image(path), expected)
    with Image.open(path) as opened:
        for _ in range(2):  # reading must not use up the caller's orientation
            assert_array_equal(read_image(opened), expected)


def test_damaged_exif_does_not_spoil_the_picture(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.png", exif=b"Exif\0\0not really exif")
    assert_array_equal(read_image(tmp_path / "a.png"), RGB)


@pytest.mark.parametrize(
    "array", [GREY, GREY[..., None], GREY / 255, GREY.astype(int), GREY * np.uint16(257)]
)
def test_grey_arrays_of_any_type(array):
    assert_array_equal(read_image(array), np.dstack([GREY] * 3))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (RGB.astype(float), "floats in 0..1"),
        (np.full((2, 2), np.nan), "floats in 0..1"),
        (np.full((2, 2), -1), "from -1"),
        (RGB.transpose(2, 0, 1), r"shape is \(3, 6, 10\)"),
        (RGB[:0], "at least one pixel"),
        (np.array([["a"]]), "expected numbers"),
        (None, "not NoneType"),
    ],
)
def test_unusable_arrays_are_refused(source, cause):
    with pytest.raises(ImageError, match=cause):
        read_image(source)


@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_deep_grey_is_scaled(tmp_path, white):
    Image.fromarray(np.array([[0, white // 3, white]], np.uint16)).save(tmp_path / "a.png")
    assert read_image(tmp_path / "a.png")[0, :, 1].tolist() == [0, 85, 255]


def test_float_tiff_keeps_its_contrast(tmp_path):
    Image.fromarray(np.array([[-10, 0, 20]], np.float32)).save(tmp_path / "a.tif")
    assert read_image(tmp_path / "a.tif")[0, :, 0].tolist() == [0, 85, 255]


@pytest.mark.parametrize("suffix", [".png", ".tif", ".ppm"])
@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_deep_colour_is_scaled(tmp_path, suffix, white):
    path = tmp_path / f"a{suffix}"
    cv2.imwrite(str(path), np.rint(RGB[..., ::-1] * (white / 255)).astype(np.uint16))
    assert_array_equal(read_image(path), RGB)
    with Image.open(path) as opened:
        assert_array_equal(read_image(opened), RGB)


def rgb_tiff(values, planar, orientation):
    """An uncompressed TIFF, with a strip for each plane."""
    height, width, _ = values.shape
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    strips, is_float = 3 if planar else 1, values.dtype.kind == "f"
    tags.update({256: width, 257: height, 258: (8 * values.itemsize,) * 3, 259: 1, 262: 2})
    tags.update({274: orientation, 277: 3, 278: height, 284: 1 + planar})
    tags.update({279: (values.nbytes // strips,) * strips, 339: (3 if is_float else 1,) * 3})
    tags[273] = tuple(range(0, values.nbytes, values.nbytes // strips))  # from the end of the tags
    head = b"II*\0\x08\0\0\0" + tags.tobytes(8)
    return head + (values.transpose(2, 0, 1) if planar else values).tobytes()


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(("kind", "white"), [("<f4", 1), ("<f4", 900), ("<u2", 4095)])
def test_float_and_deep_rgb_tiff(tmp_path, kind, white, planar):
    rgb = RGB.copy()
    rgb[0, 0] = 0, 255, 0
    (tmp_path / "a.tif").write_bytes(rgb_tiff((rgb * (white / 255)).astype(kind), planar, 6))
    assert image_size(tmp_path / "a.tif") == (6, 10)
    assert_array_equal(read_image(tmp_path / "a.tif"), np.rot90(rgb, -1))


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 2}])
def test_a_jpeg_may_lack_its_end_marker_but_no_more(tmp_path, options):
    path = tmp_path / "a.jpg"
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    Image.fromarray(noise).save(path, **options)
    whole, content = read_image(path), path.read_bytes()
    for lost in (1, 2):
        path.write_bytes(content[:-lost])
        assert_array_equal(read_image(path), whole)
    cuts = [content[:-6], content[:-300]]
    cuts += [content[:-300] + bytes(3000)] if "progressive" in options else []
    cuts += [content[: content.rindex(b"\xff\xd3")]] if "restart_marker_blocks" in options else []
    for cut in cuts:
        path.write_bytes(cut)
        with pytest.raises(ImageError, match=r"a\.jpg: cannot read"):
            read_image(path)


def test_pillows_own_limit_is_neither_changed_nor_met(tmp_path):
    code = """if True:
        import sys, warnings, numpy, PIL.Image
        warnings.simplefilter("error")
        PIL.Image.MAX_IMAGE_PIXELS, filters = 10, list(warnings.filters)
        from sightword import read_image
        assert all(read_image(path).shape == (6, 10, 3) for path in sys.argv[1:])
        assert (PIL.Image.MAX_IMAGE_PIXELS, warnings.filters) == (10, filters)
    """
    paths = [tmp_path / f"a.{suffix}" for suffix in ("png", "jpg", "tif", "bmp")]
    for path in paths:
        write_image(path, RGB)
    subprocess.run([sys.executable, "-c", code, *paths], check=True)


def test_cmyk(tmp_path):
    Image.new("CMYK", (8, 8), (0, 255, 255, 0)).save(tmp_path / "a.jpg")
    assert np.abs(read_image(tmp_path / "a.jpg") - np.array([255, 0, 0])).max() < 4


def test_hidden_pixels_never_count():
    alpha = np.full((6, 10), 255, np.uint8)
    assert read_image_and_alpha(np.dstack([RGB, alpha]))[1] is None
    alpha[:3] = 0
    rgb, read = read_image_and_alpha(Image.fromarray(np.dstack([RGB, alpha])))
    assert_array_equal(read, alpha)
    assert (rgb[:3] == BACKDROP).all()
    assert_array_equal(rgb[3:], RGB[3:])


def test_palette_transparency(tmp_path):
    image = Image.frombytes("P", (2, 1), b"\0\1")
    image.putpalette([255, 0, 0, 0, 0, 255])
    image.save(tmp_path / "a.gif", transparency=0)
    assert read_image(tmp_path / "a.gif").tolist() == [[list(BACKDROP), [0, 0, 255]]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"some notes", "not an image"),
        (png_header(50, 50), "truncated"),
        (png_header(20_000, 20_000), "limit of 300 megapixels"),
        (png_header(90_000, 90_000), "limit of 300 megapixels"),
    ],
)
def test_bad_files_get_one_line(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(ImageError, match=rf"^\S+a\.png: .*{cause}.*$"):
        read_image(tmp_path / "a.png")


@pytest.mark.filterwarnings("error")
def test_200_megapixels_are_within_the_limit(tmp_path):
    (tmp_path / "a.png").write_bytes(png_header(16320, 12240))
    assert image_size(tmp_path / "a.png") == (16320, 12240)


def test_listing_passes_over_stray_files(tmp_path):
    wanted = ["a.JPG", "b.HeIc", "sub.png/c.png"]
    for name in [*wanted, "._a.jpg", ".DS_Store", "notes.txt", ".git/d.png", "__MACOSX/e.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "sub.png" / "loop").symlink_to(tmp_path)
    assert list_images(tmp_path, recursive=True) == [tmp_path / name for name in wanted]
    assert list_images(tmp_path, recursive=False) == [tmp_path / name for name in wanted[:2]]


def test_unknown_output_extension(tmp_path):
    with pytest.raises(OutputError, match="must end in"):
        write_image(tmp_path / "a.doc", RGB)


def test_import_is_light():
    code = "import sys, sightword.io.labels; assert not {'av', 'cv2'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
