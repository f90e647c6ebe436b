"""The text-based Hungarian matching loss of section 3.3."""

import warnings
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from mmocr.registry import MODELS, TASK_UTILS
from torch import Tensor, nn

from ocr_common.alphabet import Alphabet
from toss.models.structures import Spots
from toss.models.targets import CaseFolder, Words


@MODELS.register_module()
class TextMatchingModuleLoss(nn.Module):
    """Equations 4 to 6. `alpha` weighs text against non-text."""

    def __init__(
        self,
        alphabet: Alphabet,
        text_loss: Callable[[Tensor, Tensor, Tensor], Tensor],
        matcher: dict[str, Any] | None = None,
        alpha: float = 0.75,
        class_weight: float = 0.5,
    ) -> None:
        super().__init__()
        self.alphabet, self.folder, self.text_loss = alphabet, CaseFolder(alphabet), text_loss
        self.matcher = TASK_UTILS.build(matcher or {'type': 'HungarianTextMatcher'})
        self.alpha, self.class_weight = alpha, class_weight

    def reading_loss(self, spots: Spots, words: Words, word: Tensor, query: Tensor, caseless: bool = False) -> Tensor:
        """The loss per character of reading each `word` [M] at its `query` [M]."""
        log_probs, ids = spots.reading.log_probs[words.images[word], query], words.ids[word]
        if caseless:
            log_probs, ids = self.folder(log_probs), self.folder.small[ids]
        elif words.host_caseless.any():
            log_probs = torch.where(words.caseless[word, None, None], self.folder(log_probs), log_probs)
        return self.text_loss(log_probs, ids, words.lengths[word])

    def class_loss(self, logits: Tensor, targets: Tensor, words: int) -> Tensor:
        losses = self.alpha * targets * F.softplus(-logits) + (1 - self.alpha) * (1 - targets) * F.softplus(logits)
        return self.class_weight * losses.sum() / max(words, len(logits))

    def report_surplus(self, spots: Spots, words: Words, matched: int) -> None:
        if matched < len(words):
            count = spots.logits.shape[1]
            warnings.warn(f'An image has more words than the {count} queries; the rest are not read.', stacklevel=1)

    def forward(self, spots: Spots, words: Words) -> dict[str, Tensor]:
        targets, count = torch.zeros_like(spots.logits), spots.logits.shape[1]
        text = spots.reading.log_probs[..., 0].sum() * 0  # keeps the reader in the graph when there are no words
        if len(words):
            with torch.no_grad():
                pair = torch.arange(len(words) * count, device=targets.device)
                cost = self.reading_loss(spots, words, pair // count, pair % count).view(-1, count)
                word, query = self.matcher(cost, spots.logits.sigmoid()[words.images], words.host_images)
            self.report_surplus(spots, words, len(word))
            targets[words.images[word], query] = 1
            text = self.reading_loss(spots, words, word, query).mean()
        return {'loss_text': text, 'loss_class': self.class_loss(spots.logits, targets, len(words))}
