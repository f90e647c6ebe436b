"""From labelled words to the image files that a converted data set holds, each checked and measured."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from itertools import batched, chain
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

from ocr_common.errors import InputError
from ocr_common.images import cut_out, decode, open_image, read_image
from ocr_common.processes import FORKS
from ocr_common.straightening import straighten, widened
from ocr_common.word_sets.crop import Crop
from ocr_common.word_sets.plain_files import is_plain, size_if_sound
from ocr_common.word_sets.statistics import measure

Encoded = tuple[bytes, str, tuple[int, int, float]]  # a file's content, name and measures
_Word = tuple[str, Sequence[float] | None, bool]  # a path, a polygon, and whether to measure the contrast
_MARGIN = 0.06  # of a word's height
_CHUNK, _MOST_WORKERS = 256, 8
_WORKERS_TO_A_CORE = 3  # as they mostly wait for the disk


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


def _read(path: str) -> bytes:
    with open(path, 'rb', buffering=0) as file:  # noqa: PTH123 (a `Path` takes longer to make than this to read)
        return file.read()


def _whole_file(path: str, measured: bool) -> Encoded:
    """A plain file is kept byte for byte, and gives no content: reading it again is faster than piping it."""
    content, name = _read(path), os.path.basename(path)  # noqa: PTH119
    if not measured and (size := size_if_sound(content)):
        return b'', name, (*size, math.nan)
    with open_image(content, path) as image:
        if is_plain(image):
            image.draft('L', None)  # a JPEG's colours need no decoding
            decode(image, path, upright=False)
            if is_plain(image):  # a PNG may give its orientation after its pixels
                return b'', name, measure(np.asarray(image if image.mode == 'L' else image.convert('L')))
    return _as_png(read_image(content, path), path)


def _encode_chunk(cut: Callable[..., np.ndarray], words: Sequence[_Word]) -> list[Encoded | str]:
    scene = lru_cache(1)(partial(read_image, upright=False))
    results: list[Encoded | str] = []
    for path, polygon, measured in words:
        try:
            results.append(_whole_file(path, measured) if polygon is None else _as_png(cut(scene(path), polygon), path))
        except (InputError, OSError) as error:
            results.append(str(error))
    return results


def _encode_all(words: Sequence[_Word], straight: bool) -> Iterator[Encoded | str]:
    encode = partial(_encode_chunk, _straightened if straight else cut_out)
    chunks = list(batched(words, _CHUNK))
    workers = min(_WORKERS_TO_A_CORE * (os.cpu_count() or 1), len(chunks) // 2, _MOST_WORKERS)
    if workers < 2 or not FORKS:
        yield from chain.from_iterable(map(encode, chunks))
        return
    with ProcessPoolExecutor(workers, get_context('fork'), cv2.setNumThreads, (0,)) as pool:
        yield from chain.from_iterable(pool.map(encode, chunks, buffersize=4 * workers))


def encoded(crops: Sequence[Crop], measured: Sequence[bool], straight: bool) -> Iterator[Encoded | str]:
    """In order, on all the cores if there are many. A crop that cannot be used gives the reason.

    The contrast of a crop that need not be `measured` may be NaN.
    """
    words = [(str(crop.path), crop.polygon, wanted) for crop, wanted in zip(crops, measured, strict=True)]
    for (path, *_), result in zip(words, _encode_all(words, straight), strict=True):
        yield result if isinstance(result, str) or result[0] else (_read(path), *result[1:])
