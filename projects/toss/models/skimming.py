"""Leaving the blank rows and columns out of the finest level, which costs three times as much as all the others.

The next level's heat map responds faintly even to words that are too small for it to read.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from toss.models.structures import Spots

#: The largest share of a level that is worth cutting out, since new surroundings change some doubtful words.
MOST_KEPT = 0.6
_LEAST_HEAT = 0.04
_CELL = 32  # pixels. The backbone's coarsest stride, so that a word meets its grid as it would have.
_MARGINS = (1, 2)  # cells, down and across
_STEP = 4  # cells. Each new size of input has its kernels compiled, so sizes are few.


def busy_lines(heat: Tensor, size: Sequence[int]) -> list[Tensor]:
    """The heat [H, W] of a level half as large as `size` -> the rows, and the columns, of pixels to keep."""
    heat, kept = F.max_pool2d(heat[None], 2)[0], []
    for along, margin, pixels in zip((heat.amax(1), heat.amax(0)), _MARGINS, size):
        near = F.max_pool1d(along[None], 2 * margin + 1, 1, margin)[0, : pixels // _CELL]
        busy = near > _LEAST_HEAT
        # Rounding up widens the margins first, and then takes the warmest cells.
        beside = F.max_pool1d(busy[None].float(), 3, 1, 1)[0]
        count = min(len(near), -(-int(busy.sum()) // _STEP) * _STEP)
        cells = (2 * busy + beside + near).topk(count).indices.sort().values
        kept.append((cells[:, None] * _CELL + torch.arange(_CELL)).flatten())
    return kept


def restored(spots: Spots, rows: Tensor, columns: Tensor) -> Spots:
    """With the centres and the centre lines where they were before the other rows and columns were left out."""

    def moved(points: Tensor) -> Tensor:
        axes = []
        for places, kept in zip(points.unbind(-1), (columns, rows)):
            nearest = places.long().clamp(0, len(kept) - 1)
            axes.append(places + kept[nearest] - nearest)
        return torch.stack(axes, -1)

    assert spots.reading.path is not None
    return spots._replace(centres=moved(spots.centres), reading=spots.reading._replace(path=moved(spots.reading.path)))
