"""The circular curriculum of section 3.4, as a pure function of the position in training."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from mmocr.registry import DATASETS
from torch.utils.data import Dataset

from ocr_common.errors import InputError
from ocr_common.training import Segment, Source


class Stage:
    """A turn on one data set: `images` samples of it, or `epochs` passes over it.

    Batches are `batch_scale` times the usual size. Over the turn the weight of the ink prior runs between the two
    values of `ink_prior`. With `map_only`, only the character map is trained.
    """

    def __init__(
        self,
        seed: str,
        dataset: Any,
        images: int | None = None,
        epochs: float | None = None,
        batch_scale: float = 1,
        ink_prior: Sequence[float] = (0, 0),
        map_only: bool = False,
    ) -> None:
        if (images is None) == (epochs is None):
            raise InputError('Give each stage of a curriculum either `images` or `epochs`.')
        self.source = Source(dataset, seed)
        self.length = images if epochs is None else round(epochs * self.source.size)
        self.batch_scale, self.ink_prior, self.map_only = batch_scale, ink_prior, map_only

    def sample(self, turn: int, place: int) -> Any:
        """A later turn goes on where the last one stopped."""
        assert self.length
        sample = self.source[turn * self.length + place]
        if isinstance(sample, dict) and 'data_samples' in sample:
            start, end = self.ink_prior
            ink_prior = start + (end - start) * place / self.length
            sample['data_samples'].set_metainfo({'ink_prior': ink_prior, 'map_only': self.map_only})
        return sample


@DATASETS.register_module()
class CircularCurriculumDataset(Dataset):
    """The `warmup` stages once, then `stages` in order, `cycles` times. See `Stage` for a stage's keys.

    One cycle is the paper's acyclic curriculum; one cycle of two stages is pretraining and fine-tuning.
    """

    def __init__(
        self, stages: Sequence[dict[str, Any]], cycles: int = 1, warmup: Sequence[dict[str, Any]] = (), seed: int = 0
    ) -> None:
        built = [Stage(f'{seed} {number}', **stage) for number, stage in enumerate([*warmup, *stages])]
        turns = [(stage, 0) for stage in built[: len(warmup)]]
        turns += [(stage, cycle) for cycle in range(cycles) for stage in built[len(warmup) :]]
        self.turns, self.length = [(stage, turn) for stage, turn in turns if stage.length], 0
        self.segments: list[Segment] = []
        for stage, _ in self.turns:
            self.segments.append(Segment(self.length, stage.length or 0, stage.batch_scale))
            self.length += self.segments[-1].length
        if not self.length:
            raise InputError('The curriculum has no images in it.')
        self.datasets = [stage.source.dataset for stage in built]
        self.metainfo: dict[str, Any] = {}

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, position: int) -> Any:
        position = range(self.length)[position]
        number = bisect_right(self.segments, position, key=lambda segment: segment.start) - 1
        stage, turn = self.turns[number]
        return stage.sample(turn, position - self.segments[number].start)
