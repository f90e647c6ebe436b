"""The guided spotter's convolutions in eight bits."""

from typing import Any

import torch
from torch import Tensor, nn

from ocr_common.int8 import Int8Conv, Int8Pointwise, Range, Ranges, fast_floats


class Int8ResidualBlock(nn.Module):
    def __init__(self, block: Any, ranges: Ranges) -> None:
        super().__init__()
        convs = [conv for name in ('conv1', 'conv2', 'conv3') if (conv := getattr(block, name, None))]
        between = [*(ranges.inputs[conv] for conv in convs), ranges.outputs[block]]
        *first, self.last = (Int8Conv(conv, between[i], between[i + 1], 'relu') for i, conv in enumerate(convs))
        self.first, self.shortcut_range = nn.Sequential(*first), between[0]
        self.shortcut: nn.Module = nn.Identity()
        if block.downsample is not None:
            self.shortcut_range = ranges.outputs[block.downsample]
            self.shortcut = Int8Pointwise(block.downsample[0], between[0], self.shortcut_range)

    def forward(self, features: Tensor) -> Tensor:
        return self.last(self.first(features), (self.shortcut(features), self.shortcut_range))


class BytePool(nn.Module):
    """The ResNet's 3 x 3 maximum at stride 2, for even sides. Torch's own takes only tiny maps of bytes."""

    def forward(self, features: Tensor) -> Tensor:
        for _ in range(2):
            pooled = torch.maximum(features[:, :, ::2], features[:, :, 1::2])
            pooled[:, :, 1:].clamp_(min=features[:, :, 1:-1:2])
            features = pooled.mT
        return features


def quantise(backbone: Any, queries: Any, ranges: Ranges) -> None:
    """A `TopDownResNet` and its `HeatMapQueries`, whose norms have been fused, in place."""

    def conv(layer: nn.Conv2d, gives: Range | torch.dtype, activation: str = 'relu') -> nn.Module:
        kind = Int8Pointwise if layer.kernel_size == (1, 1) else Int8Conv
        return kind(layer, ranges.inputs[layer], gives, activation)

    resnet, floats = backbone.resnet, fast_floats()
    resnet.conv1, resnet.relu = conv(resnet.conv1, ranges.inputs[resnet.layer1[0].conv1]), nn.Identity()
    resnet.maxpool = BytePool()
    for name in resnet.res_layers:
        setattr(resnet, name, nn.Sequential(*(Int8ResidualBlock(block, ranges) for block in getattr(resnet, name))))
    backbone.laterals = nn.ModuleList(conv(lateral[0], floats, 'none') for lateral in backbone.laterals)
    backbone.context = conv(backbone.context[0], floats)
    backbone.merge = conv(backbone.merge[0], ranges.outputs[backbone.merge])
    (wide, *_), narrow, _ = queries.glyphs
    queries.glyphs = nn.Sequential(conv(wide, ranges.inputs[narrow]), conv(narrow, torch.float32))
    queries.layout = conv(queries.layout[0], floats)
