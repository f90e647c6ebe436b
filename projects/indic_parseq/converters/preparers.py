"""Parts for MMOCR's `prepare_dataset.py`.

They do not inherit from its base classes, whose import turns off certificate checks for the whole process.
"""

from pathlib import Path
from typing import Any

from mmocr.registry import DATA_GATHERERS, DATA_PARSERS

from ocr_common.conversion import Report
from ocr_common.errors import InputError
from ocr_common.text import language_name
from ocr_common.word_sets.convert import labelled_crops


@DATA_GATHERERS.register_module()
class IndicSTRWordGatherer:
    """Hands the parser the whole unpacked data set in `data_root`, as these have no fixed layout."""

    def __init__(self, data_root: str, **_: Any) -> None:
        self.data_root = data_root

    def __call__(self) -> tuple[str, str]:
        return self.data_root, self.data_root


@DATA_PARSERS.register_module()
class IndicSTRWordParser:
    """The (image path, text) pairs of one split, from any `format` of `indic-parseq convert` that has crops."""

    def __init__(self, split: str, nproc: int = 1, format: str = 'iiit', language: str | None = None) -> None:
        self.split, self.format, self.language = split, format, language and language_name(language)

    def __call__(self, img_paths: str, ann_paths: str) -> list[tuple[str, str]]:
        """`ann_paths` is the data set's folder."""
        report = Report()
        crops = labelled_crops(self.format, Path(ann_paths), report, self.language)
        if report.failures:
            raise InputError(f'{len(report.failures):,} words cannot be converted. The first: {report.failures[0]}')
        if any(crop.polygon for crop in crops):
            raise InputError(f'{ann_paths} holds whole scenes. Use `indic-parseq convert`, which cuts the words out.')
        return [(str(crop.path), crop.text) for crop in crops if crop.split == self.split]
