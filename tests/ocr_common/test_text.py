import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr_common.alphabet import Alphabet
from ocr_common.synthesis.words import WORD_LISTS
from ocr_common.text import LANGUAGE_SCRIPTS, canonical, script_of

TRICKY = 'अआएरजऱ\u093c\u093e\u0945\u0947\u094dতঅ\u09be\u09c7\u09cdനറൻ\u0d4dੲ\u0a3f\u200c\u200d \u00a0e\u0301'
texts = st.text(TRICKY, max_size=8) | st.text(st.characters(min_codepoint=0x900, max_codepoint=0xD7F), max_size=8)


@given(texts)
def test_canonical_form_is_idempotent_and_ignores_composition(text):
    assert canonical(canonical(text)) == canonical(text) == canonical(unicodedata.normalize('NFD', text))


@pytest.mark.parametrize(
    ('one', 'other'),
    [
        ('\u095b', 'ज\u093c'),
        ('അവന\u0d4d\u200d', 'അവൻ'),
        ('ক\u09c7\u09be', 'ক\u09cb'),
        ('தமிழ்\u200c', 'தமிழ்'),
        (' नई  दिल्ली ', 'नई दिल्ली'),
        ('अ\u093eम', 'आम'),
        ('ত\u09cd\u200d', 'ৎ'),
    ],
)
def test_equivalent_spellings_agree(one, other):
    assert canonical(one) == canonical(other)


@pytest.mark.parametrize(('one', 'other'), [('कील', 'काल'), ('ज', '\u095b'), ('അവന്', 'അവൻ'), ('র', 'ৰ'), ('१', '1')])
def test_different_words_stay_different(one, other):
    assert canonical(one) != canonical(other)


@pytest.mark.parametrize(('language', 'script'), LANGUAGE_SCRIPTS.items())
def test_word_lists_are_canonical_and_fit_their_alphabets(language, script):
    text = (WORD_LISTS / f'{language}.txt').read_text('utf-8').strip().replace('\n', ' ')
    assert canonical(text) == text
    assert script_of(text[:500]) == script
    assert Alphabet(['lower' if script == 'Latin' else script, 'space']).unknown_characters(text) == []
