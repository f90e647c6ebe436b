"""The coarse-to-fine cross attention of sections 3.1 and 3.2."""

import math

import torch
import torch.nn.functional as F
from mmocr.registry import MODELS
from torch import Tensor, nn

from ocr_common.layers import Attention, mlp
from toss.models.geometry import cell_centres, gather_tokens, position_code
from toss.models.structures import AttentionMap, Queries

_NEVER = -1e4  # a log weight; unlike minus infinity it survives a product with zero


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, self_attention: bool) -> None:
        super().__init__()
        self.self_attention = Attention(width, heads) if self_attention else None
        self.self_norm = nn.LayerNorm(width) if self_attention else nn.Identity()
        self.cross_attention, self.cross_norm = Attention(width, heads), nn.LayerNorm(width)
        self.mlp, self.mlp_norm = mlp(width, 4 * width, width), nn.LayerNorm(width)

    def forward(
        self, h: Tensor, identity: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None, trace: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        """h [B, Q, D] and keys [B, L, D] -> the next h and, if `trace`, the log attention [B, Q, L]."""
        if self.self_attention is not None:
            normed = self.self_norm(h)
            h = h + self.self_attention(normed + identity, self.self_attention.project(normed + identity, normed))
        asking, memory = self.cross_norm(h) + identity, self.cross_attention.project(keys, values)
        h = h + self.cross_attention(asking, memory, bias)
        attention = (self.cross_attention.weights(asking, memory[0], bias) + 1e-30).log() if trace else None
        return h + self.mlp(self.mlp_norm(h)), attention


@MODELS.register_module()
class CoarseToFineDecoder(nn.Module):
    """Each refine stage sees the tokens above `threshold` times the last map's peak, at most `max_tokens`."""

    def __init__(
        self,
        width: int,
        stride: int,
        heads: int = 8,
        coarse_layers: int = 4,
        refine_layers: int = 2,
        refine_stages: int = 1,
        threshold: float = 0.1,
        max_tokens: int = 256,
    ) -> None:
        super().__init__()
        self.stride, self.threshold, self.max_tokens = stride, threshold, max_tokens
        self.coarse_layers = nn.ModuleList(DecoderLayer(width, heads, True) for _ in range(coarse_layers))
        self.refine_stages = nn.ModuleList(
            nn.ModuleList(DecoderLayer(width, heads, False) for _ in range(refine_layers)) for _ in range(refine_stages)
        )
        self.refine_query = nn.Parameter(torch.randn(width) * 0.1) if refine_stages else None
        self.norm = nn.LayerNorm(width)

    def filter_tokens(self, attention: AttentionMap) -> AttentionMap:
        log_weights, kept = attention.log_weights.topk(min(self.max_tokens, attention.cells.shape[-1]))
        if self.threshold:
            log_weights = log_weights.masked_fill(log_weights < log_weights[..., :1] + math.log(self.threshold), _NEVER)
        return AttentionMap(log_weights, attention.cells.gather(2, kept))

    def _refine(
        self, stage: nn.Module, h: Tensor, keys: Tensor, values: Tensor, kept: AttentionMap, trace: bool
    ) -> tuple[Tensor, Tensor | None]:
        """Each query attends to its own tokens [B, Q, K, D], so the queries become the batch."""
        alone, attention = h.flatten(0, 1)[:, None], None
        bias = _NEVER * (kept.log_weights == _NEVER).flatten(0, 1)[:, None, None] if self.threshold else None
        layers = list(stage.children())
        for layer in layers:
            traced = trace and layer is layers[-1]
            alone, attention = layer(alone, self.refine_query, keys.flatten(0, 1), values.flatten(0, 1), bias, traced)
        return alone.view_as(h), None if attention is None else attention.view(kept.cells.shape)

    def forward(self, queries: Queries, grid: Tensor) -> tuple[Tensor, list[AttentionMap]]:
        """Returns the text embeddings [B, Q, D], and the maps of equations 1 and 3."""
        tokens, h = queries.tokens.flatten(2).transpose(1, 2), queries.content
        keys = tokens + position_code(grid, tokens.shape[-1])
        for layer in self.coarse_layers:
            h, attention = layer(h, queries.identity, keys, tokens, trace=layer is self.coarse_layers[-1])
        maps = [AttentionMap(attention, torch.arange(grid.shape[0], device=grid.device).expand_as(attention))]
        for stage in self.refine_stages:
            kept = self.filter_tokens(maps[-1])
            own_keys, own_tokens = gather_tokens(keys, kept.cells), gather_tokens(tokens, kept.cells)
            h, attention = self._refine(stage, h, own_keys, own_tokens, kept, trace=True)
            assert attention is not None
            maps.append(AttentionMap(attention, kept.cells))
        return self.norm(h), maps


@MODELS.register_module()
class AnchoredCoarseToFineDecoder(CoarseToFineDecoder):
    """For queries that have a place. Attention leans towards it, and the maps are outputs that a loss can teach."""

    def __init__(
        self,
        width: int,
        stride: int,
        heads: int = 6,
        coarse_layers: int = 2,
        refine_layers: int = 1,
        refine_stages: int = 1,
        threshold: float = 0.0,
        max_tokens: int = 160,
    ) -> None:
        super().__init__(width, stride, heads, coarse_layers, refine_layers, refine_stages, threshold, max_tokens)
        self.map_query, self.map_key, self.extent = (nn.Linear(width, 64), nn.Linear(width, 64), mlp(width, width, 3))
        self.offset_codes = nn.ModuleList(mlp(4, width, width) for _ in range(refine_stages))
        self.corrections = nn.ModuleList(mlp(width, 64, 1) for _ in range(refine_stages))
        reaches = torch.tensor([8.0, 16, 24, 32, 64, 128])  # pixels, by head
        self.register_buffer('reaches', reaches[torch.arange(heads) * 6 // heads, None, None], persistent=False)

    def _look_around(self, queries: Queries, anchors: Tensor) -> Tensor:
        pooled = F.avg_pool2d(queries.tokens, 2)
        grid = cell_centres(pooled.shape[2], pooled.shape[3], 2 * self.stride, pooled.device)
        tokens, h = pooled.flatten(2).transpose(1, 2), queries.content
        keys = tokens + position_code(grid, tokens.shape[-1]).to(tokens.dtype)
        distance = ((anchors[..., :1] - grid[:, 0]).square() + (anchors[..., 1:] - grid[:, 1]).square()).sqrt()
        bias = (distance[:, None] / -self.get_buffer('reaches')).to(tokens.dtype)
        for layer in self.coarse_layers:
            h, _ = layer(h, queries.identity, keys, tokens, bias)
        return h

    def forward(self, queries: Queries, grid: Tensor) -> tuple[Tensor, list[AttentionMap]]:
        if queries.anchors is None:
            raise ValueError('AnchoredCoarseToFineDecoder needs queries with anchors, such as HeatMapQueries.')
        h, tokens = self._look_around(queries, queries.anchors), queries.tokens.flatten(2).transpose(1, 2)
        log_length, log_height, slope = self.extent(self.norm(h)).float().split(1, -1)
        dx, dy = grid[:, 0] - queries.anchors[..., :1], grid[:, 1] - queries.anchors[..., 1:]
        along = dx * (-log_length.clamp(-3, 3)).exp().div(32)  # [B, Q, L], in units of the word's own extent
        across = (dy - 0.3 * slope * dx) * (-log_height.clamp(-2, 3)).exp().div(8)
        affinity = (self.map_query(self.norm(h)) / 8) @ self.map_key(tokens).transpose(1, 2)
        coarse = (affinity - 2 * (1 + along.square() + across.square()).sqrt()).log_softmax(-1)
        maps = [AttentionMap(coarse, torch.arange(grid.shape[0], device=grid.device).expand_as(coarse))]
        for stage, offset_code, correction in zip(self.refine_stages, self.offset_codes, self.corrections):
            kept = self.filter_tokens(maps[-1])
            offsets = torch.stack([axis.detach().gather(2, kept.cells) for axis in (along, across)], -1).clamp(-8, 8)
            own = gather_tokens(tokens, kept.cells) + offset_code(torch.cat([offsets, offsets.abs()], -1))
            h, _ = self._refine(stage, h, own, own, kept, trace=False)
            change = correction(own + self.norm(h)[:, :, None].to(own.dtype))[..., 0].float()
            maps.append(AttentionMap((kept.log_weights.detach() + change).log_softmax(-1), kept.cells))
        return self.norm(h), maps
