"""Telling whether an image file can go into a data set as it is, without decoding it where that can be helped."""

import simplejpeg
from PIL import Image

from ocr_common.images import MAX_PIXELS, open_image

_ORIENTATION = 0x112
_JPEG_START, _JPEG_SCAN, _JPEG_END = b'\xff\xd8', b'\xff\xda', b'\xff\xd9'
# The headers of the one scan of an ordinary JPEG, in colour and in grey.
_USUAL_SCANS = bytes.fromhex('000c03 0100 0211 0311 003f00'), bytes.fromhex('000801 0100 003f00')


def is_plain(image: Image.Image) -> bool:
    """Whether MMOCR's own loaders would show it as a viewer does."""
    ordinary = image.format in ('JPEG', 'PNG') and image.mode in ('RGB', 'L') and not image.has_transparency_data
    return ordinary and ('exif' not in image.info or image.getexif().get(_ORIENTATION, 1) == 1)


def _jpeg_size(content: bytes) -> tuple[int, int] | None:
    head, _, scan = content.partition(_JPEG_SCAN)
    if b'Exif' in head or not scan.startswith(_USUAL_SCANS):
        return None
    # A decoder fails only at a marker, so the scan should have none but the end's. Other 0xff bytes precede a zero.
    if not scan.endswith(_JPEG_END) or scan.count(b'\xff') != scan.count(b'\xff\0') + 1:
        return None
    height, width, colours, _ = simplejpeg.decode_jpeg_header(content)
    if colours not in ('YCbCr', 'Gray') or width * height > MAX_PIXELS:
        return None
    # Decoding a few bytes of the scan, as small as can be, raises if the tables are damaged.
    simplejpeg.decode_jpeg(head + _JPEG_SCAN + scan[:32] + _JPEG_END, 'Gray', min_height=1, min_width=1, strict=False)
    return width, height


def _png_size(content: bytes) -> tuple[int, int] | None:
    with open_image(content, 'The file') as image:
        if b'eXIf' in content or not is_plain(image):
            return None
        image.verify()
        return image.size


def size_if_sound(content: bytes) -> tuple[int, int] | None:
    """The width and height of a file that is plain and whole. None if only decoding it can tell."""
    try:
        return _jpeg_size(content) if content.startswith(_JPEG_START) else _png_size(content)
    except OSError, SyntaxError, ValueError:
        return None
