"""Dividing torch's threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice

import torch

_MOST_BATCHES = 4  # at once; more would wait for Python's lock


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def sharing_threads(workers: int) -> Iterator[Executor]:
    """A pool whose workers divide torch's threads among them."""
    threads = torch.get_num_threads()

    def take_share() -> None:
        torch.get_num_threads()  # a thread's first use of torch resets its count
        torch.set_num_threads(threads // workers)

    # Each thread has its own count, but the last one set is also the default for new threads.
    with torch_threads(threads):
        pool = ThreadPoolExecutor(workers, initializer=take_share)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def side_by_side[Item, Result](work: Callable[[Item], Result], batches: Iterable[Item]) -> Iterator[Result]:
    """In order. On a CPU, cores that each take a batch of their own wait far less than cores that share every layer."""
    rest = iter(batches)
    first = list(islice(rest, min(torch.get_num_threads(), _MOST_BATCHES)))
    if len(first) < 2:
        yield from map(work, chain(first, rest))
        return
    with sharing_threads(len(first)) as pool:
        yield from pool.map(work, chain(first, rest), buffersize=4 * len(first))
