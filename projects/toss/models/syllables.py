"""Indic writing order is not drawing order: signs stand before, around or under their consonant."""

import unicodedata
from collections.abc import Sequence

import regex
from mmocr.registry import TASK_UTILS

from ocr_common.alphabet import Alphabet
from ocr_common.text import INDIC_SCRIPTS, NO_SCRIPT, block_start, script_of_character

#: Each script's letter KA, which stands for any of its syllables.
STAND_INS = {script: chr(block_start(script) + 0x15) for script in INDIC_SCRIPTS}
#: A step goes to the next letter, to any side within a syllable, or to the next stand-in.
ONWARDS, AROUND, EVENLY = range(3)
# Tamil alone writes its virama out, instead of joining the consonants.
_SYLLABLE = regex.compile(r'(?:.\p{M}*?(?!\u0bcd)\p{ccc=Virama}(?=\p{L}))*.\p{M}*', regex.DOTALL)
# Vowel signs that are drawn beside their consonant, and as wide: Bengali, Odia, Tamil and Malayalam.
_WIDE_SIGNS = frozenset('\u09c7\u09c8\u0b47\u0bbe\u0bc6\u0bc7\u0bc8\u0bd7\u0d02\u0d3e\u0d46\u0d47\u0d48\u0d57')
_PUNCTUATION = str.maketrans('।॥₹', '||$')


def step_kinds(text: str, alphabet: Alphabet) -> list[int]:
    """For each character, the kind of step that leads to it from the one before."""
    if text.isascii():
        return [ONWARDS] * len(text)
    if isinstance(alphabet, SyllableAlphabet):
        return [EVENLY if stands_in(character, alphabet) else ONWARDS for character in text]
    return [AROUND if place else ONWARDS for syllable in _SYLLABLE.findall(text) for place in range(len(syllable))]


def stands_in(text: str, alphabet: Alphabet) -> bool:
    """Whether a model's text only stands for an Indic word, and so is not for a user to see."""
    return isinstance(alphabet, SyllableAlphabet) and any(character in text for character in STAND_INS.values())


@TASK_UTILS.register_module()
class SyllableAlphabet(Alphabet):
    """Spells `parts` out, but knows of an Indic word only its script and how many syllables wide it is.

    That is enough to find the word, and is learnt from far fewer images than its letters are. A recogniser reads it.
    """

    def __init__(self, parts: Sequence[str] = (), characters: str = '') -> None:
        super().__init__(parts, characters + ''.join(STAND_INS.values()))

    def as_learnt(self, text: str) -> str:
        if text.isascii():
            return text
        units = []
        for syllable in _SYLLABLE.findall(text.translate(_PUNCTUATION)):
            script = script_of_character(syllable[0])
            if script in ('Latin', NO_SCRIPT):
                units.append(syllable)
            else:
                signs = sum(sign in _WIDE_SIGNS for sign in unicodedata.normalize('NFD', syllable))
                units.append(STAND_INS[script] * (1 + signs))
        return ''.join(units)

    def label_faults(self, text: str, max_length: int) -> list[str]:
        return super().label_faults(self.as_learnt(text), max_length)
