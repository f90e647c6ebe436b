"""PARSeq's heavy layers in eight bits."""

from typing import Any

import torch
from torch import Tensor, nn

from ocr_common.int8 import Int8Linear, Int8Norm, Ranges
from ocr_common.layers import attend
from ocr_common.precision import has_bfloat16


def _int8_mlp(layer: Any, ranges: Ranges) -> tuple[nn.Module, nn.Module]:
    """Its norm, and the rest."""
    widen, *_, narrow = layer.mlp
    norm, hidden = Int8Norm(layer.mlp_norm, widen), ranges.inputs[narrow]
    return norm, nn.Sequential(Int8Linear(widen, norm.gives, hidden, 'gelu'), Int8Linear(narrow, hidden, torch.float32))


class Int8EncoderBlock(nn.Module):
    def __init__(self, block: Any, ranges: Ranges) -> None:
        super().__init__()
        attention, self.heads = block.attention, block.attention.heads
        joined, *_ = three = attention.query, attention.key, attention.value
        joined.weight.data, joined.bias.data = torch.cat([p.weight for p in three]), torch.cat([p.bias for p in three])
        norm, floats = Int8Norm(block.attention_norm, joined), torch.bfloat16 if has_bfloat16('cpu') else torch.float32
        self.project = nn.Sequential(norm, Int8Linear(joined, norm.gives, floats))
        self.out = Int8Linear(attention.out, ranges.inputs[attention.out], torch.float32)
        self.mlp = nn.Sequential(*_int8_mlp(block, ranges))

    def forward(self, tokens: Tensor) -> Tensor:
        three = self.project(tokens).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).contiguous()
        tokens = self.out(attend(*three)).add_(tokens)
        return self.mlp(tokens).add_(tokens)


def quantise(encoder: Any, network: Any, ranges: Ranges) -> None:
    """A `PARSeqEncoder` and a `TwoStreamDecoder`, in place."""
    encoder.blocks = nn.Sequential(*(Int8EncoderBlock(block, ranges) for block in encoder.blocks))
    network.mlp_norm, network.mlp = _int8_mlp(network, ranges)
