"""Images [B, 3, H, W], with sides that are multiples of 32, to features [B, width, H / stride, W / stride]."""

from collections.abc import Sequence
from typing import Any

import torch.nn.functional as F
from mmdet.models.backbones import ResNet
from mmengine.model import BaseModule
from mmocr.registry import MODELS
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.ops import DeformConv2d


def conv_block(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True))


class _ResNetBackbone(BaseModule):
    """`pretrained` names a Hugging Face repository of torchvision-style weights. `frozen` names layers."""

    def __init__(self, depth: int, stages: int, frozen: Sequence[str], pretrained: str | None) -> None:
        super().__init__()
        self.pretrained = pretrained
        layout: dict[str, Any] = {'strides': (1, 2, 2, 2), 'dilations': (1, 1, 1, 1), 'out_indices': (0, 1, 2, 3)}
        layout = {name: values[:stages] for name, values in layout.items()}
        self.resnet = ResNet(depth, num_stages=stages, norm_eval=False, **layout)
        for layer in frozen:
            self.resnet.get_submodule(layer).requires_grad_(False)
        self.channels = [self.resnet.feat_dim >> (stages - 1 - stage) for stage in range(stages)]

    def init_weights(self) -> None:
        if self.pretrained is None:
            self.resnet.init_weights()
            return
        from huggingface_hub import hf_hub_download

        weights = load_file(hf_hub_download(self.pretrained, 'model.safetensors'))
        self.resnet.load_state_dict({key: weights[key] for key in self.resnet.state_dict()})


@MODELS.register_module()
class TopDownResNet(_ResNetBackbone):
    """Every stage of a ResNet, summed at stride 8."""

    stride = 8

    def __init__(
        self, width: int, depth: int = 18, stages: int = 4, frozen: Sequence[str] = (), pretrained: str | None = None
    ) -> None:
        super().__init__(depth, stages, frozen, pretrained)
        self.laterals = nn.ModuleList(
            nn.Sequential(nn.Conv2d(channels, width, step, step, bias=False), nn.BatchNorm2d(width))
            for channels, step in zip(self.channels, (2, 1, 1, 1))
        )
        self.context, self.merge = conv_block(width, width), conv_block(width, width)

    def forward(self, images: Tensor) -> Tensor:
        first, second, third, *fourth = [lateral(x) for lateral, x in zip(self.laterals, self.resnet(images))]
        if fourth:
            third = third + F.interpolate(fourth[0], scale_factor=2.0)
        return self.merge(F.interpolate(self.context(third), scale_factor=2.0).add_(first.add_(second)))


class DeformableBlock(nn.Module):
    """A residual deformable convolution, which starts as a plain one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.offsets = nn.Conv2d(width, 2 * 9, 3, padding=1)
        self.conv, self.norm = DeformConv2d(width, width, 3, padding=1, bias=False), nn.GroupNorm(8, width)
        for parameter in self.offsets.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        return features + F.relu(self.norm(self.conv(features.float(), self.offsets(features).float())))


@MODELS.register_module()
class DeformableResNet(_ResNetBackbone):
    """The paper's backbone: a ResNet, then two deformable blocks. It gives no stride; this one's is 16."""

    stride = 16

    def __init__(self, width: int, depth: int = 50, frozen: Sequence[str] = (), pretrained: str | None = None) -> None:
        super().__init__(depth, 4, frozen, pretrained)
        self.laterals = nn.ModuleList(nn.Conv2d(channels, width, 1) for channels in self.channels[2:])
        self.blocks = nn.Sequential(nn.GroupNorm(8, width), DeformableBlock(width), DeformableBlock(width))

    def forward(self, images: Tensor) -> Tensor:
        third, fourth = [lateral(x) for lateral, x in zip(self.laterals, self.resnet(images)[2:])]
        return self.blocks(third + F.interpolate(fourth, scale_factor=2.0))
