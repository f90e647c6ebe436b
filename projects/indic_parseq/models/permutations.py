"""The orders in which permutation language modelling reads a word, and their attention masks."""

import torch
import torch.nn.functional as F
from torch import Tensor


def sample_orders(count: int, positions: int, device: torch.device) -> Tensor:
    """[count, positions]: when each position is read. Forwards, backwards, then random orders and their mirrors.

    The last position holds only the longest word's end token. The backward order reads it first, and the rest last.
    """
    forwards = torch.arange(positions, device=device)
    shuffled = torch.rand((count + 1) // 2 - 1, positions - 1, device=device).argsort(-1)
    mirrored = F.pad(torch.stack([shuffled, -shuffled], 1).flatten(0, 1), (0, 1), value=positions)
    return torch.cat([torch.stack([forwards, -forwards]), mirrored])[:count]


def context_mask(orders: Tensor, ids: Tensor) -> Tensor:
    """orders [K, T] and ids [B, T] -> [B, 1, K * T, T], true where a position sees a context token.

    The context is the start token and then `ids` less the last, so position i's character is token i + 1.
    A position sees the characters that are read before it, and never an end token.
    """
    earlier = orders[:, None, :-1] < orders[:, :, None]
    sees = earlier.flatten(0, 1) & (ids[:, None, :-1] > 0)
    return F.pad(sees, (1, 0), value=True)[:, None]
