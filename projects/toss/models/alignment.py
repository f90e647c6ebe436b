"""How likely a word is on the character map, summed over everywhere that it could lie.

Each character is a Poisson process on the grid, and each of its points is marked as first or not, and as last or
not. A word is a chain of points, each a little right of the one before; within an Indic syllable a step may also
stay put or go back. The step weight is a product of one weight across and one down, so a step of the forward
algorithm is two matrix products.
"""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from toss.models.structures import CharacterMap
from toss.models.targets import CaseFolder, Words, to_device

CELL = (4.0, 8.0)  # pixels across and down
#: The log likelihood per character above which a word counts as seen.
SUPPORTED = -2.5
_TINY = 1e-12
_ROUNDS = 3
_OVERLAP = 0.4  # the share of its characters at which a word lies on another


class Alignment(NamedTuple):
    log_likelihood: Tensor  # [N]
    chains: Tensor  # [N, T, 2], each character's place; past a word's end its last place repeats
    expected_characters: Tensor  # the total intensity of the batch
    placed: Tensor  # [N], false for a word that found no place of its own


def step_weights(rows: int, columns: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The weight of a step from the first index to the second: [rows, rows], and by kind [3, columns, columns]."""
    down, across = (torch.arange(size, device=device, dtype=torch.float32) for size in (rows, columns))
    rise, advance = (down - down[:, None]).abs(), across - across[:, None]
    onwards = (-advance.abs() / 12).exp() * ((advance >= 1) & (advance <= 32))
    around = (-advance.abs() / 6).exp() * (advance.abs() <= 24)
    # Stand-ins are all alike, so if short steps weighed more they would huddle in the middle of their word.
    evenly = 0.6 * (-(advance - 12).clamp(min=0) / 6).exp() * ((advance >= 2) & (advance <= 32))
    return (-rise / 2).exp() * (rise <= 6), torch.stack([onwards, around, evenly])


def log_ink(images: Tensor) -> Tensor:
    """Where characters can be, known before any training: log edge energy, 0 at its peak. [B, 1, H / 8, W / 4]"""
    smooth = F.avg_pool2d(F.pad(images.float(), (1, 1, 1, 1), 'replicate'), 3, 1)
    edges = F.pad((smooth[..., 2:] - smooth[..., :-2]).square().sum(1, keepdim=True), (1, 1))
    energy = F.avg_pool2d(F.avg_pool2d(edges, (8, 4)), 3, 1, 1)
    return 2 * (energy / energy.amax((2, 3), keepdim=True).clamp(min=0.02) + 1e-3).log()


def _look_up(maps: Tensor, indices: np.ndarray) -> Tensor:
    return maps.flatten(0, 1).index_select(0, to_device(indices, maps.device))


def _steps_across(across: Tensor, kinds: np.ndarray) -> Tensor:
    """[n, W, W] for the n words' steps, or one [W, W] if all are of one kind."""
    return across[kinds[0]] if (kinds == kinds[0]).all() else across[to_device(kinds, across.device)]


def _forward(emissions: tuple[Tensor, ...], down: Tensor, across: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
    """emissions[t] is [n_t, H, W], for the words that have a character t. They come first, as the longest."""
    beliefs: list[Tensor] = []
    count, log_totals = len(emissions[0]), []
    for emission, step in zip(emissions, across):
        belief = emission * (down @ beliefs[-1][: len(emission)] @ step) if beliefs else emission
        total = belief.sum((1, 2), keepdim=True) + _TINY**2
        beliefs.append(belief / total)
        log_totals.append(F.pad(total.flatten().log(), (0, count - len(emission))))
    return torch.stack(log_totals).sum(0), beliefs


@torch.no_grad()
def _trace_back(beliefs: list[Tensor], down: Tensor, across: list[Tensor], longest: int) -> Tensor:
    columns = beliefs[0].shape[2]
    cells = beliefs[0].new_zeros(len(beliefs[0]), longest, 2, dtype=torch.long)
    continuing = 0
    for position in reversed(range(len(beliefs))):
        belief = beliefs[position].clone()
        if continuing:
            x, y = cells[:continuing, position + 1].T
            arrivals = across[position + 1].mT.expand(continuing, -1, -1)[torch.arange(continuing, device=x.device), x]
            belief[:continuing] *= down[y][:, :, None] * arrivals[:, None]
        best = belief.flatten(1).argmax(1)
        found = torch.stack([best % columns, best // columns], -1)
        cells[:continuing, position] = found[:continuing]
        cells[continuing : len(belief), position:] = found[continuing:, None]
        continuing = len(belief)
    return torch.stack([(cells[..., axis] + 0.5) * CELL[axis] for axis in (0, 1)], -1)


def pitch_of(chains: Tensor, lengths: Tensor) -> Tensor:
    """The mean distance between a word's characters; 0 for a word of one. [N]"""
    return chains.diff(dim=1).norm(dim=-1).sum(1) / (lengths - 1).clamp(min=1)


def _footprints(chains: Tensor, lengths: Tensor, rows: int, columns: int) -> Tensor:
    """[N, H, W], true on and around each chain."""
    radius = torch.where(lengths > 1, 0.6 * pitch_of(chains, lengths), 10).clamp(min=5)[:, None, None]
    xs, ys = ((torch.arange(size, device=chains.device) + 0.5) * cell for size, cell in zip((columns, rows), CELL))
    near_x, near_y = (xs - chains[..., :1]).abs() < radius, (ys - chains[..., 1:]).abs() < radius
    return near_y.float().mT @ near_x.float() > 0


def _outdone(footprints: Tensor, chains: Tensor, lengths: Tensor, images: np.ndarray, evidence: Tensor) -> Tensor:
    """[N], true for a word that lies on another with more evidence."""
    rank = evidence.argsort(stable=True).argsort()
    other, word = to_device(np.stack(np.nonzero(images[:, None] == images)), chains.device)
    x, y = ((chains[word, :, axis] / CELL[axis]).long() for axis in (0, 1))
    covered = footprints[other[:, None], y, x] & (torch.arange(x.shape[1], device=x.device) < lengths[word, None])
    lies_on_better = (covered.sum(1) > _OVERLAP * lengths[word]) & (rank[other] > rank[word])
    return torch.zeros_like(rank).index_add(0, word, lies_on_better.long()) > 0


def _still_to_align(numbers: np.ndarray, homeless: Tensor) -> np.ndarray:
    """A GPU aligns the placed words again, in vain, since asking it which they are would stall it."""
    return numbers[homeless.numpy()[numbers]] if homeless.is_cpu else numbers


def align(characters: CharacterMap, words: Words, folder: CaseFolder, apart: bool = True) -> Alignment:
    """With `apart`, a word that lands on a better one tries again on the rest of its image.

    That separates repeated words. It also stops the map from heaping all the words that it cannot yet read on
    one spot, where they would never teach it anything.
    """
    rates = characters.log_rate.contiguous().float().clamp(-25, 4).exp()
    expected, (batch, classes, rows, columns), device = rates[:, 1:].sum(), rates.shape, rates.device
    if words.host_caseless.any():
        rates = torch.cat([rates, torch.einsum('bchw,cf->bfhw', rates, folder.matrix) + _TINY], 1)
    channels = words.host_ids + classes * words.host_caseless[:, None] + rates.shape[1] * words.host_images[:, None]

    first, last = characters.end_logits.float().clamp(-8, 8).sigmoid().unbind(1)
    marks = torch.stack([(1 - first) * (1 - last), first * (1 - last), (1 - first) * last, first * last], 1)
    positions, host_lengths = np.arange(words.host_ids.shape[1]), words.host_lengths[:, None]
    roles = (positions == 0) + 2 * (positions == host_lengths - 1) + 4 * words.host_images[:, None]

    log_likelihood, chains = expected.new_zeros(len(words)), expected.new_zeros(*words.host_ids.shape, 2)
    down, across = step_weights(rows, columns, device)
    numbers, homeless = np.arange(len(words)), torch.ones_like(words.caseless)
    taken = expected.new_zeros(batch, rows, columns)
    for _ in range(max(_ROUNDS, words.most_copies)):
        if not len(numbers := _still_to_align(numbers, homeless)):
            break
        present = (positions < host_lengths[numbers]).T  # [T, n]
        free_marks = marks * ((taken == 0) + _TINY)[:, None]
        emissions = _look_up(rates, channels[numbers].T[present]) * _look_up(free_marks, roles[numbers].T[present])
        counts = [int(count) for count in present.sum(1) if count]
        steps = [_steps_across(across, words.host_steps[numbers[:n], t]) for t, n in enumerate(counts)]
        likelihood, beliefs = _forward(emissions.split(counts), down, steps)
        found, index = _trace_back(beliefs, down, steps, len(positions)), to_device(numbers, device)
        log_likelihood = log_likelihood.index_copy(0, index, likelihood).where(homeless, log_likelihood)
        chains = chains.index_copy(0, index, found).where(homeless[:, None, None], chains)
        if not apart:
            return Alignment(log_likelihood, chains, expected, torch.ones_like(homeless))
        lengths, trying = words.lengths[index], homeless[index]
        footprints = _footprints(found, lengths, rows, columns) & trying[:, None, None]
        evidence = likelihood.detach() - SUPPORTED * lengths
        outdone = _outdone(footprints, found, lengths, words.host_images[numbers], evidence)
        taken = taken.index_add(0, words.images[index], (footprints & ~outdone[:, None, None]).float())
        homeless = homeless.index_copy(0, index, trying & outdone)
    return Alignment(log_likelihood, chains, expected, ~homeless)
