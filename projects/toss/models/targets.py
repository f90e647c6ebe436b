"""Transcriptions as tensors. This is all that a loss is told about an image."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ocr_common.alphabet import Alphabet
from toss.models.syllables import step_kinds


class Label(NamedTuple):
    """One word of one image. A spoken word has several candidates, best first, and no case."""

    image: int
    candidates: tuple[str, ...]
    caseless: bool = False


class Words:
    """N words, longest first. The lists and arrays stay on the host, so that using them never waits for a GPU."""

    def __init__(self, labels: Sequence[Label], alphabet: Alphabet, device: torch.device) -> None:
        self.order = sorted(range(len(labels)), key=lambda index: -len(labels[index].candidates[0]))
        self.labels = [labels[index] for index in self.order]
        texts = [label.candidates[0] for label in self.labels]
        self.host_lengths = np.array([len(text) for text in texts], np.int64)
        self.host_images = np.array([label.image for label in self.labels], np.int64)
        self.host_caseless = np.array([label.caseless for label in self.labels], bool)
        self.host_ids = np.zeros((len(texts), max(map(len, texts), default=1)), np.int64)
        present = np.arange(self.host_ids.shape[1]) < self.host_lengths[:, None]
        self.host_ids[present] = alphabet.str2idx(''.join(texts))
        self.host_steps = np.zeros_like(self.host_ids)
        self.host_steps[present] = [kind for text in texts for kind in step_kinds(text, alphabet)]

        copies = Counter((label.image, text.lower()) for label, text in zip(self.labels, texts))
        self.most_copies = max(copies.values(), default=0)

        on_host = (self.host_ids, self.host_lengths, self.host_images, self.host_caseless)
        self.ids, self.lengths, self.images, self.caseless = (to_device(array, device) for array in on_host)

    def __len__(self) -> int:
        return len(self.labels)


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(array).to(device, non_blocking=True)


class CaseFolder(nn.Module):
    """Adds each capital's probability to its small letter's, so that a caseless label teaches neither case."""

    small: Tensor
    matrix: Tensor

    def __init__(self, alphabet: Alphabet) -> None:
        super().__init__()
        small = [alphabet.char2idx(c.lower(), strict=False) or index for index, c in enumerate(alphabet.characters, 1)]
        self.register_buffer('small', torch.tensor([0, *small]), persistent=False)
        self.register_buffer('matrix', torch.eye(alphabet.num_classes)[self.small], persistent=False)

    def forward(self, log_probs: Tensor) -> Tensor:
        """[..., C] -> [..., C]"""
        return (log_probs.exp() @ self.matrix + 1e-30).log()
