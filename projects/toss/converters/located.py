"""Located words as data sets for fully supervised models, and as a list to review."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from ocr_common.conversion import link_or_copy
from ocr_common.images import cut_out, read_image, write_image
from ocr_common.inference import Record
from ocr_common.output import distinct_names, new_folder, write_annotations, write_atomically
from toss.converters.parsers import word as instance


def words_to_review(record: Record) -> list[Record]:
    keys = ('text', 'score', 'point')
    return [{'image': record['image']} | {key: word[key] for key in keys} for word in record.get('words', ())]


def write_review(path: Path, words: Sequence[Record]) -> None:
    lines = ''.join(json.dumps(word, ensure_ascii=False) + '\n' for word in words)
    write_atomically(path, lines.encode(errors='backslashreplace'))


def writing(records: Iterable[Record], photos: Sequence[str], out: Path, min_score: float) -> Iterator[Record]:
    """Pass the records on, and write MMOCR's three kinds of annotation. A word below `min_score` is ignored in them."""
    scenes, crops = [], []
    with new_folder(out) as folder:
        for record, name in zip(records, distinct_names(photos, ''), strict=True):
            yield record
            if 'error' in record or (folder / 'images' / name).exists():
                continue
            image = read_image(record['image'])
            link_or_copy(Path(record['image']), folder / 'images' / name)
            words = [
                instance(word['text'], np.ravel(word['polygon']).tolist(), ignore=word['score'] < min_score)
                for word in record['words']
                if word['polygon']
            ]
            size = {'height': image.shape[0], 'width': image.shape[1]}
            scenes.append({'img_path': f'images/{name.as_posix()}', **size, 'instances': words})
            for number, word in enumerate(words):
                if not word['ignore']:
                    path = f'crops/{name.as_posix()}_{number}.png'
                    write_image(folder / path, cut_out(image, word['polygon']))
                    crops.append({'img_path': path, 'instances': [{'text': word['text']}]})
        for task, data_list in (('textdet', scenes), ('textspotting', scenes), ('textrecog', crops)):
            write_annotations(folder / f'{task}_train.json', task, data_list)
