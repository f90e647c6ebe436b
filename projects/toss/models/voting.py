"""One word for each place, from many readings of it: at several levels, in several outlines, by two readers."""

from collections.abc import Sequence

import numpy as np

from ocr_common.vocabulary import is_common
from toss.models.postprocessor import Word, contests, overlapping, suppress

_LEAST_PRESENCE = 0.05  # since the recogniser reads words that the spotter cannot
_LONG = 6  # characters; a short text is more easily read into a pattern
_SURE = 0.9
_POWER, _COMMON_POWER = 2, 2 / 3  # of a reading's probability


def outranked(words: Sequence[Word], max_overlap: float) -> set[int]:
    """The spotter's words that lose their place to one that it is sure of. Reading them again would gain nothing."""
    pairs = contests(words, overlapping(words, max_overlap))
    return {loser for winner, loser in pairs if words[winner].score >= _SURE}


def vote(word: Word, presence: float) -> Word:
    """The reading, with its weight as its score."""
    power = _COMMON_POWER if word.text.isascii() and is_common(word.text) else _POWER
    return word._replace(score=word.text_score**power * (presence + _LEAST_PRESENCE) ** 0.5)


def elect(votes: Sequence[Word], max_overlap: float) -> list[Word]:
    """Overlapping votes for one text add up, whatever their case. Scores are in 0..1, the surest first."""
    votes = sorted(votes, key=lambda word: -word.score)
    weights, texts = np.array([word.score for word in votes]), np.array([word.text.lower() for word in votes], object)
    first, second = pairs = overlapping(votes, max_overlap)
    agree, support = texts[first] == texts[second], weights.copy()
    np.add.at(support, first[agree], weights[second[agree]])
    np.add.at(support, second[agree], weights[first[agree]])
    # Rounded, so that of votes with the same supporters the weightiest gives the case and the outline.
    winners = suppress([word._replace(score=total) for word, total in zip(votes, support.round(6))], pairs)
    odds = [float(word.score) * min(len(word.text), _LONG) ** 0.5 for word in winners]
    scored = (word._replace(score=each / (1 + each)) for word, each in zip(winners, odds))
    return sorted(scored, key=lambda word: -word.score)
