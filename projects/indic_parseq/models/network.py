"""The two-stream decoder, on tensors alone.

B words, T positions, C classes, D channels. `ids` [B, T] are 0 from a word's end token on.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from indic_parseq.models.permutations import context_mask
from ocr_common.layers import Attention

Memory = tuple[Tensor, Tensor]  # the image's keys and values, projected once


def _end_at_first_zero(ids: Tensor) -> Tensor:
    return ids * ((ids == 0).cumsum(1) == 0)


class TwoStreamDecoder(nn.Module):
    """Position queries attend to the context's content, and then to the image. Each script has its own start token."""

    def __init__(
        self, classes: int, scripts: int, positions: int, width: int, heads: int, mlp_ratio: int, dropout: float
    ) -> None:
        super().__init__()
        self.position_queries = nn.Parameter(torch.randn(positions, width) * 0.02)
        self.start, self.embedding = nn.Embedding(scripts, width), nn.Embedding(classes, width)
        self.query_norm, self.content_norm, self.image_norm, self.mlp_norm, self.norm = (
            nn.LayerNorm(width) for _ in range(5)
        )
        self.context_attention, self.image_attention = (Attention(width, heads, dropout) for _ in range(2))
        self.dropout, hidden = nn.Dropout(dropout), mlp_ratio * width
        self.mlp = nn.Sequential(nn.Linear(width, hidden), nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden, width))
        self.head = nn.Linear(width, classes)
        self.script_head = nn.Linear(width, scripts) if scripts > 1 else None

    def script_log_probs(self, tokens: Tensor) -> Tensor:
        """The encoder's tokens [B, L, D] -> [B, scripts]"""
        if self.script_head is None:
            return tokens.new_zeros(tokens.shape[0], 1, dtype=torch.float32)
        return self.script_head(tokens.mean(1)).float().log_softmax(-1)

    def _logits(self, queries: Tensor, memory: Memory, script: Tensor, context: Tensor, mask: Tensor | None) -> Tensor:
        scale = queries.shape[-1] ** 0.5
        characters = self.embedding(context) * scale + self.position_queries[: context.shape[1]]
        content = self.dropout(torch.cat([self.start(script)[:, None] * scale, characters], 1))
        content_memory = self.context_attention.project(self.content_norm(content))
        queries = queries[None]
        if self.training and self.dropout.p:
            queries = self.dropout(queries.expand(len(script), -1, -1))
        h = queries + self.dropout(self.context_attention(self.query_norm(queries), content_memory, mask))
        h = h + self.dropout(self.image_attention(self.image_norm(h), memory))
        h = h + self.dropout(self.mlp(self.mlp_norm(h)))
        return self.head(self.norm(h)).float()

    def forward(self, memory: Memory, script: Tensor, ids: Tensor, orders: Tensor) -> Tensor:
        """Every order [K, T] in one pass, which works as the content stream is the same for all: [B, K, T, C]"""
        queries = self.position_queries[: ids.shape[1]].repeat(len(orders), 1)
        return self._logits(queries, memory, script, ids[:, :-1], context_mask(orders, ids)).unflatten(1, orders.shape)

    def left_to_right(self, memory: Memory, script: Tensor, ids: Tensor) -> Tensor:
        """[B, T, C]"""
        return self(memory, script, ids, torch.arange(ids.shape[1], device=ids.device)[None])[:, 0]

    def decode(self, memory: Memory, script: Tensor, bias: Tensor, autoregressive: bool, refinements: int) -> Tensor:
        """Logits [B, T, C]. `bias` [B, 1, C] rules classes out."""
        queries = self.position_queries
        logits = self._logits(queries, memory, script, script.new_zeros(len(script), 0), None) + bias
        ids = _end_at_first_zero(logits.argmax(-1))
        # Greedy decoding is the fixed point of the left-to-right pass. Each pass settles at least one more
        # position, and from a parallel draft most words need one.
        active = torch.arange(len(ids), device=ids.device)
        for _ in range(len(queries) if autoregressive else 0):
            own_memory = memory if len(active) == len(ids) else (memory[0][active], memory[1][active])
            logits[active] = latest = self.left_to_right(own_memory, script[active], ids[active]) + bias[active]
            redrafted = _end_at_first_zero(latest.argmax(-1))
            changed = (redrafted != ids[active]).any(1)
            ids[active], active = redrafted, active[changed]
            if not len(active):
                break
        places = torch.arange(len(queries), device=ids.device)
        for _ in range(refinements):
            cloze = (places != places[:, None] + 1) & F.pad(ids[:, :-1] > 0, (1, 0), value=True)[:, None, None]
            logits = self._logits(queries, memory, script, ids[:, :-1], cloze) + bias
            ids = _end_at_first_zero(logits.argmax(-1))
        return logits
