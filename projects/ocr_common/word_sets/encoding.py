"""From labelled words to the image files that a converted data set holds, each checked and measured."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ocr_common.errors import InputError
from ocr_common.images import cut_out, decode, open_image, read_image
from ocr_common.parallel import map_ahead
from ocr_common.straightening import straighten, widened
from ocr_common.word_sets.crop import Crop
from ocr_common.word_sets.statistics import measure

Encoded = tuple[bytes, str, tuple[int, int, float]]  # a file's content, name and measures
_ORIENTATION = 0x112
_MARGIN = 0.06  # of a word's height
_CHUNK, _MOST_WORKERS = 256, 8


def _is_plain(image: Image.Image) -> bool:
    """Whether MMOCR's own loaders would show it as a viewer does."""
    ordinary = image.format in ('JPEG', 'PNG') and image.mode in ('RGB', 'L') and not image.has_transparency_data
    return ordinary and ('exif' not in image.info or image.getexif().get(_ORIENTATION, 1) == 1)


def _straightened(scene: np.ndarray, polygon: Sequence[float]) -> np.ndarray:
    if len(polygon) % 4:
        return cut_out(scene, polygon)
    band = np.reshape(polygon, (-1, 2)).astype(np.float32)
    # Annotators go round a word either way, and start at either end.
    band = band if cv2.contourArea(band, oriented=True) > 0 else band[::-1]
    band = band if band[len(band) // 2 - 1, 0] >= band[0, 0] else np.roll(band, len(band) // 2, 0)
    return straighten(scene, widened(band, _MARGIN, _MARGIN))


def _as_png(pixels: np.ndarray, path: str) -> Encoded:
    content = cv2.imencode('.png', pixels)[1].tobytes()
    return content, f'{Path(path).stem}.png', measure(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY))


def _whole_file(path: str) -> Encoded:
    """Plain files are kept byte for byte."""
    file = Path(path)
    content = file.read_bytes()
    with open_image(content, path) as image:
        if _is_plain(image):
            image.draft('L', None)  # a JPEG's colours need no decoding
            decode(image, path, upright=False)
            if _is_plain(image):  # a PNG may give its orientation after its pixels
                return content, file.name, measure(np.asarray(image if image.mode == 'L' else image.convert('L')))
    return _as_png(read_image(content, path), path)


def _encode_chunk(
    cut: Callable[..., np.ndarray], words: Sequence[tuple[str, Sequence[float] | None]]
) -> list[Encoded | str]:
    scene = lru_cache(1)(partial(read_image, upright=False))
    results: list[Encoded | str] = []
    for path, polygon in words:
        try:
            results.append(_whole_file(path) if polygon is None else _as_png(cut(scene(path), polygon), path))
        except (InputError, OSError) as error:
            results.append(str(error))
    return results


def encoded(crops: Sequence[Crop], straight: bool) -> Iterator[Encoded | str]:
    """In order, on all the cores if there are many. A crop that cannot be used gives the reason."""
    encode = partial(_encode_chunk, _straightened if straight else cut_out)
    starts = range(0, len(crops), _CHUNK)
    chunks = ([(str(crop.path), crop.polygon) for crop in crops[start : start + _CHUNK]] for start in starts)
    workers = min(os.cpu_count() or 1, len(starts) // 2, _MOST_WORKERS)
    if workers < 2 or sys.platform != 'linux':  # elsewhere a new process would run the user's script again
        yield from chain.from_iterable(map(encode, chunks))
        return
    with ProcessPoolExecutor(workers, get_context('fork'), cv2.setNumThreads, (0,)) as pool:
        yield from chain.from_iterable(map_ahead(pool, encode, chunks, 2 * workers))
