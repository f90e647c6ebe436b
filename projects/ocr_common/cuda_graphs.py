"""Replaying recorded GPU work. Python launches a small network's kernels more slowly than a GPU runs them."""

import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple

import torch
from torch import Tensor

Work = Callable[[Tensor], tuple[Tensor, ...]]
_RECORDING = threading.Lock()  # torch records one graph at a time


class _Recording(NamedTuple):
    given: Tensor
    graph: torch.cuda.CUDAGraph
    results: tuple[Tensor, ...]


def _record(work: Work, given: Tensor) -> _Recording:
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        work(given)  # the libraries set themselves up in a first run, which cannot be recorded
    with _RECORDING, torch.cuda.graph(graph, stream=stream, capture_error_mode='thread_local'):
        return _Recording(given, graph, work(given))


class Replays:
    """Batches are padded to a power of two, so that few graphs are recorded."""

    def __init__(self) -> None:
        self._recordings: dict[Hashable, _Recording] = {}
        self._in_use = threading.Lock()

    def __call__(self, work: Work, batch: Tensor, settings: Hashable) -> tuple[Tensor, ...]:
        """`work` takes [B, ...] to several [B, ...] without waiting for the GPU. `settings` are all that it reads."""
        shape = (1 << (len(batch) - 1).bit_length(), *batch.shape[1:])
        with self._in_use, torch.cuda.device(batch.device):
            with torch.inference_mode():
                if (shape, settings) not in self._recordings:
                    self._recordings[shape, settings] = _record(work, batch.new_zeros(shape))
                given, graph, results = self._recordings[shape, settings]
                given[: len(batch)] = batch
                graph.replay()
            return tuple(result[: len(batch)].clone() for result in results)
