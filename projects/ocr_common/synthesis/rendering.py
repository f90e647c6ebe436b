"""Shaped glyphs to an ink mask: slanted, turned or bent along a circle."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb

from ocr_common.synthesis.fonts import EM, Font, Glyph


class Pose(NamedTuple):
    size: float  # pixels to the em
    stretch: float = 1.0
    shear: float = 0.0
    angle: float = 0.0  # radians, anticlockwise
    curvature: float = 0.0  # radians turned in one em
    embolden: float = 0.0  # ems
    contrast: float = 0.0  # ems that upright strokes gain, and level ones lose

    def matrix(self, pivot: float) -> tuple[float, float, float, float, float, float]:
        """The affine map (xx, yx, xy, yy, x0, y0) from font units to pixels, for glyphs near `pivot`."""
        along, scale = pivot * self.stretch / EM, self.size / EM
        turn = along * self.curvature
        chord = self.size * (2 * math.sin(turn / 2) / self.curvature if self.curvature else along)
        cos, sin = scale * math.cos(self.angle + turn), scale * math.sin(self.angle + turn)
        xx, yx = cos * self.stretch, -sin * self.stretch
        x0, y0 = chord * math.cos(self.angle + turn / 2), -chord * math.sin(self.angle + turn / 2)
        return xx, yx, cos * self.shear - sin, -sin * self.shear - cos, x0 - xx * pivot, y0 - yx * pivot

    def point(self, x: float, y: float) -> tuple[float, float]:
        xx, yx, xy, yy, x0, y0 = self.matrix(x)
        return xx * x + xy * y + x0, yx * x + yy * y + y0


def rasterise(font: Font, glyphs: Sequence[Glyph], pose: Pose) -> tuple[np.ndarray, tuple[int, int]]:
    """The ink as a tight [H, W] uint8 mask, and where its corner lies among `pose.point`'s pixels."""
    font.shaper.synthetic_bold = (pose.embolden + pose.contrast, pose.embolden - pose.contrast, True)
    canvas = hb.RasterDraw()
    for glyph in glyphs:
        xx, yx, xy, yy, x0, y0 = pose.matrix(glyph.pivot)
        a, b, c, d = glyph.warp
        origin = (xx * glyph.x + xy * glyph.y + x0, yx * glyph.x + yy * glyph.y + y0)
        canvas.transform = (xx * a + xy * b, yx * a + yy * b, xx * c + xy * d, yx * c + yy * d, *origin)
        canvas.draw_glyph(font.shaper, glyph.number)
    image = canvas.render()
    font.shaper.synthetic_bold = (0, 0, True)
    if image is None or not image.extents.width or not image.extents.height:
        return np.zeros((1, 1), np.uint8), (0, 0)
    box = image.extents
    mask = np.frombuffer(image.buffer, np.uint8).reshape(box.height, box.stride)[:, : box.width]
    return mask, (box.x_origin, box.y_origin)
