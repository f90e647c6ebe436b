"""How likely a text is as a word of any language, from the counts of runs of letters in word lists."""

from collections.abc import Iterable, Sequence

import numpy as np
import regex
import torch
from torch import Tensor, nn

from ocr_common.vocabulary import is_common

_LONGEST_RUN = 5
_GAP = ' '  # stands for a word's two ends, and for every character that is not a letter
_NOT_LETTER = regex.compile(r'[^\p{L}\p{M}]')
_GAP_AFTER_GAP = 0.1  # the probability of a digit or a punctuation mark
_UNSEEN = 0.01  # that of a letter without a context
_SMOOTHING = 15.0  # as many sightings as a shorter context is worth
_WEIGHT, _LETTER_ALLOWANCE = 0.4, 1.5  # against the network; and in nats, so that short texts are not favoured
_COMMON_ODDS = 4
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# An entry of the table is a run's hash, whose last bits are replaced by the logarithm of its count.
_COUNT_BITS, _COUNT_BASE = 0b111111, 1.25


def _runs(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The texts in a row, each followed by a gap, and with one before the first.

    Gives the hashes [_LONGEST_RUN, N] of the runs that end at each place, the gaps [N], and the texts' first places.
    """
    pieces = [_NOT_LETTER.sub(_GAP, text.lower()) + _GAP for text in texts]
    points = np.frombuffer(''.join([_GAP, *pieces]).encode('utf-32-le'), np.uint32).astype(np.uint64)
    hashes = [points * _MULTIPLIER]
    for _ in range(1, _LONGEST_RUN):
        hashes.append((np.roll(hashes[-1], 1) ^ points) * _MULTIPLIER)
    starts = np.cumsum([1, *map(len, pieces[:-1])])
    return (np.stack(hashes) >> np.uint64(32)).astype(np.int32) & ~_COUNT_BITS, points == ord(_GAP), starts


def _within_words(gaps: np.ndarray) -> np.ndarray:
    """[_LONGEST_RUN, N]: whether a run has gaps at its ends at most."""
    inner = [np.roll(gaps, back) for back in range(1, _LONGEST_RUN - 1)]
    return ~np.logical_or.accumulate([np.zeros_like(gaps)] * 2 + inner)


def count_runs(word_lists: Iterable[Sequence[str]], most_from_each: int) -> Tensor:
    """The table of a `SpellingPrior`, from the commonest runs of each language's list."""
    kept = []
    for words in word_lists:
        hashes, gaps, _ = _runs(words)
        own = np.stack(np.unique(hashes[_within_words(gaps)], return_counts=True))
        kept.append(own[:, np.argsort(-own[1], kind='stable')[:most_from_each]])
    hashes, counts = np.hstack(kept)
    keys, places = np.unique(hashes, return_inverse=True)
    levels = np.emath.logn(_COUNT_BASE, np.bincount(places, counts)).round().clip(max=_COUNT_BITS)
    return torch.from_numpy((keys + levels).astype(np.int32))


class SpellingPrior(nn.Module):
    """A character n-gram model. Its table travels with the weights, and most models' is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.table = np.zeros(0, np.int32)

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(self.table)

    def set_extra_state(self, state: Tensor) -> None:
        self.table = state.cpu().numpy()

    def _counts(self, hashes: np.ndarray) -> np.ndarray:
        entries = self.table.take(self.table.searchsorted(hashes), mode='clip')
        return _COUNT_BASE ** (entries & _COUNT_BITS) * (entries & ~_COUNT_BITS == hashes)

    def odds(self, texts: Sequence[str]) -> np.ndarray:
        """What to multiply the network's probability of each text by, to choose between them."""
        hashes, gaps, starts = _runs(texts)
        counts = self._counts(hashes)
        contexts = np.roll(counts[:-1], 1, 1) * _within_words(gaps)[1:]
        chances = np.full(len(gaps), _UNSEEN)
        for count, context in zip(counts[1:], contexts):
            chances = (np.minimum(count, context) + _SMOOTHING * chances) / (context + _SMOOTHING)
        chances[gaps & np.roll(gaps, 1)] = _GAP_AFTER_GAP
        spelt = np.exp(_WEIGHT * np.add.reduceat(np.log(chances) + _LETTER_ALLOWANCE, starts))
        return spelt * np.where(list(map(is_common, texts)), _COMMON_ODDS, 1)
