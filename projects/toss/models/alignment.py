"""How likely a word is on the character map, summed over everywhere that it could lie.

Each character is a Poisson process on the grid, and each of its points is marked as first or not, and as last or
not. A word is a chain of points, each a little right of the one before. The step weight is a product of one weight
across and one down, so a step of the forward algorithm is two matrix products.
"""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from toss.models.structures import CharacterMap
from toss.models.targets import CaseFolder, Words, to_device

CELL = (4.0, 8.0)  # pixels across and down
_TINY = 1e-12


class Alignment(NamedTuple):
    log_likelihood: Tensor  # [N]
    chains: Tensor  # [N, T, 2], each character's place; past a word's end its last place repeats
    expected_characters: Tensor  # the total intensity of the batch


def step_weights(rows: int, columns: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """[rows, rows] and [columns, columns]: the weight of a step from the first index to the second."""
    down, across = (torch.arange(size, device=device, dtype=torch.float32) for size in (rows, columns))
    rise, advance = (down - down[:, None]).abs(), across - across[:, None]
    return (-rise / 1.2).exp() * (rise <= 6), (-advance.abs() / 12).exp() * ((advance >= 1) & (advance <= 32))


def log_ink(images: Tensor) -> Tensor:
    """Where characters can be, known before any training: log edge energy, 0 at its peak. [B, 1, H / 8, W / 4]"""
    smooth = F.avg_pool2d(F.pad(images.float(), (1, 1, 1, 1), 'replicate'), 3, 1)
    edges = F.pad((smooth[..., 2:] - smooth[..., :-2]).square().sum(1, keepdim=True), (1, 1))
    energy = F.avg_pool2d(F.avg_pool2d(edges, (8, 4)), 3, 1, 1)
    return 2 * (energy / energy.amax((2, 3), keepdim=True).clamp(min=0.02) + 1e-3).log()


def _forward(emissions: tuple[Tensor, ...], down: Tensor, across: Tensor) -> tuple[Tensor, list[Tensor]]:
    """emissions[t] is [n_t, H, W], for the words that have a character t. They come first, as the longest."""
    count, beliefs, log_totals = len(emissions[0]), [], []
    for emission in emissions:
        belief = emission * (down @ beliefs[-1][: len(emission)] @ across) if beliefs else emission  # type: ignore[has-type]
        total = belief.sum((1, 2), keepdim=True) + _TINY**2
        beliefs.append(belief / total)
        log_totals.append(F.pad(total.flatten().log(), (0, count - len(emission))))
    return torch.stack(log_totals).sum(0), beliefs


@torch.no_grad()
def _trace_back(beliefs: list[Tensor], down: Tensor, across: Tensor, longest: int) -> Tensor:
    columns = across.shape[0]
    cells = beliefs[0].new_zeros(len(beliefs[0]), longest, 2, dtype=torch.long)
    continuing = 0
    for position in reversed(range(len(beliefs))):
        belief = beliefs[position].clone()
        if continuing:
            x, y = cells[:continuing, position + 1].T
            belief[:continuing] *= down[y][:, :, None] * across.T[x][:, None]
        best = belief.flatten(1).argmax(1)
        found = torch.stack([best % columns, best // columns], -1)
        cells[:continuing, position] = found[:continuing]
        cells[continuing : len(belief), position:] = found[continuing:, None]
        continuing = len(belief)
    return torch.stack([(cells[..., axis] + 0.5) * CELL[axis] for axis in (0, 1)], -1)


def pitch_of(chains: Tensor, lengths: Tensor) -> Tensor:
    """The mean distance between a word's characters; 0 for a word of one. [N]"""
    return chains.diff(dim=1).norm(dim=-1).sum(1) / (lengths - 1).clamp(min=1)


def _clear_of(chains: Tensor, lengths: Tensor, rows: int, columns: int) -> Tensor:
    """[N, H, W], false on and around each chain."""
    radius = (0.6 * pitch_of(chains, lengths)).clamp(min=10)[:, None, None]
    xs, ys = ((torch.arange(size, device=chains.device) + 0.5) * cell for size, cell in zip((columns, rows), CELL))
    near_x, near_y = (xs - chains[..., :1]).abs() < radius, (ys - chains[..., 1:]).abs() < radius
    return near_y.float().mT @ near_x.float() == 0


def align(characters: CharacterMap, words: Words, folder: CaseFolder, apart: bool = True) -> Alignment:
    """With `apart`, each further copy of a word in an image must lie away from the earlier copies."""
    rates = characters.log_rate.contiguous().float().clamp(-25, 4).exp()
    expected, (_, classes, rows, columns), device = rates[:, 1:].sum(), rates.shape, rates.device
    channels = words.host_ids + classes * words.host_caseless[:, None]
    if words.host_caseless.any():
        rates = torch.cat([rates, torch.einsum('bchw,cf->bfhw', rates, folder.matrix) + _TINY], 1)
    channels = channels + rates.shape[1] * words.host_images[:, None]

    first, last = characters.end_logits.float().clamp(-8, 8).sigmoid().unbind(1)
    marks = torch.stack([(1 - first) * (1 - last), first * (1 - last), (1 - first) * last, first * last], 1)
    positions, lengths = np.arange(words.host_ids.shape[1]), words.host_lengths[:, None]
    roles = (positions == 0) + 2 * (positions == lengths - 1) + 4 * words.host_images[:, None]

    # One look-up for all the copies: its gradient is as large as the whole map.
    copies = words.copy if apart else np.zeros_like(words.copy)
    rounds = [np.flatnonzero(copies == copy) for copy in range(copies.max(initial=-1) + 1)]
    present = [(positions < lengths[chosen]).T for chosen in rounds]
    log_likelihood, chains = expected.new_zeros(len(words)), expected.new_zeros(*words.host_ids.shape, 2)
    if not rounds:
        return Alignment(log_likelihood, chains, expected)

    def look_up(maps: Tensor, indices: np.ndarray) -> Tensor:
        packed = np.concatenate([indices[chosen].T[mask] for chosen, mask in zip(rounds, present)])
        return maps.flatten(0, 1).index_select(0, to_device(packed, device))

    emissions = (look_up(rates, channels) * look_up(marks, roles)).split([int(mask.sum()) for mask in present])
    down, across = step_weights(rows, columns, device)
    free = torch.ones(len(words) if len(rounds) > 1 else 0, rows, columns, dtype=torch.bool, device=device)
    for copy, (chosen, mask) in enumerate(zip(rounds, present)):
        index, group = to_device(chosen, device), to_device(words.group[chosen], device)
        steps = emissions[copy].split([int(count) for count in mask.sum(1) if count])
        if copy:
            allowed = free[group] + _TINY
            steps = tuple(step * allowed[: len(step)] for step in steps)
        likelihood, beliefs = _forward(steps, down, across)
        log_likelihood = log_likelihood.index_copy(0, index, likelihood)
        chains[index] = _trace_back(beliefs, down, across, len(positions))
        if copy + 1 < len(rounds):
            free[group] &= _clear_of(chains[index], words.lengths[index], rows, columns)
    return Alignment(log_likelihood, chains, expected)
