"""An MMOCR dictionary that is its own content, so that it can travel with the weights."""

import string
import unicodedata
from collections.abc import Mapping, Sequence

from mmocr.models.common import Dictionary
from mmocr.registry import TASK_UTILS

from ocr_common.errors import InputError
from ocr_common.text import DANDAS, INDIC_SCRIPTS, script_characters

PARTS = {
    'digits': string.digits,
    'lower': string.ascii_lowercase,
    'upper': string.ascii_uppercase,
    'punctuation': string.punctuation,
    'space': ' ',
    'indic_punctuation': DANDAS + '₹',
    **{script: script_characters(script) for script in INDIC_SCRIPTS},
}


def name_character(character: str) -> str:
    return f'{character!r} (U+{ord(character):04X} {unicodedata.name(character, "unassigned")})'


@TASK_UTILS.register_module()
class Alphabet(Dictionary):
    """Class 0 is the end token (or CTC's blank). The named `parts` follow, and then `characters`.

    `aliases` says what some classes are written as, for imported alphabets that list a character twice.
    """

    def __init__(
        self, parts: Sequence[str] = (), characters: str = '', aliases: Mapping[str, str] | None = None
    ) -> None:
        if unknown := [part for part in parts if part not in PARTS]:
            raise InputError(f'Unknown alphabet parts {unknown}. Choose from {", ".join(PARTS)}.')
        self.characters = ''.join(dict.fromkeys(''.join(PARTS[part] for part in parts) + characters))
        if not self.characters:
            raise InputError('The alphabet is empty. Give it `parts` or `characters`.')
        # What `Dictionary.__init__` would set, had it a file to read.
        self.end_token, self.end_idx, self.with_end = '<EOS>', 0, True
        self.with_start = self.with_padding = self.with_unknown = self.same_start_end = False
        self.start_idx = self.padding_idx = self.unknown_idx = None
        self._dict = [self.end_token, *self.characters]
        self._written = [(aliases or {}).get(character, character) for character in self._dict]
        self._char2idx = {character: index for index, character in enumerate(self._dict)}

    def idx2str(self, index: Sequence[int]) -> str:
        return ''.join(self._written[number] for number in index)

    def as_learnt(self, text: str) -> str:
        """What a model is to make of a canonical label."""
        return text

    def unknown_characters(self, text: str) -> list[str]:
        return [character for character in dict.fromkeys(text) if character not in self._char2idx]

    def label_faults(self, text: str, max_length: int) -> list[str]:
        """Why a canonical label cannot be trained on; empty if it can."""
        faults = [f'unknown character {name_character(c)}' for c in self.unknown_characters(text)]
        if len(text) > max_length:
            faults.append(f'longer than {max_length} characters')
        return faults if text else ['empty']
