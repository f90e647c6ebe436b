"""Dividing torch's threads."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import torch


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
