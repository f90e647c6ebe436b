"""Predicting with faster copies of a model's heavy parts, made for the processor at hand."""

import copy
import threading
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from mmcv.cnn import fuse_conv_bn
from torch import Tensor, nn

from ocr_common.images import read_image
from ocr_common.int8 import has_int8
from ocr_common.layers import Attention
from ocr_common.precision import is_reduced

Parts = dict[str, Any]
_COPYING = threading.Lock()


def sample_image(name: str) -> np.ndarray:
    """Synthetic text on which the ranges of eight-bit activations are measured."""
    return read_image(Path(__file__).parent / 'assets' / 'samples' / name)


class _PackedLinear(nn.Module):
    """In bfloat16 on a CPU. Torch's own layer lays its weights out anew at each call."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.packed, self.bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight, None), layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs.bfloat16(), self.packed, self.bias, 'none', [], '')


class _Copies(NamedTuple):
    parts: Parts
    originals: list[Tensor]
    version: int


def _layers(parts: Parts) -> list[nn.Module]:
    return [layer for part in parts.values() for layer in part.modules()]


def _to_bfloat16(layers: list[nn.Module], packed: bool) -> None:
    for layer in layers:
        if isinstance(layer, nn.Conv2d | nn.Linear):
            layer.bfloat16()
    for attention in (layer for layer in layers if packed and isinstance(layer, Attention)):
        for name, child in attention.named_children():
            if isinstance(child, nn.Linear):
                setattr(attention, name, _PackedLinear(child))


def _version(weights: list[Tensor]) -> int:
    return sum(weight._version for weight in weights)


class Accelerated(nn.Module):
    """Mixed into a model. The copies are made at the first prediction, and again once the weights have changed."""

    precision: str
    heavy_parts: tuple[str, ...]
    _copies: _Copies | None = None

    def trim(self, parts: Parts) -> None:
        """Take from the copies what does not affect their results."""

    def to_int8(self, parts: Parts) -> None:
        """Give the float32 copies eight-bit layers, where they have such a form."""
        raise NotImplementedError

    def _copy_parts(self) -> Parts:
        parts = {name: copy.deepcopy(self.get_submodule(name)).requires_grad_(False) for name in self.heavy_parts}
        for layer in _layers(parts):
            vars(layer).pop('forward', None)  # MMEngine's efficient_conv_bn_eval would call the original's layers
        for part in parts.values():
            fuse_conv_bn(part)
        self.trim(parts)
        device = next(self.parameters()).device
        with torch.autocast(device.type, enabled=False):
            if device.type == 'cpu' and has_int8():
                self.to_int8(parts)
        if is_reduced(self.precision, device):  # autocast would convert these on every call
            _to_bfloat16(_layers(parts), packed=device.type == 'cpu')
        return parts

    def parts(self) -> Parts:
        """The heavy parts by name: the faster copies if the model is predicting, and may reduce its precision."""
        if self.training or torch.is_grad_enabled() or self.precision == 'float32':
            return {name: self.get_submodule(name) for name in self.heavy_parts}
        with _COPYING:
            if self._copies is None or self._copies.version != _version(self._copies.originals):
                originals: list[Tensor] = [weight for weight in self.parameters() if not weight.is_inference()]
                self._copies = _Copies(self._copy_parts(), originals, _version(originals))
            return self._copies.parts

    def _load_from_state_dict(self, *args: Any, **kwargs: Any) -> None:
        self._copies = None
        super()._load_from_state_dict(*args, **kwargs)

    def train(self, mode: bool = True) -> Self:
        self._copies = None
        return super().train(mode)

    def _apply(self, *args: Any, **kwargs: Any) -> Self:
        self._copies = None
        return super()._apply(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {'_copies': None}  # packed weights cannot be copied
