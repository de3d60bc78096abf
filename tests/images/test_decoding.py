"""Files as cameras, microscopes and scientific programs write them."""

import struct
import zlib

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

from hybridlab.images import read_image

pytestmark = pytest.mark.filterwarnings("error")

RGB = np.random.default_rng(0).integers(256, size=(20, 35, 3), dtype=np.uint8)
GREY = RGB[..., 0]
LAYOUTS = {
    "plain": {},
    "tiled": {"tile": (16, 16)},
    "deflate": {"compression": "zlib", "predictor": True, "rowsperstrip": 7},
    "big": {"bigtiff": True, "byteorder": ">"},
    "ome": {"ome": True},
}


@pytest.fixture
def tiff(tmp_path):
    def read(array, **options):
        tifffile.imwrite(tmp_path / "a.tif", array, **options)
        return read_image(tmp_path / "a.tif")

    return read


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_layouts(tiff, layout, scale):
    options, planes = LAYOUTS[layout], np.moveaxis(RGB, 2, 0) * scale
    assert_array_equal(tiff(RGB * scale, **options), RGB)
    assert_array_equal(tiff(planes, photometric="rgb", planarconfig="separate", **options), RGB)
    assert_array_equal(tiff(~GREY * scale, photometric="miniswhite", **options)[..., 1], GREY)


def test_palette_and_alpha(tiff):
    palette = np.random.default_rng(1).integers(256, size=(3, 256), dtype=np.uint16)
    assert_array_equal(tiff(GREY, photometric="palette", colormap=palette * 257), palette.T[GREY])
    assert_array_equal(tiff(GREY, photometric="palette", colormap=palette), palette.T[GREY])
    assert_array_equal(tiff(RGB, metadata={"axes": "YXC"}), RGB)
    opaque = GREY > 99
    planes = np.array([GREY * np.uint16(257), opaque * np.uint16(65535)])
    found = tiff(planes, planarconfig="separate", extrasamples=["unassalpha"])
    assert_array_equal(found[..., 2], np.where(opaque, GREY, 255))
    half_black = np.full((4, 4, 4), (64, 64, 64, 128), np.uint8)
    assert tiff(half_black, extrasamples=["assocalpha"])[0, 0, 0] == 191


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(tiff, orientation):
    picture = Image.fromarray(RGB)
    picture.getexif()[274] = orientation
    found = tiff(RGB, extratags=[(274, "H", 1, orientation)])
    assert_array_equal(found, ImageOps.exif_transpose(picture))


@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits"])
def test_what_other_programs_compress(tmp_path, compression):
    Image.fromarray(RGB).save(tmp_path / "a.tif", compression=compression)
    assert_array_equal(read_image(tmp_path / "a.tif"), RGB)


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "metadata": {"axes": "CYX"}},
        {"ome": True, "metadata": {"axes": "CYX"}},
        {"planarconfig": "separate"},
    ],
)
def test_channels_are_not_dropped(tiff, options):
    with pytest.raises(ValueError, match="a.tif has 2 channels"):
        tiff(np.array([GREY, GREY]), **options)


@pytest.mark.parametrize("options", [{}, {"imagej": True, "metadata": {"axes": "ZYX"}}])
def test_a_stack_is_refused(tiff, options):
    with pytest.raises(ValueError, match="stack of 2 pictures"):
        tiff(np.array([GREY, ~GREY]), **options)


def deep_png(path, rgb):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = struct.pack(">IIBBBBB", rgb.shape[1], rgb.shape[0], 16, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in rgb))
    chunks = b"IHDR" + header, b"IDAT" + rows, b"IEND"
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))


@pytest.mark.parametrize("bits", [8, 10, 12, 14])
def test_few_bits_in_a_16_bit_file(tmp_path, bits):
    values = RGB.astype(np.uint16) << (bits - 8)
    tifffile.imwrite(tmp_path / "colour.tif", values)
    tifffile.imwrite(tmp_path / "grey.tif", values[..., 0])
    deep_png(tmp_path / "colour.png", values)
    Image.fromarray(values[..., 0]).save(tmp_path / "grey.png")
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match=f"{path.name} would be nearly black.*12-"):
            read_image(path)


@pytest.mark.parametrize("tag", [(271, 11, 1, b"\0\0\x80\x3f"), (282, 2, 3, b"72\0\0")])
def test_one_malformed_exif_tag(tmp_path, tag):
    entries = sorted([tag, (274, 3, 1, b"\6\0\0\0")])
    directory = b"".join(struct.pack("<HHI4s", *entry) for entry in entries)
    exif = b"Exif\0\0II*\0\x08\0\0\0\2\0" + directory + bytes(4)
    Image.fromarray(RGB).save(tmp_path / "turned.jpg", exif=exif)
    Image.fromarray(RGB).save(tmp_path / "plain.jpg")
    upright = np.rot90(read_image(tmp_path / "plain.jpg"), -1)
    assert_array_equal(read_image(tmp_path / "turned.jpg"), upright)


def test_bad_tiffs(tiff, tmp_path):
    with pytest.raises(ValueError, match="float32; save it with 8 or 16"):
        tiff(RGB.astype(np.float32), photometric="rgb")
    with pytest.raises(ValueError, match="over the limit"):
        tiff(None, shape=(9000, 9000), dtype=np.uint8)
    for options in LAYOUTS.values():
        tiff(RGB, **options)
        (tmp_path / "a.tif").write_bytes((tmp_path / "a.tif").read_bytes()[:1200])
        with pytest.raises(ValueError, match="a.tif is damaged"):
            read_image(tmp_path / "a.tif")
