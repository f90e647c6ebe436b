"""Replacing readings by the nearest words of a lexicon."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ocr_common.errors import InputError
from ocr_common.labels import read_lexicon, read_lines
from ocr_common.text import canonical

MAX_DISTANCE = 0.4  # SPTS's rule, as a share of the longer word
_BLOCK = 256  # readings compared at once, to bound memory


class Lexicon:
    """Case is ignored in the search. `pairs` is a file of an entry, a space, and its spelling in the ground truth."""

    def __init__(self, path: str | Path, pairs: str | Path | None = None) -> None:
        self.spellings = read_lexicon(Path(path))
        self.entries = [entry.upper() for entry in self.spellings]
        if pairs is not None:
            renamed = dict(_split_pair(canonical(line), number, pairs) for number, line in read_lines(Path(pairs)))
            self.spellings = [renamed.get(entry, spelling) for entry, spelling in zip(self.entries, self.spellings)]

    def nearest(self, texts: Sequence[str], max_distance: float | None = MAX_DISTANCE) -> list[str | None]:
        """None for a text that is `max_distance` or more from every entry."""
        wanted, found = list(dict.fromkeys(text.upper() for text in texts)), {}
        for start in range(0, len(wanted), _BLOCK):
            block = wanted[start : start + _BLOCK]
            distances = process.cdist(block, self.entries, scorer=Levenshtein.normalized_distance, workers=-1)
            for text, best, distance in zip(block, distances.argmin(1), distances.min(1)):
                near = max_distance is None or distance < np.float32(max_distance) - 1e-6
                found[text] = self.spellings[best] if near else None
        return [found[text.upper()] for text in texts]


def _split_pair(line: str, number: int, path: str | Path) -> tuple[str, str]:
    parts = line.split(' ')
    if len(parts) < 2:
        raise InputError(f'{path}, line {number}: expected a lexicon entry, a space, and its spelling.')
    half = len(parts) // 2 if len(parts) % 2 == 0 and len(parts) > 2 else 1  # CTW1500 pairs whole lines
    return ' '.join(parts[:half]).upper(), ' '.join(parts[half:])
