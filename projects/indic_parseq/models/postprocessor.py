"""From logits to text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mmocr.registry import MODELS
from torch import Tensor

from indic_parseq.models.alphabet import spell
from ocr_common.alphabet import Alphabet


class Reading(NamedTuple):
    text: str
    score: float  # the probability of the whole word: its script, its characters and its end


def best_of(owners: Sequence[int], readings: Sequence[Reading], odds: Sequence[float] | None = None) -> list[Reading]:
    """The likeliest reading of each owner, in the owners' order. `odds` weigh the readings."""
    weighed = [reading.score * weight for reading, weight in zip(readings, odds or [1] * len(readings))]
    return list({owner: reading for owner, _, reading in sorted(zip(owners, weighed, readings))}.values())


def word_log_prob(log_probs: Tensor, ids: Tensor) -> Tensor:
    """log_probs [B, T, C] and ids [B, T] -> [B], up to and including the first end token."""
    ends = (ids == 0).long()
    return log_probs.gather(2, ids[..., None])[..., 0].masked_fill(ends.cumsum(1) - ends > 0, 0).sum(1)


@MODELS.register_module()
class PARSeqPostprocessor:
    def __init__(self, dictionary: Alphabet, **_: Any) -> None:
        self.alphabet = dictionary

    def __call__(self, logits: Tensor, script: Tensor, script_log_prob: Tensor) -> list[Reading]:
        """logits [B, T, C]; the others are [B]."""
        ids = logits.argmax(-1)
        scores = (word_log_prob(logits.log_softmax(-1), ids) + script_log_prob).exp()
        return [
            Reading(spell(self.alphabet, row[: [*row, 0].index(0)], number), score)
            for row, number, score in zip(ids.tolist(), script.tolist(), scores.tolist())
        ]
