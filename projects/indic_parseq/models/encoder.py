"""The vision transformer."""

from collections.abc import Sequence
from typing import Any, Self

import torch
import torch.nn.functional as F
from mmocr.models.textrecog.encoders import BaseEncoder
from mmocr.registry import MODELS
from torch import Tensor, nn

from ocr_common.layers import Attention, mlp

NO_HALVINGS = (-1, -1)


class EncoderBlock(nn.Module):
    def __init__(self, width: int, heads: int, mlp_ratio: int) -> None:
        super().__init__()
        self.attention_norm, self.attention = nn.LayerNorm(width, 1e-6), Attention(width, heads)
        self.mlp_norm, self.mlp = nn.LayerNorm(width, 1e-6), mlp(width, mlp_ratio * width, width, nn.GELU)

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.attention_norm(tokens)
        tokens = tokens + self.attention(normed, self.attention.project(normed))
        return tokens + self.mlp(self.mlp_norm(tokens))


class ConvStem(nn.Module):
    """Tokens 8 pixels high and 4 wide. It learns from far fewer images than plain patches do."""

    def __init__(self, width: int) -> None:
        super().__init__()

        def unit(inputs: int, outputs: int, stride: int | tuple[int, int]) -> list[nn.Module]:
            return [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.GELU()]

        self.down = nn.Sequential(*unit(16, width // 4, 1), *unit(width // 4, width // 2, 2))
        self.residual = nn.Sequential(*unit(width // 2, width // 2, 1))
        self.out = nn.Sequential(*unit(width // 2, width, (2, 1))[:2])

    @staticmethod
    def evened(images: Tensor) -> Tensor:
        """[B, 3, H, W] -> [B, 16, H / 2, W / 2], in which faint and vivid words look alike."""
        images = images.contiguous()
        images = images - images.mean((2, 3), keepdim=True)
        images = images * (images.square().mean((1, 2, 3), keepdim=True) + 1e-3).rsqrt()
        pixels = F.pixel_unshuffle(torch.cat([images, images.mean(1, keepdim=True)], 1), 2)
        return pixels.contiguous(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        features = self.down(self.evened(images))
        return self.out(features + self.residual(features))


@MODELS.register_module()
class PARSeqEncoder(BaseEncoder):
    """Images [B, 3, H, W] to tokens [B, L, width]. Sizes are (height, width).

    Without a `patch_size`, a convolutional stem makes the tokens. `frozen_stem` keeps the stem as it was loaded.
    `halvings` numbers the two blocks before which columns, and rows, of tokens are averaged in pairs; -1 is none.
    Weights carry their own, so it is needed only to start from nothing, or to change what `init_from` has.
    """

    def __init__(
        self,
        image_size: Sequence[int] = (32, 128),
        patch_size: Sequence[int] | None = (4, 8),
        width: int = 384,
        depth: int = 12,
        heads: int = 6,
        mlp_ratio: int = 4,
        frozen_stem: bool = False,
        halvings: Sequence[int] | None = None,
    ) -> None:
        super().__init__()
        self.image_size, self.width, self.frozen_stem = tuple(image_size), width, frozen_stem
        rows, columns = patch_size or (8, 4)
        self.stem = nn.Conv2d(3, width, (rows, columns), (rows, columns)) if patch_size else ConvStem(width)
        self.stem.requires_grad_(not frozen_stem)
        count = image_size[0] // rows * (image_size[1] // columns)
        self.positions = nn.Parameter(torch.randn(count, width) * (0.02 if patch_size else 0.3))
        self.blocks = nn.Sequential(*(EncoderBlock(width, heads, mlp_ratio) for _ in range(depth)))
        self.norm = nn.LayerNorm(width, 1e-6)
        self.given_halvings, self.halvings = halvings, list(halvings or NO_HALVINGS)

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self.halvings)

    def set_extra_state(self, state: Tensor) -> None:
        self.halvings = state.tolist()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.stem.train(mode and not self.frozen_stem)
        return self

    def forward(self, feat: Tensor, data_samples: Any = None) -> Tensor:
        grid = self.stem(feat).permute(0, 2, 3, 1)
        rows, tokens = grid.shape[1], (grid.flatten(1, 2) + self.positions).to(grid.dtype)
        for number, block in enumerate(self.blocks):
            if number == self.halvings[0]:
                tokens = tokens.reshape(tokens.shape[0], -1, 2, self.width).mean(2)
            if number == self.halvings[1]:
                tokens = tokens.reshape(tokens.shape[0], rows // 2, 2, -1, self.width).mean(2).flatten(1, 2)
            tokens = block(tokens)
        return self.norm(tokens)
