"""Transformer parts that both networks use."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ocr_common.precision import full_precision

_FEW_QUERIES = 26  # up to a word's positions: such attentions come in many shapes, and each is little work


def mlp(inputs: int, hidden: int, outputs: int, activation: type[nn.Module] = nn.ReLU) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), activation(), nn.Linear(hidden, outputs))


def _scores(queries: Tensor, keys: Tensor, mask: Tensor | None) -> Tensor:
    scores = (queries * keys.shape[-1] ** -0.5) @ keys.transpose(-1, -2)
    if mask is None:
        return scores
    return scores + mask if mask.is_floating_point() else scores.masked_fill(~mask, float('-inf'))


def _cast(mask: Tensor | None, dtype: torch.dtype) -> Tensor | None:
    return mask.to(dtype) if mask is not None and mask.is_floating_point() else mask


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None, dropout: float = 0.0) -> Tensor:
    """[B, heads, Q, D / heads] and two of [B, heads, L, D / heads] -> [B, Q, D]"""
    # On a CPU the fused kernel is the slower one in bfloat16, and several times slower backwards.
    if not keys.is_cpu or not (keys.requires_grad or keys.dtype == torch.bfloat16):
        mixed = F.scaled_dot_product_attention(queries, keys, values, _cast(mask, queries.dtype), dropout)
    elif keys.requires_grad or queries.shape[2] > _FEW_QUERIES:
        mixed = F.dropout(_scores(queries, keys, _cast(mask, queries.dtype)).softmax(-1), dropout) @ values
    else:  # bfloat16 would have a kernel compiled for each shape, which takes longer than this
        with full_precision(keys.device):
            operands = queries.float(), keys.float(), values.float(), _cast(mask, torch.float32)
            mixed = F.scaled_dot_product_attention(*operands, dropout)
    return mixed.transpose(1, 2).flatten(2)


class Attention(nn.Module):
    """Multi-head attention whose keys and values can be projected once and attended to many times."""

    def __init__(self, width: int, heads: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.heads, self.dropout = heads, dropout
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def _split(self, tokens: Tensor) -> Tensor:
        return tokens.reshape(*tokens.shape[:2], self.heads, -1).transpose(1, 2)

    def project(self, keys: Tensor, values: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """[B, L, D] -> keys and values, each [B, heads, L, D / heads]."""
        return self._split(self.key(keys)), self._split(self.value(keys if values is None else values))

    def forward(self, queries: Tensor, memory: tuple[Tensor, Tensor], mask: Tensor | None = None) -> Tensor:
        """queries [B or 1, Q, D] -> [B, Q, D]. A mask is true where a key is seen, or is a bias."""
        keys, values = memory
        queries = self._split(self.query(queries)).expand(keys.shape[0], -1, -1, -1)
        return self.out(attend(queries, keys, values, mask, self.dropout if self.training else 0.0))

    def weights(self, queries: Tensor, keys: Tensor, mask: Tensor | None = None) -> Tensor:
        """The attention that `forward` pays, as the mean of the heads: [B, Q, L]."""
        return _scores(self._split(self.query(queries)), keys, mask).float().softmax(-1).mean(1)
