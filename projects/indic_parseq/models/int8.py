"""PARSeq's heavy layers in eight bits."""

from typing import Any

import torch
from torch import Tensor, nn

from indic_parseq.models.encoder import ConvStem
from ocr_common.int8 import Int8Conv, Int8Linear, Int8Norm, Range, Ranges, fast_floats
from ocr_common.layers import attend

_SWISH_SLOPE = 1.702  # swish(x * this) / this is within 0.02 of GELU(x), which oneDNN's convolutions lack
_EVENED = Range(14 / 255, 128)  # a thin word on a plain ground reaches far beyond the samples


def _int8_mlp(layer: Any, ranges: Ranges) -> tuple[nn.Module, nn.Module]:
    """Its norm, and the rest."""
    widen, *_, narrow = layer.mlp
    norm, hidden = Int8Norm(layer.mlp_norm, widen), ranges.inputs[narrow]
    return norm, nn.Sequential(Int8Linear(widen, norm.gives, hidden, 'gelu'), Int8Linear(narrow, hidden, torch.float32))


def _gelu_conv(conv: Any, given: Range, gives: Range) -> Int8Conv:
    for parameter in conv.parameters():
        parameter.mul_(_SWISH_SLOPE)
    return Int8Conv(conv, given, gives.times(_SWISH_SLOPE), 'swish')


class Int8Stem(nn.Module):
    """From a `ConvStem` whose norms have been fused."""

    def __init__(self, stem: Any, ranges: Ranges) -> None:
        super().__init__()
        first, second, residual, out = (layer for layer in stem.modules() if isinstance(layer, nn.Conv2d))
        # Both terms of the sum take its range, so that their bytes can be added.
        narrow, self.wide = ranges.inputs[second], ranges.inputs[out]
        self.down = nn.Sequential(_gelu_conv(first, _EVENED, narrow), _gelu_conv(second, narrow, self.wide))
        self.residual, self.out = _gelu_conv(residual, self.wide, self.wide), Int8Conv(out, self.wide, torch.float32)

    def forward(self, images: Tensor) -> Tensor:
        features = self.down(ConvStem.evened(images))
        total = features.short().add_(self.residual(features).short()).sub_(self.wide.zero)
        return self.out(total.clamp_(0, 255).byte())


class Int8EncoderBlock(nn.Module):
    def __init__(self, block: Any, ranges: Ranges) -> None:
        super().__init__()
        attention, self.heads = block.attention, block.attention.heads
        joined, *_ = three = attention.query, attention.key, attention.value
        joined.weight.data, joined.bias.data = torch.cat([p.weight for p in three]), torch.cat([p.bias for p in three])
        norm = Int8Norm(block.attention_norm, joined)
        self.project = nn.Sequential(norm, Int8Linear(joined, norm.gives, fast_floats()))
        self.out = Int8Linear(attention.out, ranges.inputs[attention.out], torch.float32)
        self.mlp = nn.Sequential(*_int8_mlp(block, ranges))

    def forward(self, tokens: Tensor) -> Tensor:
        three = self.project(tokens).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).contiguous()
        tokens = self.out(attend(*three)).add_(tokens)
        return self.mlp(tokens).add_(tokens)


def quantise(encoder: Any, network: Any, ranges: Ranges) -> None:
    """A `PARSeqEncoder` and a `TwoStreamDecoder`, in place."""
    if isinstance(encoder.stem, ConvStem):
        encoder.stem = Int8Stem(encoder.stem, ranges)
    encoder.blocks = nn.Sequential(*(Int8EncoderBlock(block, ranges) for block in encoder.blocks))
    network.mlp_norm, network.mlp = _int8_mlp(network, ranges)
