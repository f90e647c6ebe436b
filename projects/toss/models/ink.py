"""Fitting a word's outline to its ink. The spotter was never told where a word ends or how tall it is."""

import cv2
import numpy as np

from ocr_common.straightening import part_of, straighten, widened

_ALONG, _ACROSS = 1.5, 0.5  # how far to look, in heights of the outline
_ROWS = 72
_LETTER_GAP, _SIGN_GAP = 0.17, 0.14  # in heights of the ink


def _ink(strip: np.ndarray, core: tuple[slice, slice], word: tuple[slice, slice]) -> np.ndarray:
    """Parts the core's colours in two. Ink is like the one that is rarer over the whole word."""
    pixels = strip.astype(np.float32)
    seen = pixels[core].reshape(-1, 3)
    mean, (axis,) = cv2.PCACompute(seen, None, maxComponents=1)  # type: ignore[call-overload]
    offsets = pixels - mean[0]
    shade = offsets @ axis
    inner, cut = shade[core], 0.0
    for _ in range(3):
        low, high = (float(side.mean()) if side.size else cut for side in (inner[inner <= cut], inner[inner > cut]))
        cut = (low + high) / 2
    # A third colour, such as the wall beside the board, is neither.
    alike = np.square(offsets).sum(-1) - np.square(shade) < (0.35 * (high - low)) ** 2 + 100
    bright = shade > cut
    ink = ~bright if (bright & alike)[word].sum() > (~bright & alike)[word].sum() else bright
    return (ink & alike).astype(np.uint8)


def fitted(photo: np.ndarray, band: np.ndarray) -> np.ndarray | None:
    """The band around the marks that lie on the given one or next to those. None if they cannot be told apart."""
    around = widened(band, _ALONG, _ACROSS)
    strip = straighten(photo, around, _ROWS)
    rows, columns = strip.shape[:2]
    height = rows / (1 + 2 * _ACROSS)
    start = min(round(_ALONG * height), columns // 2 - 1)
    span, (upper, lower) = slice(start, columns - start), (round(rows / 2 + side * height) for side in (-0.22, 0.22))
    ink = _ink(strip, (slice(upper, lower), span), (slice(round(0.28 * rows), round(0.72 * rows)), span))
    _, labels, marks, _ = cv2.connectedComponentsWithStats(ink)
    left, top, right, bottom = np.hstack([marks[:, :2], marks[:, :2] + marks[:, 2:4]]).T
    usable = (top > 0) & (bottom < rows) & (left > 0) & (right < columns) & (marks[:, 4] > 0.003 * height**2)
    in_line = usable & (top < lower) & (bottom > upper)
    within = np.minimum(right, span.stop) - np.maximum(left, span.start)
    own = in_line & (within > np.minimum(0.6 * (right - left), 0.5 * (span.stop - span.start)))
    if own[labels[upper:lower, span]].sum() <= 0.7 * ink[upper:lower, span].sum():
        return None
    size = bottom[own].max() - top[own].min()
    while True:
        gap = np.maximum(left - right[own].max(), left[own].min() - right)
        if not (joining := in_line & ~own & (gap < _LETTER_GAP * size) & (bottom - top < 1.5 * size)).any():
            break
        own |= joining
    rise = np.maximum(top - bottom[own].max(), top[own].min() - bottom)
    own |= usable & (gap < 0) & (rise < _SIGN_GAP * size) & (bottom - top < 0.55 * size)
    return part_of(
        around, left[own].min() / columns, top[own].min() / rows, right[own].max() / columns, bottom[own].max() / rows
    )
