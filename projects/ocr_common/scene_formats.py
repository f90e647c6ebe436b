"""The layouts of the Indic scene data sets, which give TOSS its photos and PARSeq its crops."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import regex

from ocr_common.labels import UNREADABLE

MLT_LINE = regex.compile(r'(?:\s*(?P<xy>-?\d+(?:\.\d+)?)\s*,){8}(?P<language>[^,]*),(?P<text>.*)')
INDICSTR_LINE = regex.compile(r'\d+\s+(?:(?P<xy>-?\d+(?:\.\d+)?)(?:\s+|$)){8}(?P<text>.*)')


class SceneWord(NamedTuple):
    text: str
    language: str
    polygon: list[float]


def bstd_words(scene: dict[str, Any]) -> Iterator[SceneWord]:
    for word in scene['annotations'].values():
        polygon = np.ravel(word['coordinates']).astype(float).tolist()
        # A sixth of BSTD's polygons have no transcription.
        text = UNREADABLE if word.get('text') in (None, '', 'UNK') else word['text']
        yield SceneWord(text, word.get('script_language', ''), polygon)
