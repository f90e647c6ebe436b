"""From attention maps to places."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

POSITIVE_SHARE = 0.1


def cell_centres(height: int, width: int, stride: float, device: torch.device) -> Tensor:
    """[height * width, 2]"""
    rows, columns = torch.meshgrid(
        torch.arange(height, device=device), torch.arange(width, device=device), indexing='ij'
    )
    return (torch.stack([columns, rows], -1).flatten(0, 1) + 0.5) * stride


def position_code(points: Tensor, width: int) -> Tensor:
    """[..., 2] -> [..., width] sinusoids, with wavelengths from 16 to 2048 pixels."""
    wavelengths = 16 * 128 ** torch.linspace(0, 1, width // 4, device=points.device)
    phases = 2 * math.pi * points[..., None] / wavelengths
    return torch.cat([phases.sin(), phases.cos()], -1).flatten(-2)


def gather_tokens(tokens: Tensor, cells: Tensor) -> Tensor:
    """tokens [B, L, D] and cells [B, ...] -> [B, ..., D]"""
    starts = torch.arange(tokens.shape[0], device=cells.device)[:, None] * tokens.shape[1]
    return tokens.flatten(0, 1).index_select(0, (cells.flatten(1) + starts).flatten()).view(*cells.shape, -1)


def positive_area(log_weights: Tensor) -> Tensor:
    """The weights above a tenth of their map's peak, summing to 1."""
    weights = (log_weights - log_weights.amax(-1, keepdim=True)).exp()
    return F.normalize(weights * (weights > POSITIVE_SHARE), p=1, dim=-1)


def centre_of_gravity(area: Tensor, points: Tensor) -> Tensor:
    """Equation 7: area [..., K] and points [..., K, 2] -> [..., 2]"""
    return (area[..., None] * points).sum(-2)


def centre_line(area: Tensor, points: Tensor, slots: int) -> tuple[Tensor, Tensor]:
    """Even steps from left to right along a map, following its bend, and a little past both ends.

    Returns the points [..., slots, 2], and how much of the map lies at each, at most 1: [..., slots].
    """
    centre = centre_of_gravity(area, points)[..., None, :]
    dx, dy = (points - centre).unbind(-1)

    def moment(values: Tensor) -> Tensor:
        return (area * values).sum(-1, keepdim=True)

    # The principal axis, leaning to the horizontal so that a round map (one character) is read across.
    angle = torch.atan2(2 * moment(dx * dy), moment(dx * dx - 0.7 * dy * dy) + 30) / 2
    cos, sin = angle.cos(), angle.sin()
    along, across = dx * cos + dy * sin, dy * cos - dx * sin
    reach = 2.1 * moment(along * along).sqrt() + 4  # an even band ends at 1.73 deviations
    steps = torch.linspace(-1, 1, slots, device=area.device) * reach
    gaps = (steps[..., None] - along[..., None, :]) / (reach[..., None] / 6).clamp(min=5)
    near = (-0.5 * gaps.square()).exp() * area[..., None, :]
    mass = near.sum(-1)
    bend = (near * across[..., None, :]).sum(-1) / (mass + 1e-4)
    path = centre + torch.stack([steps * cos - bend * sin, steps * sin + bend * cos], -1)
    return path, mass / mass.amax(-1, keepdim=True)
