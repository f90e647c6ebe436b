"""The scripts and languages, and the one Unicode form in which labels and predictions are compared."""

import unicodedata
from collections import Counter
from functools import cache

import regex

from ocr_common.errors import InputError

# In the order of their Unicode blocks, which are parallel: the same offset is the same letter.
INDIC_SCRIPTS = ('Devanagari', 'Bengali', 'Gurmukhi', 'Gujarati', 'Oriya', 'Tamil', 'Telugu', 'Kannada', 'Malayalam')
SCRIPTS = (*INDIC_SCRIPTS, 'Latin')
NO_SCRIPT = 'Common'  # digits and punctuation
FIRST_BLOCK, BLOCK_SIZE = 0x900, 0x80
DANDAS = '।॥'  # all the scripts borrow these from the Devanagari block

LANGUAGE_SCRIPTS = {
    'bengali': 'Bengali',
    'gujarati': 'Gujarati',
    'hindi': 'Devanagari',
    'kannada': 'Kannada',
    'malayalam': 'Malayalam',
    'marathi': 'Devanagari',
    'odia': 'Oriya',
    'punjabi': 'Gurmukhi',
    'tamil': 'Tamil',
    'telugu': 'Telugu',
    'english': 'Latin',
}
_LANGUAGE_SPELLINGS = {'oriya': 'odia', 'bangla': 'bengali', 'gurmukhi': 'punjabi', 'latin': 'english'}

# Letters that were written with a joiner before Unicode gave them a spelling of their own.
_JOINED = {f'{base}\u0d4d\u200d': chillu for base, chillu in zip('ണനരലളക', 'ൺൻർൽൾൿ')}
_JOINED |= {'ত\u09cd\u200d': 'ৎ', 'र\u094d\u200d': 'ऱ\u094d'}
# Sequences that look exactly like one letter, and that NFC leaves apart.
_LOOK_ALIKES = {
    'अ\u093e': 'आ', 'अ\u094b': 'ओ', 'अ\u094c': 'औ', 'अ\u0949': 'ऑ', 'अ\u0945': 'ॲ',
    'आ\u0947': 'ओ', 'आ\u0948': 'औ', 'आ\u0945': 'ऑ', 'ए\u0947': 'ऐ', 'ए\u0945': 'ऍ',
    '\u093e\u0947': '\u094b', '\u093e\u0948': '\u094c', '\u093e\u0945': '\u0949',
    'অ\u09be': 'আ', 'ଅ\u0b3e': 'ଆ',
    'ਅ\u0a3e': 'ਆ', 'ਅ\u0a48': 'ਐ', 'ਅ\u0a4c': 'ਔ', 'ੲ\u0a3f': 'ਇ', 'ੲ\u0a40': 'ਈ', 'ੲ\u0a47': 'ਏ',
    'ੳ\u0a41': 'ਉ', 'ੳ\u0a42': 'ਊ', 'ੳ\u0a4b': 'ਓ',
    'અ\u0abe': 'આ', 'અ\u0ac7': 'એ', 'અ\u0ac8': 'ઐ', 'અ\u0acb': 'ઓ', 'અ\u0acc': 'ઔ',
    'આ\u0ac7': 'ઓ', 'આ\u0ac8': 'ઔ', '\u0abe\u0ac7': '\u0acb', '\u0abe\u0ac8': '\u0acc',
    'ൻ\u0d4dറ': 'ന\u0d4dറ',
}  # fmt: skip
_JOINED_PATTERN = regex.compile('|'.join(_JOINED))
_LOOK_ALIKE_PATTERN = regex.compile('|'.join(_LOOK_ALIKES))
_INVISIBLE = regex.compile('[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]')
_LATIN_LETTER = regex.compile(r'\p{Latin}')


def canonical(text: str) -> str:
    """NFC with one spelling for each letter, no invisible characters, and single inner spaces."""
    if not text.isascii():
        text = _JOINED_PATTERN.sub(lambda found: _JOINED[found[0]], unicodedata.normalize('NFC', text))
        text, merged = _INVISIBLE.sub('', text), 1
        while merged:
            text = unicodedata.normalize('NFC', text)
            text, merged = _LOOK_ALIKE_PATTERN.subn(lambda found: _LOOK_ALIKES[found[0]], text)
    return ' '.join(text.split())


def block_start(script: str) -> int:
    return FIRST_BLOCK + BLOCK_SIZE * INDIC_SCRIPTS.index(script)


@cache
def script_of_character(character: str) -> str:
    block = (ord(character) - FIRST_BLOCK) // BLOCK_SIZE
    if 0 <= block < len(INDIC_SCRIPTS) and character not in DANDAS:
        return INDIC_SCRIPTS[block]
    return 'Latin' if _LATIN_LETTER.match(character) else NO_SCRIPT


def script_of(text: str) -> str:
    """The script of most of the letters."""
    counts = Counter(map(script_of_character, text))
    del counts[NO_SCRIPT]
    return counts.most_common(1)[0][0] if counts else NO_SCRIPT


def script_characters(script: str) -> str:
    """Every character of an Indic script that canonical text can hold."""
    block = map(chr, range(block_start(script), block_start(script) + BLOCK_SIZE))
    return ''.join(c for c in block if unicodedata.name(c, '') and canonical(c) == c and c not in DANDAS)


def language_name(name: str) -> str:
    """This project's spelling of a language's name, as a data set or a user gives it."""
    name = name.strip().lower()
    return _LANGUAGE_SPELLINGS.get(name, name)


def script_of_language(language: str) -> str:
    if language_name(language) not in LANGUAGE_SCRIPTS:
        raise InputError(f'Unknown language {language!r}. Choose from {", ".join(LANGUAGE_SCRIPTS)}.')
    return LANGUAGE_SCRIPTS[language_name(language)]
