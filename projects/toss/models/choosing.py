"""Which of a spoken word's candidates a photo shows."""

from collections.abc import Mapping, Sequence

from rapidfuzz.distance import Indel

_UNSEEN = 2.5  # the reader's loss per character from which a word is not there
_RESPELLING_DISTANCE, _RESPELLING_COST = 0.4, 3.0


def choose(candidates: Sequence[str], losses: Mapping[str, float], readings: Sequence[str] = ()) -> str:
    """The candidate that the reader sees best, or the first if it sees none. `losses` are per character.

    Whisper cannot spell the names that it does not know, so one of the photo's own `readings` may win if it is near
    a candidate and clearly the better.
    """

    def evidence(text: str) -> float:
        return (_UNSEEN - losses[text]) * len(text)

    ranked = [(evidence(text) - rank, text) for rank, text in enumerate(candidates)]
    for reading in readings:
        distance = min(Indel.normalized_distance(reading, text) for text in candidates)
        if distance <= _RESPELLING_DISTANCE:
            ranked.append((evidence(reading) - _RESPELLING_COST * distance * len(reading) - 1, reading))
    score, best = max(ranked)
    return best if score > 0 else candidates[0]
