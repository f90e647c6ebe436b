"""Eight-bit layers for x86 processors, on which oneDNN runs them two to three times as fast as floats.

Each activation has a fixed range, measured on sample images, so a result never depends on the rest of its batch.
Layers hand each other uint8 tensors, which need no converting in between.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ocr_common.precision import has_bfloat16

_HEADROOM = 1.3  # other images reach a little further than the samples


@cache
def has_int8() -> bool:
    return torch.cpu._is_avx2_supported() and hasattr(torch.ops.onednn, 'qconv_pointwise')


def fast_floats() -> torch.dtype:
    """What a layer should give to one that is not in eight bits."""
    return torch.bfloat16 if has_bfloat16('cpu') else torch.float32


def padded_rows(count: int, multiple: int) -> np.ndarray:
    """0 to `count`, and round again up to a multiple: a CPU compiles its kernels anew for each number of rows."""
    return np.arange(-count // multiple * -multiple) % count


def _as_bytes(values: Tensor, scale: float = 1.0, shift: float = 0.0) -> Tensor:
    """Laid out as `values` are. OpenCV scales, rounds and clips in one pass, where torch would make five."""
    codes = torch.empty_like(values, dtype=torch.uint8)
    if values.dtype != torch.float32 or values.stride() != codes.stride():
        values = torch.empty_like(codes, dtype=torch.float32).copy_(values)
    source, target = (each.as_strided([codes.numel()], [1]).numpy()[None] for each in (values, codes))
    cv2.addWeighted(source, scale, source, 0, shift, target, cv2.CV_8U)
    return codes


class Range(NamedTuple):
    """A value is (its byte - zero) * step."""

    step: float = 1.0
    zero: int = 0

    @classmethod
    def of(cls, values: Tensor) -> Range:
        low, high = (_HEADROOM * float(bound) for bound in values.aminmax())
        step = max(max(high, 0) - min(low, 0), 1e-6) / 255
        return cls(step, round(-min(low, 0) / step))

    def times(self, factor: float) -> Range:
        return self._replace(step=self.step * factor)

    def encode(self, values: Tensor) -> Tensor:
        return values if values.dtype == torch.uint8 else _as_bytes(values, 1 / self.step, self.zero)


def _largest_code(given: Range) -> int:
    """Without VNNI, pairs of products saturate at 16 bits. After a ReLU or a GELU the bytes are too small for that."""
    return 127 if torch.cpu._is_vnni_supported() or given.zero < 32 else 63


def weight_codes(weight: Tensor, largest: int = 127) -> tuple[Tensor, Tensor]:
    """[outputs, ...] -> int8 codes up to `largest`, and the step [outputs] of each output's.

    Within a convolution's kernel each rounding makes up for the last, so their errors cancel on smooth inputs.
    """
    steps = weight.flatten(1).abs().amax(1).clamp(min=1e-12) / largest
    sums = (weight.reshape(*weight.shape[:2], -1) / steps[:, None, None]).cumsum_(2).round_()
    codes = sums.diff(prepend=torch.zeros_like(sums[..., :1])).clamp_(-largest, largest)
    return codes.to(torch.int8).view(weight.shape), steps


class Ranges(NamedTuple):
    inputs: dict[nn.Module, Range]
    outputs: dict[nn.Module, Range]


def measure_ranges(networks: Iterable[nn.Module], run: Callable[[], object]) -> Ranges:
    """Of every layer of the networks, while `run` last passes the samples through it."""
    ranges = Ranges({}, {})

    def record(layer: nn.Module, inputs: tuple[Tensor, ...], output: object) -> None:
        if isinstance(output, Tensor) and output.numel():
            ranges.inputs[layer], ranges.outputs[layer] = Range.of(inputs[0]), Range.of(output)

    hooks = [layer.register_forward_hook(record) for network in networks for layer in network.modules()]
    run()
    for hook in hooks:
        hook.remove()
    return ranges


class _Int8Layer(nn.Module):
    """Takes floats, or bytes in the range `given`. `gives` is the range of the bytes that it gives, or a float type."""

    def __init__(
        self, layer: nn.Conv2d | nn.Linear, given: Range, gives: Range | torch.dtype, activation: str = 'none'
    ) -> None:
        super().__init__()
        codes, steps = weight_codes(layer.weight, _largest_code(given))
        self.codes = self.pack(layer, codes.contiguous(), steps, given)
        self.scaling, self.offsets = (steps, torch.zeros(len(steps), dtype=torch.long)), layer.bias
        self.given, self.result = given, (*gives, None) if isinstance(gives, Range) else (*Range(), gives)
        self.activation: tuple[Any, ...] = (activation, [], 'none' if activation == 'gelu' else '')

    def pack(self, layer: Any, codes: Tensor, steps: Tensor, given: Range) -> Tensor:
        raise NotImplementedError

    def operands(self, inputs: Tensor) -> tuple[Any, ...]:
        return self.given.encode(inputs), *self.given, self.codes, *self.scaling


class Int8Conv(_Int8Layer):
    def pack(self, layer: Any, codes: Tensor, steps: Tensor, given: Range) -> Tensor:
        self.geometry = (list(layer.stride), list(layer.padding), list(layer.dilation), layer.groups)
        return torch.ops.onednn.qconv_prepack(codes, steps, *given, *self.geometry, None)

    def forward(self, inputs: Tensor, onto: tuple[Tensor, Range] | None = None) -> Tensor:
        """`onto` is added before the activation, and is overwritten."""
        settings = (self.offsets, *self.geometry, *self.result)
        if onto is None:
            return torch.ops.onednn.qconv_pointwise(*self.operands(inputs), *settings, *self.activation)
        return torch.ops.onednn.qconv2d_pointwise.binary(
            *self.operands(inputs), onto[0], *settings, *onto[1], 'sum', None, *self.activation
        )


class Int8Linear(_Int8Layer):
    """Made from a convolution, it takes windows [N, height * width * channels]."""

    def pack(self, layer: Any, codes: Tensor, steps: Tensor, given: Range) -> Tensor:
        return torch.ops.onednn.qlinear_prepack(codes.movedim(1, -1).flatten(1).contiguous(), None)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(*self.operands(inputs), self.offsets, *self.result, *self.activation)


class Int8Pointwise(Int8Linear):
    """A 1 x 1 convolution. As a convolution, oneDNN would repack its weights for many sizes of input, at each call."""

    def pack(self, layer: Any, codes: Tensor, steps: Tensor, given: Range) -> Tensor:
        self.stride = layer.stride
        return super().pack(layer, codes, steps, given)

    def forward(self, inputs: Tensor) -> Tensor:
        cells = inputs[:, :, :: self.stride[0], :: self.stride[1]].permute(0, 2, 3, 1).contiguous()
        return super().forward(cells.flatten(0, 2)).unflatten(0, cells.shape[:3]).permute(0, 3, 1, 2)


class Int8Norm(nn.Module):
    """A layer norm that gives bytes in `gives`. Its scale and shift move into the linear layer that follows it.

    That leaves every channel the same range, so no large one takes the others' precision.
    """

    gives = Range(12 / 255, 128)

    def __init__(self, norm: nn.LayerNorm, following: nn.Linear) -> None:
        super().__init__()
        following.bias.add_(following.weight @ norm.bias)
        following.weight.mul_(norm.weight)
        self.scale = torch.full_like(norm.weight, 1 / self.gives.step)
        self.shift, self.eps = torch.full_like(norm.bias, self.gives.zero), norm.eps

    def forward(self, tokens: Tensor) -> Tensor:
        return _as_bytes(F.layer_norm(tokens.float(), self.scale.shape, self.scale, self.shift, self.eps))
