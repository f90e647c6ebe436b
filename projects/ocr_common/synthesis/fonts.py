"""Fonts by script, and shaping. HarfBuzz does it all, since Pillow silently misdraws Indic text."""

import random
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

from ocr_common.errors import InputError
from ocr_common.images import expand_folders
from ocr_common.text import block_start

BUNDLED_FONTS = Path(__file__).parents[1] / 'assets' / 'fonts'
FONT_SUFFIXES = ('.otf', '.ttf')
EM = 1000
_DOTTED_CIRCLE = 0x25CC  # what a shaper inserts into a malformed syllable


def has_headline(script: str) -> bool:
    """Letter spacing would break the line that joins the letters of the northern scripts."""
    return script in ('Devanagari', 'Bengali', 'Gurmukhi')


class Glyph(NamedTuple):
    """Font units, with y upwards from the baseline. A syllable's glyphs bend as one, about `pivot`.

    `warp` is the linear map (xx, yx, xy, yy) that the glyph goes through first.
    """

    number: int
    x: float
    y: float
    pivot: float
    warp: tuple[float, float, float, float] = (1, 0, 0, 1)


class Run(NamedTuple):
    glyphs: list[Glyph]
    width: float


class Font:
    def __init__(self, path: Path) -> None:
        self.face = hb.Face(hb.Blob(path.read_bytes()))
        if not self.face.glyph_count:
            raise InputError(f'{path} is not a TrueType or OpenType font.')
        self.path, self.characters = path, frozenset(map(chr, self.face.unicodes))
        self.shaper = hb.Font(self.face)
        self.shaper.scale = (EM, EM)
        self._bad_glyphs = {0, self.shaper.get_nominal_glyph(_DOTTED_CIRCLE)}

    def __reduce__(self) -> tuple[object, tuple[Path]]:
        return open_font, (self.path,)

    def writes(self, script: str) -> bool:
        ka = 'k' if script == 'Latin' else chr(block_start(script) + 0x15)
        return ka in self.characters

    @property
    def capitals_only(self) -> bool:
        """Whether small letters are drawn as capitals, which would teach the wrong case."""
        tall, short = (self.shaper.get_glyph_extents(self.shaper.get_nominal_glyph(ord(c)) or 0) for c in 'hn')
        return short.y_bearing > 0.95 * tall.y_bearing

    def shape(
        self,
        text: str,
        tracking: float = 0.0,
        strict: bool = True,
        features: Mapping[str, bool] | None = None,
        language: str | None = None,
    ) -> Run | None:
        """None, if `strict`, where the font lacks a character or the text is malformed.

        `features` turns OpenType features on or off, and a `language` tag picks the font's regional letter forms.
        """
        buffer = hb.Buffer()
        buffer.add_str(text)
        buffer.guess_segment_properties()
        if language:
            buffer.language = language
        hb.shape(self.shaper, buffer, {'liga': not tracking} if text.isascii() else dict(features or {}))
        glyphs, pen, cluster, pivot = [], -tracking, -1, 0.0
        for info, position in zip(buffer.glyph_infos, buffer.glyph_positions):
            if strict and info.codepoint in self._bad_glyphs:
                return None
            if info.cluster != cluster:
                pen, cluster = pen + tracking, info.cluster
                pivot = pen + position.x_advance / 2
            glyphs.append(Glyph(info.codepoint, pen + position.x_offset, position.y_offset, pivot))
            pen += position.x_advance
        return Run(glyphs, pen)


@cache
def open_font(path: Path) -> Font:
    return Font(path)


class FontSet:
    """The bundled fonts of a script, with those in `folders` that write it."""

    def __init__(self, script: str, folders: Sequence[str | Path] = (), bundled: bool = True) -> None:
        sources = [*([BUNDLED_FONTS / script] if bundled else []), *folders]
        self.fonts = [font for font in map(open_font, expand_folders(sources, FONT_SUFFIXES)) if font.writes(script)]
        if not self.fonts:
            raise InputError(f'None of the fonts in {", ".join(map(str, sources))} writes {script}.')
        self._in_all = frozenset.intersection(*(font.characters for font in self.fonts))

    def choose(self, rng: random.Random, text: str = '') -> Font | None:
        """A font that has every character of `text`."""
        rare = set(text) - self._in_all
        fonts = [font for font in self.fonts if rare <= font.characters] if rare else self.fonts
        return rng.choice(fonts) if fonts else None
