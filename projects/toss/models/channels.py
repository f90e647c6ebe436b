"""The channels that a backbone's convolutions pass to each other, of which a pruned model uses only some.

A pruned model keeps its shapes and holds zeros, so every config fits it. Zeros on both sides get no gradient.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor

from toss.models.backbones import TopDownResNet

Unit = Any  # a convolution, then its norm


def _selected(values: Tensor, axis: int, channels: Tensor) -> Tensor:
    values = values.detach().index_select(axis, channels)
    return values.contiguous(memory_format=torch.channels_last) if values.ndim == 4 else values


class Link(NamedTuple):
    writers: list[Unit]
    reader: Unit

    def keep(self, channels: Tensor) -> None:
        for conv, norm, *_ in self.writers:
            for values in (*conv.parameters(), *norm.parameters(), *norm.buffers()):
                values.data = _selected(values, 0, channels) if values.ndim else values
            conv.out_channels = len(channels)
        reader = self.reader[0]
        reader.weight.data, reader.in_channels = _selected(reader.weight, 1, channels), len(channels)


def links(backbone: Any) -> dict[str, Link]:
    """Of a `TopDownResNet`, from the image onwards."""
    found: dict[str, Link] = {}
    for name, block in backbone.resnet.named_modules():
        if hasattr(block, 'downsample'):
            units = [(conv, getattr(block, f'bn{n}')) for n in (1, 2, 3) if (conv := getattr(block, f'conv{n}', None))]
            found |= {f'{name}.conv{n}': Link([a], b) for n, (a, b) in enumerate(pairwise(units), 1)}
    first, second, *coarse = backbone.laterals
    return found | {
        'context': Link(coarse, backbone.context),
        'merge': Link([first, second, backbone.context], backbone.merge),
    }


def drop_unread(backbone: Any) -> None:
    """In place, and without changing what it computes."""
    if not isinstance(backbone, TopDownResNet):
        return
    for link in links(backbone).values():
        read = link.reader[0].weight.any((0, 2, 3))
        if read.any() and not read.all():
            link.keep(read.nonzero()[:, 0])
