"""Data sets as endless streams, in which the n-th sample and its augmentation depend on the seed and n alone."""

import random
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from mmocr.registry import DATASETS
from torch.utils.data import Dataset

from ocr_common.errors import InputError
from ocr_common.synthesis.dataset import SyntheticDataset


class Segment(NamedTuple):
    """A run of positions that no batch crosses. Its batches are `batch_scale` times the usual size."""

    start: int
    length: int
    batch_scale: float = 1


class Source:
    """One data set, shuffled anew for each pass."""

    def __init__(self, dataset: Any, seed: str) -> None:
        self.dataset: Any = DATASETS.build(dataset) if isinstance(dataset, dict) else dataset
        self.size, self.seed = len(self.dataset), zlib.crc32(seed.encode())
        if not self.size:
            raise InputError(f'The training data set {getattr(self.dataset, "ann_file", "")} is empty.')
        self._order = (-1, np.empty(0, int))

    def index_of(self, draw: int) -> int:
        if isinstance(self.dataset, SyntheticDataset):  # in random order already, and too long to shuffle
            return (self.seed + draw) % self.size
        epoch, place = divmod(draw, self.size)
        if self._order[0] != epoch:
            self._order = epoch, np.random.default_rng([self.seed, epoch]).permutation(self.size)
        return int(self._order[1][place])

    def __getitem__(self, draw: int) -> Any:
        # Transforms draw from the global generators.
        random.seed(self.seed << 64 | draw)
        np.random.seed(random.getrandbits(32))
        return self.dataset[self.index_of(draw)]


@DATASETS.register_module()
class MixedDataset(Dataset):
    """Named MMOCR data sets that take turns, in the ratio of their whole-number `shares` (1 unless given).

    It ends after `length` samples, or after `epochs` times as many as the data sets hold.
    """

    def __init__(
        self,
        datasets: Mapping[str, Any],
        shares: Mapping[str, int] | None = None,
        length: int | None = None,
        epochs: float | None = None,
        seed: int = 0,
    ) -> None:
        self.shares = dict.fromkeys(datasets, 1) | dict(shares or {})
        if (length is None) == (epochs is None) or len(self.shares) != len(datasets):
            raise InputError('Give a MixedDataset either `length` or `epochs`, and shares only for its data sets.')
        if not any(self.shares.values()) or not all(isinstance(n, int) and n >= 0 for n in self.shares.values()):
            raise InputError(f'Shares are whole numbers, none below 0 and not all 0. These are {self.shares}.')
        self.sources = {name: Source(datasets[name], f'{seed} {name}') for name in datasets if self.shares[name]}
        self.datasets = [source.dataset for source in self.sources.values()]
        self.length = length or round((epochs or 0) * sum(map(len, self.datasets)))
        self.metainfo: dict[str, Any] = {}
        # Spread out, so that every rank's batch holds the mixture.
        turns = [((turn + 0.5) / share, name, turn) for name, share in self.shares.items() for turn in range(share)]
        self._turns = sorted(turns)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, position: int) -> Any:
        rounds, place = divmod(range(self.length)[position], len(self._turns))
        _, name, turn = self._turns[(place + rounds) % len(self._turns)]
        return self.sources[name][rounds * self.shares[name] + turn]
