"""The alignment-guided loss: the places where the alignment finds the words teach the queries."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmocr.registry import MODELS
from torch import Tensor

from toss.models.alignment import SUPPORTED, Alignment, align, pitch_of
from toss.models.loss import TextMatchingModuleLoss
from toss.models.structures import CharacterMap, Spots
from toss.models.targets import CaseFolder, Label, Words

_RANK_PENALTY = 0.5
_NEAREST_QUERIES = 3
_FAR = 8.0


def bands(chains: Tensor, lengths: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
    """A soft band along each chain, summing to 1 over the grid [N, L], and its middle [N, 2]."""
    along = torch.linspace(0, 1, 5, device=grid.device) * (lengths[:, None] - 1)
    before, after = (chains.gather(1, end.long()[..., None].expand(-1, -1, 2)) for end in (along.floor(), along.ceil()))
    knots = torch.lerp(before, after, along.frac()[..., None])
    step_x, step_y = knots.diff(dim=1).split(1, -1)
    dx, dy = grid[:, 0] - knots[:, :-1, :1], grid[:, 1] - knots[:, :-1, 1:]
    share = ((dx * step_x + dy * step_y) / (step_x.square() + step_y.square() + 1e-3)).clamp(0, 1)
    squared_distance = ((dx - share * step_x).square() + (dy - share * step_y).square()).amin(1)
    thickness = (pitch_of(chains, lengths) / 4).clamp(min=4)[:, None]
    band = (squared_distance / (-2 * thickness.square())).clamp(min=-40).softmax(-1)
    return band, (knots[:, 0] + 2 * knots[:, 2] + knots[:, 4]) / 4


def candidate_words(labels: Sequence[Label], alphabet: Any, device: torch.device) -> Words:
    """Every candidate of every label as a word of its own."""
    return Words(
        [label._replace(candidates=(text,)) for label in labels for text in label.candidates], alphabet, device
    )


@torch.no_grad()
def evidence(characters: CharacterMap, words: Words, folder: CaseFolder) -> Tensor:
    """How much better each word explains the map than chance does, in the order that the words were given."""
    scores = align(characters, words, folder, apart=False).log_likelihood - SUPPORTED * words.lengths
    return scores[torch.tensor(words.order, dtype=torch.long).argsort()]


def best_candidates(labels: Sequence[Label], scores: Sequence[float]) -> list[Label]:
    """Keep the candidate with the most evidence, or the first where none has any."""
    remaining, chosen = iter(scores), []
    for label in labels:
        ranked = [next(remaining) - _RANK_PENALTY * rank for rank in range(len(label.candidates))]
        best = ranked.index(max(ranked)) if max(ranked) > 0 else 0
        chosen.append(label._replace(candidates=(label.candidates[best],)))
    return chosen


@MODELS.register_module()
class AlignedModuleLoss(TextMatchingModuleLoss):
    """A word that the map does not support (too small, too large or mislabelled) trains the map alone."""

    def __init__(
        self,
        heat_weight: float = 0.25,
        map_weight: float = 0.5,
        alpha: float = 0.5,
        class_weight: float = 2.0,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault('matcher', {'type': 'HungarianTextMatcher', 'class_weight': 1.0})
        super().__init__(alpha=alpha, class_weight=class_weight, **kwargs)
        self.heat_weight, self.map_weight = heat_weight, map_weight

    def choose(self, characters: CharacterMap, labels: Sequence[Label]) -> Sequence[Label]:
        if all(len(label.candidates) == 1 for label in labels):
            return labels
        words = candidate_words(labels, self.alphabet, characters.log_rate.device)
        return best_candidates(labels, evidence(characters, words, self.folder).tolist())

    def map_loss(self, characters: CharacterMap, words: Words) -> tuple[Tensor, Alignment]:
        alignment = align(characters, words, self.folder)
        length = max(int(words.host_lengths.sum()), len(characters.log_rate))
        return (alignment.expected_characters - (alignment.log_likelihood * alignment.placed).sum()) / length, alignment

    @torch.no_grad()
    def _match(self, spots: Spots, words: Words, distances: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The matched words, their queries, and the cost of their text."""
        # Only a query near a word can win it, so only those are read.
        near = distances.topk(min(_NEAREST_QUERIES, distances.shape[1]), largest=False).indices
        word = torch.arange(len(words), device=near.device).repeat_interleave(near.shape[1])
        losses = self.reading_loss(spots, words, word, near.flatten(), caseless=True)
        cost = torch.full_like(distances, _FAR).scatter(1, near, losses.view_as(near).clamp(max=_FAR))
        word, query = self.matcher(cost, spots.logits.sigmoid()[words.images], words.host_images, distances)
        self.report_surplus(spots, words, len(word))
        return word, query, cost[word, query]

    def query_losses(self, spots: Spots, words: Words, alignment: Alignment) -> dict[str, Tensor]:
        heat, anchors, grid = spots.queries.heat, spots.queries.anchors, spots.grid
        assert heat is not None and anchors is not None
        heat_targets, class_targets, losses = torch.zeros_like(heat), torch.zeros_like(spots.logits), {}
        if len(words):
            seen = alignment.placed & (alignment.log_likelihood.detach() > SUPPORTED * words.lengths)
            band, middle = bands(alignment.chains, words.lengths, grid)
            dx, dy = (grid[:, 0] - middle[:, :1]).square(), (grid[:, 1] - middle[:, 1:]).square()
            variance = torch.stack([(band * dx).sum(1) / 4, (band * dy).sum(1)], -1).clamp(min=16)
            bump = -0.5 * (dx / variance[:, :1] + dy / variance[:, 1:])
            bump = (bump - bump.amax(1, keepdim=True)).clamp(min=-40).exp() * seen[:, None]
            heat_targets.scatter_reduce_(0, words.images[:, None].expand_as(bump), bump, 'amax')

            distances = ((anchors[words.images] - middle[:, None]) / variance.sqrt()[:, None]).norm(dim=-1)
            distances = torch.where(seen[:, None], distances.clamp(max=_FAR), _FAR)
            word, query, cost = self._match(spots, words, distances)
            image, found = words.images[word], (distances[word, query] < _FAR / 2).float()
            # A query is text in so far as it reads its word, which makes its score a confidence.
            class_targets[image, query] = found * (-cost).exp()
            weights = found / found.sum().clamp(min=1)
            losses['loss_text'] = weights @ self.reading_loss(spots, words, word, query)
            divergence = torch.zeros_like(weights)
            for attention in spots.maps:
                target = F.normalize(band[word].gather(1, attention.cells[image, query]) + 1e-12, p=1, dim=-1)
                divergence = divergence + F.kl_div(attention.log_weights[image, query], target, reduction='none').sum(1)
            losses['loss_maps'] = self.map_weight * (weights * divergence).sum()

        focal = F.binary_cross_entropy_with_logits(heat, heat_targets, reduction='none')
        focal = focal * (heat.sigmoid() - heat_targets).square()
        losses['loss_heat'] = self.heat_weight * focal.sum() / max(len(words), len(heat))
        losses['loss_class'] = self.class_loss(spots.logits, class_targets, len(words))
        return losses
