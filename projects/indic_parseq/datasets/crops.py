"""Drawing one synthetic word crop, with the paper's hard cases."""

import math
import random
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ocr_common.images import resize
from ocr_common.synthesis.camera import perspective, photograph
from ocr_common.synthesis.fonts import EM, Font, Run
from ocr_common.synthesis.painting import background, paint_ink, random_colour, shift
from ocr_common.synthesis.rendering import Pose, rasterise

_SIZE = 32  # pixels to the em, before the camera lowers the resolution


def _word_mask(font: Font, run: Run, rng: random.Random, difficulty: float, other_pen: bool) -> np.ndarray:
    def sometimes(odds: float, deviation: float) -> float:
        return rng.gauss(0, deviation) if rng.random() < odds * difficulty else 0

    pose = Pose(
        _SIZE,
        stretch=math.exp(rng.gauss(-0.05, 0.18)),
        shear=sometimes(0.4, 0.2),
        angle=rng.gauss(0, 0.015) + sometimes(0.3, 0.06) + sometimes(0.1, 0.22),
        curvature=sometimes(0.12, 0.8) / (run.width / EM + 1),
        embolden=rng.uniform(0, 0.02) if rng.random() < 0.35 else 0,
    )
    if other_pen:
        pose = pose._replace(embolden=rng.uniform(-0.008, 0.014), contrast=rng.uniform(-0.008, 0.01))
    mask = rasterise(
        font,
        [glyph._replace(x=glyph.x - run.width / 2, pivot=glyph.pivot - run.width / 2) for glyph in run.glyphs],
        pose,
    )[0]
    return perspective(mask, rng, 0.18)[0] if rng.random() < 0.35 * difficulty else mask


def _with_neighbours(mask: np.ndarray, rng: random.Random, difficulty: float) -> np.ndarray:
    """Margins as a detector leaves them, with the edges of the words around."""
    rows, columns = mask.shape
    loose = rng.uniform(1.5, 3) if rng.random() < 0.4 * difficulty else 1
    top, bottom, left, right = (round(_SIZE * loose * rng.uniform(0, most)) for most in (0.2, 0.2, 0.28, 0.28))
    word = cv2.copyMakeBorder(mask, top, bottom, left, right, cv2.BORDER_CONSTANT)
    mirrored, result = cv2.flip(word, 1), word
    for side in (-1, 1):
        if rng.random() < 0.22 * difficulty:
            line = shift(mirrored, rng.gauss(0, _SIZE), side * (rows + _SIZE * rng.uniform(0.05, 0.3)))
            result = cv2.max(result, line)
        if rng.random() < 0.2 * difficulty:
            result = cv2.max(result, shift(word, side * (columns + _SIZE * rng.uniform(0.22, 0.5)), 0))
    # A detector's outline sometimes shaves the letters.
    above, below = (
        round(rows * rng.uniform(0, 0.08)) + margin if rng.random() < 0.06 * difficulty else 0
        for margin in (top, bottom)
    )
    return result[above : len(result) - below]


def _obstruct(crop: np.ndarray, rng: random.Random, difficulty: float) -> None:
    height, width = crop.shape[:2]
    if rng.random() < 0.2 * difficulty:  # the board's edge
        y = rng.choice((0, height))
        ends = (0, y + rng.randint(-3, 3)), (width, y + rng.randint(-3, 3))
        cv2.line(crop, *ends, random_colour(rng), rng.randint(1, 5), cv2.LINE_AA)
    if rng.random() < 0.08 * difficulty:  # a wire or a pole
        x = rng.randrange(width)
        wire, pole = (
            ((0, rng.randrange(height)), (width, rng.randrange(height))),
            ((x, 0), (x + rng.randint(-9, 9), height)),
        )
        start, end = wire if rng.random() < 0.5 else pole
        cv2.line(crop, start, end, random_colour(rng), rng.randint(1, 2), cv2.LINE_AA)


def draw_crop(
    font: Font, run: Run, rng: random.Random, difficulty: float, photos: Sequence[Path] = (), other_pen: bool = False
) -> np.ndarray:
    """`difficulty` runs from 0, clean print, to 1. `other_pen` changes the strokes' weight and contrast."""
    mask = _with_neighbours(_word_mask(font, run, rng, difficulty, other_pen), rng, difficulty)
    height, width = mask.shape
    crop = background(rng, height, width, 0.4 * difficulty, photos)
    paint_ink(crop, mask, rng, _SIZE, difficulty)
    _obstruct(crop, rng, difficulty)
    scale = rng.uniform(0.38, 0.9) if rng.random() < 0.5 * difficulty else 1
    crop = resize(crop, max(1, round(width * scale)), max(1, round(height * scale)))
    return photograph(crop, rng, difficulty, blur=1.6 * scale)
