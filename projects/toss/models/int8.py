"""The guided spotter's convolutions in eight bits."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ocr_common.int8 import Int8Conv, Int8Linear, Int8Pointwise, Range, Ranges, fast_floats, padded_rows

# A point is sampled from the half cells within this of it.
_SAMPLED_AROUND = torch.cartesian_prod(torch.tensor([-0.25, 0.25]), torch.tensor([-0.5, 0.5]))
_STEM_REACH = 0.6  # of its measured range: clipping the strongest edges costs less than rounding the faint ones
_HEAD_REACH = 1.7  # as a model answers more strongly to the script that it knows than to the sample
_CELLS = 128  # a multiple of this is worked out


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


class SparseGlyphs(nn.Module):
    """The two glyph layers at only the cells that words are read from, which in most photos are few."""

    def __init__(self, wide: nn.Conv2d, narrow: nn.Conv2d, ranges: Ranges) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Int8Linear(wide, ranges.inputs[wide], ranges.inputs[narrow], 'relu'),
            Int8Linear(narrow, ranges.inputs[narrow], torch.float32, 'relu'),
        )

    def forward(self, features: Tensor, points: Tensor) -> Tensor:
        """Bytes [B, D, H, W], and points [B, ..., 2] in cells -> [B, H, W, 2G], which is 0 away from the points."""
        count, _, height, width = features.shape
        corners = points.reshape(count, -1, 1, 2) + _SAMPLED_AROUND
        columns, rows = corners[..., 0].long().clamp(0, width - 1), corners[..., 1].long().clamp(0, height - 1)
        cells = ((torch.arange(count)[:, None, None] * height + rows) * width + columns).unique()
        cells = cells[padded_rows(len(cells), _CELLS)]
        image, row, column = torch.unravel_index(cells, (count, height, width))
        windows = F.pad(features.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1)).unfold(1, 3, 1).unfold(2, 3, 1)
        glyphs = self.layers(windows.movedim(3, 5)[image, row, column].flatten(1))
        return glyphs.new_zeros(count, height, width, glyphs.shape[1]).index_put_((image, row, column), glyphs)


def quantise(backbone: Any, queries: Any, ranges: Ranges) -> None:
    """A `TopDownResNet` and its `HeatMapQueries`, whose norms have been fused, in place."""

    def conv(layer: nn.Conv2d, gives: Range | torch.dtype, activation: str = 'relu') -> nn.Module:
        kind = Int8Pointwise if layer.kernel_size == (1, 1) else Int8Conv
        return kind(layer, ranges.inputs[layer], gives, activation)

    resnet, floats = backbone.resnet, fast_floats()
    first, ((wide, *_), narrow, _) = resnet.layer1[0].conv1, queries.glyphs
    ranges.inputs[first] = ranges.inputs[first].times(_STEM_REACH)
    for layer in (wide, narrow, queries.layout[0]):
        ranges.inputs[layer] = ranges.inputs[layer].times(_HEAD_REACH)
    resnet.conv1, resnet.relu = conv(resnet.conv1, ranges.inputs[first]), nn.Identity()
    resnet.maxpool = BytePool()
    for name in resnet.res_layers:
        setattr(resnet, name, nn.Sequential(*(Int8ResidualBlock(block, ranges) for block in getattr(resnet, name))))
    backbone.laterals = nn.ModuleList(conv(lateral[0], floats, 'none') for lateral in backbone.laterals)
    backbone.context = conv(backbone.context[0], floats)
    backbone.merge = conv(backbone.merge[0], ranges.inputs[wide])
    queries.glyphs = nn.Sequential(conv(wide, ranges.inputs[narrow]), conv(narrow, torch.float32))
    queries.sparse_glyphs = SparseGlyphs(wide, narrow, ranges)
    queries.layout = conv(queries.layout[0], floats)
