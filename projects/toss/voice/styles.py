"""From what Whisper heard to words: spoken whole, spelled in letters, or spelled in the NATO alphabet."""

import math
import string
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import regex
from text_to_num import alpha2digit
from wordfreq import zipf_frequency

from ocr_common.text import canonical

_NATO = (  # noqa: SIM905
    'alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa quebec romeo '
    'sierra tango uniform victor whiskey x-ray yankee zulu'
).split()
_NUMBERS = (  # noqa: SIM905
    'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen '
    'seventeen eighteen nineteen twenty'
).split()
_MARKS = {'dash': '-', 'dot': '.', 'slash': '/', 'apostrophe': "'", 'ampersand': '&'}
_DIGITS = {digit: digit for digit in string.digits} | dict(zip(_NUMBERS, string.digits))
#: What may be said in each spelled style, and the character that it stands for.
SPELLINGS = {
    'letters': {letter: letter for letter in string.ascii_lowercase} | _DIGITS | _MARKS,
    'nato': {word: word[0] for word in (*_NATO, 'alfa', 'juliett', 'whisky')} | {'niner': '9'} | _DIGITS | _MARKS,
}
PROMPTS = {
    'words': 'Words on a shop sign, one at a time: Hotel. Bakery. Street. The. Welcome. Company.',
    'letters': 'Spelled letter by letter: Q, W, E, R, T, Y, 7, B, D, 2, M, N, S, F. Here is the next word.',
    'nato': ', '.join(word.capitalize() for word in _NATO) + ', 1, 2, 3.',
}
_MOST_ALTERNATIVES = 11
# Whisper expects a lone word to be one of these, and signs seldom are.
_EXCLAMATIONS = frozenset('ah aw bye eh ha hey hi hmm huh oh okay ooh ow ugh uh um wait well wow yeah yep'.split())  # noqa: SIM905
_COMMON_ON_SIGNS = frozenset(
    ('to', 'for', 'one', 'by', 'no', 'in', 'sale', 'new', 'road', 'way', 'here')
)  # more so than their homophones
_WORD = regex.compile(r"[\p{L}\p{N}]+(?:['&-][\p{L}\p{N}]+|(?<=\d)[.,:/]\d+)*")


class SpokenWord(NamedTuple):
    """In lower case, which says nothing about the sign's."""

    text: str
    alternatives: list[str]


def plain_words(heard: str) -> list[str]:
    return _WORD.findall(canonical(heard).lower().replace('’', "'"))


@cache
def _homophones() -> dict[str, list[str]]:
    alike: dict[str, list[str]] = defaultdict(list)
    groups = [line.split() for line in (Path(__file__).parent / 'assets' / 'homophones.txt').read_text().splitlines()]
    for group in (*groups, ['and', '&'], *([str(number), word] for number, word in enumerate(_NUMBERS))):
        for word in group:
            alike[word] += group
    return dict(alike)


def _with_alternatives(guesses: Sequence[Sequence[str]]) -> SpokenWord:
    """Each guess is the pieces that Whisper made of one word."""
    # A sign may write a number either way, but mostly in digits.
    written = [form for pieces in guesses for form in (alpha2digit(' '.join(pieces), 'en', 0), ''.join(pieces))]
    written = [form.replace(' ', '') for form in written]
    written += [regex.sub("[-,']", '', form) for form in written]
    candidates = dict.fromkeys(chain(written, *(_homophones().get(form, ()) for form in written)))
    text = next((form for form in _homophones().get(written[1], ()) if form in _COMMON_ON_SIGNS), written[0])
    return SpokenWord(text, [form for form in candidates if form != text][:_MOST_ALTERNATIVES])


def _parted(items: Sequence[str], separator: str | None) -> list[list[str]]:
    return [list(group) for parts, group in groupby(items, lambda item: item == separator) if not parts]


def _sign_log_odds(text: str) -> float:
    """What to add to Whisper's: common words are likelier, up to a point, and it tends to cut long words short."""
    return min(zipf_frequency(text, 'en'), 4) + len(text) / 4 - 4 * (text in _EXCLAMATIONS)


def ranked(guesses: Mapping[str, float]) -> list[str]:
    """Guesses with their log odds -> the likeliest on a sign first. Those that differ only in case or marks add up."""
    if len(plain_words(next(iter(guesses)))) > 2:  # a phrase must not lose to one common word of it
        return list(guesses)
    written = {guess: _with_alternatives([plain_words(guess)]).text for guess in guesses}
    odds: dict[str, float] = defaultdict(float)
    for guess, text in written.items():
        odds[text] += math.exp(guesses[guess] + _sign_log_odds(text))
    return sorted(guesses, key=lambda guess: -odds[written[guess]])


def whole_words(guesses: Sequence[str], separator: str | None, seconds: float) -> list[SpokenWord]:
    """An utterance is one word, which Whisper may break up, unless it is long and every guess has several."""
    readings = [_parted(plain_words(guess), separator) for guess in guesses]
    if separator is None and seconds > 2 and all(len(parts[0]) > 1 for parts in readings if parts):
        readings = [[[word] for part in parts for word in part] for parts in readings]
    agreeing = [parts for parts in readings if len(parts) == len(readings[0])]
    return [_with_alternatives(pieces) for pieces in zip(*agreeing)]


def spoken_terms(style: str, extra: Sequence[str]) -> list[str]:
    """Every way for Whisper to write what may be said."""
    terms = [*SPELLINGS[style], *extra]
    cased = {form for term in terms for form in ((term.upper(),) if len(term) == 1 else (term, term.capitalize()))}
    return [',', '.', '-', *(f' {form}' for form in sorted(cased)), *(form for form in sorted(cased) if len(form) == 1)]


def spelled_words(heard: str, style: str, separator: str) -> list[SpokenWord]:
    spellings = SPELLINGS[style]
    longer = [term for term in (*spellings, separator) if len(term) > 1]
    # Whisper writes letters as capitals, sometimes with nothing between them, and longer terms in small letters.
    forms = [form for term in longer for form in (term, term.capitalize())]
    terms = [term.lower() for term in regex.findall(r'\L<forms>|[A-Z0-9]', heard, forms=forms)]
    words = (''.join(spellings.get(term, '') for term in part) for part in _parted(terms, separator))
    return [SpokenWord(word, []) for word in words if word]
