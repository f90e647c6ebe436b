"""A beam search over scripts and characters, whose beam is one text wide where the network is sure."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from indic_parseq.models.network import Memory, TwoStreamDecoder
from ocr_common.int8 import padded_rows

_WIDTH = 5
_MARGIN = 4.5  # in nats; a text that falls further behind its word's best is dropped
_ROWS = 8  # steps take a multiple of this


class Candidate(NamedTuple):
    word: int
    script: int
    ids: list[int]
    log_prob: float


def _survivors(totals: np.ndarray, words: np.ndarray, best_ended: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the `totals` [N, C] that stay in the beams of their `words` [N]."""
    best = best_ended.copy()
    np.maximum.at(best, words, totals.max(1))
    rows, columns = np.nonzero(totals > best[words, None] - _MARGIN)
    order = np.lexsort((-totals[rows, columns], words[rows]))
    owners = words[rows[order]]
    order = order[np.arange(len(order)) - owners.searchsorted(owners) < _WIDTH]
    return rows[order], columns[order]


def _take(memory: Memory, rows: Tensor) -> Memory:
    return memory[0].index_select(0, rows), memory[1].index_select(0, rows)


def search(network: TwoStreamDecoder, memory: Memory, script_log_probs: Tensor, class_bias: Tensor) -> list[Candidate]:
    """One or more texts for each word. script_log_probs [B, scripts]; `class_bias` [scripts, C] rules classes out."""
    totals, best_ended = script_log_probs.cpu().numpy(), np.full(len(script_log_probs), -np.inf)
    words, scripts = _survivors(totals, np.arange(len(totals)), best_ended)
    scores, latest, parents, ids = totals[words, scripts], scripts, words, np.zeros((len(words), 0), int)
    content: Memory | None = None
    found: list[Candidate] = []
    while len(words):
        padded = padded_rows(len(words), _ROWS)
        given = torch.from_numpy(np.stack([words, scripts, latest, parents])[:, padded]).to(class_bias.device)
        logits, content = network.step(_take(memory, given[0]), content and _take(content, given[3]), given[2])
        totals = scores[:, None] + (logits + class_bias[given[1]]).log_softmax(-1)[: len(words)].cpu().numpy()
        if ids.shape[1] + 1 == len(network.position_queries):
            totals[:, 1:] = -np.inf
        rows, classes = _survivors(totals, words, best_ended)
        ended, parents, latest = rows[classes == 0], rows[classes > 0], classes[classes > 0]
        np.maximum.at(best_ended, words[ended], totals[ended, 0])
        found += map(Candidate, *(each[ended].tolist() for each in (words, scripts, ids, totals[:, 0])))
        words, scripts, scores = words[parents], scripts[parents], totals[parents, latest]
        ids = np.column_stack([ids[parents], latest])
    return found
