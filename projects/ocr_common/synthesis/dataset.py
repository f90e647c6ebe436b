"""A data set whose every sample is a pure function of the seed and its index."""

import os
import random
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from mmengine.dataset import BaseDataset
from torch.utils.data import DataLoader

from ocr_common.output import progress
from ocr_common.processes import FORKS

_CHUNK, _SAMPLES_PER_WORKER = 32, 200


class SyntheticDataset(BaseDataset):
    """`test_mode` draws from another stream than training does, and from words that training never sees."""

    def __init__(self, pipeline: Sequence[Any], length: int, seed: int, test_mode: bool) -> None:
        self.length, self.seed = length, seed
        super().__init__(pipeline=list(pipeline), test_mode=test_mode, lazy_init=True, serialize_data=False)
        self._fully_initialized = True

    def draw(self, rng: random.Random, index: int) -> dict[str, Any]:
        """`img` and `instances`, as MMOCR's transforms expect them."""
        raise NotImplementedError

    def __len__(self) -> int:
        return self.length

    def get_data_info(self, idx: int) -> dict[str, Any]:
        index = range(self.length)[idx]
        sample = self.draw(random.Random(f'{self.seed} {self.test_mode} {index}'), index)
        shape = sample['img'].shape[:2]
        return sample | {'img_path': f'{index}.png', 'sample_idx': index, 'img_shape': shape, 'ori_shape': shape}

    def drawn(self, description: str) -> Iterable[dict[str, Any]]:
        """Every sample in order, drawn on all the cores if there are enough samples to repay the start."""
        workers = min(os.cpu_count() or 1, self.length // _SAMPLES_PER_WORKER)
        if workers < 2 or not FORKS:
            return progress((self[index] for index in range(self.length)), description, self.length)
        loader: Iterable[list[Any]] = DataLoader(
            self, _CHUNK, num_workers=workers, collate_fn=list, multiprocessing_context='fork'
        )
        return progress(chain.from_iterable(loader), description, self.length)
