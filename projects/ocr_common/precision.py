"""Reduced precision, where the processor makes it faster."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

import torch

from ocr_common.errors import InputError


@cache
def has_bfloat16(device_type: str) -> bool:
    if device_type == 'cuda':
        return torch.cuda.get_device_capability()[0] >= 8
    # Without these instructions bfloat16 is emulated, and slower than float32.
    return device_type == 'cpu' and torch.cpu._is_avx512_bf16_supported()


def is_reduced(precision: str, device: torch.device) -> bool:
    if precision not in ('auto', 'float32'):
        raise InputError(f"precision must be 'auto' or 'float32', not {precision!r}.")
    return precision == 'auto' and has_bfloat16(device.type)


def autocast(precision: str, device: torch.device) -> AbstractContextManager:
    """MMEngine's `--amp` is for GPUs only, so the models choose their own precision."""
    return torch.autocast(device.type, torch.bfloat16) if is_reduced(precision, device) else nullcontext()


def full_precision(device: torch.device) -> AbstractContextManager:
    return torch.autocast(device.type, enabled=False)
