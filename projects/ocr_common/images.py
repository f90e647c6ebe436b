"""Finding and decoding images, so that every kind of file looks as it does in a viewer."""

import io
import os
import warnings
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from ocr_common.errors import InputError

IMAGE_SUFFIXES = frozenset({'.bmp', '.gif', '.jpeg', '.jpg', '.png', '.tif', '.tiff', '.webp'})
MAX_PIXELS = 150_000_000


def suffix_of(name: str) -> str:
    """In lower case. Several times faster than by way of a `Path`."""
    return os.path.splitext(name)[1].lower()  # noqa: PTH122


def files_under(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """Sorted, without hidden files and the copies that macOS adds to archives."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith('.') and name != '__MACOSX']
        wanted = (name for name in names if name[0] != '.' and (suffixes is None or suffix_of(name) in suffixes))
        found += map(Path(parent).joinpath, wanted)
    return sorted(found, key=attrgetter('parts'))


def expand_folders(inputs: Iterable[str | Path], suffixes: Collection[str] = IMAGE_SUFFIXES) -> list[Path]:
    """Files stay as they are given, and a folder gives the files in it."""
    paths = []
    for given in map(Path, inputs):
        found = files_under(given, suffixes) if given.is_dir() else [given]
        if not found:
            raise InputError(f'{given} holds no {", ".join(sorted(suffixes))} files.')
        paths += found
    return paths


def open_image(source: str | Path | bytes, name: str | None = None) -> Image.Image:
    """Read only the header, and refuse what is not an image or is too large."""
    name = name or str(source)
    too_large = InputError(f'{name} has more than {MAX_PIXELS:,} pixels.')
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', Image.DecompressionBombWarning)
            image = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError) as error:
        raise InputError(f'{name} cannot be read: {getattr(error, "strerror", None) or "not an image"}.') from error
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise too_large
    return image


def _flatten(image: Image.Image) -> Image.Image:
    """Lay a transparent image on white or, if it is itself light, on black."""
    image = image.convert('RGBA')
    brightness, opacity = np.moveaxis(np.asarray(image.convert('LA'), np.float32), -1, 0)
    light = (brightness * opacity).sum() > 200 * opacity.sum() and brightness[opacity > 127].min(initial=255) > 127
    return Image.alpha_composite(Image.new('RGBA', image.size, 'black' if light else 'white'), image)


def decode(image: Image.Image, name: str, upright: bool = True) -> None:
    try:
        image.load()
        if upright:
            ImageOps.exif_transpose(image, in_place=True)
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f'{name} is damaged: {error}.') from error


def read_image(source: str | Path | bytes, name: str | None = None, upright: bool = True) -> np.ndarray:
    """[H, W, 3] uint8 in MMOCR's BGR order, turned as EXIF says if `upright`. Bytes need a `name` for errors."""
    with open_image(source, name) as image:
        decode(image, name or str(source), upright)
        if image.mode.startswith(('I', 'F')):  # Pillow would clip deep greys to white
            grey = np.asarray(image, np.float32)
            white = 65535 if image.mode.startswith('I;16') else max(float(grey.max()), 1e-6)
            return cv2.cvtColor(cv2.convertScaleAbs(grey, alpha=255 / white), cv2.COLOR_GRAY2BGR)
        opaque = _flatten(image) if image.has_transparency_data else image
        return cv2.cvtColor(np.asarray(opaque if opaque.mode == 'RGB' else opaque.convert('RGB')), cv2.COLOR_RGB2BGR)


def write_image(path: Path, image: np.ndarray) -> None:
    """Unlike `cv2.imwrite`, raises on failure and takes any file name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Without aliasing. Halving first is several times faster than OpenCV's general area filter."""
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    shrinks = image.shape[1] > 1.5 * width or image.shape[0] > 1.5 * height
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def cut_out(scene: np.ndarray, polygon: Sequence[float]) -> np.ndarray:
    """A word's bounding box, as the published crops are."""
    left, top, width, height = cv2.boundingRect(np.reshape(polygon, (-1, 2)).astype(np.float32))
    crop = scene[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    if not crop.size:
        raise InputError(f'The word at {left}, {top} lies outside its photo.')
    return crop
