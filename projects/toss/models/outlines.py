"""Polygons from attention maps. Nothing has taught the model how tall a word is, so type's proportions say."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ocr_common.straightening import distances_along
from toss.models.syllables import STAND_INS

_NARROW, _SLIM, _WIDE = set("ilI.,:;!|'j"), set('ftr1()[]-/"* '), set('mwMW@%')
_SHORT, _DESCENDING = set('acegmnopqrsuvwxyz.,:;-'), set('gjpqy,;()[]')
# In ems, the median over the bundled fonts and words.
_SYLLABLE_WIDTHS = dict(zip(STAND_INS.values(), (0.74, 0.71, 0.70, 0.74, 0.79, 0.93, 0.85, 0.95, 0.89)))
_LONE_EM = 36.0  # pixels: one character has no spacing to measure
_KNOTS = 7


def _advance(character: str) -> float:
    """In ems, typical of sans-serif fonts."""
    if not character.isascii():
        return _SYLLABLE_WIDTHS.get(character, 0.5)
    if character in _NARROW or character in _SLIM:
        return 0.27 if character in _NARROW else 0.37
    return 0.85 if character in _WIDE else 0.64 if character.isupper() else 0.54


def _band(path: np.ndarray, start: float, stop: float, above: float, below: float, degree: int) -> np.ndarray:
    """Between two distances along a centre line [S, 2]: the top from the left, then the bottom back."""
    travelled, stops = distances_along(path), np.linspace(start, stop, _KNOTS)
    # A polynomial smooths the steps of the feature grid, and continues past the line's ends.
    inside = (travelled >= start) & (travelled <= stop)
    inside = inside if inside.sum() > 3 else np.ones_like(inside)
    middle, span = (start + stop) / 2, stop - start
    fit = np.linalg.lstsq(np.vander((travelled[inside] - middle) / span, degree + 1), path[inside], rcond=None)[0]
    line = np.vander((stops - middle) / span, degree + 1) @ fit
    tangent = np.gradient(line, axis=0)
    up = tangent[:, ::-1] * (1, -1) / (np.hypot(*tangent.T)[:, None] + 1e-6)
    return np.concatenate([line + up * above, (line - up * below)[::-1]])


def band_outline(path: np.ndarray, slots: np.ndarray, text: str) -> np.ndarray:
    """Around a centre line [S, 2] on which `text` was read at `slots`."""
    first, last = np.interp(slots[[0, -1]], np.arange(len(path)), distances_along(path))
    advances = [_advance(character) for character in text]
    em = (last - first) / (sum(advances) - (advances[0] + advances[-1]) / 2) if len(text) > 1 else _LONE_EM
    em = max(em, 4.0)
    above = 0.34 if _SHORT.issuperset(text) else 0.48
    below = 0.56 if _DESCENDING.intersection(text) else 0.42
    if not text.isascii():  # signs stand above and below the letters
        above = below = 0.55
    degree = 1 if len(text) < 4 else 2 if len(text) < 7 else 3
    return _band(path, first - em * advances[0] / 2, last + em * advances[-1] / 2, em * above, em * below, degree)


def unread_outline(path: np.ndarray, height: float) -> np.ndarray:
    """Around a centre line [S, 2] whose word was not read. The line runs a little past the word's outer letters."""
    length = distances_along(path)[-1]
    spare = 0.09 * length - height / 4
    return _band(path, spare, length - spare, height / 2, height / 2, 1 if length < 4 * height else 2)


def area_outline(points: np.ndarray, stride: float) -> np.ndarray:
    """The convex hull of the cells whose centres are `points` [K, 2]."""
    corners = points[:, None] + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * stride / 2
    return cv2.convexHull(corners.reshape(-1, 2).astype(np.float32))[:, 0]


def shapes_of(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """Valid Shapely shapes. A polygon of fewer than three vertices is empty."""
    shapes = [shapely.Polygon(polygon if len(polygon) > 2 else None) for polygon in polygons]
    return shapely.make_valid(np.array(shapes, object))
