"""Whatever a label holds, every parser gives it back; whatever a file holds, none fails without naming it."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import save_image, write
from ocr_common.conversion import Report
from ocr_common.errors import InputError
from ocr_common.labels import read_lexicon, read_words
from ocr_common.text import canonical
from ocr_common.word_sets.convert import labelled_crops
from toss.converters.convert import FORMATS

QUAD, CURVE = '1,2,30,2,30,12,1,12', ','.join(map(str, range(28)))
TABBED = '0\t' + QUAD.replace(',', '\t')
labels = st.text('aZé07,;"\'&<|\\ कि्ज़', max_size=8).map(lambda text: canonical(f'x{text}'))
dressings = st.tuples(st.sampled_from(['', '\ufeff']), st.sampled_from(['', '\n', '\r\n', '\r\n\r\n']))


def bstd(text):
    word = {'coordinates': [[1, 2], [30, 2], [30, 12]], 'text': text, 'script_language': 'hindi'}
    return json.dumps({'1': {'image_name': '1.jpg', 'split': 'train', 'annotations': {'polygon_0': word}}})


def voc(text):
    box = '<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>30</xmax><ymax>12</ymax></bndbox>'
    return f'<annotation><object><name>{escape(text)}</name>{box}</object></annotation>'


PHOTO_FORMATS = [
    ('icdar2013', 'gt_1.txt', lambda text: f'1 2 30 12 {json.dumps(text, ensure_ascii=False)}'),
    ('icdar2015', 'gt_1.txt', lambda text: f'{QUAD},{text}'),
    ('totaltext', 'gt_1.txt', lambda text: f'{QUAD},{text}'),
    (
        'totaltext',
        'poly_gt_1.txt',
        lambda text: f"x: [[1 2 3]], y: [[4 5 6]], ornt: [u'h'], transcriptions: [u{text!r}]",
    ),
    ('ctw1500', '0001.txt', lambda text: f'{CURVE},####{text}'),
    ('mlt19', 'gt_1.txt', lambda text: f'{QUAD},Hindi,{text}'),
    ('indicstr12', '1_gt.txt', lambda text: f'{TABBED}\t{text}'),
    ('bstd', 'scenes.json', bstd),
]
CROP_FORMATS = [
    ('iiit', 'train_labels.txt', lambda text: text),
    ('indicstr12', 'word_image_gt.txt', lambda text: f'1.jpg\t{text}'),
    ('indicstr12', '1_gt.txt', lambda text: f'{TABBED}\t{text}'),
    ('ilst', 'WordImagesList.txt', lambda text: f'1.jpg {text}'),
    ('ilst', '1.xml', voc),
    ('mlt19', 'gt.txt', lambda text: f'1.jpg,Hindi,{text}'),
    ('mlt19', 'gt_1.txt', lambda text: f'{QUAD},Hindi,{text}'),
    ('bstd', 'scenes.json', bstd),
]
CASES = [(True, *case) for case in PHOTO_FORMATS] + [(False, *case) for case in CROP_FORMATS]


def parsed(photos, name, file, content):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        save_image(source / '1.jpg')
        write(source / file, content)
        if name == 'iiit':
            write(source / 'train_images.txt', '1.jpg')
        if photos:
            return [word['text'] for photo in FORMATS[name](source, Report()) for word in photo.words]
        return [crop.text for crop in labelled_crops(name, source, Report())]


@pytest.mark.parametrize(('photos', 'name', 'file', 'line'), CASES)
@settings(max_examples=25)
@given(labels, dressings)
def test_a_label_comes_back_as_written(photos, name, file, line, text, dressing):
    assert parsed(photos, name, file, dressing[0] + line(text) + dressing[1]) == [text]


@pytest.mark.parametrize(('photos', 'name', 'file', 'line'), CASES)
@settings(max_examples=25)
@given(st.integers(0, 150), st.integers(0, 9), st.text('1,"{}[]<> \t\n\0x', max_size=3))
def test_a_damaged_file_gives_text_or_an_input_error(photos, name, file, line, start, length, inserted):
    content = line('word')
    start %= len(content)
    with suppress(InputError):
        texts = parsed(photos, name, file, content[:start] + inserted + content[start + length :])
        assert texts == list(map(canonical, texts))


@given(st.lists(labels, min_size=1, max_size=4, unique=True), dressings)
def test_word_lists_and_lexicons_come_back(entries, dressing):
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder, 'a.txt'), dressing[0] + (dressing[1] or '\n').join(entries))
        assert read_lexicon(path) == entries and read_words(path) == ' '.join(entries).split()
