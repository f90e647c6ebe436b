"""Keeps the C allocator from slowing networks down on a CPU."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # mallopt's parameters
_KEPT_BYTES = 2**30


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel, so every step would fault its activations in afresh."""
    if platform.libc_ver()[0] == 'glibc':
        for parameter in (_TRIM_THRESHOLD, _MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(parameter, _KEPT_BYTES)
