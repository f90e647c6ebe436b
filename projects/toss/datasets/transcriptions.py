"""MMOCR annotation files, with their locations taken out."""

from typing import Any

from mmocr.datasets import OCRDataset
from mmocr.registry import DATASETS

from ocr_common.errors import InputError
from ocr_common.labels import is_counted

_LABEL_KEYS = ('text', 'ignore', 'alternatives', 'caseless')


def _difficulty(photo: dict[str, Any]) -> tuple[bool, int, int, str]:
    words = photo['instances']
    unfit = not words or not all(map(is_counted, words))
    return unfit, len(words), sum(len(word['text']) for word in words), photo['img_path']


@DATASETS.register_module()
class TranscriptionDataset(OCRDataset):
    """`part='easy'` keeps the `easy_count` easiest photos, and `part='rest'` the others.

    The easiest have the fewest words, then the fewest characters. Photos with no words or an unreadable one come last.
    """

    def __init__(self, part: str = 'all', easy_count: int = 10_000, **kwargs: Any) -> None:
        if part not in ('all', 'easy', 'rest'):
            raise InputError(f"part must be 'all', 'easy' or 'rest', not {part!r}.")
        self.part, self.easy_count = part, easy_count
        super().__init__(**kwargs)

    def parse_data_info(self, raw_data_info: dict[str, Any]) -> dict[str, Any]:
        photo = super().parse_data_info(raw_data_info)
        photo['instances'] = [{key: word[key] for key in _LABEL_KEYS if key in word} for word in photo['instances']]
        return photo

    def filter_data(self) -> list[dict[str, Any]]:
        if self.part == 'all':
            return self.data_list
        ranked = sorted(self.data_list, key=_difficulty)
        return ranked[: self.easy_count] if self.part == 'easy' else ranked[self.easy_count :]
