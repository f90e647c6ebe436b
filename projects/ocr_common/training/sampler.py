"""Batches of consecutive positions, dealt out to the ranks."""

import math
from collections.abc import Iterator
from typing import Any

from mmengine.dist import get_dist_info
from mmocr.registry import DATA_SAMPLERS
from torch.utils.data import Sampler

from ocr_common.training.stream import Segment


@DATA_SAMPLERS.register_module()
class PositionalBatchSampler(Sampler):
    """Walks once through a data set that orders itself, from `first_step` on.

    MMEngine insists on a `sampler`; only its data set is used.
    """

    def __init__(self, sampler: Any, batch_size: int) -> None:
        self.sampler, self.batch_size, self.first_step = sampler, batch_size, 0
        self.rank, self.ranks = get_dist_info()
        self.segments = getattr(sampler.dataset, 'segments', None) or [Segment(0, len(sampler.dataset))]

    def _step_size(self, segment: Segment) -> int:
        return self.ranks * max(1, round(self.batch_size * segment.batch_scale))

    def __len__(self) -> int:
        return sum(math.ceil(segment.length / self._step_size(segment)) for segment in self.segments)

    def __iter__(self) -> Iterator[list[int]]:
        to_skip = self.first_step
        for segment in self.segments:
            size = self._step_size(segment)
            offsets = range(0, segment.length, size)
            for offset in offsets[to_skip:]:
                # A last batch is topped up from the segment's start, since every rank needs one.
                places = range(offset + self.rank, offset + size, self.ranks)
                yield [segment.start + place % segment.length for place in places]
            to_skip = max(0, to_skip - len(offsets))
