"""Synthetic words, written to LMDB."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from indic_parseq.datasets import SyntheticWordDataset
from ocr_common.drawing import BLUE, caption, stack
from ocr_common.images import write_image
from ocr_common.output import new_folder
from ocr_common.word_sets.writers import LmdbWriter

_SHEET_COLUMNS, _SHEET_ROWS, _CELL = 8, 11, (192, 48)
_MOST_HELD_OUT = 5000


def _sheet(words: list[dict[str, Any]]) -> np.ndarray:
    cells = [
        stack([cv2.resize(w['img'], _CELL), caption(w['instances'][0]['text'], 18, BLUE)[:, : _CELL[0]]]) for w in words
    ]
    cells = [np.pad(cell, ((2, 2), (2, 2), (0, 0)), constant_values=255) for cell in cells]
    return stack([np.hstack(cells[row::_SHEET_ROWS]) for row in range(min(_SHEET_ROWS, len(cells)))])


def write_words(out: Path, count: int, seed: int = 0, **settings: Any) -> None:
    """`count` words to train on, a tenth as many unseen ones in each of val and test, and a sheet to look at."""
    held_out = min(max(count // 10, 1), _MOST_HELD_OUT)
    with new_folder(out) as folder:
        for number, (split, length) in enumerate({'train': count, 'val': held_out, 'test': held_out}.items()):
            words = SyntheticWordDataset(length=length, seed=2 * seed + number, test_mode=split != 'train', **settings)
            if split == 'train':
                write_image(
                    folder / 'sheet.png', _sheet([words[i] for i in range(min(count, _SHEET_COLUMNS * _SHEET_ROWS))])
                )
            writer = LmdbWriter(folder, split)
            for word in words.drawn(f'Drawing {split}'):
                content = cv2.imencode('.jpg', word['img'], (cv2.IMWRITE_JPEG_QUALITY, 95))[1].tobytes()
                writer.add(content, word['img_path'], word['instances'][0]['text'], word['language'])
            writer.close()
