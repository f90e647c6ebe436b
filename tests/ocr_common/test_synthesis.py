import pickle

import numpy as np
import pytest

from indic_parseq.datasets import SyntheticWordDataset
from ocr_common.errors import InputError
from ocr_common.synthesis.fonts import BUNDLED_FONTS, FontSet, open_font
from ocr_common.synthesis.words import WORD_LISTS, is_held_out
from ocr_common.text import LANGUAGE_SCRIPTS, NO_SCRIPT, canonical, script_of
from toss.datasets import SyntheticPageDataset


def test_text_is_shaped():
    font = open_font(BUNDLED_FONTS / 'Devanagari' / 'NotoSansDevanagari-Regular.ttf')
    assert len(font.shape('क्ष').glyphs) == 1
    assert font.shape('कि').glyphs[1].number == font.shape('क').glyphs[0].number  # the vowel sign is drawn first
    assert font.shape('ि') is None
    assert font.shape('தமிழ்') is None


@pytest.mark.parametrize(('language', 'script'), LANGUAGE_SCRIPTS.items())
def test_every_bundled_font_draws_its_language(language, script):
    words = (WORD_LISTS / f'{language}.txt').read_text('utf-8').split()[::300]
    for font in FontSet(script).fonts:
        assert sum(font.shape(word) is not None for word in words) > 0.8 * len(words), font.path


def test_words_follow_from_their_index_and_test_words_are_unseen():
    training, testing = SyntheticWordDataset(), SyntheticWordDataset(test_mode=True)
    for index in range(220):
        seen, unseen = (words[index] for words in (training, testing))
        text = seen['instances'][0]['text']
        assert text == canonical(text) and script_of(text) in (LANGUAGE_SCRIPTS[seen['language']], NO_SCRIPT)
        assert is_held_out(unseen['instances'][0]['text'])
    assert np.array_equal(pickle.loads(pickle.dumps(training))[7]['img'], training[7]['img'])
    assert not np.array_equal(SyntheticWordDataset(seed=1)[7]['img'], training[7]['img'])


def test_a_folder_of_fonts_is_used_only_for_the_scripts_that_it_writes():
    assert len(FontSet('Tamil', [BUNDLED_FONTS / 'Tamil', BUNDLED_FONTS / 'Oriya']).fonts) == 2 * len(
        FontSet('Tamil').fonts
    )
    with pytest.raises(InputError, match='writes Tamil'):
        FontSet('Tamil', [BUNDLED_FONTS / 'Oriya'], bundled=False)


def test_only_test_pages_say_where_their_words_are():
    training = [word for index in range(10) for word in SyntheticPageDataset()[index]['instances']]
    assert training and all(word.keys() == {'text', 'ignore'} for word in training)
    pages = SyntheticPageDataset(
        test_mode=True, difficulty=0, size=(256, 96), words=(1, 1), text_size=(24, 30), blank=0
    )
    for page in map(pages.__getitem__, range(10)):
        left, top, right, bottom = np.round(page['instances'][0]['bbox']).astype(int).clip(0)
        edges = np.abs(np.diff(page['img'].astype(int), axis=1)).sum(2)
        assert edges[top:bottom, left:right].mean() > 1.5 * edges.mean()
