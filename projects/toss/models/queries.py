"""Where the text queries come from."""

from typing import Any

import torch
import torch.nn.functional as F
from mmocr.registry import MODELS
from torch import Tensor, nn

from toss.models.backbones import conv_block
from toss.models.geometry import cell_centres, gather_tokens, position_code
from toss.models.structures import CharacterMap, Queries


@MODELS.register_module()
class LearnedQueries(nn.Module):
    """The paper's free queries (section 3.1)."""

    def __init__(self, width: int, classes: int, stride: int, count: int = 80) -> None:
        super().__init__()
        self.count, self.embeddings = count, nn.Parameter(torch.randn(count, width))

    def character_map(self, features: Tensor) -> None:
        return None

    def forward(self, features: Tensor, wanted: int | None = None) -> Queries:
        identity = self.embeddings.expand(features.shape[0], -1, -1)
        return Queries(features, torch.zeros_like(identity), identity)


@MODELS.register_module()
class HeatMapQueries(nn.Module):
    """Queries that start at the peaks of a heat map, and the character map whose alignment teaches it.

    Outside training there is a query for each peak above `min_heat`, up to `count`.
    """

    def __init__(
        self, width: int, classes: int, stride: int, count: int = 400, glyph_width: int = 128, min_heat: float = 0.15
    ) -> None:
        super().__init__()
        self.count, self.stride, self.min_heat = count, stride, min_heat
        self.glyphs = nn.Sequential(conv_block(width, width), nn.Conv2d(width, 2 * glyph_width, 1), nn.ReLU(True))
        self.sparse_glyphs: nn.Module | None = None  # the eight-bit copy has one
        self.rates, self.ends = nn.Linear(glyph_width, classes), nn.Linear(glyph_width, 2)
        self.layout, self.heat = conv_block(width, width), nn.Conv2d(width, 1, 1)
        self.embedding = nn.Parameter(torch.randn(width) * 0.1)
        for layer, bias in ((self.rates, -6.0), (self.ends, -1.0), (self.heat, -4.0)):
            nn.init.constant_(layer.get_parameter('bias'), bias)

    def glyph_map(self, features: Tensor, points: Tensor | None = None) -> Tensor:
        """[B, G, H, 2W]. Given `points` [B, ..., 2], it need be right only where they are sampled from."""
        if points is None or self.sparse_glyphs is None:
            glyphs = self.glyphs(features).permute(0, 2, 3, 1)
        else:
            glyphs = self.sparse_glyphs(features, points / self.stride)
        # Each cell's channels are split between its left and right halves.
        return glyphs.reshape(*glyphs.shape[:2], -1, self.rates.in_features).permute(0, 3, 1, 2)

    def character_map(self, features: Tensor) -> CharacterMap:
        glyphs = self.glyph_map(features)
        maps = (head(glyphs.permute(0, 2, 3, 1)).permute(0, 3, 1, 2) for head in (self.rates, self.ends))
        return CharacterMap(glyphs, *maps)

    def forward(self, features: Tensor, wanted: int | None = None) -> Queries:
        tokens = self.layout(features)
        heat = self.heat(tokens).float()
        peaks = (heat - 20.0 * (heat < F.max_pool2d(heat, 3, 1, 1))).flatten(1)
        if wanted is None:  # kept as a tensor, so that an exported graph counts for itself
            count: Any = (peaks.sigmoid() > self.min_heat).sum(1).max().clamp(1, self.count)
        else:
            count = max(1, min(wanted, self.count, peaks.shape[1]))
        highest, cells = peaks.topk(count)
        anchors = cell_centres(heat.shape[2], heat.shape[3], self.stride, heat.device)[cells]
        content = gather_tokens(tokens.flatten(2).transpose(1, 2), cells).float()
        identity = self.embedding + position_code(anchors, len(self.embedding))
        return Queries(tokens, content, identity, anchors, heat.flatten(1), highest)
