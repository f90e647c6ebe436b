import random

import numpy as np

from helpers import word_image, write
from indic_parseq import PARSeqInferencer
from indic_parseq.datasets import SyntheticWordDataset, WobbleCrop
from indic_parseq.datasets.lettering import letter_freely
from ocr_common.synthesis.fonts import Font, FontSet
from ocr_common.synthesis.rendering import Pose, rasterise


def labels(**options):
    return [word['instances'][0]['text'] for word in SyntheticWordDataset(length=60, **options).drawn('')]


def test_common_words_are_drawn_in_their_language_and_never_for_a_test(tmp_path):
    write(tmp_path / 'Hindi.txt', 'दवाखाना\nहार्डवेयर\n')
    texts = labels(languages=['hindi'], common_words=str(tmp_path))
    assert texts.count('दवाखाना') > texts.count('हार्डवेयर') > 0
    for options in ({'languages': ['marathi']}, {'languages': ['hindi'], 'test_mode': True}):
        assert labels(**options, common_words=str(tmp_path)) == labels(**options)


def test_unjoined_words_show_viramas_that_their_labels_do_not_mark(monkeypatch):
    shown, shape = [], Font.shape
    monkeypatch.setattr(Font, 'shape', lambda font, text, *rest: shown.append(text) or shape(font, text, *rest))
    conjoined = [text for text in labels(languages=['odia'], unjoined=1) if '\u0b4d' in text]
    assert conjoined and all(text.replace('\u0b4d', '\u0b4d\u200c') in shown for text in conjoined)


def test_wobbling_moves_strokes_only_a_little():
    np.random.seed(0)
    crop = word_image('GARDEN')
    bent = WobbleCrop(share=1)({'img': crop})['img']
    assert 0.5 < np.corrcoef(crop.ravel(), bent.ravel())[0, 1] < 0.99
    assert WobbleCrop(share=0)({'img': crop})['img'] is crop


def test_freehand_words_are_reshaped_but_stay_legible():
    words = list(SyntheticWordDataset(['hindi', 'odia'], length=60, difficulty=0, freehand=1).drawn(''))
    found = PARSeqInferencer()([word['img'] for word in words])
    assert sum(record['text'] == word['instances'][0]['text'] for record, word in zip(found, words)) > 48
    font = FontSet('Oriya').fonts[0]
    plain, reshaped = font.shape('କମଳ'), letter_freely(font, 'କମଳ', 0, random.Random(0))
    assert [glyph.number for glyph in reshaped.glyphs] == [glyph.number for glyph in plain.glyphs]
    masks = [rasterise(font, run.glyphs, Pose(64))[0] for run in (plain, reshaped)]
    assert not np.array_equal(*masks) and 0.8 < masks[0].sum() / masks[1].sum() < 1.25
