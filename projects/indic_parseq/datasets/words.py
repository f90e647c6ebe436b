"""Word crops from MMOCR's JSON annotation files, or from LMDB."""

import os
from pathlib import Path
from typing import Any, ClassVar

import lmdb
from mmocr.datasets import OCRDataset
from mmocr.registry import DATASETS

from ocr_common.errors import InputError
from ocr_common.images import read_image
from ocr_common.text import language_name

_environments: dict[tuple[str, int], Any] = {}


def _environment(path: str) -> Any:
    """LMDB lets a process open a path once. Without locks, a forked worker can go on using its parent's handle."""
    key = (os.path.realpath(path), Path(path, 'data.mdb').stat().st_ino)
    if key not in _environments:
        _environments[key] = lmdb.open(path, readonly=True, lock=False, readahead=False)
    return _environments[key]


@DATASETS.register_module()
class WordDataset(OCRDataset):
    """Supplies `img`, decoded as the commands do. A damaged image is an error, never swapped for another.

    `ann_file` may leave out its .json or .lmdb. `language` keeps the words of that language, and those that name none.
    """

    # As the JSON files have it, so that `ConcatDataset` can join them with LMDB.
    METAINFO: ClassVar = {'dataset_type': 'TextRecogDataset', 'task_name': 'textrecog'}

    def __init__(self, ann_file: str, data_root: str = '', language: str | None = None, **kwargs: Any) -> None:
        found = [name for name in (ann_file, f'{ann_file}.json', f'{ann_file}.lmdb') if Path(data_root, name).exists()]
        if not found:
            raise InputError(f'There is no {Path(data_root, ann_file)}. `indic-parseq convert` makes it.')
        self.language = language and language_name(language)
        super().__init__(ann_file=found[0], data_root=data_root, **kwargs)

    def load_data_list(self) -> list[dict[str, Any]]:
        if not Path(self.ann_file).is_dir():
            return super().load_data_list()
        words = []
        with _environment(self.ann_file).begin() as store:
            for number in range(1, int(store.get(b'num-samples')) + 1):
                instances = [{'text': store.get(b'label-%09d' % number).decode()}]
                language = store.get(b'language-%09d' % number, b'').decode() or None
                path = f'{self.ann_file}/image-{number:09d}'
                words.append({'img_path': path, 'lmdb_number': number, 'instances': instances, 'language': language})
        return words

    def filter_data(self) -> list[dict[str, Any]]:
        words = [word for word in self.data_list if not self.language or word.get('language') in (self.language, None)]
        if not words:
            raise InputError(f'{self.ann_file} has no words{f" in {self.language}" if self.language else ""}.')
        return words

    def prepare_data(self, idx: int) -> Any:
        word = self.get_data_info(idx)
        if 'lmdb_number' not in word:
            return self.pipeline(word | {'img': read_image(word['img_path'])})
        with _environment(self.ann_file).begin() as store:
            content = store.get(b'image-%09d' % word['lmdb_number'], b'')
        return self.pipeline(word | {'img': read_image(content, name=word['img_path'])})
