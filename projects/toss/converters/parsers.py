"""One annotation file to its words.

MMOCR's own parsers delete quotation marks (ICDAR), cut labels at commas (CTW1500's test files), or `eval` the
label (Total-Text), so only its CTW1500 XML and COCO-Text parsers are used.
"""

import ast
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import regex

from ocr_common.errors import InputError
from ocr_common.host import import_preparers
from ocr_common.labels import UNREADABLE, read_lines, read_text
from ocr_common.scene_formats import INDICSTR_LINE, MLT_LINE
from ocr_common.text import canonical

Word = dict[str, Any]
_NUMBER = r'\s*(-?\d+(?:\.\d+)?)\s*'
_BOX = regex.compile(rf'(?:{_NUMBER}[, ]){{4}}\s*"(.*)"')
_QUAD = regex.compile(rf'(?:{_NUMBER},){{8}}(.*)')
_CTW = regex.compile(rf'(?:{_NUMBER},){{28}}(?:####)?(.*)')
_POLYGON = regex.compile(rf'(?:{_NUMBER},{_NUMBER},)+(.*)')
_TOTAL_TEXT = regex.compile(
    r'x:\s*\[\[(.*?)\]\],\s*y:\s*\[\[(.*?)\]\],\s*ornt:.*?transcriptions:\s*(\[.*\])\s*', regex.DOTALL
)


def word(text: str, polygon: Sequence[float], ignore: bool = False) -> Word:
    """An instance as MMOCR stores it."""
    text, polygon = canonical(text), [float(value) for value in polygon]
    ignore = bool(ignore) or text in ('', UNREADABLE)
    xs, ys = polygon[::2], polygon[1::2]
    box = [min(xs), min(ys), max(xs), max(ys)]
    if len(xs) < 3:  # Total-Text marks some words with a point, which MMOCR cannot take for a polygon
        left, top, right, bottom = box = [box[0], box[1], box[2] + 1, box[3] + 1]
        polygon = [left, top, right, top, right, bottom, left, bottom]
    return {'text': UNREADABLE if ignore else text, 'ignore': ignore, 'polygon': polygon, 'bbox': box, 'bbox_label': 0}


def _parse_lines(path: Path, parse: Callable[[str], Word | None], expected: str) -> list[Word]:
    words = []
    for number, line in read_lines(path):
        if (parsed := parse(line)) is None:
            raise InputError(f'{path}, line {number}: expected {expected}.')
        words.append(parsed)
    return words


def _numbers_then_text(pattern: regex.Pattern[str], line: str) -> Word | None:
    found = pattern.fullmatch(line)
    return word(found.groups()[-1], list(map(float, found.captures(1)))) if found else None


def parse_icdar(path: Path) -> list[Word]:
    """2013's boxes with quoted text, or the quadrilaterals of 2015 and of 2013's end-to-end task."""

    def parse(line: str) -> Word | None:
        if found := _BOX.fullmatch(line):
            left, top, right, bottom = map(float, found.captures(1))
            return word(regex.sub(r'\\(["\\])', r'\1', found[2]), [left, top, right, top, right, bottom, left, bottom])
        return _numbers_then_text(_QUAD, line)

    return _parse_lines(path, parse, 'four numbers and quoted text, or eight numbers and text')


def parse_mlt(path: Path) -> list[Word]:
    return _parse_lines(path, lambda line: _numbers_then_text(MLT_LINE, line), 'eight numbers, a script and text')


def parse_indicstr12(path: Path) -> list[Word]:
    return _parse_lines(path, lambda line: _numbers_then_text(INDICSTR_LINE, line), 'an index, eight numbers and text')


def parse_ctw1500(path: Path) -> list[Word]:
    if path.suffix.lower() != '.xml':
        return _parse_lines(path, lambda line: _numbers_then_text(_CTW, line), '28 numbers, #### and text')
    try:
        lines = import_preparers().parsers.CTW1500AnnParser(split='train').load_xml_info(str(path))
    except (AssertionError, AttributeError, IndexError, ParseError, ValueError) as error:
        raise InputError(f'{path} is not a CTW1500 annotation file.') from error
    return [word(line['text'] or '', line['poly']) for line in lines]


def _comma_separated_polygon(line: str) -> Word | None:
    if (found := _POLYGON.fullmatch(line)) is None:
        return None
    xs, ys, text = found.captures(1), found.captures(2), found[3]
    # In a label such as 1,000,000 the groups look like one more vertex, but no coordinate has a leading zero.
    while len(xs) > 3 and any(regex.match(r'0\d', value) for value in (xs[-1], ys[-1])):
        text = f'{xs.pop()},{ys.pop()},{text}'
    text = text[4:] if text.startswith('####') else text
    return word(text, [float(value) for vertex in zip(xs, ys) for value in vertex], ignore=text == '#')


def parse_total_text(path: Path) -> list[Word]:
    """The official syntax, whose records may wrap over lines, or comma-separated vertices and text."""
    content = read_text(path).strip()
    if not content.startswith('x:'):
        return _parse_lines(path, _comma_separated_polygon, 'x,y pairs and text')
    words = []
    for number, record in enumerate(regex.split(r'\n\s*(?=x:)', content), 1):
        try:
            xs, ys, literal = _TOTAL_TEXT.fullmatch(record).groups()  # type: ignore[union-attr]
            polygon = [float(value) for vertex in zip(xs.split(), ys.split(), strict=True) for value in vertex]
            with warnings.catch_warnings(action='ignore'):  # labels hold stray backslashes
                text = ','.join(ast.literal_eval(literal))
            words.append(word(text, polygon, ignore=text == '#'))
        except (AttributeError, SyntaxError, TypeError, ValueError) as error:
            raise InputError(f'{path}, record {number}: expected x, y, ornt and transcriptions.') from error
    return words
