"""From the network's output at each level of the pyramid to the words of each photo."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import shapely
import torch
from mmengine.structures import InstanceData
from mmocr.registry import MODELS
from torch import Tensor, nn

from ocr_common.alphabet import Alphabet
from ocr_common.text import canonical
from toss.models.outlines import area_outline, band_outline, shapes_of
from toss.models.structures import Spots
from toss.models.targets import CaseFolder


class Word(NamedTuple):
    text: str
    score: float
    text_score: float
    point: np.ndarray  # [2]
    polygon: np.ndarray  # [vertices, 2]
    query: int = -1

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> Self:
        return self._replace(point=move(self.point), polygon=move(self.polygon))


def in_photo(sample: Any, level: int, points: np.ndarray) -> np.ndarray:
    """[..., 2] in a level's pixels -> [..., 2]"""
    size = np.array(sample.ori_shape[1::-1])
    return (points * (size / sample.level_shapes[level][::-1])).clip(0, size)


def as_instances(words: Sequence[Word]) -> InstanceData:
    """The fields that MMOCR's detection and spotting tools expect, and `points`."""
    return InstanceData(
        texts=[word.text for word in words],
        scores=torch.tensor([word.score for word in words]),
        text_scores=[word.text_score for word in words],
        points=torch.from_numpy(np.array([word.point for word in words], np.float32).reshape(-1, 2)),
        polygons=[word.polygon.astype(np.float32).ravel() for word in words],
    )


def words_of(instances: InstanceData) -> list[Word]:
    polygons = [polygon.reshape(-1, 2) for polygon in instances.polygons]
    columns = (instances.texts, instances.scores.tolist(), instances.text_scores, instances.points.numpy(), polygons)
    return list(map(Word, *columns))


Pairs = tuple[np.ndarray, np.ndarray]  # of indices


def overlapping(words: Sequence[Word], max_overlap: float) -> Pairs:
    """The pairs that share more than `max_overlap` of the smaller, the lower index first."""
    shapes = shapes_of([word.polygon for word in words])
    first, second = shapely.STRtree(shapes).query(shapes, 'intersects').reshape(2, -1)
    first, second = first[first < second], second[first < second]
    shared, areas = shapely.area(shapely.intersection(shapes[first], shapes[second])), shapely.area(shapes)
    clash = shared > max_overlap * np.minimum(areas[first], areas[second])
    return first[clash], second[clash]


def contests(words: Sequence[Word], pairs: Pairs) -> list[list[int]]:
    """The winner and the loser of each pair, the strongest winners first.

    A fine level may read part of a word that a coarse one reads whole, so length counts beside the score.
    """
    order = np.argsort([-word.score * len(word.text) ** 0.6 for word in words], kind='stable')
    ranks = np.sort(order.argsort()[np.stack(pairs, 1)])
    return order[ranks[ranks[:, 0].argsort()]].tolist()


def suppress(words: Sequence[Word], pairs: Pairs) -> list[Word]:
    """One of each group of overlapping words, the surest first."""
    dropped = set()
    for winner, loser in contests(words, pairs):
        if winner not in dropped:
            dropped.add(loser)
    return sorted((word for index, word in enumerate(words) if index not in dropped), key=lambda word: -word.score)


@MODELS.register_module()
class TOSSPostprocessor(nn.Module):
    """Keeps the words that score `threshold` or more. Of words that share `max_overlap` of the smaller, one."""

    def __init__(
        self,
        alphabet: Alphabet,
        written_slots: Callable[[Tensor], Tensor],
        text_loss: Callable[[Tensor, Tensor, Tensor], Tensor],
        stride: int,
        threshold: float = 0.5,
        max_overlap: float = 0.4,
    ) -> None:
        super().__init__()
        self.alphabet, self.folder, self.written_slots = alphabet, CaseFolder(alphabet), written_slots
        self.text_loss = text_loss
        self.stride, self.threshold, self.max_overlap = stride, threshold, max_overlap

    def read(self, spots: Spots) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Classes [B, Q, S] and which are written; that text's probability in any case, and its score [B, Q]."""
        # The letter is chosen before its case, so that doubt about the case does not lose the letter.
        log_probs = spots.reading.log_probs
        folded = self.folder(log_probs)
        letters = folded.argmax(-1)
        classes = log_probs.masked_fill(self.folder.small != letters[..., None], -torch.inf).argmax(-1)
        written = self.written_slots(letters)
        slots = torch.arange(letters.shape[-1], device=letters.device)
        written_first = (slots + letters.shape[-1] * ~written).argsort(-1)
        ids = (letters * written).gather(-1, written_first)[..., :-1].flatten(0, 1)
        lengths = (ids > 0).sum(1).clamp(min=1)
        text_scores = (-self.text_loss(folded.flatten(0, 1), ids, lengths) * lengths).exp().view_as(spots.logits)
        # The text branch has judged the reading too, hence the root.
        return classes, written, text_scores, spots.logits.sigmoid() * text_scores.sqrt()

    def level_words(self, spots: Spots, threshold: float) -> list[list[Word]]:
        """For each image, in pixels of the network's input."""
        classes, written, text_scores, scores = self.read(spots)
        image, query = ((scores >= threshold) & written.any(-1)).nonzero().T
        path = spots.reading.path
        trace = spots.points if path is None else path
        columns = (classes, written, scores, text_scores, spots.centres, trace, spots.area)
        words: list[list[Word]] = [[] for _ in scores]
        for owner, number, ids, slots, score, text_score, centre, points, area in zip(
            image.tolist(), query.tolist(), *(column[image, query].cpu().numpy() for column in columns)
        ):
            text = self.alphabet.idx2str(ids[slots].tolist())
            if path is None:
                polygon = area_outline(points[area > 0], self.stride)
            else:
                polygon = band_outline(points, np.flatnonzero(slots), text)
            words[owner].append(Word(canonical(text), float(score), float(text_score), centre, polygon, number))
        return words

    def forward(self, levels: Sequence[Spots], samples: Sequence[Any]) -> Sequence[Any]:
        by_level = [self.level_words(spots, self.threshold) for spots in levels]
        for index, sample in enumerate(samples):
            words = [
                word.moved(partial(in_photo, sample, level))
                for level, found in enumerate(by_level)
                for word in found[index]
                if word.text
            ]
            sample.pred_instances = as_instances(suppress(words, overlapping(words, self.max_overlap)))
        return samples
