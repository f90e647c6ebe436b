"""Synthetic pages, drawn on the fly."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmocr.registry import DATASETS

from ocr_common.images import expand_folders, write_image
from ocr_common.output import new_folder
from ocr_common.synthesis.dataset import SyntheticDataset
from ocr_common.synthesis.fonts import FontSet
from ocr_common.synthesis.words import WordSampler
from toss.datasets.pages import PagePainter, PageStyle, Writer

_COMMON_LANGUAGES = ('english', 'english', 'hindi')


@DATASETS.register_module()
class SyntheticPageDataset(SyntheticDataset):
    """`style` holds the fields of `PageStyle`. Words have polygons only in `test_mode`, to score against.

    Each page is in one of the `languages`. With an Indian one among them, some lines are in English or Hindi.
    `fonts` and `backgrounds` are folders of further fonts, and of photos without text.
    """

    def __init__(
        self,
        pipeline: Sequence[Any] = (),
        length: int = 10**9,
        seed: int = 0,
        test_mode: bool = False,
        languages: Sequence[str] = ('english',),
        fonts: str | None = None,
        bundled_fonts: bool = True,
        backgrounds: str | None = None,
        **style: Any,
    ) -> None:
        super().__init__(pipeline, length, seed, test_mode)
        page = PageStyle(photos=expand_folders([backgrounds] if backgrounds else []), **style)

        def writer(language: str) -> Writer:
            words = WordSampler(language, page.max_length, held_out=test_mode)
            return Writer(FontSet(words.script, [fonts] if fonts else [], bundled_fonts), words)

        local = [writer(language) for language in languages]
        mixed = any(each.words.script != 'Latin' for each in local)
        self.painter = PagePainter(page, local, [writer(name) for name in _COMMON_LANGUAGES] if mixed else [])

    def draw(self, rng: random.Random, index: int) -> dict[str, Any]:
        image, words = self.painter.draw(rng)
        instances: list[dict[str, Any]] = [{'text': text, 'ignore': False} for text, _ in words]
        if self.test_mode:
            for instance, (_, polygon) in zip(instances, words):
                box = [*polygon.min(0).tolist(), *polygon.max(0).tolist()]
                instance.update(polygon=polygon.ravel().tolist(), bbox=box, bbox_label=0)
        return {'img': image, 'instances': instances}


def write_pages(out: Path, count: int, **settings: Any) -> None:
    """Pages with their words beside them, as `toss convert folder` reads."""
    with new_folder(out) as folder:
        for number, page in enumerate(SyntheticPageDataset(length=count, **settings).drawn('Drawing')):
            write_image(folder / f'{number:06d}.png', page['img'])
            (folder / f'{number:06d}.txt').write_text(
                ''.join(f'{word["text"]}\n' for word in page['instances']), 'utf-8'
            )
