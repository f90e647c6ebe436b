"""One alphabet for nine scripts, and what a script or a language allows."""

from collections.abc import Sequence

from mmocr.registry import TASK_UTILS

from ocr_common.alphabet import Alphabet, name_character
from ocr_common.text import (
    FIRST_BLOCK,
    INDIC_SCRIPTS,
    NO_SCRIPT,
    SCRIPTS,
    block_start,
    canonical,
    script_characters,
    script_of_character,
)

_UNFOLD = {
    script: {ord(c) - block_start(script) + FIRST_BLOCK: ord(c) for c in script_characters(script)}
    for script in INDIC_SCRIPTS
}
_FOLD = {native: folded for table in _UNFOLD.values() for folded, native in table.items()}
_SCRIPT_NUMBERS = {native: number for number, table in enumerate(_UNFOLD.values()) for native in table.values()}
_LATIN = SCRIPTS.index('Latin')


def fold(text: str) -> str:
    """Every Indic letter as the Devanagari one at the same place in its Unicode block."""
    return text.translate(_FOLD)


@TASK_UTILS.register_module()
class FoldedAlphabet(Alphabet):
    """The nine Indic scripts share their classes, and the model names the script apart. `parts` are added as they are.

    What one script teaches about spelling then serves the others, and the output layer stays small.
    """

    def __init__(self, parts: Sequence[str] = (), characters: str = '') -> None:
        block = ''.join(map(chr, sorted(set(_FOLD.values()))))
        super().__init__(characters=block + fold(Alphabet(parts, characters or block).characters))

    def unknown_characters(self, text: str) -> list[str]:
        return [character for character in dict.fromkeys(text) if fold(character) not in self._char2idx]

    def label_faults(self, text: str, max_length: int) -> list[str]:
        script = script_number(self, text)
        strays = [c for c in dict.fromkeys(text) if _SCRIPT_NUMBERS.get(ord(c), script) != script]
        return super().label_faults(text, max_length) + [f'second script: {name_character(c)}' for c in strays]

    def str2idx(self, string: str) -> list[int]:
        return super().str2idx(fold(string))


def script_count(alphabet: Alphabet) -> int:
    return len(SCRIPTS) if isinstance(alphabet, FoldedAlphabet) else 1


def script_number(alphabet: Alphabet, text: str) -> int:
    """The start token of a word. Words without an Indic letter start as Latin."""
    if not isinstance(alphabet, FoldedAlphabet):
        return 0
    return next((_SCRIPT_NUMBERS[ord(c)] for c in text if ord(c) in _SCRIPT_NUMBERS), _LATIN)


def written(alphabet: Alphabet, character: str, script: int) -> str:
    """What a class stands for after a start token: nothing, if that script has no such letter."""
    if not isinstance(alphabet, FoldedAlphabet) or script_of_character(character) != INDIC_SCRIPTS[0]:
        return character
    native = _UNFOLD.get(SCRIPTS[script], {}).get(ord(character))
    return chr(native) if native else ''


def spell(alphabet: Alphabet, ids: Sequence[int], script: int) -> str:
    text = alphabet.idx2str(list(ids))
    return canonical(text.translate(_UNFOLD.get(SCRIPTS[script], {})) if isinstance(alphabet, FoldedAlphabet) else text)


def allowed_classes(alphabet: Alphabet, only: str | None) -> list[list[bool]]:
    """[scripts, C]: the classes that may follow each start token, if letters must be of the script `only`."""
    rows = [[written(alphabet, c, script) for c in alphabet.characters] for script in range(script_count(alphabet))]
    return [
        [True] + [bool(c) and (not only or script_of_character(c) in (only, NO_SCRIPT)) for c in row] for row in rows
    ]
