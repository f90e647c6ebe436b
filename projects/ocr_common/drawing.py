"""Pictures of results, with text shaped as it is written."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import Any

import cv2
import numpy as np

from ocr_common.synthesis.fonts import BUNDLED_FONTS, Font, open_font
from ocr_common.synthesis.rendering import Pose, rasterise
from ocr_common.text import NO_SCRIPT, script_of_character

GREEN, BLUE, RED = (60, 140, 0), (190, 90, 0), (40, 40, 210)


@cache
def _font(script: str) -> Font:
    name = 'OpenSans-Regular.ttf' if script == 'Latin' else f'NotoSans{script}-Regular.ttf'
    return open_font(BUNDLED_FONTS / script / name)


def _font_for(character: str) -> Font:
    script = script_of_character(character)
    if script == NO_SCRIPT:
        script = 'Latin' if character in _font('Latin').characters else 'Devanagari'
    return _font(script)


def caption(text: str, size: int, colour: Sequence[int]) -> np.ndarray:
    """White text in any mix of the scripts, on a coloured strip."""
    height, margin = round(size * 1.6), np.zeros((round(size * 1.6), max(1, size // 8)), np.uint8)
    strips: list[np.ndarray] = [margin, margin]
    for font, characters in groupby(text, _font_for):
        run = font.shape(''.join(characters), strict=False)
        assert run is not None
        mask, (left, top) = rasterise(font, run.glyphs, Pose(size))
        place = np.array([[1, 0, max(left, 0)], [0, 1, round(size * 1.1) + top]], np.float32)
        width = max(max(left, 0) + mask.shape[1], round(run.width * size / 1000))
        strips.append(cv2.warpAffine(mask, place, (width, height)))
    ink = np.hstack([*strips, margin, margin])[..., None] / 255
    return (255 * ink + np.array(colour) * (1 - ink)).astype(np.uint8)


def draw_words(
    image: np.ndarray,
    texts: Sequence[str],
    polygons: Sequence[np.ndarray] = (),
    points: Iterable[Any] = (),
    colour: Sequence[int] = GREEN,
) -> np.ndarray:
    """A copy of a BGR photo with its words. Without polygons they are listed down its left side."""
    zoom = max(1, 480 // max(image.shape))
    picture = cv2.resize(image, None, fx=zoom, fy=zoom)
    height, width = picture.shape[:2]
    size = max(12, max(height, width) // 55)
    outlines = [(np.reshape(polygon, (-1, 2)) * zoom).round().astype(np.int32) for polygon in polygons]
    cv2.polylines(picture, outlines, True, colour, max(1, size // 7), cv2.LINE_AA)
    for x, y in points:
        cv2.circle(picture, (round(x * zoom), round(y * zoom)), size // 5, RED, -1, cv2.LINE_AA)
    for number, text in enumerate(texts):
        label = caption(text, size, colour)[:height, :width]
        rows, columns = label.shape[:2]
        left, top = outlines[number].min(0) - (0, rows) if outlines else (0, number * rows)
        left, top = min(max(left, 0), width - columns), min(max(top, 0), height - rows)
        picture[top : top + rows, left : left + columns] = label
    return picture


def stack(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """One above the other, padded to the widest."""
    width = max(picture.shape[1] for picture in pictures)
    return np.vstack([np.pad(p, ((0, 0), (0, width - p.shape[1]), (0, 0)), constant_values=255) for p in pictures])


def draw_reading(crop: np.ndarray, captions: Sequence[tuple[str, Sequence[int]]]) -> np.ndarray:
    """A BGR word crop above its (text, colour) captions."""
    scale = min(96 / crop.shape[0], 640 / crop.shape[1])
    size = (max(1, round(crop.shape[1] * scale)), max(1, round(crop.shape[0] * scale)))
    return stack([cv2.resize(crop, size), *(caption(text, 32, colour) for text, colour in captions)])
