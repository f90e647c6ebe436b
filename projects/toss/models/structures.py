"""What the parts of the network hand each other.

B images, Q queries, D channels, an H x W feature grid of L cells, K kept cells, S reader slots, C classes.
Coordinates are (x, y) in pixels of the network's input.
"""

from typing import NamedTuple

from torch import Tensor


class CharacterMap(NamedTuple):
    """On a grid twice as fine across as the features."""

    features: Tensor  # [B, G, H, 2W]
    log_rate: Tensor  # [B, C, H, 2W], the log intensity of each character
    end_logits: Tensor  # [B, 2, H, 2W], whether a character there is its word's first, and its last


class Queries(NamedTuple):
    tokens: Tensor  # [B, D, H, W], the image embeddings f
    content: Tensor  # [B, Q, D], the first embeddings h
    identity: Tensor  # [B, Q, D], the text queries Q
    anchors: Tensor | None = None  # [B, Q, 2]
    heat: Tensor | None = None  # [B, L], logits of a word's middle
    peaks: Tensor | None = None  # [B, Q], the heat at the anchors


class AttentionMap(NamedTuple):
    log_weights: Tensor  # [B, Q, K]
    cells: Tensor  # [B, Q, K], indices into the L cells


class Reading(NamedTuple):
    log_probs: Tensor  # [B, Q, S, C]
    summary: Tensor  # [B, Q, reader.summary_width], for the classification branch
    path: Tensor | None = None  # [B, Q, S, 2], where each slot was read


class Spots(NamedTuple):
    logits: Tensor  # [B, Q], text against non-text
    reading: Reading
    centres: Tensor  # [B, Q, 2], equation 7
    area: Tensor  # [B, Q, K], the last map's weights on its positive area
    points: Tensor  # [B, Q, K, 2], the centres of those cells
    maps: list[AttentionMap]  # the coarse map, then one for each refine stage
    grid: Tensor  # [L, 2], the cells' centres
    queries: Queries
