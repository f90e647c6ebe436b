"""A second look at unread words, in patches: the spotter reads a steep word only once it is turned level.

Where it sees a word but cannot read it, its centre line still leans a little towards the word's own slope.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from toss.models.geometry import cell_centres
from toss.models.structures import Spots

_WIDTH, _HEIGHT = 256, 128  # of a patch
_LEAST_HEAT, _LEAST_SLOPE = 0.25, 0.06
_NEAR = 48  # pixels: peaks so close share a patch
_EDGE = 4  # pixels
# Degrees clockwise and zooms, for a line that rises, one that is level, and one that falls.
type _Views = Sequence[Sequence[tuple[float, float]]]
_VIEWS: _Views = [(-35, 1)], [], [(35, 1)]
_THOROUGH_VIEWS: _Views = [(-35, 1), (-65, 1)], [(-40, 1), (0, 1.4), (40, 1)], [(35, 1), (65, 1)]


class Patch(NamedTuple):
    image: int
    level: int
    centre: np.ndarray  # [2], in the level's pixels
    degrees: float
    zoom: float

    def in_level(self, points: np.ndarray) -> np.ndarray:
        """[..., 2] in the patch -> [..., 2]"""
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        turn = np.array([[cos, sin], [-sin, cos]], np.float32) / self.zoom
        return (points - np.array([_WIDTH, _HEIGHT], np.float32) / 2) @ turn + self.centre


def patches_of(spots: Spots, image: int, level: int, thorough: bool) -> Iterator[Patch]:
    """Around the peaks of one image of a level's batch."""
    assert spots.reading.path is not None and spots.queries.peaks is not None
    runs = spots.reading.path[image, :, -1] - spots.reading.path[image, :, 0]
    columns = spots.queries.peaks[image].sigmoid(), spots.centres[image], runs[:, 1] / runs[:, 0].abs()
    heats, centres, slopes = (column.cpu().numpy() for column in columns)
    leanings = np.digitize(slopes, (-_LEAST_SLOPE, _LEAST_SLOPE))
    for leaning, views in enumerate(_THOROUGH_VIEWS if thorough else _VIEWS):
        left = centres[(heats > _LEAST_HEAT) & (leanings == leaning)]
        while views and len(left):
            yield from (Patch(image, level, left[0], *view) for view in views)
            left = left[np.hypot(*(left - left[0]).T) > _NEAR]


def cut(levels: Sequence[Tensor], patches: Sequence[Patch]) -> Tensor:
    """From the pyramid's batches -> [patches, 3, H, W]"""
    pixels, cuts = cell_centres(_HEIGHT, _WIDTH, 1, torch.device('cpu')).view(1, _HEIGHT, _WIDTH, 2).numpy(), []
    for patch in patches:
        source = levels[patch.level][patch.image, None]
        places = 2 * patch.in_level(pixels) / np.array(source.shape[:1:-1], np.float32) - 1
        cuts.append(F.grid_sample(source, torch.from_numpy(places).to(source.device), 'bicubic', align_corners=False))
    return torch.cat(cuts).contiguous(memory_format=torch.channels_last)


def is_whole(outline: np.ndarray) -> bool:
    """Whether a word in a patch is clear of the edges, which may have cut it short."""
    return bool((outline > _EDGE).all() and (outline < (_WIDTH - _EDGE, _HEIGHT - _EDGE)).all())
