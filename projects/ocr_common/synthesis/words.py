"""Words as signs have them: dictionary words, names that are in no dictionary, numbers and punctuation."""

import math
import random
import string
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path

import regex

from ocr_common.text import block_start, canonical, language_name, script_of_language

WORD_LISTS = Path(__file__).parents[1] / 'assets' / 'words'
_SYLLABLE = regex.compile(r'(?:.\p{M}*?\p{ccc=Virama})*.\p{M}*')
_SUFFIXES = ',,,,,......::!!?;)-'
_FRAMES = ('({})', '({}', '"{}"', "'{}'", '-{}', '*{}', '[{}]')
_NUMBER_FRAMES = ('{}%', '${}', '#{}', '+{}', '{}/-')


def is_held_out(word: str) -> bool:
    """One word in fifty is kept from training, so that tests are on unseen words."""
    return zlib.crc32(word.lower().encode()) % 50 == 0


@cache
def _words_by_length(language: str, held_out: bool) -> list[list[str]]:
    groups = defaultdict(list)
    for word in (WORD_LISTS / f'{language}.txt').read_text('utf-8').split():
        if is_held_out(word) == held_out:
            groups[len(word)].append(word)
    return [groups[length] for length in sorted(groups)]


class WordSampler:
    """`held_out` gives only dictionary words that a training sampler never gives.

    Half of the other samplers' dictionary words come from `common`, if it is given, and most often from its start.
    """

    def __init__(self, language: str, max_length: int, held_out: bool = False, common: Sequence[str] = ()) -> None:
        self._common = () if held_out else common
        self.script, self.max_length, self.held_out = script_of_language(language), max_length, held_out
        groups = _words_by_length(language_name(language), held_out)
        self._groups = [group for group in groups if len(group[0]) <= max_length]
        # Signs have shorter words than dictionaries do.
        self._weights = list(accumulate(len(g) ** 0.5 * math.exp(-len(g[0]) / 4.5) for g in self._groups))

    def _listed(self, rng: random.Random) -> str:
        if self._common and rng.random() < 0.5:
            return self._common[int(len(self._common) * rng.random() ** 2)].lower()
        return rng.choice(rng.choices(self._groups, cum_weights=self._weights)[0])

    def _invented(self, rng: random.Random) -> str:
        if self.script == 'Latin':
            if (kind := rng.random()) < 0.2:  # a number plate or a postcode
                groups = ((string.ascii_lowercase, string.digits) * 2)[: rng.randint(2, 4)]
                return ''.join(c for group in groups for c in rng.choices(group, k=rng.randint(1, 3)))
            if kind < 0.55:
                return ''.join(rng.choices(string.ascii_lowercase * 2 + string.digits, k=rng.randint(1, 6)))
            joint = rng.choice(('', '', '', '', '-', '.', '/', '&', '@', '_'))
            return self._listed(rng)[: rng.randint(2, 5)] + joint + self._listed(rng)[-rng.randint(2, 4) :]
        word = ''
        for piece in range(rng.choice((1, 2, 2, 2, 3))):
            syllables = _SYLLABLE.findall(self._listed(rng))
            start = rng.randrange(len(syllables)) if piece else 0
            word += ''.join(syllables[start : start + rng.randint(1, 2)]) + ('.' if rng.random() < 0.03 else '')
        ends_in_consonant = 0x15 <= ord(word[-1]) - block_start(self.script) <= 0x39
        if ends_in_consonant and self.script in ('Tamil', 'Telugu', 'Kannada', 'Malayalam') and rng.random() < 0.3:
            word += chr(block_start(self.script) + 0x4D)  # these scripts end loan words with a virama
        return word

    def _number(self, rng: random.Random) -> str:
        native = self.script in ('Devanagari', 'Bengali', 'Gujarati', 'Gurmukhi', 'Oriya', 'Kannada')
        zero = block_start(self.script) + 0x66 if native and rng.random() < 0.7 else ord('0')
        digits = [chr(zero + rng.randrange(10)) for _ in range(rng.choice((1, 2, 2, 3, 3, 4, 4, 6, 10)))]
        if len(digits) > 1 and rng.random() < 0.25:
            digits.insert(rng.randrange(1, len(digits)), rng.choice('-./,:'))
        return (rng.choice(_NUMBER_FRAMES) if rng.random() < 0.08 else '{}').format(''.join(digits))

    def sample(self, rng: random.Random, punctuation: float = 0.08) -> str:
        """A canonical word; English comes in lower case."""
        if self.held_out:
            return self._listed(rng)
        while True:
            word = rng.choices((self._listed, self._invented, self._number), (68, 25, 7))[0](rng)
            if is_held_out(word):
                continue
            if rng.random() < punctuation:
                word = word + rng.choice(_SUFFIXES) if rng.random() < 0.8 else rng.choice(_FRAMES).format(word)
            elif self.script == 'Latin' and rng.random() < punctuation / 4:
                word = rng.choice((word + "'s", word + "'s", '&'))
            if len(word := canonical(word)) <= self.max_length:
                return word


def in_case(word: str, style: str) -> str:
    """`style` is upper, title or lower."""
    return word.upper() if style == 'upper' else word[:1].upper() + word[1:] if style == 'title' else word


def random_case(rng: random.Random) -> str:
    return rng.choices(('upper', 'title', 'lower'), (45, 33, 22))[0]
