"""A word as another type designer or a sign painter might letter it, for scripts that have few fonts."""

import math
import random

from ocr_common.synthesis.fonts import EM, Font, Glyph, Run

_ALTERNATES = ('ss01', 'ss02', 'ss03', 'salt', 'hist', 'dlig')
_LIGATURES = ('akhn', 'cjct', 'pres', 'abvs', 'blws', 'psts')  # without them, a conjunct is built from its parts
_REGIONS = (None, 'mr', 'ne')


def _reshaped(font: Font, glyph: Glyph, rng: random.Random, amount: float) -> Glyph:
    """Resized and slanted about its middle. Marks stray most, as fonts differ most in those."""
    box = font.shaper.get_glyph_extents(glyph.number)
    if box is None:
        return glyph
    x, y = box.x_bearing + box.width / 2, box.y_bearing + box.height / 2
    is_mark = not font.shaper.get_glyph_h_advance(glyph.number) or y < 0
    size, across, up, slant, right, rise = (
        rng.gauss(0, amount * deviation)
        for deviation in ((0.14, 0.08, 0.08, 0.1, 0.035, 0.02) if is_mark else (0.02, 0.06, 0.025, 0.04, 0.01, 0.008))
    )
    xx, yy = math.exp(size + across), math.exp(size + up)
    moved = glyph.x + x - xx * x - slant * y + right * EM, glyph.y + y - yy * y + rise * EM
    return Glyph(glyph.number, *moved, glyph.pivot, (xx, 0, slant, yy))


def letter_freely(font: Font, text: str, tracking: float, rng: random.Random) -> Run | None:
    features = {name: rng.random() < 0.3 for name in _ALTERNATES}
    if rng.random() < 0.3:
        features |= {name: rng.random() < 0.5 for name in _LIGATURES}
    run = font.shape(text, tracking, features=features, language=rng.choice(_REGIONS))
    amount = rng.uniform(0.3, 1.3)
    return run and run._replace(glyphs=[_reshaped(font, glyph, rng, amount) for glyph in run.glyphs])
