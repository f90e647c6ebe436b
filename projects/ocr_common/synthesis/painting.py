"""Backgrounds, and ink laid on them as sign painters do: outlined, shaded, raised or worn."""

import math
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from ocr_common.images import read_image, resize

Colour = tuple[float, ...]
_SIGN_COLOURS = [(255, 255, 255)] * 5 + [(15, 15, 15)] * 3 + [(30, 30, 210), (30, 215, 250)] * 2
_SIGN_COLOURS += [(130, 45, 25), (205, 100, 25), (55, 120, 15), (30, 20, 105), (140, 140, 140)]


@cache
def _noise_bank() -> np.ndarray:
    return np.random.default_rng(0).standard_normal(2**22, np.float32)


def noise(rng: random.Random, *shape: int) -> np.ndarray:
    """Normal noise. Slicing a bank is far cheaper than drawing numbers."""
    bank, count = _noise_bank(), math.prod(shape)
    if count >= len(bank):
        return np.resize(bank, shape)
    start = rng.randrange(len(bank) - count)
    return bank[start : start + count].reshape(shape)


def smooth_noise(rng: random.Random, height: int, width: int, grain: float) -> np.ndarray:
    """[height, width] noise whose blobs are about `grain` pixels across."""
    coarse = noise(rng, int(height / grain) + 2, int(width / grain) + 2)
    return cv2.resize(coarse, (width, height))


def _brightness(colour: Sequence[float]) -> float:
    return 0.114 * colour[0] + 0.587 * colour[1] + 0.299 * colour[2]


def random_colour(rng: random.Random) -> Colour:
    if rng.random() < 0.4:
        return tuple(rng.uniform(0, 255) for _ in range(3))
    return tuple(min(max(channel + rng.gauss(0, 18), 0), 255) for channel in rng.choice(_SIGN_COLOURS))


def contrasting_colour(rng: random.Random, against: Sequence[float], gap: float = 60) -> Colour:
    colour = random_colour(rng)
    if abs(_brightness(colour) - _brightness(against)) >= gap:
        return colour
    extreme, kept = 0 if _brightness(against) > 127 else 255, rng.uniform(0, 0.25)
    return tuple(extreme + (channel - extreme) * kept for channel in colour)


def fill(rng: random.Random, height: int, width: int, colour: Colour, variation: float = 0.0) -> np.ndarray:
    """A colour that drifts across the area by about `variation` levels."""
    corners = noise(rng, 3, 3, 1) * variation + noise(rng, 3, 3, 3) * (variation / 2) + colour
    return cv2.resize(corners.clip(0, 255).astype(np.uint8), (width, height))


def blend(canvas: np.ndarray, paint: np.ndarray, opacity: np.ndarray) -> None:
    """In place. `opacity` is [H, W] float32 in 0..1."""
    canvas[:] = cv2.blendLinear(paint, canvas, opacity, 1 - opacity)


def shift(mask: np.ndarray, dx: float, dy: float) -> np.ndarray:
    return cv2.warpAffine(mask, np.array([[1, 0, dx], [0, 1, dy]], np.float32), mask.shape[::-1])


@cache
def _background_photo(path: Path) -> np.ndarray:
    photo = read_image(path)
    scale = min(1, 640 / max(photo.shape))
    return resize(photo, max(1, round(photo.shape[1] * scale)), max(1, round(photo.shape[0] * scale)))


def _scatter_shapes(canvas: np.ndarray, rng: random.Random) -> None:
    """Railings, windows and rings: the things that are most like letters without being any."""
    height, width = canvas.shape[:2]
    for _ in range(rng.randint(1, 3 + height * width // 8000)):
        colour, kind = random_colour(rng), rng.randrange(4)
        x, y, thickness = rng.randrange(width), rng.randrange(height), rng.choice((-1, 1, 2, 3, 5))
        across, down = (int(4 * (max(height, width) / 8) ** rng.random()) for _ in range(2))
        step_x, step_y = rng.choice(((across + rng.randint(3, 14), rng.randint(-4, 4)), (0, down + 5)))
        for copy in range(rng.choice((1, 1, 1, 4, 9))):
            corner = (x + copy * step_x, y + copy * step_y)
            if kind == 0:
                cv2.ellipse(canvas, corner, (across // 2, down // 2), 0, 0, 360, colour, thickness, cv2.LINE_AA)
            elif kind == 1:
                end = (corner[0] + 4 * (across - 20), corner[1] + 4 * down)
                cv2.line(canvas, corner, end, colour, abs(thickness), cv2.LINE_AA)
            else:
                cv2.rectangle(canvas, corner, (corner[0] + across, corner[1] + down), colour, thickness)


def background(rng: random.Random, height: int, width: int, clutter: float, photos: Sequence[Path] = ()) -> np.ndarray:
    """`clutter` runs from 0, a plain wall, to 1."""
    canvas = fill(rng, height, width, random_colour(rng), rng.uniform(0, 8 + 14 * clutter))
    if rng.random() >= clutter:
        return canvas
    if photos and rng.random() < 0.7:
        photo = _background_photo(rng.choice(photos))
        centre = (rng.uniform(0, photo.shape[1]), rng.uniform(0, photo.shape[0]))
        matrix = cv2.getRotationMatrix2D(centre, rng.choice((0, 0, rng.uniform(0, 360))), rng.uniform(0.7, 2.5))
        matrix[:, 2] = matrix[:, 2] + np.array([width, height]) / 2 - centre
        scenery = cv2.warpAffine(photo, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
    else:
        scenery = canvas.copy()
        _scatter_shapes(scenery, rng)
        texture = smooth_noise(rng, height, width, 2 ** rng.uniform(0.5, 4.5)) * rng.uniform(0, 0.25)
        blend(scenery, fill(rng, height, width, random_colour(rng)), texture.clip(0, 1))
    strength = clutter * rng.uniform(0.5, 1)
    return cv2.addWeighted(scenery, strength, canvas, 1 - strength, 0)


def paint_ink(canvas: np.ndarray, mask: np.ndarray, rng: random.Random, size: float, fancy: float) -> None:
    """Paint a [H, W] uint8 mask of text that is `size` pixels to the em. `fancy` scales the odds of effects."""
    height, width = mask.shape
    ink = mask.astype(np.float32) / 255
    ground = cv2.mean(canvas)[:3]
    colour = contrasting_colour(rng, ground, 90 - 40 * fancy)
    fancy *= min(1, size / 24)  # effects would swallow small letters
    body = ink
    outlined = rng.random() < 0.2 * fancy
    if outlined:
        body = (cv2.GaussianBlur(ink, (0, 0), max(0.6, size * rng.uniform(0.02, 0.045))) * 7 - 0.3).clip(0, 1)
    if rng.random() < 0.22 * fancy:
        dx, dy = rng.gauss(0, 0.05) * size, rng.gauss(0.02, 0.05) * size
        shade = shift(body, dx, dy)
        if rng.random() < 0.5:  # the sides of raised letters
            shade = np.maximum.reduce([shade, shift(body, dx * 0.66, dy * 0.66), shift(body, dx / 3, dy / 3)])
        else:
            shade = cv2.GaussianBlur(shade, (0, 0), max(0.5, size * rng.uniform(0, 0.06)))
        darkened = tuple(channel * rng.uniform(0.1, 0.5) for channel in rng.choice((ground, colour)))
        blend(canvas, fill(rng, height, width, darkened), shade * rng.uniform(0.5, 1))
    elif rng.random() < 0.05 * fancy:
        blend(canvas, fill(rng, height, width, colour), cv2.GaussianBlur(ink, (0, 0), size * 0.1).clip(0, 0.6))
    if outlined:
        hollow = rng.random() < 0.2
        edge = colour if hollow else contrasting_colour(rng, colour, 70)
        blend(canvas, fill(rng, height, width, edge), body)
        colour = ground if hollow else colour
    if rng.random() < 0.1 * fancy:
        ink = ink * (rng.uniform(1.8, 2.6) - smooth_noise(rng, height, width, max(1, size / 10))).clip(0, 1)
    blend(canvas, fill(rng, height, width, colour, rng.choice((0, 5, 10, 28)) * fancy), ink)
