"""Cutting a turned or curved word out of its photo as a level strip."""

from typing import Any

import cv2
import numpy as np

from ocr_common.images import cut_out

_LONGEST = 16  # heights


def distances_along(line: np.ndarray) -> np.ndarray:
    """How far along a line [K, 2] each of its points is. [K]"""
    return np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])


def _along(line: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The points [N, 2] at those shares of the way along a line [K, 2]."""
    travelled = distances_along(line)
    return np.stack([np.interp(shares * travelled[-1], travelled, line[:, axis]) for axis in (0, 1)], -1)


def part_of(band: np.ndarray, left: float, top: float, right: float, bottom: float) -> np.ndarray:
    """The band that is a box in its straightened strip. The box's sides are shares of the strip's."""
    shares = np.linspace(left, right, len(band) // 2)
    upper, lower = _along(band[: len(shares)], shares), _along(band[len(shares) :][::-1], shares)
    return np.concatenate([upper + top * (lower - upper), (upper + bottom * (lower - upper))[::-1]])


def widened(polygon: Any, along: float, across: float) -> np.ndarray:
    """A band with margins, in shares of its height, past each end and on each side. [2K, 2]"""
    top, bottom = np.split(np.reshape(polygon, (-1, 2)).astype(np.float32), 2)
    bottom = bottom[::-1]
    down = bottom - top
    top, bottom = top - across * down, bottom + across * down
    for end, inner in ((0, 1), (-1, -2)):
        outwards = top[end] + bottom[end] - top[inner] - bottom[inner]
        outwards *= along * np.hypot(*down[end]) / (np.hypot(*outwards) + 1e-6)
        top[end] += outwards
        bottom[end] += outwards
    return np.concatenate([top, bottom[::-1]])


def straighten(photo: np.ndarray, polygon: Any, most_rows: int = 48) -> np.ndarray:
    """The polygon is a band: its top from the word's start, then its bottom back. Any other gives its bounding box."""
    points = np.reshape(polygon, (-1, 2)).astype(np.float32)
    if len(points) % 2 or len(points) < 4:
        return cut_out(photo, polygon)
    top, bottom = points[: len(points) // 2], points[len(points) // 2 :][::-1]
    height = max(float(np.hypot(*(bottom - top).T).mean()), 1.0)
    length = float(np.hypot(*np.diff(top + bottom, axis=0).T).sum()) / 2
    # Sampling at twice the size and then halving keeps large words from aliasing.
    oversampling = 2 if height > 1.5 * most_rows else 1
    rows = max(8, min(round(height), most_rows))
    columns = int(np.clip(round(rows * length / height), 4, _LONGEST * rows))
    top, bottom = (
        _along(line, (np.arange(columns * oversampling) + 0.5) / (columns * oversampling)) for line in (top, bottom)
    )
    shares = (np.arange(rows * oversampling)[:, None, None] + 0.5) / (rows * oversampling)
    places = (top + shares * (bottom - top) - 0.5).astype(np.float32)
    # OpenCV remaps only images of under 32,768 pixels a side.
    size = np.array(photo.shape[1::-1])
    low = np.clip(np.floor(points.min(0)).astype(int) - 2, 0, size - 1)
    high = np.clip(np.ceil(points.max(0)).astype(int) + 2, low + 1, np.minimum(size, low + 32_000))
    around, places = photo[low[1] : high[1], low[0] : high[0]], places - low.astype(np.float32)
    strip = cv2.remap(around, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(strip, (columns, rows), interpolation=cv2.INTER_AREA)
