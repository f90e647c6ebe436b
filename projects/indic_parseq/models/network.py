"""The two-stream decoder, on tensors alone.

B words, T positions, C classes, D channels. `ids` [B, T] are 0 from a word's end token on.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from indic_parseq.models.permutations import context_mask
from ocr_common.layers import Attention

Memory = tuple[Tensor, Tensor]  # the image's keys and values, projected once


def end_at_first_zero(ids: Tensor) -> Tensor:
    return ids * ((ids == 0).long().cumsum(1) == 0)


def _reach(ids: Tensor) -> int:
    """The positions up to the longest word's end token. Those after it cannot change what comes before."""
    return int((ids > 0).sum(1).max()) + 1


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

    def _answer(self, queries: Tensor, content: Memory, memory: Memory, mask: Tensor | None) -> Tensor:
        queries = queries[None]
        if self.training and self.dropout.p:
            queries = self.dropout(queries.expand(content[0].shape[0], -1, -1))
        h = queries + self.dropout(self.context_attention(self.query_norm(queries), content, mask))
        h = h + self.dropout(self.image_attention(self.image_norm(h), memory))
        h = h + self.dropout(self.mlp(self.mlp_norm(h)))
        return self.head(self.norm(h)).float()

    def _starts(self, script: Tensor) -> Tensor:
        return self.start(script)[:, None] * self.start.embedding_dim**0.5

    def _characters(self, ids: Tensor, first: int = 0) -> Tensor:
        return self.embedding(ids) * self.start.embedding_dim**0.5 + self.position_queries[first : first + ids.shape[1]]

    def _content(self, embedded: Tensor) -> Memory:
        return self.context_attention.project(self.content_norm(self.dropout(embedded)))

    def _logits(self, queries: Tensor, memory: Memory, script: Tensor, context: Tensor, mask: Tensor | None) -> Tensor:
        content = self._content(torch.cat([self._starts(script), self._characters(context)], 1))
        return self._answer(queries, content, memory, mask)

    def step(self, memory: Memory, before: Memory | None, latest: Tensor) -> tuple[Tensor, Memory]:
        """The next logits [B, C], and the next step's `before`. `latest` [B] are scripts at first, and then classes."""
        if before is None:
            place, content = 0, self._content(self._starts(latest))
        else:
            place = before[0].shape[2]
            keys, values = self._content(self._characters(latest[:, None], place - 1))
            content = torch.cat([before[0], keys], 2), torch.cat([before[1], values], 2)
        return self._answer(self.position_queries[place : place + 1], content, memory, None)[:, 0], content

    def forward(self, memory: Memory, script: Tensor, ids: Tensor, orders: Tensor) -> Tensor:
        """Every order [K, T] in one pass, which works as the content stream is the same for all: [B, K, T, C]"""
        queries = self.position_queries[: ids.shape[1]].repeat(len(orders), 1)
        return self._logits(queries, memory, script, ids[:, :-1], context_mask(orders, ids)).unflatten(1, orders.shape)

    def left_to_right(self, memory: Memory, script: Tensor, ids: Tensor) -> Tensor:
        """[B, T, C]"""
        return self(memory, script, ids, torch.arange(ids.shape[1], device=ids.device)[None])[:, 0]

    def _step_by_step(self, memory: Memory, script: Tensor, bias: Tensor) -> Tensor:
        """Greedy decoding with no branch, as an exported graph needs."""
        ids, steps = script[:, None][:, :0], []
        for query in self.position_queries.split(1):
            steps.append(self._logits(query, memory, script, ids, None) + bias)
            ids = torch.cat([ids, steps[-1].argmax(-1)], 1)
        return torch.cat(steps, 1)

    def _to_fixed_point(self, memory: Memory, script: Tensor, bias: Tensor, logits: Tensor) -> Tensor:
        """Greedy decoding is the fixed point of the left-to-right pass.

        Each pass settles at least one more position, and from a parallel draft most words need one.
        """
        ids, active = end_at_first_zero(logits.argmax(-1)), torch.arange(len(logits), device=logits.device)
        for _ in range(ids.shape[1]):
            own_memory = memory if len(active) == len(ids) else (memory[0][active], memory[1][active])
            reach = _reach(ids[active])
            latest = self.left_to_right(own_memory, script[active], ids[active, :reach]) + bias[active]
            logits[active, :reach] = latest
            redrafted = end_at_first_zero(logits[active].argmax(-1))
            changed = (redrafted != ids[active]).any(1)
            ids[active], active = redrafted, active[changed]
            if not len(active):
                break
        return logits

    def decode(self, memory: Memory, script: Tensor, bias: Tensor, autoregressive: bool, refinements: int) -> Tensor:
        """Logits [B, T, C]. `bias` [B, 1, C] rules classes out."""
        queries = self.position_queries
        if autoregressive and torch.jit.is_tracing():
            logits = self._step_by_step(memory, script, bias)
        else:
            logits = self._logits(queries, memory, script, script[:, None][:, :0], None) + bias
            logits = self._to_fixed_point(memory, script, bias, logits) if autoregressive else logits
        places = torch.arange(len(queries), device=script.device)
        for _ in range(refinements):
            context = end_at_first_zero(logits.argmax(-1))[:, :-1]
            cloze = (places != places[:, None] + 1) & (F.pad(context, (1, 0), value=1) > 0)[:, None, None]
            logits = self._logits(queries, memory, script, context, cloze) + bias
        return logits
