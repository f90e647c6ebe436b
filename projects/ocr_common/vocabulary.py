"""The commonest words of the languages that wordfreq knows. A doubtful reading is seldom one of them by chance."""

import string
from functools import cache

from wordfreq import get_frequency_dict

from ocr_common.text import DANDAS, LANGUAGE_SCRIPTS, script_of_character

LANGUAGE_CODES = {'bengali': 'bn', 'english': 'en', 'hindi': 'hi', 'tamil': 'ta'}
_SHORTEST = 3  # code points


@cache
def _words_in(script: str) -> dict[str, float]:
    """Those that occur once in a million words."""
    codes = [code for language, code in LANGUAGE_CODES.items() if LANGUAGE_SCRIPTS[language] == script]
    return get_frequency_dict(codes[0], 'small') if codes else {}


def is_common(text: str) -> bool:
    word = text.strip(string.punctuation + DANDAS).lower()
    return len(word) >= _SHORTEST and word in _words_in(script_of_character(word[0]))
