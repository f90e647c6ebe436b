"""PARSeq's heavy layers in eight bits."""

from typing import Any

import torch
from torch import nn

from ocr_common.int8 import Int8Linear, Int8Norm, Ranges
from ocr_common.precision import has_bfloat16


def _quantise_mlp(layer: Any, ranges: Ranges) -> None:
    widen, *_, narrow = layer.mlp
    layer.mlp_norm, hidden = Int8Norm(layer.mlp_norm, [widen]), ranges.inputs[narrow]
    layer.mlp = nn.Sequential(
        Int8Linear(widen, Int8Norm.gives, hidden, 'gelu'), Int8Linear(narrow, hidden, torch.float32)
    )


def quantise(encoder: Any, network: Any, ranges: Ranges) -> None:
    """A `PARSeqEncoder` and a `TwoStreamDecoder`, in place."""
    floats = torch.bfloat16 if has_bfloat16('cpu') else torch.float32
    for block in encoder.blocks:
        attention = block.attention
        heads = (attention.query, attention.key, attention.value)
        block.attention_norm = Int8Norm(block.attention_norm, heads)
        attention.query, attention.key, attention.value = (Int8Linear(head, Int8Norm.gives, floats) for head in heads)
        attention.out = Int8Linear(attention.out, ranges.inputs[attention.out], torch.float32)
        _quantise_mlp(block, ranges)
    _quantise_mlp(network, ranges)
