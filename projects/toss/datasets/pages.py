"""Drawing one synthetic page: blocks of straight, turned or curved text on signs and walls."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ocr_common.synthesis.camera import perspective, photograph
from ocr_common.synthesis.fonts import EM, Font, FontSet, Glyph, has_headline
from ocr_common.synthesis.painting import background, blend, fill, paint_ink, random_colour
from ocr_common.synthesis.rendering import Pose, rasterise
from ocr_common.synthesis.words import WordSampler, in_case, random_case

_SIMPLE_CHARACTERS = 'abcdefghijklmnopqrstuvwxyz0123456789'
_ATTEMPTS = 30
_COMMON_SHARE = 0.25
_ROOM_FOR_SIGNS = 0.2 * EM  # above and below Indic letters


@dataclass
class PageStyle:
    size: Sequence[int] = (320, 320)  # width, height
    words: Sequence[int] = (6, 22)  # the fewest and the most to try for
    text_size: Sequence[float] = (12, 72)  # pixels to the em
    max_length: int = 16  # of 3 or less, words are random characters
    difficulty: float = 1.0  # clutter, effects, turns and curves, from 0 to 1
    blur: float = 1.0  # the widest defocus at full difficulty, in pixels
    blank: float = 0.04  # the share of pages with no words
    photos: Sequence[Path] = field(default_factory=list)


class Block(NamedTuple):
    mask: np.ndarray
    texts: list[str]
    polygons: list[np.ndarray]  # in the mask's pixels; for scoring, never for training
    size: float


class Writer(NamedTuple):
    """The fonts and the words of one language."""

    fonts: FontSet
    words: WordSampler


class Placed(NamedTuple):
    """A word of a block, in font units."""

    text: str
    left: float
    right: float
    baseline: float


def _merged(pieces: Sequence[tuple[np.ndarray, tuple[int, int]]]) -> tuple[np.ndarray, np.ndarray]:
    """Masks with their corners, as one."""
    corner = np.min([place for _, place in pieces], 0)
    width, height = np.max([np.add(place, mask.shape[::-1]) for mask, place in pieces], 0) - corner
    whole = np.zeros((height, width), np.uint8)
    for mask, place in pieces:
        left, top = place - corner
        area = whole[top : top + mask.shape[0], left : left + mask.shape[1]]
        np.maximum(area, mask, out=area)
    return whole, corner


class PagePainter:
    """Each page is in one of the `local` languages, with some lines in the `common` ones, as Indian signboards are."""

    def __init__(self, style: PageStyle, local: Sequence[Writer], common: Sequence[Writer] = ()) -> None:
        self.style, self.local, self.common = style, local, common

    def _word(self, rng: random.Random, words: WordSampler) -> str:
        if self.style.max_length <= 3 and words.script == 'Latin':
            return ''.join(rng.choices(_SIMPLE_CHARACTERS, k=rng.randint(1, self.style.max_length)))
        return words.sample(rng, punctuation=0.08 * self.style.difficulty)

    def _hand(self, rng: random.Random, local: Writer) -> tuple[WordSampler, Font]:
        writer = rng.choice(self.common) if self.common and rng.random() < _COMMON_SHARE else local
        return writer.words, rng.choice(writer.fonts.fonts)

    def _pose(self, rng: random.Random, size: float, ems_wide: float) -> Pose:
        odds = self.style.difficulty
        angle = rng.gauss(0, 0.42) if rng.random() < 0.27 * odds else rng.gauss(0, 0.03)
        sweep = rng.uniform(-2.3, 2) if rng.random() < 0.25 * odds else 0
        curvature = max(-0.45, min(0.45, sweep / ems_wide))
        return Pose(
            size,
            stretch=math.exp(rng.gauss(-0.03, 0.08 + 0.12 * odds)),
            shear=rng.gauss(0, 0.22) if rng.random() < 0.25 * odds else 0,
            angle=max(-1, min(1, angle / 2 if sweep else angle)),
            curvature=curvature,
            embolden=rng.uniform(0, 0.02) if rng.random() < 0.25 else 0,
        )

    def _typeset(
        self, rng: random.Random, local: Writer, most: int, room: float
    ) -> tuple[dict[Font, list[Glyph]], list[Placed]]:
        """Centred lines, at most `room` font units wide."""
        words, font = self._hand(rng, local)
        case = 'upper' if words.script == 'Latin' and font.capitals_only else random_case(rng)
        tracking = rng.choice((0, 0, 0, 0, -20, 40, 100, 100 + 250 * self.style.difficulty * rng.random()))
        leading, space = EM * rng.uniform(0.9, 1.5), EM * rng.uniform(0.22, 0.6)
        glyphs: dict[Font, list[Glyph]] = defaultdict(list)
        placed: list[Placed] = []
        baseline = 0.0
        for line in range(rng.choice((1, 1, 2, 2, 3, 4))):
            if line and self.common and rng.random() < 0.4:
                words, font = self._hand(rng, local)
                case = 'upper' if words.script == 'Latin' and font.capitals_only else case
            spacing = 0 if has_headline(words.script) else tracking if words.script == 'Latin' else tracking / 3
            gap = space + 2 * max(spacing, 0)
            runs, width = [], -gap
            for _ in range(min(rng.choice((1, 1, 2, 3, 4)), most - len(placed))):
                text = in_case(self._word(rng, words), case if case != 'lower' or rng.random() < 0.85 else 'title')
                run = font.shape(text, spacing)
                if run is not None and width + gap + run.width < room:
                    runs.append((text, run))
                    width += gap + run.width
            left = rng.gauss(0, 150) - width / 2
            baseline -= leading + (0 if words.script == 'Latin' else _ROOM_FOR_SIGNS) if line else 0
            for text, run in runs:
                glyphs[font] += [Glyph(g.number, g.x + left, g.y + baseline, g.pivot + left) for g in run.glyphs]
                placed.append(Placed(text, left, left + run.width, baseline))
                left += run.width + gap
        return glyphs, placed

    def _block(self, rng: random.Random, local: Writer, most: int, shrink: float) -> Block | None:
        smallest, largest = self.style.text_size
        size = smallest * (largest / smallest) ** (rng.random() * shrink)
        glyphs, placed = self._typeset(rng, local, most, EM * self.style.size[0] / size)
        if not placed:
            return None
        pose = self._pose(rng, size, max(2 * right for _, _, right, _ in placed) / EM + 0.5)
        if pose.curvature < 0 and placed[-1].baseline / EM * pose.curvature > 0.35:
            pose = pose._replace(curvature=0)  # the inner lines of an arch would be crushed
        mask, corner = _merged([rasterise(font, own, pose) for font, own in glyphs.items()])
        polygons = []
        for _, left, right, baseline in placed:
            stops = [left + (right - left) * step / 4 for step in range(5)]
            outline = [(x, baseline + 0.76 * EM) for x in stops] + [(x, baseline - 0.12 * EM) for x in stops[::-1]]
            polygons.append(np.array([pose.point(x, y) for x, y in outline]) - corner)
        if rng.random() < 0.25 * self.style.difficulty:
            mask, matrix = perspective(mask, rng, 0.2)
            polygons = [cv2.perspectiveTransform(polygon[None], matrix)[0] for polygon in polygons]
        return Block(mask, [text for text, *_ in placed], polygons, size)

    def _paint(self, page: np.ndarray, block: Block, left: int, top: int, rng: random.Random, blank: bool) -> None:
        rows, columns = block.mask.shape
        margin = round(block.size * rng.uniform(0.15, 0.5))
        x0, y0 = max(left - margin, 0), max(top - margin, 0)
        area = page[y0 : top + rows + margin, x0 : left + columns + margin]
        mask = np.zeros(area.shape[:2], np.uint8)
        mask[top - y0 : top - y0 + rows, left - x0 : left - x0 + columns] = block.mask
        # Text on a busy wall needs a board to be legible.
        if cv2.meanStdDev(area)[1].max() > rng.uniform(12, 40) or rng.random() < 0.15 * self.style.difficulty:
            board = np.zeros(mask.shape, np.float32)
            hull = cv2.convexHull((np.concatenate(block.polygons) + np.array([left - x0, top - y0])).astype(np.int32))
            opacity = rng.choice((1, rng.uniform(0.65, 1)))
            cv2.fillConvexPoly(board, hull, opacity)
            cv2.polylines(board, [hull], True, opacity, min(2 * margin, 60))
            blend(area, fill(rng, area.shape[0], area.shape[1], random_colour(rng), 8), board)
        if not blank:
            paint_ink(area, mask, rng, block.size, self.style.difficulty)

    def draw(self, rng: random.Random) -> tuple[np.ndarray, list[tuple[str, np.ndarray]]]:
        """The page, and its words with their polygons."""
        (width, height), difficulty = self.style.size, self.style.difficulty
        page = background(rng, height, width, 0.85 * difficulty, self.style.photos)
        blank, wanted = rng.random() < self.style.blank, rng.randint(*self.style.words)
        words: list[tuple[str, np.ndarray]] = []
        taken, local = np.zeros((0, 4)), rng.choice(self.local) if len(self.local) > 1 else self.local[0]
        for attempt in range(_ATTEMPTS):
            if len(words) >= wanted:
                break
            block = self._block(rng, local, wanted - len(words), shrink=1 - attempt / _ATTEMPTS)
            if block is None or block.mask.shape[0] > height - 2 or block.mask.shape[1] > width - 2:
                continue
            (rows, columns), gap = block.mask.shape, 0.5 * block.size + 1
            for _ in range(12):
                left, top = rng.randint(1, width - columns - 1), rng.randint(1, height - rows - 1)
                box = np.array([left - gap, top - gap, left + columns + gap, top + rows + gap])
                if not ((box[:2] < taken[:, 2:]) & (box[2:] > taken[:, :2])).all(1).any():
                    # Blank pages keep their boards, so that a board does not give text away.
                    self._paint(page, block, left, top, rng, blank)
                    taken = np.vstack([taken, [left - 2, top - 2, left + columns + 2, top + rows + 2]])
                    words += [
                        (text, polygon + np.array([left, top])) for text, polygon in zip(block.texts, block.polygons)
                    ]
                    break
        page = photograph(page, rng, 0.3 + 0.7 * difficulty, self.style.blur * (0.6 + 0.4 * difficulty))
        return page, [] if blank else words
