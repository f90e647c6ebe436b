"""A labelled word, before it is written."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from ocr_common.text import LANGUAGE_SCRIPTS, language_name

_OTHER_LANGUAGES = ('assamese', 'manipuri', 'meitei', 'urdu')  # in the data sets, though not among the ten
_AFTER_PHOTO = regex.compile(r'(?:(?<=[^/\\])[_-]\d+)?\.\w+$')


class Crop(NamedTuple):
    path: Path
    text: str
    language: str | None
    split: str | None
    photo: str  # the crops of one photo stay in one split
    polygon: Sequence[float] | None = None  # if `path` is the whole scene


def language_named_in(path: Path) -> str | None:
    names = map(language_name, reversed(regex.findall(r'[a-z]+', path.as_posix().lower())))
    return next((name for name in names if name in LANGUAGE_SCRIPTS or name in _OTHER_LANGUAGES), None)


def photo_of(path: Path) -> str:
    """Data sets number a photo's crops at the end of its name: 12_0.jpg, 12_1.jpg."""
    return _AFTER_PHOTO.sub('', str(path))
