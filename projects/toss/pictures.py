"""Saving pictures of results."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ocr_common.drawing import draw_words
from ocr_common.images import read_image, write_image
from ocr_common.inference import Record
from ocr_common.output import distinct_names


def drawing(records: Iterable[Record], photos: Sequence[str], folder: Path) -> Iterator[Record]:
    """Pass the records on, saving a.jpg's picture as a.jpg.words.jpg, under as many folders as keep names apart."""
    for record, name in zip(records, distinct_names(photos, '.words.jpg')):
        if 'words' in record:
            placed = [word for word in record['words'] if word['polygon']]
            columns = ([word[key] for word in placed] for key in ('text', 'polygon', 'point'))
            write_image(folder / name, draw_words(read_image(record['image']), *columns))
        yield record
