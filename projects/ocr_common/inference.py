"""What the two inferencers share: a model made ready to run, and inputs streamed through it in order."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch

from ocr_common.errors import InputError
from ocr_common.images import expand_folders, read_image
from ocr_common.threads import side_by_side

Input = str | Path | np.ndarray
Record = dict[str, Any]
_DECODERS = 4


class Loaded(NamedTuple):
    name: str | None  # None for an array
    image: np.ndarray  # [H, W, 3] uint8 BGR


def listed(inputs: Input | Iterable[Input]) -> Iterator[Input]:
    """One input or many, with each folder replaced by its images."""
    for given in [inputs] if isinstance(inputs, str | Path | np.ndarray) else inputs:
        yield from (expand_folders([given]) if not isinstance(given, np.ndarray) and Path(given).is_dir() else [given])


def _checked(array: np.ndarray) -> np.ndarray:
    if array.dtype != np.uint8 or not array.size or array.ndim < 2 or array.shape[2:] not in ((), (3,)):
        raise InputError(f'Expected a grey or BGR uint8 image, not {array.dtype} of shape {array.shape}.')
    return cv2.cvtColor(array, cv2.COLOR_GRAY2BGR) if array.ndim == 2 else np.ascontiguousarray(array)


def _load(given: Input) -> Loaded | Record:
    name = None if isinstance(given, np.ndarray) else str(given)
    try:
        return Loaded(name, _checked(given) if isinstance(given, np.ndarray) else read_image(given))
    except InputError as error:
        return {'image': name, 'error': str(error)}


def choose_device(name: str | None) -> torch.device:
    try:
        return torch.zeros(0, device=name or ('cuda' if torch.cuda.is_available() else 'cpu')).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f'The device {name!r} is not available.') from error


class Inferencer:
    """Inputs are paths, folders or BGR arrays. Each gives one record; one that cannot be read gives an `error`."""

    #: By default, on a CPU and on a GPU.
    batch_sizes: tuple[int, int]

    def __init__(self, model: Any, device: str | None, batch_size: int | None) -> None:
        self.device = choose_device(device)
        self.batch_size = batch_size or self.batch_sizes[self.device.type != 'cpu']
        self.model = model.to(self.device).eval()

    def describe(self, batch: Sequence[Loaded]) -> list[Record]:
        raise NotImplementedError

    def predict(self, batch: Sequence[Loaded]) -> Sequence[Any]:
        """MMOCR's data samples."""
        return self.model.test_step({'inputs': [torch.from_numpy(each.image).permute(2, 0, 1) for each in batch]})

    def _records(self, batch: Sequence[Loaded | Record]) -> list[Record]:
        readable = [each for each in batch if isinstance(each, Loaded)]
        with torch.inference_mode():
            records = iter(self.describe(readable) if readable else ())
        return [{'image': each.name} | next(records) if isinstance(each, Loaded) else each for each in batch]

    def _side_by_side(self, inputs: Iterator[Input]) -> Iterator[list[Record]]:
        return side_by_side(lambda batch: self._records(list(map(_load, batch))), batched(inputs, self.batch_size))

    def _one_by_one(self, inputs: Iterator[Input]) -> Iterator[list[Record]]:
        with ThreadPoolExecutor(_DECODERS) as pool:
            decoded = pool.map(_load, inputs, buffersize=self.batch_size + 1)
            yield from map(self._records, batched(decoded, self.batch_size))

    def stream(self, inputs: Input | Iterable[Input]) -> Iterator[Record]:
        read = self._side_by_side if self.device.type == 'cpu' else self._one_by_one
        for records in read(listed(inputs)):
            yield from records

    def __call__(self, inputs: Input | Iterable[Input]) -> list[Record]:
        return list(self.stream(inputs))
