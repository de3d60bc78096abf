"""From a file's bytes to an upright Pillow picture.

tifffile reads TIFF, since Pillow misreads several of its layouts. Pillow reads everything else,
and the TIFF encodings, such as LZW and JPEG, for which tifffile would need more libraries.

Besides Pillow's own entries, a picture's ``info`` may hold:

    "deep"       the file had more than 8 bits for a sample
    "booleans"   it is a NumPy array of booleans, which tifffile stores with True as black
"""

from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL import ExifTags, Image, UnidentifiedImageError
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PREDICTOR

MAX_PIXELS = 70_000_000  # in a photograph or a mask; checked before any pixel is decoded
TOO_LARGE = f"is over the limit of {MAX_PIXELS:,} pixels; save a smaller copy"
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "PPM")
_TURNS: dict[Any, Image.Transpose] = {  # for each EXIF orientation but 1, which is upright
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_N_COLOURS: dict[int, int] = {  # the samples of a pixel that are not extra
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_TIFFFILE_UNPACKS = (
    COMPRESSION.NONE,
    COMPRESSION.ADOBE_DEFLATE,
    COMPRESSION.DEFLATE,
    COMPRESSION.PACKBITS,
    COMPRESSION.LZMA,
)


class Unusable(Exception):
    """The file may be sound, but cannot be used. The message goes on from the file's name."""


def decode(file: BinaryIO) -> Image.Image:
    """Decode a picture, or raise `Unusable` or the decoder's own error."""
    is_tiff = file.read(2) in (b"II", b"MM")
    file.seek(0)
    return _decode_tiff(file) if is_tiff else _decode_by_pillow(file)


def _decode_by_pillow(file: BinaryIO) -> Image.Image:
    picture = Image.open(file, formats=_FORMATS)
    if picture.width * picture.height > MAX_PIXELS:
        raise Unusable(TOO_LARGE)
    if picture.format in ("GIF", "PNG", "WEBP") and getattr(picture, "is_animated", False):
        raise Unusable("is an animation; save each of its pictures as a file of its own")
    picture.info["deep"] = picture.format == "PNG" and ";16" in str(picture.tile)
    picture.load()
    orientation = None
    with suppress(Exception):  # a viewer shows a picture whose EXIF is unreadable as it is stored
        orientation = picture.getexif().get(ExifTags.Base.Orientation)
    upright = _turn(picture, orientation)
    upright.format = picture.format
    return upright


def _turn(picture: Image.Image, orientation: object) -> Image.Image:
    return picture.transpose(_TURNS[orientation]) if orientation in _TURNS else picture


def _decode_tiff(file: BinaryIO) -> Image.Image:
    with tifffile.TiffFile(file) as tiff:
        page = tiff.pages.first
        if page.imagewidth * page.imagelength * page.imagedepth > MAX_PIXELS:
            raise Unusable(TOO_LARGE)
        _check_is_one_picture(tiff)
        ends = np.add(page.dataoffsets, page.databytecounts)
        if ends.max(initial=0) > tiff.filehandle.size:  # a decoder may fill the rest with black
            raise Unusable("is damaged: it is cut short")
        if (
            page.photometric in _N_COLOURS
            and page.compression in _TIFFFILE_UNPACKS
            and page.predictor in (PREDICTOR.NONE, PREDICTOR.HORIZONTAL)
            and page.bitspersample in (1, 8, 16, 32, 64)
        ):
            picture = _turn(_tiff_picture(page), page.tags.valueof("Orientation"))
        else:
            picture = _tiff_by_pillow(file, page)
        inverted = page.photometric == PHOTOMETRIC.MINISWHITE
        picture.info["booleans"] = inverted and picture.mode == "1" and tiff.is_shaped
        picture.info["deep"] = np.max(page.bitspersample) > 8
        return picture


def _check_is_one_picture(tiff: tifffile.TiffFile) -> None:
    """Refuse a stack, or channels that are not colours. Any beside red, green and blue may stay."""
    page, series = tiff.pages.first, tiff.series[0]
    n_pages = series.size // max(page.size, 1)
    paged_channels = (
        series.shape[series.axes.index("C")] if n_pages > 1 and "C" in series.axes else 1
    )
    n_colours = _N_COLOURS.get(page.photometric, 3)
    n_unknown = page.samplesperpixel - n_colours - _has_alpha(page)
    n_channels = paged_channels * (n_colours + n_unknown)
    if paged_channels > 1 or (n_unknown > 0 and n_colours == 1) or page.samplesperpixel > 8:
        raise Unusable(
            f"has {n_channels} channels, and does not say that they are red, green and blue; "
            "merge them into one RGB or greyscale picture (in ImageJ: Image > Type > RGB Color)"
        )
    n_pictures = n_pages * page.imagedepth
    if n_pictures > 1:
        raise Unusable(
            f"is a stack of {n_pictures:,} pictures; save each as a file of its own "
            "(in ImageJ: File > Save As > Image Sequence)"
        )


def _has_alpha(page: tifffile.TiffPage) -> bool:
    if page.extrasamples:
        return page.extrasamples[0] != EXTRASAMPLE.UNSPECIFIED
    return page.photometric == PHOTOMETRIC.RGB and page.samplesperpixel == 4


def _tiff_picture(page: tifffile.TiffPage) -> Image.Image:
    """The first plane of a page. One channel keeps its numbers; several get 8 bits each."""
    planes = page.asarray(squeeze=False)[:, 0]  # samples stand first or last
    samples = np.concatenate(planes, axis=2)
    n_colours = _N_COLOURS[page.photometric]
    colours = samples[..., :n_colours]
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        colours = _inverted(colours)

    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        if colours.max() > 255:
            raise Unusable("has more than 256 colours in its palette; save it as RGB")
        picture = Image.fromarray(colours[..., 0].astype(np.uint8))
        palette = page.colormap.T[:256]  # of 16 bits, though some programs write 8
        picture.putpalette(
            (palette >> 8 if palette.max() > 255 else palette).astype("u1").tobytes()
        )
    elif n_colours == 1 and not _has_alpha(page):
        picture = _one_channel(colours[..., 0])
    else:
        mode = {1: "L", 3: "RGB", 4: "CMYK"}[n_colours]
        size = page.imagewidth, page.imagelength
        picture = Image.frombytes(mode, size, _eight_bits(colours).tobytes())

    if _has_alpha(page):
        alpha = _eight_bits(samples[..., n_colours])
        rgba = np.dstack([np.asarray(picture.convert("RGB")), alpha])
        premultiplied = page.extrasamples[:1] == (EXTRASAMPLE.ASSOCALPHA,)
        layout = "RGBa" if premultiplied else "RGBA"
        picture = Image.frombytes("RGBA", picture.size, rgba.tobytes(), "raw", layout)
    return picture


def _tiff_by_pillow(file: BinaryIO, page: tifffile.TiffPage) -> Image.Image:
    unreadable = Unusable(
        "is a kind of TIFF that cannot be read; save it with no compression or with Deflate (ZIP), "
        "and with 8 or 16 bits"
    )
    # Pillow garbles these.
    planar = page.planarconfig == tifffile.PLANARCONFIG.SEPARATE and page.samplesperpixel > 1
    if planar and page.photometric not in (PHOTOMETRIC.RGB, PHOTOMETRIC.SEPARATED):
        raise unreadable
    unsigned = page.sampleformat == tifffile.SAMPLEFORMAT.UINT
    if page.parent.byteorder == ">" and not unsigned and page.bitspersample != 8:
        raise unreadable
    if page.compression == COMPRESSION.PACKBITS and page.predictor != PREDICTOR.NONE:
        raise unreadable
    try:
        picture = _decode_by_pillow(file)
    except UnidentifiedImageError as error:
        raise unreadable from error
    if picture.mode.startswith("I;16"):  # Pillow neither scales nor inverts these
        values = np.asarray(picture).astype(np.uint16) << (16 - page.bitspersample)
        inverted = page.photometric == PHOTOMETRIC.MINISWHITE
        picture = Image.fromarray(_inverted(values) if inverted else values)
    return picture


def _inverted(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind not in "bu":
        raise Unusable("stores white as 0 in signed pixels; save it with black as 0")
    return ~values


def _one_channel(values: np.ndarray) -> Image.Image:
    if values.dtype == np.int8:
        return Image.fromarray(values.astype(np.uint8))  # so that -1 is 255
    if values.dtype in (bool, np.uint8, np.uint16):
        return Image.fromarray(values)
    if values.dtype.kind == "f":
        return Image.fromarray(values.astype(np.float32))
    if values.dtype.kind == "c" or values.min() < -(2**31) or values.max() >= 2**31:
        raise Unusable("holds numbers that are too large; save it with 8 or 16 bits")
    return Image.fromarray(values.astype(np.int32))


def _eight_bits(values: np.ndarray) -> np.ndarray:
    if values.dtype not in (np.uint8, np.uint16):
        raise Unusable(f"has colours of type {values.dtype}; save it with 8 or 16 unsigned bits")
    return values if values.dtype == np.uint8 else (values >> 8).astype(np.uint8)
